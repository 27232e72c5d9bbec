// What the bodies of all ranks do to each other. The two N-body twins differ only in this.
#pragma once

#include <cstddef>
#include <span>

#include "bench/twins/twin.hpp"
#include "examples/nbody/kernels.hpp"

namespace twin {

/// Its functions are collective, and take each rank's own bodies.
struct Gravity {
  /// The first body of a rank, or `count` for the rank after the last.
  [[nodiscard]] std::size_t first_of(int rank) const { return count * rank / world.ranks; }
  [[nodiscard]] std::size_t size_of(int rank) const { return first_of(rank + 1) - first_of(rank); }

  void accelerate(std::span<const nbody::PointMass> own, std::span<nbody::Vector> accelerations) const;

  /// This rank's part of the sum.
  [[nodiscard]] double potential_energy(std::span<const nbody::PointMass> own) const;

  World world;
  std::size_t count;
  double softening;
};

}  // namespace twin
