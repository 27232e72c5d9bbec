// A block of particles, each of which begins with its position: a double for each axis of the domain.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>

#include "fragments/grid/geometry.hpp"
#include "runtime/values/elements.hpp"

namespace frag::particles {

using grid::Int;

class Cloud {
 public:
  /// Fails unless the block can hold particles. An empty one may have any type.
  Cloud(const rt::Value& block, const GridDomain& domain) {
    if (block.kind() != rt::Value::Kind::block || (block.buffer().size > 0 && !can_hold_position(block, domain))) {
      rt::fail("expected structures that begin with %ld doubles for their position, but found %s", domain.dimensions,
               rt::describe(block));
    }
    data_ = block.buffer().data();
    element_ = block.buffer().element;
    size_ = rt::element_count(block);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] rt::ElementType element() const { return element_; }
  [[nodiscard]] std::byte* at(std::size_t k) const { return data_ + k * element_.size; }
  [[nodiscard]] double* position(std::size_t k) const { return reinterpret_cast<double*>(at(k)); }

 private:
  static bool can_hold_position(const rt::Value& block, const GridDomain& domain) {
    const rt::ElementType element = block.buffer().element;
    return (element.kind == rt::ElementKind::structure || element == rt::kNumberType<double>)&&element.size %
                   sizeof(double) ==
               0 &&
           element.size >= domain.dimensions * sizeof(double);
  }

  std::byte* data_;
  rt::ElementType element_;
  std::size_t size_;
};

/// Joins runs of particles into one block.
class Gathering {
 public:
  void add(const Cloud& cloud, std::size_t first, std::size_t end) {
    if (bytes_ == 0 && (first < end || !has_type_)) element_ = cloud.element();
    has_type_ = true;
    if (first == end) return;
    if (cloud.element() != element_)
      rt::fail("the blocks differ in their particles, which have %u and %u bytes", element_.size, cloud.element().size);
    runs_.emplace_back(cloud.at(first), cloud.at(end));
    bytes_ += runs_.back().size();
  }

  [[nodiscard]] rt::Value block() const {
    rt::Value whole = rt::Value::block(bytes_ / element_.size, element_);
    std::byte* next = whole.buffer().data();
    for (const std::span<const std::byte> run : runs_) next = std::ranges::copy(run, next).out;
    return whole;
  }

 private:
  std::vector<std::span<const std::byte>> runs_;
  std::size_t bytes_ = 0;
  rt::ElementType element_;
  bool has_type_ = false;
};

/// Where the block at this position along an axis begins. Beyond an end that does not wrap around, the outermost block
/// goes on for ever. Beyond one that does, the blocks repeat.
inline double start_of_block(const GridAxis& cut, const DomainAxis& axis, Int position) {
  if (axis.is_periodic == 0 && (position <= 0 || position >= cut.blocks)) return position <= 0 ? -HUGE_VAL : HUGE_VAL;
  if (position < 0) return start_of_block(cut, axis, position + cut.blocks) - (axis.high - axis.low);
  if (position > cut.blocks) return start_of_block(cut, axis, position - cut.blocks) + (axis.high - axis.low);
  return axis.edge(grid::first_of_block(cut, position));
}

/// The double before `x`.
inline double just_below(double x) { return std::nextafter(x, -HUGE_VAL); }

}  // namespace frag::particles
