// The arithmetic of the wave equation on one block of a periodic cube. Compiled without fused multiply-adds, it gives
// every cell the same bits for any blocks.
#pragma once

#include <cstdint>

#include <frag/grid.hpp>

namespace wave {

using Int = std::int64_t;

/// How far the stencil reaches along each axis.
inline constexpr Int kHalo = 4;

/// A standing wave after `t` steps, which solves the scheme exactly. The halo is written too.
void standing_wave(const frag::GridBlock& block, double courant, double height, Int t, double* u);

/// One step. `u` holds the field of the step before `now`, and gets that of the step after. Its halo is not used.
/// `speed` is a field, or null if it is 1 everywhere.
void advance(const frag::GridBlock& block, double courant, const double* speed, const double* now, double* u);

/// The largest distance from the standing wave after `t` steps.
double error(const frag::GridBlock& block, double courant, double height, Int t, const double* u);

/// The value in cell (0, 0, 0), or 0 if another block has that.
double probe(const frag::GridBlock& block, const double* u);

}  // namespace wave
