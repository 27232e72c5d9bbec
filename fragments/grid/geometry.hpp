// Which cells the blocks of a grid hold, and which they have in common.
//
// A cut is a grid divided into blocks, numbered with z running fastest. Any one of its blocks describes all of it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <frag/grid.hpp>

namespace frag::grid {

using Int = std::int64_t;

/// A box of a block's cells that goes to another block, or comes from it. In a field's memory it is `planes` times
/// `rows` runs of `length` cells, which lie a plane and a row of the field apart.
///
/// A list of pieces is in ascending order of partners. Those of one partner are one message, and the partner's list has
/// them in the same order.
struct Piece {
  Int partner;
  Int start;  ///< The element of its first cell.
  Int planes;
  Int rows;
  Int length;

  [[nodiscard]] Int cells() const { return planes * rows * length; }
};

inline constexpr std::array kAxes{&GridBlock::x, &GridBlock::y, &GridBlock::z};
inline constexpr std::array kDomainAxes{&GridDomain::x, &GridDomain::y, &GridDomain::z};

/// What all blocks of a grid have in common. The module keeps it in `shape[-1]`.
struct Cut {
  GridBlock first;
  GridDomain domain;
  Int has_corners = 1;  ///< An exchange fills the edges and corners of a halo, and not only its faces.
};

/// Of those that have cells. Any later ones are spare: they are empty, and have no neighbours.
Int block_count(const GridBlock& cut);
GridBlock block_of(GridBlock cut, Int number);
inline bool is_spare(const GridBlock& block) { return block.x.first < 0; }
Int own_cells(const GridBlock& block);

/// Along an axis, from 0.
Int block_of_cell(const GridAxis& axis, Int cell);
Int first_of_block(const GridAxis& axis, Int position);
/// Of the block at these positions along the axes.
Int number_at(const GridBlock& cut, const std::array<Int, 3>& position);

/// The same grid in so many blocks, cut along x alone and with no halo. Some of these may be empty.
GridBlock slabs_of(const GridBlock& cut, Int blocks);

/// The blocks that touch this one at a face, an edge or a corner, and itself, in ascending order.
std::vector<Int> blocks_around(const GridBlock& block);

/// The other blocks of the same cut that this one exchanges borders with, in ascending order. Borders cross only the
/// axes that are cut. Along any other, a block has all the cells that its halo repeats, or gets them with the borders.
std::vector<Int> neighbours(const GridBlock& block, bool with_corners = true);
/// The own cells that it gives them.
std::vector<Piece> border_pieces(const GridBlock& block, bool with_corners = true);
/// The cells of its halo that they give it.
std::vector<Piece> halo_pieces(const GridBlock& block, bool with_corners = true);

/// The blocks of another cut that have own cells in common with this one, in ascending order.
std::vector<Int> blocks_meeting(const GridBlock& block, const GridBlock& other_cut);
/// Those cells.
std::vector<Piece> common_pieces(const GridBlock& block, const GridBlock& other_cut);

}  // namespace frag::grid
