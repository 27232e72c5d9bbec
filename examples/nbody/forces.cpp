// The forces and their potential, which take nearly all the time.

#include "pairs.hpp"

namespace nbody {
namespace {

struct Pulls : Vectors {
  static constexpr int kPower = 3;
  void add(Lanes term, const Vectors& way) {
    x += term * way.x;
    y += term * way.y;
    z += term * way.z;
  }
  [[nodiscard]] bool is_finite(std::size_t lane) const { return std::isfinite(x[lane] + y[lane] + z[lane]); }
};

struct Depths {
  static constexpr int kPower = 1;
  void add(Lanes term, const Vectors& /*way*/) { depth += term; }
  [[nodiscard]] bool is_finite(std::size_t lane) const { return std::isfinite(depth[lane]); }
  Lanes depth{};
};

}  // namespace

[[gnu::flatten]] void attract(double softening, bool same, std::span<const PointMass> targets,
                              std::span<const PointMass> sources, std::span<Vector> accelerations) {
  bool estimates = true;
  for (std::size_t first = 0; first < targets.size(); first += kLanes) {
    const Targets<Pulls> lanes(softening, targets, first);
    const Pulls pulls = lanes.sum_over(same, sources, estimates);
    for (std::size_t lane = 0; lane < lanes.count; ++lane)
      add_scaled(accelerations[first + lane], 1, {pulls.x[lane], pulls.y[lane], pulls.z[lane]});
  }
}

[[gnu::flatten]] double potential_energy(double softening, bool same, std::span<const PointMass> targets,
                                         std::span<const PointMass> sources) {
  double energy = 0;
  bool estimates = true;
  for (std::size_t first = 0; first < targets.size(); first += kLanes) {
    const Targets<Depths> lanes(softening, targets, first);
    const Depths depths = lanes.sum_over(same, sources, estimates);
    for (std::size_t lane = 0; lane < lanes.count; ++lane) energy -= targets[first + lane].mass * depths.depth[lane];
  }
  return energy / 2;
}

}  // namespace nbody
