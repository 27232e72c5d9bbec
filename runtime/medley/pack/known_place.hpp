// Where a content lies, for the many that name the same stretch of an instance's memory in every call.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "runtime/medley/pack/content.hpp"

namespace frag::rt::medley {

/// The first call packs or unpacks the content with all checks, and later ones copy. For variables that never move.
class KnownPlace {
 public:
  /// After `block` has been packed from the start of the content, or unpacked there.
  void learn(const Scope& scope, ContentInfo content, const Value& block) {
    if (std::exchange(has_looked_, true) || block.kind() != Value::Kind::block) return;
    const auto varies = [&](const PieceInfo& piece) {
      return scope.task.variables[piece.variable].length == nullptr ||
             std::ranges::any_of(piece.axes, [](const AxisInfo& axis) { return axis.range >= 0; });
    };
    if (std::ranges::any_of(content, varies)) return;
    const std::span<std::byte> memory = in_place(scope, content);
    if (block.buffer().size <= memory.size()) memory_ = memory.first(block.buffer().size);
    element_ = block.buffer().element;
  }

  [[nodiscard]] bool is_known() const { return !memory_.empty(); }
  /// Requires that it `is_known`.
  [[nodiscard]] Value read() {
    Value block =
        spare_.has_buffer() ? std::move(spare_) : Value::uninitialised(Value::Kind::block, memory_.size(), element_);
    std::memcpy(block.buffer().data(), memory_.data(), memory_.size());
    return block;
  }

  /// Whether it is known, and the value is a block like the first.
  [[nodiscard]] bool takes(const Value& value) const {
    return is_known() && value.kind() == Value::Kind::block && value.buffer().size == memory_.size() &&
           value.buffer().element == element_;
  }
  /// Requires that it `takes` the block.
  void write(const Value& block) const { std::memcpy(memory_.data(), block.buffer().data(), memory_.size()); }
  /// Keeps a short block that has had its use, if it suits the next `read`.
  void reuse(Value block) {
    constexpr std::size_t kMostBytes = 256;
    if (memory_.size() <= kMostBytes && takes(block) && !block.is_shared()) spare_ = std::move(block);
  }

 private:
  std::span<std::byte> memory_;
  ElementType element_;
  bool has_looked_ = false;
  Value spare_;
};

}  // namespace frag::rt::medley
