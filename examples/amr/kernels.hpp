// The finite volumes of one patch: a square array of cell averages, row by row from the bottom.
//
// A step is of second order, with limited slopes. The value on a face depends only on the patch that lies upwind of it.
// A patch's rim is those on its right side, and then those on its top. Its neighbours average or repeat them, so what
// leaves one patch enters the others, whatever their sizes.
#pragma once

#include <span>
#include <vector>

#include "mesh.hpp"

namespace amr {

inline constexpr int kMostCells = 256;

/// The mesh for the disc's first `steps`.
std::vector<Patch> first_mesh(int levels, int cells, int steps);

/// The mesh on which what is steep in the boxes stays on the smallest patches for `steps` more.
std::vector<Patch> next_mesh(int levels, int cells, int steps, std::vector<Box> boxes);

void start(Patch patch, std::span<double> u);

void outflow(Patch patch, std::span<const double> u, std::span<double> rim);

/// The values that enter a patch, laid out as a rim: on its left side, and then on its bottom.
class Inflow {
 public:
  Inflow(Patch patch, std::size_t cells);

  /// Takes nothing from a patch that is no upwind neighbour.
  void add(Patch other, std::span<const double> rim);
  /// Takes a step in place, and writes the new rim.
  void advance(std::span<double> u, std::span<double> rim) const;

 private:
  Patch patch_;
  int cells_;
  double values_[2 * kMostCells];
};

/// Around the cells at which u is steep.
Box find_steep(Patch patch, std::span<const double> u);

/// Adds the part of an old patch that overlaps a new one, which starts as zeros. It keeps the integral.
void add_overlap(Patch old_patch, std::span<const double> old, Patch patch, std::span<double> u);

struct Integrals {
  double mass;
  double error;  ///< Of the distance from the exact solution.
};
Integrals measure(Patch patch, long steps, std::span<const double> u);

}  // namespace amr
