#include "fragments/grid/geometry.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <limits>
#include <utility>

#include <frag/detail/patterns.hpp>
#include <frag/detail/value.hpp>

namespace frag::grid {
namespace {

constexpr std::array kAxes{&GridBlock::x, &GridBlock::y, &GridBlock::z};

struct Interval {
  Int first;
  Int end;

  [[nodiscard]] Int size() const { return end - first; }
};

using Box = std::array<Interval, 3>;

/// Cells that one block gives another. The two boxes differ where the grid wraps around.
struct Overlap {
  Box in_source;
  Box in_target;
};

Interval own(const GridAxis& axis) { return {axis.first, axis.end}; }
Interval stored(const GridAxis& axis) { return {axis.first - axis.halo, axis.end + axis.halo}; }
Interval intersection(Interval a, Interval b) { return {std::max(a.first, b.first), std::min(a.end, b.end)}; }
Interval shifted(Interval a, Int shift) { return {a.first + shift, a.end + shift}; }

std::array<Int, 3> extents_of(const GridBlock& cut) { return {cut.x.blocks, cut.y.blocks, cut.z.blocks}; }
Int first_of_block(const GridAxis& axis, Int position) { return axis.cells * position / axis.blocks; }
Int block_of_cell(const GridAxis& axis, Int cell) { return ((cell + 1) * axis.blocks - 1) / axis.cells; }

/// The blocks of `cut` that own a cell with one of these coordinates, which may lie one period outside the grid.
std::vector<Int> owners(const GridAxis& cut, Interval coordinates) {
  std::vector<Int> positions;
  for (const Int shift : {-cut.period, Int{0}, cut.period}) {
    const Interval inside = intersection(shifted(coordinates, shift), {0, cut.cells});
    for (Int cell = inside.first; cell < inside.end; cell = first_of_block(cut, positions.back() + 1)) {
      positions.push_back(block_of_cell(cut, cell));
    }
  }
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

std::vector<Int> owners(const GridBlock& cut, const Box& box) {
  const std::vector<Int> along_y = owners(cut.y, box[1]);
  const std::vector<Int> along_z = owners(cut.z, box[2]);
  std::vector<Int> numbers;
  for (const Int i : owners(cut.x, box[0])) {
    for (const Int j : along_y) {
      for (const Int k : along_z) numbers.push_back(patterns::number_of({i, j, k}, extents_of(cut)));
    }
  }
  return numbers;
}

/// Calls `visit(cells, shift)` for each image of the source's own cells among those that the target stores.
template <class Visit>
void for_each_image(const GridAxis& source, const GridAxis& target, Visit visit) {
  const int turns = target.period != 0 && target.blocks > 1 ? 1 : 0;
  for (int turn = -turns; turn <= turns; ++turn) {
    const Interval cells = intersection(shifted(own(source), turn * target.period), stored(target));
    if (cells.size() > 0) visit(cells, turn * target.period);
  }
}

/// The own cells of `source` that it sends to the halo of `target`.
std::vector<Overlap> borders(const GridBlock& source, const GridBlock& target) {
  std::vector<Overlap> overlaps;
  for_each_image(source.x, target.x, [&](Interval x, Int dx) {
    for_each_image(source.y, target.y, [&](Interval y, Int dy) {
      for_each_image(source.z, target.z, [&](Interval z, Int dz) {
        const bool is_own = x.first == target.x.first && y.first == target.y.first && z.first == target.z.first;
        if (!is_own) overlaps.push_back({{shifted(x, -dx), shifted(y, -dy), shifted(z, -dz)}, {x, y, z}});
      });
    });
  });
  return overlaps;
}

/// Rows and planes that follow each other in memory become one run.
Piece piece_of(const GridBlock& block, Int partner, const Box& box) {
  Piece piece{partner, block.index(box[0].first, box[1].first, box[2].first), box[0].size(), box[1].size(),
              box[2].size()};
  if (piece.length == block.z.size()) {
    piece.length *= std::exchange(piece.rows, 1);
    if (box[1].size() == block.y.size()) piece.length *= std::exchange(piece.planes, 1);
  }
  return piece;
}

/// Infinite if a block would be empty, or thinner than the halo.
double cost_of_borders(int dimensions, const std::array<Int, 3>& cells, Int halo, const std::array<Int, 3>& blocks) {
  // A border across the last axis uses only `halo` cells of each cache line. However wide it is, its rows are short.
  constexpr double kCellsInCacheLine = 8;
  const double last_axis_weight = kCellsInCacheLine / static_cast<double>(std::clamp<Int>(halo, 1, 4));
  double cost = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (cells[axis] / blocks[axis] < std::max<Int>(halo, 1)) return std::numeric_limits<double>::infinity();
    const double share = static_cast<double>(blocks[axis] - 1) / static_cast<double>(cells[axis]);
    cost += axis == dimensions - 1 ? last_axis_weight * share : share;
  }
  return cost;
}

/// A stencil in three dimensions uses a plane again for each of its neighbours along x. This is what it costs that a
/// core's cache cannot hold so many, in the units of `cost_of_borders`. It is the same on all machines, as the cut is.
double cost_of_planes(const std::array<Int, 3>& cells, Int halo, const std::array<Int, 3>& blocks) {
  constexpr double kCellsInCache = 65536;
  constexpr double kCostOfNoReuse = 0.05;
  const Int rows = cells[1] / blocks[1] + 2 * halo;
  const Int length = cells[2] / blocks[2] + 2 * halo;
  const double in_use = static_cast<double>(2 * halo + 1) * static_cast<double>(rows) * static_cast<double>(length);
  return kCostOfNoReuse * std::clamp((in_use - kCellsInCache) / (2 * kCellsInCache), 0.0, 1.0);
}

/// All zero if no cut is possible.
std::array<Int, 3> blocks_along_axes(Int blocks, int dimensions, const std::array<Int, 3>& cells, Int halo) {
  std::array<Int, 3> best{};
  double least = std::numeric_limits<double>::infinity();
  for (Int z = 1; z <= std::min(blocks, cells[2]); ++z) {
    if (blocks % z != 0) continue;
    for (Int y = 1; y <= std::min(blocks / z, cells[1]); ++y) {
      if (blocks / z % y != 0) continue;
      const std::array along{blocks / z / y, y, z};
      const double cost = cost_of_borders(dimensions, cells, halo, along) +
                          (dimensions == 3 && halo > 0 ? cost_of_planes(cells, halo, along) : 0);
      if (cost < least) {
        least = cost;
        best = along;
      }
    }
  }
  return best;
}

[[noreturn]] void fail_cut(Int blocks, int dimensions, const std::array<Int, 3>& cells, Int halo, const char* why) {
  std::array<char, 80> extents{};
  int length = 0;
  for (int axis = 0; axis < dimensions; ++axis) {
    length +=
        std::snprintf(&extents[length], extents.size() - length, "%s%" PRId64, axis == 0 ? "" : " x ", cells[axis]);
  }
  rt::fail("cannot cut a grid of %s cells into %" PRId64 " blocks with a halo of %" PRId64 ": %s", extents.data(),
           blocks, halo, why);
}

/// Whether an index, a count of bytes, or a coordinate times a number of blocks could overflow.
bool is_too_large(Int blocks, const std::array<Int, 3>& cells) {
  constexpr double kMost = 0x1p52;
  double total = 1;
  for (const Int along : cells) total *= static_cast<double>(along);
  return total > kMost || static_cast<double>(std::ranges::max(cells)) * static_cast<double>(blocks) > 0x1p62;
}

}  // namespace

GridBlock choose_cut(Int blocks, int dimensions, std::array<Int, 3> cells, Int halo, std::string_view periodic) {
  const std::string_view names = std::string_view("xyz").substr(0, dimensions);
  if (periodic.find_first_not_of(names) != std::string_view::npos) {
    rt::fail("`periodic` is \"%.*s\", but may hold only letters of \"%.*s\"", static_cast<int>(periodic.size()),
             periodic.data(), dimensions, names.data());
  }
  const auto require = [&](bool condition, const char* why) {
    if (!condition) fail_cut(blocks, dimensions, cells, halo, why);
  };
  require(blocks >= 1 && std::ranges::min(cells) >= 1, "there must be at least one cell and one block");
  require(halo >= 0, "the halo must not be negative");
  require(!is_too_large(blocks, cells), "it is too large");
  const std::array<Int, 3> along = blocks_along_axes(blocks, dimensions, cells, halo);
  require(along[0] != 0, "a block would be empty or thinner than its halo; try fewer, or a number with small factors");

  GridBlock cut;
  for (int axis = 0; axis < dimensions; ++axis) {
    const bool wraps = periodic.find(names[axis]) != std::string_view::npos;
    cut.*kAxes[axis] = {.halo = halo, .cells = cells[axis], .blocks = along[axis], .period = wraps ? cells[axis] : 0};
  }
  return block_of(cut, 0);
}

Int block_count(const GridBlock& cut) { return cut.x.blocks * cut.y.blocks * cut.z.blocks; }

GridBlock block_of(GridBlock cut, Int number) {
  const std::array<Int, 3> position = patterns::point_of(number, extents_of(cut));
  for (std::size_t k = 0; k < kAxes.size(); ++k) {
    GridAxis& axis = cut.*kAxes[k];
    axis.first = first_of_block(axis, position[k]);
    axis.end = first_of_block(axis, position[k] + 1);
  }
  return cut;
}

GridBlock slabs_of(const GridBlock& cut) {
  return block_of({.x = {.cells = cut.x.cells, .blocks = block_count(cut)},
                   .y = {.cells = cut.y.cells},
                   .z = {.cells = cut.z.cells}},
                  0);
}

std::vector<Int> neighbours(const GridBlock& block) {
  std::vector<Int> numbers = owners(block, {stored(block.x), stored(block.y), stored(block.z)});
  std::erase_if(numbers, [&](Int number) { return borders(block_of(block, number), block).empty(); });
  return numbers;
}

std::vector<Piece> border_pieces(const GridBlock& block) {
  std::vector<Piece> pieces;
  for (const Int target : neighbours(block)) {
    for (const Overlap& overlap : borders(block, block_of(block, target)))
      pieces.push_back(piece_of(block, target, overlap.in_source));
  }
  return pieces;
}

std::vector<Piece> halo_pieces(const GridBlock& block) {
  std::vector<Piece> pieces;
  for (const Int source : neighbours(block)) {
    for (const Overlap& overlap : borders(block_of(block, source), block))
      pieces.push_back(piece_of(block, source, overlap.in_target));
  }
  return pieces;
}

std::vector<Int> blocks_meeting(const GridBlock& block, const GridBlock& other_cut) {
  return owners(other_cut, {own(block.x), own(block.y), own(block.z)});
}

std::vector<Piece> common_pieces(const GridBlock& block, const GridBlock& other_cut) {
  std::vector<Piece> pieces;
  for (const Int partner : blocks_meeting(block, other_cut)) {
    const GridBlock other = block_of(other_cut, partner);
    const Box box{intersection(own(block.x), own(other.x)), intersection(own(block.y), own(other.y)),
                  intersection(own(block.z), own(other.z))};
    pieces.push_back(piece_of(block, partner, box));
  }
  return pieces;
}

}  // namespace frag::grid
