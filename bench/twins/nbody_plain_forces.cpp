// The example's forces and their potential by the textbook's formulas, which the compiler vectorises.

#include <algorithm>
#include <array>
#include <cmath>

#include "examples/nbody/kernels.hpp"

namespace nbody {
namespace {

/// Targets are taken a tile at a time, with one array for each coordinate. The inner loop runs over the tile, so it
/// vectorises with no sum reordered.
constexpr std::size_t kTile = 128;
using Column = std::array<double, kTile>;

class Tile {
 public:
  /// `same` is as for attract().
  Tile(double softening, bool same, std::span<const PointMass> targets, std::size_t first)
      : count(std::min(kTile, targets.size() - first)), first_(first), same_(same), softening_(softening) {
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
    const std::size_t own = same_ && source >= first_ && source < first_ + count ? source - first_ : count;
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
  bool same_;
  double softening_;
  alignas(64) Column x_;
  Column y_;
  Column z_;
};

}  // namespace

void attract(double softening, bool same, std::span<const PointMass> targets, std::span<const PointMass> sources,
             std::span<Vector> accelerations) {
  for (std::size_t first = 0; first < targets.size(); first += kTile) {
    const Tile tile(softening, same, targets, first);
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
    for (std::size_t lane = 0; lane < tile.count; ++lane)
      add_scaled(accelerations[first + lane], 1, {x[lane], y[lane], z[lane]});
  }
}

double potential_energy(double softening, bool same, std::span<const PointMass> targets,
                        std::span<const PointMass> sources) {
  double energy = 0;
  for (std::size_t first = 0; first < targets.size(); first += kTile) {
    const Tile tile(softening, same, targets, first);
    alignas(64) Column depth{};
    for (std::size_t k = 0; k < sources.size(); ++k) {
      tile.for_others(k, [&, source = sources[k]](std::size_t lane) {
        depth[lane] += source.mass / std::sqrt(tile.square(tile.way(lane, source.position)));
      });
    }
    for (std::size_t lane = 0; lane < tile.count; ++lane) energy -= targets[first + lane].mass * depth[lane];
  }
  return energy / 2;
}

}  // namespace nbody
