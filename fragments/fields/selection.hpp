// The cells of a grid that a file gets, such as "[::2, :, 32]".
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "fragments/grid/geometry.hpp"

namespace frag::fields {

using grid::Int;

/// Along one axis: the cells `first + k * step`, for `k` from 0 to `count - 1`.
struct Pick {
  Int first = 0;
  Int step = 1;
  Int count = 1;
  bool is_kept = false;  ///< As an axis of a NumPy array.

  /// The first and the end of those `k` whose cells a block owns.
  [[nodiscard]] std::pair<Int, Int> within(const GridAxis& axis) const;
};

using Selection = std::array<Pick, 3>;

/// Into the names and the selection after them, which may be empty.
std::pair<std::string_view, std::string_view> split_names(std::string_view text);

/// Fails on a mistake, and if it has no cell.
Selection parse_selection(std::string_view text, const GridDomain& domain);

}  // namespace frag::fields
