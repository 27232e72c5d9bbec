#include "fragments/grid/geometry.hpp"

#include <algorithm>
#include <utility>

#include <frag/detail/patterns.hpp>

namespace frag::grid {
namespace {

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
      for (const Int k : along_z) numbers.push_back(number_at(cut, {i, j, k}));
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
std::vector<Overlap> borders(const GridBlock& source, const GridBlock& target, bool with_corners) {
  std::vector<Overlap> overlaps;
  for_each_image(source.x, target.x, [&](Interval x, Int dx) {
    for_each_image(source.y, target.y, [&](Interval y, Int dy) {
      for_each_image(source.z, target.z, [&](Interval z, Int dz) {
        const auto outside = std::ranges::count(
            std::array{x.first != target.x.first, y.first != target.y.first, z.first != target.z.first}, true);
        if (outside == 1 || (outside > 1 && with_corners))
          overlaps.push_back({{shifted(x, -dx), shifted(y, -dy), shifted(z, -dz)}, {x, y, z}});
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

}  // namespace

Int first_of_block(const GridAxis& axis, Int position) { return axis.cells * position / axis.blocks; }
Int block_of_cell(const GridAxis& axis, Int cell) { return ((cell + 1) * axis.blocks - 1) / axis.cells; }
Int number_at(const GridBlock& cut, const std::array<Int, 3>& position) {
  return patterns::number_of(position, extents_of(cut));
}

Int own_cells(const GridBlock& block) { return own(block.x).size() * own(block.y).size() * own(block.z).size(); }

Int block_count(const GridBlock& cut) { return cut.x.blocks * cut.y.blocks * cut.z.blocks; }

GridBlock block_of(GridBlock cut, Int number) {
  if (number >= block_count(cut)) {  // At -1 it touches no edge of the grid.
    for (const auto axis : kAxes) {
      const bool is_flat = axis != kAxes[0] && (cut.*axis).cells == 1 && (cut.*axis).halo == 0;  // Or is lacking.
      if (!is_flat) (cut.*axis).first = (cut.*axis).end = -1;
    }
    return cut;
  }
  const std::array<Int, 3> position = patterns::point_of(number, extents_of(cut));
  for (std::size_t k = 0; k < kAxes.size(); ++k) {
    GridAxis& axis = cut.*kAxes[k];
    axis.first = first_of_block(axis, position[k]);
    axis.end = first_of_block(axis, position[k] + 1);
  }
  return cut;
}

GridBlock slabs_of(const GridBlock& cut, Int blocks) {
  return block_of(
      {.x = {.cells = cut.x.cells, .blocks = blocks}, .y = {.cells = cut.y.cells}, .z = {.cells = cut.z.cells}}, 0);
}

std::vector<Int> blocks_around(const GridBlock& block) {
  if (is_spare(block)) return {};
  const auto widened = [](const GridAxis& axis) { return Interval{axis.first - 1, axis.end + 1}; };
  return owners(block, {widened(block.x), widened(block.y), widened(block.z)});
}

std::vector<Int> neighbours(const GridBlock& block, bool with_corners) {
  if (is_spare(block)) return {};
  std::vector<Int> numbers = owners(block, {stored(block.x), stored(block.y), stored(block.z)});
  std::erase_if(numbers, [&](Int number) { return borders(block_of(block, number), block, with_corners).empty(); });
  return numbers;
}

std::vector<Piece> border_pieces(const GridBlock& block, bool with_corners) {
  std::vector<Piece> pieces;
  for (const Int target : neighbours(block, with_corners)) {
    for (const Overlap& overlap : borders(block, block_of(block, target), with_corners))
      pieces.push_back(piece_of(block, target, overlap.in_source));
  }
  return pieces;
}

std::vector<Piece> halo_pieces(const GridBlock& block, bool with_corners) {
  std::vector<Piece> pieces;
  for (const Int source : neighbours(block, with_corners)) {
    for (const Overlap& overlap : borders(block_of(block, source), block, with_corners))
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
