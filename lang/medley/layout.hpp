// Orders a task's variables so that as many messages as possible are contiguous.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/medley/sizes.hpp"
#include "lang/medley/specification.hpp"

namespace frag::lang::medley {

/// A `Piece` while it is being checked.
struct Slice {
  struct Axis {
    std::optional<Size> count;
    Size stride;
    std::optional<int> range;
  };

  int variable = 0;
  Size first;
  std::vector<Axis> axes;
  Span span;
};

class Layout {
 public:
  explicit Layout(Sizes& sizes) : sizes_(sizes) {}

  /// The next variable. A pointer has no number of elements.
  void add(std::string_view name, const std::optional<Size>& elements, const DataType& type);

  /// Makes the slices contiguous for good and returns nothing; or says why it cannot, and changes nothing.
  std::optional<std::string> join(std::span<const Slice> slices);

  std::vector<Run> runs(Span span);

 private:
  struct Item {
    std::string_view name;
    std::optional<Size> elements;
    Size bytes;
    int alignment = 1;
    unsigned remainders = 0;  ///< Bit `r` is set if `bytes % 8` can be `r`.
    std::optional<int> previous;
    std::optional<int> next;
  };

  std::optional<std::string> link(int left, int right);
  [[nodiscard]] int head(int variable) const;
  [[nodiscard]] std::optional<int> lead(int first) const;

  Sizes& sizes_;
  std::vector<Item> items_;
};

}  // namespace frag::lang::medley
