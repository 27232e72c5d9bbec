// The arithmetic of the shallow-water equations on one block, by finite volumes with Rusanov's flux. Compiled without
// fused multiply-adds, it gives every cell the same bits for any blocks.
#pragma once

#include <cstdint>

#include <frag/grid.hpp>

namespace water {

using Int = std::int64_t;

struct Cell {
  double h;   ///< The depth.
  double hu;  ///< The depth times the velocity along x,
  double hv;  ///< and along y.
};

// Both write a whole block, whose halo is one cell wide, and return the speed of the fastest wave in it.

/// Water at rest, of depth 1 outside the dam.
double start(const frag::GridBlock& block, const frag::GridDomain& domain, bool is_round, double depth, Cell* q);

/// One step, which is `ratio` times as long as a cell is wide.
double advance(const frag::GridBlock& block, double ratio, const Cell* now, Cell* next);

}  // namespace water
