// What the fragments of grid.fa need to know of a field's block.
#pragma once

#include <array>
#include <cinttypes>
#include <span>

#include <frag/detail/value.hpp>

#include "fragments/grid/geometry.hpp"
#include "runtime/values/elements.hpp"

namespace frag::grid {

inline void check_field(const GridBlock& shape, const rt::Value& field) {
  const auto cells = static_cast<std::size_t>(shape.size());
  if (field.kind() == rt::Value::Kind::block && field.buffer().size == cells * field.buffer().element.size) return;
  rt::fail("expected a block with an element for each of %zu cells%s, but it is %s", cells,
           shape.x.halo > 0 ? ", the halo's included" : "", rt::describe(field));
}

/// By axis, the elements from one cell of a field to the next.
inline std::array<Int, 3> strides_of(const GridBlock& block) {
  return {block.y.size() * block.z.size(), block.z.size(), 1};
}

inline void check_count(Int blocks, const GridBlock& shape) {
  if (blocks < block_count(shape))
    rt::fail("`blocks` is %" PRId64 ", but the grid was cut into %" PRId64, blocks, block_count(shape));
}

/// Calls `visit(numbers, width)`, where a cell is `width` numbers: one, the two parts of a complex one, or the members
/// of a structure of reals. One that does not tell is taken to consist of doubles.
template <class Visit>
void visit_cells(const GridBlock& shape, const rt::Value& field, Visit visit) {
  check_field(shape, field);
  const rt::ElementType element = field.buffer().element;
  if (rt::visit_numbers(field, [&](auto numbers) { visit(numbers, Int{1}); }) ||
      rt::visit_complex_parts(field, [&](auto parts) { visit(parts, Int{2}); }))
    return;
  if (element.makeup == rt::Makeup::floats)
    return visit(rt::elements_of<float>(field), static_cast<Int>(element.size / sizeof(float)));
  if (element.makeup == rt::Makeup::other || element.size % sizeof(double) != 0)
    rt::fail("expected numbers, or structures of only doubles or only floats, but found %s", rt::describe(field));
  visit(rt::elements_of<double>(field), static_cast<Int>(element.size / sizeof(double)));
}

/// Calls `visit(start, length)` for each run of the block's own cells along its last axis, in C order.
template <class Visit>
void for_each_row(const GridBlock& block, Visit visit) {
  if (own_cells(block) == 0) return;
  const auto length = [](const GridAxis& axis) { return axis.end - axis.first; };
  if (block.y.size() == 1 && block.z.size() == 1) return visit(block.x.halo, length(block.x));
  for (Int x = block.x.first; x < block.x.end; ++x) {
    if (block.z.size() == 1) {
      visit(block.index(x, block.y.first), length(block.y));
      continue;
    }
    for (Int y = block.y.first; y < block.y.end; ++y) visit(block.index(x, y, block.z.first), length(block.z));
  }
}

}  // namespace frag::grid
