// Deals the cells of a nest of loops to workers in boxes, so that few neighbours lie on different workers.
//
// The grid is cut along one axis, each part along the next, and so on; the parts are numbered in that order. So a
// cell's owner never falls as a counter rises, and the owners of an iteration lie between those of its first and its
// last cell. Those workers are its team. Where planes would give uneven shares, the last cut has steps.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "runtime/regions/team.hpp"

namespace frag::rt {

/// By axis, counted from 0.
using Cell = std::array<Int, kMostAxes>;

class Grid {
 public:
  /// All that decides how it is cut.
  struct Shape {
    Cell extents{};  ///< 1 for an axis that it lacks.
    std::array<bool, kMostAxes> has_neighbours{};
    int workers = 1;
    int workers_of_a_rank = 1;  ///< It divides `workers`.

    friend auto operator<=>(const Shape&, const Shape&) = default;  // NOLINT(modernize-use-nullptr)
  };

  /// Requires a cell for each worker. No share is more than a sixteenth above the least possible largest share.
  explicit Grid(const Shape& shape);

  /// Counted from 0.
  [[nodiscard]] int owner(Cell cell) const;
  /// The middle of a worker's box.
  [[nodiscard]] Cell middle(int member) const;
  [[nodiscard]] const Cell& extents() const { return extents_; }
  [[nodiscard]] int first_axis_cut() const { return cuts_[0].axis; }
  /// Whether it only cuts that axis into blocks, as `Blocks` does.
  [[nodiscard]] bool has_slabs() const { return cut_count_ == 1 && !ends_in_steps_; }

 private:
  struct Cut {
    int axis;
    int parts;
  };
  class Search;

  Cell extents_;
  int workers_;
  std::array<Cut, std::size_t{2} * kMostAxes> cuts_{};
  int cut_count_ = 0;
  bool ends_in_steps_ = false;
};

/// How one loop of a nest deals its iterations.
class Nest {
 public:
  /// For the outermost loop, which `team` runs. Null if `Blocks` deal the nest as well.
  static std::unique_ptr<Nest> outermost(std::span<const Axis> axes, Team team, int workers_of_a_rank);
  /// For a loop that is spread over `blocks`, in the iteration at `counter`. Null unless that is the nest's next.
  [[nodiscard]] std::unique_ptr<Nest> inner(Int counter, Blocks blocks) const;

  // Like those of `Blocks`.
  [[nodiscard]] Team team_of(Int counter, Spread spread) const;
  [[nodiscard]] Range share_of(int worker, Spread spread) const;

  /// The member of an iteration's team whose box faces that of `worker`.
  [[nodiscard]] int facing(int worker, Int counter) const;
  [[nodiscard]] bool is_cut_first() const { return grid_.first_axis_cut() == axis(); }

 private:
  explicit Nest(const Grid& grid) : grid_(grid) {}

  [[nodiscard]] int axis() const { return axes_by_depth_[depth_]; }
  [[nodiscard]] Int coordinate_of(Int counter) const;
  [[nodiscard]] int owner(Cell cell, Int coordinate) const;

  Grid grid_;
  Cell origin_{};  // The counters of the first cell.
  Cell low_{};     // The corners of what the loops around leave to this one.
  Cell high_{};
  std::array<int, kMostAxes> axes_by_depth_{};
  int axis_count_ = 0;
  int depth_ = 0;
  int first_worker_ = 0;
};

}  // namespace frag::rt
