// The arithmetic of molecular dynamics on one block. The MPI twin links the same object file.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace md {

using Int = std::int64_t;
using Vector = std::array<double, 3>;
using Place = std::array<Int, 3>;

/// Its position counts from its block's lowest corner. After the first step, its velocity lags by half a step.
struct Atom {
  Vector x, v;
};

/// Direction d leads to the block at the offsets d / 9 - 1, d / 3 % 3 - 1 and d % 3 - 1.
inline constexpr int kDirections = 27;
template <class T>
using ByDirection = std::array<T, kDirections>;

/// What all blocks have in common.
struct Shape {
  /// Throws if the blocks are too thin for the cutoff.
  Shape(Int lattice_cells, double density, double range, Place block_counts);

  Int n;  ///< Cells of the face-centred lattice along an edge of the cube.
  double cutoff;
  Place blocks;
  Vector side{};  ///< Of a block.
};

/// The block's part of the lattice, with random velocities that do not depend on the blocks.
std::vector<Atom> start(const Shape& shape, double temperature, Place block);

/// How many atoms are in, or within the cutoff of, each other block around. Throws if one has strayed further.
ByDirection<std::size_t> count_near(const Shape& shape, std::span<const Atom> atoms);
/// Copies those, with their positions as that block sees them.
void copy_near(const Shape& shape, std::span<const Atom> atoms, ByDirection<Atom*> targets);

/// The number of atoms, and their kinetic and potential energy.
using Totals = std::array<double, 3>;

/// The atoms in and around a block, sorted into cells at least as wide as the cutoff. It keeps its memory between uses.
class CellList {
 public:
  /// Returns how many of the atoms are inside the block. The atoms must last until `advance`.
  std::size_t sort(const Shape& shape, std::span<const std::span<const Atom>> sources);
  /// Takes those one leapfrog step on, into `next`. The totals are those before the step.
  Totals advance(const Shape& shape, double dt, bool is_first, Atom* next);

 private:
  [[nodiscard]] Int cell_at(Int i, Int j, Int k) const { return (i * (cells_[1] + 2) + j) * (cells_[2] + 2) + k; }
  void collect_partners(Int i, Int j, Int k);

  Place cells_{};                            // Inside the block. A layer of ghosts' cells lies around them.
  std::vector<std::uint32_t> cell_of_atom_;  // In the order of the sources.
  std::vector<std::size_t> starts_;          // Of each cell, in the next two.
  std::vector<const Atom*> atoms_;
  std::array<std::vector<double>, 3> positions_;
  std::array<std::vector<double>, 3> partners_;  // The positions in one cell and those around it.
};

}  // namespace md
