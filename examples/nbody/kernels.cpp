#include "kernels.hpp"

#include <cstddef>

namespace nbody {

void start_pulls(std::span<const PointMass> points, std::span<PulledMass> pulled) {
  for (std::size_t i = 0; i < points.size(); ++i) pulled[i] = {points[i], {}};
}

void join_pulls(std::span<const PulledMass> as_hosts, std::span<const PulledMass> as_guests,
                std::span<Vector> accelerations) {
  for (std::size_t i = 0; i < accelerations.size(); ++i) {
    accelerations[i] = as_hosts[i].pull;
    add_scaled(accelerations[i], 1, as_guests[i].pull);
  }
}

double kinetic_energy(std::span<const PointMass> points, std::span<const Vector> velocities) {
  double energy = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vector& v = velocities[i];
    energy += points[i].mass * (v.x * v.x + v.y * v.y + v.z * v.z);
  }
  return energy / 2;
}

void kick(double dt, std::span<const Vector> accelerations, std::span<Vector> velocities) {
  for (std::size_t i = 0; i < velocities.size(); ++i) add_scaled(velocities[i], dt, accelerations[i]);
}

void drift(double dt, std::span<const Vector> velocities, std::span<PointMass> points) {
  for (std::size_t i = 0; i < points.size(); ++i) add_scaled(points[i].position, dt, velocities[i]);
}

}  // namespace nbody
