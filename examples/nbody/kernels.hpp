// The numerics of the gravitational N-body problem by direct summation, with a gravitational constant of 1.
#pragma once

#include <span>

namespace nbody {

struct Vector {
  double x;
  double y;
  double z;
};

inline void add_scaled(Vector& sum, double factor, const Vector& term) {
  sum.x += factor * term.x;
  sum.y += factor * term.y;
  sum.z += factor * term.z;
}

/// All that other bodies need to know of a body.
struct PointMass {
  double mass;
  Vector position;
};

/// Adds to each target's acceleration the sum of the sources' pulls, taken in order. `same` says that the targets are
/// the sources, so that no body pulls itself.
void attract(double softening, bool same, std::span<const PointMass> targets, std::span<const PointMass> sources,
             std::span<Vector> accelerations);

/// The targets' half of the potential energy between them and the sources. `same` is as for attract().
double potential_energy(double softening, bool same, std::span<const PointMass> targets,
                        std::span<const PointMass> sources);

double kinetic_energy(std::span<const PointMass> points, std::span<const Vector> velocities);

void kick(double dt, std::span<const Vector> accelerations, std::span<Vector> velocities);
void drift(double dt, std::span<const Vector> velocities, std::span<PointMass> points);

}  // namespace nbody
