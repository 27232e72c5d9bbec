// The shapes that the standard module grid.fa gives to code fragments; docs/standard-library.md is its manual.
#pragma once

#include <cstdint>

namespace frag {

/// A block of a grid along one axis. Coordinates are those of the whole grid, from 0.
struct GridAxis {
  std::int64_t first = 0;   ///< The block's own cells are `first` to `end - 1`.
  std::int64_t end = 1;     ///< Its halo has `halo` more on either side.
  std::int64_t halo = 0;    ///< 0 along an axis that the grid lacks.
  std::int64_t cells = 1;   ///< Of the whole grid.
  std::int64_t blocks = 1;  ///< How many the grid is cut into along this axis.
  std::int64_t period = 0;  ///< `cells` if the axis wraps around, and otherwise 0.

  /// The cells that the block stores, its halo included.
  [[nodiscard]] std::int64_t size() const { return end - first + 2 * halo; }
  /// Where a coordinate lies among those.
  [[nodiscard]] std::int64_t index(std::int64_t coordinate) const { return coordinate - first + halo; }
};

/// A block of a grid. A field on it has an element for each cell, the halo's included, and the last axis runs fastest.
struct GridBlock {
  GridAxis x;
  GridAxis y;
  GridAxis z;

  [[nodiscard]] std::int64_t size() const { return x.size() * y.size() * z.size(); }

  /// The element of a cell. Give as many coordinates as the grid has axes. They are not checked.
  [[nodiscard]] std::int64_t index(std::int64_t i) const { return x.index(i); }
  [[nodiscard]] std::int64_t index(std::int64_t i, std::int64_t j) const { return index(i) * y.size() + y.index(j); }
  [[nodiscard]] std::int64_t index(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return index(i, j) * z.size() + z.index(k);
  }
};

/// The interval that a grid's cells fill along one axis.
struct DomainAxis {
  std::int64_t cells = 1;
  std::int64_t is_periodic = 0;
  double low = 0;
  double high = 1;

  [[nodiscard]] double spacing() const { return (high - low) / static_cast<double>(cells); }
  /// Where cell `i` begins, and the one before it ends.
  [[nodiscard]] double edge(std::int64_t i) const {
    return i == cells ? high : low + static_cast<double>(i) * spacing();
  }
  [[nodiscard]] double centre(std::int64_t i) const { return low + (static_cast<double>(i) + 0.5) * spacing(); }
};

/// The box that a grid fills.
struct GridDomain {
  DomainAxis x;
  DomainAxis y;
  DomainAxis z;
  std::int64_t dimensions = 3;
};

}  // namespace frag
