// Which cells the blocks of a grid hold, and which they have in common.
//
// A cut is a grid divided into blocks, numbered with z running fastest. Any one of its blocks describes all of it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <frag/grid.hpp>

namespace frag::grid {

using Int = std::int64_t;

struct Interval {
  Int first;
  Int end;

  [[nodiscard]] Int size() const { return end - first; }
};

using Box = std::array<Interval, 3>;

inline Int volume(const Box& box) { return box[0].size() * box[1].size() * box[2].size(); }

/// Cells that one block gives another. The two boxes differ where the grid wraps around.
struct Overlap {
  Box in_source;
  Box in_target;
};

/// Block 0 of the cut whose borders cost least. Fails if there is none, or if the arguments describe no grid.
GridBlock choose_cut(Int blocks, int dimensions, std::array<Int, 3> cells, Int halo, std::string_view periodic);

Int block_count(const GridBlock& cut);
GridBlock block_of(GridBlock cut, Int number);

/// The same grid in as many blocks, cut along x alone and with no halo. Some of these may be empty.
GridBlock slabs_of(const GridBlock& cut);

/// The blocks of the same cut whose cells lie in this one's halo, in ascending order. It may be one of them.
std::vector<Int> neighbours(const GridBlock& block);
/// The own cells of `source` that lie in the halo of `target`.
std::vector<Overlap> borders(const GridBlock& source, const GridBlock& target);
/// The parts of the halo that lie outside the grid.
std::vector<Box> outside(const GridBlock& block);

/// The blocks of another cut that have own cells in common with this one, in ascending order.
std::vector<Int> blocks_meeting(const GridBlock& block, const GridBlock& other_cut);
/// Those cells, for one of them.
std::vector<Overlap> common_cells(const GridBlock& source, const GridBlock& target);

}  // namespace frag::grid
