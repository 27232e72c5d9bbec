#include "runtime/regions/grid.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

namespace frag::rt {
namespace {

Int volume_of(const Cell& extents) { return std::reduce(extents.begin(), extents.end(), Int{1}, std::multiplies()); }

Int divided_up(Int whole, Int parts) { return (whole + parts - 1) / parts; }

/// A time loop starts the same few nests again and again.
const Grid& remembered_grid(const Grid::Shape& shape) {
  constexpr std::size_t kMostRemembered = 64;
  thread_local std::map<Grid::Shape, Grid> grids;
  if (grids.size() > kMostRemembered) grids.clear();
  return grids.try_emplace(shape, shape).first->second;
}

}  // namespace

/// Tries all ways to cut each axis once, and once more within a rank. It keeps the first with the least surface.
class Grid::Search {
 public:
  Search(const Shape& shape, Grid& best) : shape_(shape), best_(best), trial_(best) {
    const Int fair = divided_up(volume_of(shape.extents), shape.workers);
    most_ = fair + fair / 16;
    try_cuts(0, {shape.extents, shape.extents, shape.workers, 0});
  }

 private:
  /// After some cuts.
  struct Boxes {
    Cell largest, smallest;
    int workers;  ///< Of each.
    double cost;
  };

  /// Faces between the threads of a rank cost little. Those across inner loops, and steps, make workers share
  /// iterations, which must be worth it.
  [[nodiscard]] double cost_of(const Boxes& boxes, Cut cut, bool has_steps) const {
    if (!shape_.has_neighbours[cut.axis]) return 0;
    const int between_ranks = std::clamp(boxes.workers / shape_.workers_of_a_rank, 1, cut.parts) - 1;
    const double planes = between_ranks + (cut.parts - 1 - between_ranks) / 8.0;
    const Int area = volume_of(boxes.largest) / boxes.largest[cut.axis] * (shape_.workers / boxes.workers);
    return planes * static_cast<double>(area) * (1 + cut.axis / 4.0) * (has_steps ? 1.25 : 1);
  }

  void offer(double cost, bool has_steps) {
    if (cost >= least_cost_) return;
    least_cost_ = cost;
    best_ = trial_;
    best_.ends_in_steps_ = has_steps;
  }

  void try_cut(int turn, const Boxes& boxes, Cut cut) {
    Boxes next{boxes.largest, boxes.smallest, boxes.workers / cut.parts, boxes.cost + cost_of(boxes, cut, false)};
    // A rank's boxes must lie together.
    if (next.workers % shape_.workers_of_a_rank != 0 && shape_.workers_of_a_rank % next.workers != 0) return;
    next.largest[cut.axis] = divided_up(next.largest[cut.axis], cut.parts);
    next.smallest[cut.axis] /= cut.parts;
    trial_.cuts_[trial_.cut_count_++] = cut;
    if (volume_of(next.smallest) >= next.workers && volume_of(next.largest) <= most_ * next.workers) {
      next.workers == 1 ? offer(next.cost, /*has_steps=*/false) : try_cuts(turn + 1, next);
    } else if (next.workers == 1 && boxes.largest[cut.axis] > 1) {
      // Parts that are thinner than a plane have faces along the next axes too.
      const double thinness = std::max(1.0, cut.parts / static_cast<double>(boxes.largest[cut.axis]));
      offer(boxes.cost + thinness * cost_of(boxes, cut, true), /*has_steps=*/true);
    }
    --trial_.cut_count_;
  }

  void try_cuts(int turn, const Boxes& boxes) {
    if (turn == 2 * kMostAxes || (turn == kMostAxes && boxes.workers > shape_.workers_of_a_rank)) return;
    for (int left = 1; left < boxes.workers && boxes.cost < least_cost_; ++left) {
      if (boxes.workers % left == 0) try_cut(turn, boxes, {turn % kMostAxes, boxes.workers / left});
    }
    try_cuts(turn + 1, boxes);
  }

  const Shape& shape_;
  Grid& best_;
  Grid trial_;
  Int most_;  // Cells of a worker.
  double least_cost_ = INFINITY;
};

Grid::Grid(const Shape& shape) : extents_(shape.extents), workers_(shape.workers) { const Search search(shape, *this); }

int Grid::owner(Cell cell) const {
  Cell box = extents_;
  Int member = 0;
  for (int number = 0; number < cut_count_; ++number) {
    const auto [axis, parts] = cuts_[number];
    if (number + 1 == cut_count_) {
      Int position = cell[axis];
      Int count = box[axis];
      for (int other = 0; ends_in_steps_ && other < kMostAxes; ++other) {
        if (other == axis) continue;
        position = position * box[other] + cell[other];
        count *= box[other];
      }
      return static_cast<int>(member * parts + position * parts / count);
    }
    const Int part = cell[axis] * parts / box[axis];
    const Int begin = divided_up(part * box[axis], parts);
    cell[axis] -= begin;
    box[axis] = divided_up((part + 1) * box[axis], parts) - begin;
    member = member * parts + part;
  }
  return 0;
}

Cell Grid::middle(int member) const {
  Cell corner{};
  Cell box = extents_;
  int workers = workers_;
  for (const auto [axis, parts] : std::span(cuts_).first(cut_count_)) {
    workers /= parts;
    const Int part = member / workers % parts;
    const Int begin = std::min(divided_up(part * box[axis], parts), box[axis] - 1);
    corner[axis] += begin;
    box[axis] = divided_up((part + 1) * box[axis], parts) - begin;
  }
  for (int axis = 0; axis < kMostAxes; ++axis) corner[axis] += box[axis] / 2;
  return corner;
}

std::unique_ptr<Nest> Nest::outermost(std::span<const Axis> axes, Team team, int workers_of_a_rank) {
  constexpr Int kMostCells = Int{1} << 36;  // So that no product with a number of workers overflows.
  const bool has_whole_ranks = team.first % workers_of_a_rank == 0 && team.size % workers_of_a_rank == 0;
  Grid::Shape shape{.workers = team.size, .workers_of_a_rank = has_whole_ranks ? workers_of_a_rank : team.size};
  shape.extents.fill(1);
  Int cells = 1;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    Int distance = 0;
    if (__builtin_sub_overflow(axes[k].last, axes[k].first, &distance) || distance < 0 ||
        distance >= kMostCells / cells)
      return nullptr;
    cells *= shape.extents[k] = distance + 1;
    shape.has_neighbours[k] = axes[k].has_neighbours;
  }
  // With spare workers, each cell has a team of its own.
  if (cells < team.size || cells == std::ranges::max(shape.extents)) return nullptr;
  const Grid& grid = remembered_grid(shape);
  if (grid.has_slabs() && axes[grid.first_axis_cut()].depth == 0) return nullptr;

  Nest nest(grid);
  nest.axis_count_ = static_cast<int>(axes.size());
  nest.first_worker_ = team.first;
  for (int axis = 0; axis < nest.axis_count_; ++axis) {
    nest.origin_[axis] = axes[axis].first;
    nest.high_[axis] = shape.extents[axis] - 1;
    nest.axes_by_depth_[axes[axis].depth] = axis;
  }
  return std::make_unique<Nest>(nest);
}

std::unique_ptr<Nest> Nest::inner(Int counter, Blocks blocks) const {
  if (depth_ + 1 == axis_count_) return nullptr;
  if (const int next = axes_by_depth_[depth_ + 1]; blocks != Blocks{origin_[next], grid_.extents()[next]})
    return nullptr;
  auto nest = std::make_unique<Nest>(*this);
  nest->low_[axis()] = nest->high_[axis()] = coordinate_of(counter);
  ++nest->depth_;
  return nest;
}

Int Nest::coordinate_of(Int counter) const {
  const Int first = origin_[axis()];
  return std::clamp(counter, first, first + high_[axis()]) - first;
}

int Nest::owner(Cell cell, Int coordinate) const {
  cell[axis()] = coordinate;
  return first_worker_ + grid_.owner(cell);
}

Team Nest::team_of(Int counter, Spread spread) const {
  const Int coordinate = coordinate_of(counter);
  const int first = owner(low_, coordinate);
  return spread == Spread::workers ? Team::of_one(first) : Team{first, owner(high_, coordinate) - first + 1, first};
}

Range Nest::share_of(int worker, Spread spread) const {
  const Int count = high_[axis()] + 1;
  const auto count_below = [&](const Cell& corner, int bound) {
    Int below = 0;
    for (Int end = count; below < end;) {
      const Int half = std::midpoint(below, end);
      owner(corner, half) < bound ? below = half + 1 : end = half;
    }
    return below;
  };
  const Int begin = count_below(spread == Spread::workers ? low_ : high_, worker);
  const Int end = count_below(low_, worker + 1);
  if (begin >= end) return kNoIntegers;
  return {begin == 0 ? INT64_MIN : origin_[axis()] + begin, end == count ? INT64_MAX : origin_[axis()] + end - 1};
}

int Nest::facing(int worker, Int counter) const {
  Cell cell = grid_.middle(worker - first_worker_);
  for (int axis = 0; axis < kMostAxes; ++axis) cell[axis] = std::clamp(cell[axis], low_[axis], high_[axis]);
  return owner(cell, coordinate_of(counter));
}

}  // namespace frag::rt
