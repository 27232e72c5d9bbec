#include "kernels.hpp"

#include <cstddef>

namespace nbody {

double kinetic_energy(std::span<const PointMass> points, std::span<const Vector> velocities) {
  double energy = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vector& v = velocities[i];
    energy += points[i].mass * (v.x * v.x + v.y * v.y + v.z * v.z);
  }
  return energy / 2;
}

void add(std::span<const Vector> terms, std::span<Vector> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) add_scaled(sums[i], 1, terms[i]);
}

void kick(double dt, std::span<const Vector> accelerations, std::span<Vector> velocities) {
  for (std::size_t i = 0; i < velocities.size(); ++i) add_scaled(velocities[i], dt, accelerations[i]);
}

void drift(double dt, std::span<const Vector> velocities, std::span<PointMass> points) {
  for (std::size_t i = 0; i < points.size(); ++i) add_scaled(points[i].position, dt, velocities[i]);
}

}  // namespace nbody
