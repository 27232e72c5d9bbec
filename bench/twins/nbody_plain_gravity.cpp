// The textbook's way: an all-gather tells each rank where all bodies are, and it adds up their pulls on its own, in a
// loop that the compiler vectorises. So each pair is computed twice.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "bench/twins/nbody_gravity.hpp"

namespace twin {
namespace {

using nbody::PointMass;
using nbody::Vector;

/// Targets are taken a tile at a time, with one array for each coordinate. The inner loop runs over the tile, so it
/// vectorises with no sum reordered.
constexpr std::size_t kTile = 128;
using Column = std::array<double, kTile>;

class Tile {
 public:
  /// The targets are among the sources, from `offset` on. This tile has them from their `first`.
  Tile(double softening, std::size_t offset, std::span<const PointMass> targets, std::size_t first)
      : count(std::min(kTile, targets.size() - first)), first_(offset + first), softening_(softening) {
    for (std::size_t lane = 0; lane < count; ++lane) {
      const Vector& position = targets[first + lane].position;
      x_[lane] = position.x;
      y_[lane] = position.y;
      z_[lane] = position.z;
    }
  }

  /// Calls visit(lane) for each target but the source itself.
  template <class Visit>
  void for_others(std::size_t source, Visit visit) const {
    const std::size_t own = source >= first_ && source < first_ + count ? source - first_ : count;
    for (std::size_t lane = 0; lane < own; ++lane) visit(lane);
    for (std::size_t lane = own + 1; lane < count; ++lane) visit(lane);
  }

  [[nodiscard]] Vector way(std::size_t lane, Vector to) const {
    return {to.x - x_[lane], to.y - y_[lane], to.z - z_[lane]};
  }
  [[nodiscard]] double square(Vector d) const { return softening_ * softening_ + d.x * d.x + d.y * d.y + d.z * d.z; }

  const std::size_t count;

 private:
  std::size_t first_;
  double softening_;
  alignas(64) Column x_;
  Column y_;
  Column z_;
};

std::vector<PointMass> gather(const Gravity& gravity, std::span<const PointMass> own) {
  std::vector<int> offsets;
  std::vector<int> sizes;
  for (int rank = 0; rank < gravity.world.ranks; ++rank) {
    offsets.push_back(static_cast<int>(sizeof(PointMass) * gravity.first_of(rank)));
    sizes.push_back(static_cast<int>(sizeof(PointMass) * gravity.size_of(rank)));
  }
  std::vector<PointMass> all(gravity.count);
  MPI_Allgatherv(own.data(), sizes[gravity.world.rank], MPI_BYTE, all.data(), sizes.data(), offsets.data(), MPI_BYTE,
                 MPI_COMM_WORLD);
  return all;
}

}  // namespace

void Gravity::accelerate(std::span<const PointMass> own, std::span<Vector> accelerations) const {
  const std::vector<PointMass> sources = gather(*this, own);
  for (std::size_t first = 0; first < own.size(); first += kTile) {
    const Tile tile(softening, first_of(world.rank), own, first);
    alignas(64) Column x{};
    alignas(64) Column y{};
    alignas(64) Column z{};
    for (std::size_t k = 0; k < sources.size(); ++k) {
      tile.for_others(k, [&, source = sources[k]](std::size_t lane) {
        const Vector way = tile.way(lane, source.position);
        const double factor = source.mass / (tile.square(way) * std::sqrt(tile.square(way)));
        x[lane] += factor * way.x;
        y[lane] += factor * way.y;
        z[lane] += factor * way.z;
      });
    }
    for (std::size_t lane = 0; lane < tile.count; ++lane) accelerations[first + lane] = {x[lane], y[lane], z[lane]};
  }
}

double Gravity::potential_energy(std::span<const PointMass> own) const {
  const std::vector<PointMass> sources = gather(*this, own);
  double energy = 0;
  for (std::size_t first = 0; first < own.size(); first += kTile) {
    const Tile tile(softening, first_of(world.rank), own, first);
    alignas(64) Column depth{};
    for (std::size_t k = 0; k < sources.size(); ++k) {
      tile.for_others(k, [&, source = sources[k]](std::size_t lane) {
        depth[lane] += source.mass / std::sqrt(tile.square(tile.way(lane, source.position)));
      });
    }
    for (std::size_t lane = 0; lane < tile.count; ++lane) energy -= own[first + lane].mass * depth[lane];
  }
  return energy / 2;
}

}  // namespace twin
