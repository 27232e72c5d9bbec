// The arithmetic of molecular dynamics on one block. The MPI twin links the same object file.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <frag/grid.hpp>

namespace md {

using Int = std::int64_t;
using Vector = std::array<double, 3>;
using Place = std::array<Int, 3>;

/// After the first step, its velocity lags by half a step.
struct Atom {
  Vector x, v;
};

/// A block of the cube.
struct Box {
  Box(const frag::GridBlock& block, const frag::GridDomain& cube);

  Vector low;
  Vector high;
  double edge;  ///< Of the cube.
};

/// The block's part of a face-centred lattice with `n` cells along an edge. The random velocities do not depend on the
/// blocks.
std::vector<Atom> start(const Box& box, Int n, double temperature);

/// The number of atoms, and their kinetic and potential energy.
using Totals = std::array<double, 3>;

/// The atoms in and around a block, sorted into cells at least as wide as the cutoff. It keeps its memory between uses.
class CellList {
 public:
  /// Returns how many of the atoms are inside the block. The atoms must last until `advance`. Throws if the block
  /// is too thin for the cutoff.
  std::size_t sort(const Box& box, double cutoff, std::span<const std::span<const Atom>> sources);
  /// Takes those one leapfrog step on, into `next`. The totals are those before the step.
  Totals advance(double dt, bool is_first, Atom* next);

 private:
  [[nodiscard]] Int cell_at(Int i, Int j, Int k) const { return (i * (cells_[1] + 2) + j) * (cells_[2] + 2) + k; }
  void collect_partners(Int i, Int j, Int k);

  double cutoff_ = 0;
  double edge_ = 0;
  Place cells_{};                            // Inside the block. A layer of ghosts' cells lies around them.
  std::vector<std::uint32_t> cell_of_atom_;  // In the order of the sources.
  std::vector<std::size_t> starts_;          // Of each cell, in the next two.
  std::vector<const Atom*> atoms_;
  std::array<std::vector<double>, 3> positions_;
  std::array<std::vector<double>, 3> partners_;  // The positions in one cell and those around it.
};

}  // namespace md
