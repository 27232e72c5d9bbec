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

/// Block 0 of the cut whose borders cost least. Fails if there is none, or if the arguments describe no grid.
GridBlock choose_cut(Int blocks, int dimensions, std::array<Int, 3> cells, Int halo, std::string_view periodic);

Int block_count(const GridBlock& cut);
GridBlock block_of(GridBlock cut, Int number);

/// The same grid in as many blocks, cut along x alone and with no halo. Some of these may be empty.
GridBlock slabs_of(const GridBlock& cut);

/// The other blocks of the same cut that this one exchanges borders with, in ascending order. Borders cross only the
/// axes that are cut. Along any other, a block has all the cells that its halo repeats, or gets them with the borders.
std::vector<Int> neighbours(const GridBlock& block);
/// The own cells that it gives them.
std::vector<Piece> border_pieces(const GridBlock& block);
/// The cells of its halo that they give it.
std::vector<Piece> halo_pieces(const GridBlock& block);

/// The blocks of another cut that have own cells in common with this one, in ascending order.
std::vector<Int> blocks_meeting(const GridBlock& block, const GridBlock& other_cut);
/// Those cells.
std::vector<Piece> common_pieces(const GridBlock& block, const GridBlock& other_cut);

}  // namespace frag::grid
