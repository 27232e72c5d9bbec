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

/// A body with the acceleration from those that it has met so far.
struct PulledMass : PointMass {
  Vector pull;
};

/// How two blocks of bodies act on each other, and which of their pairs (hosts[j], guests[k]) count.
///
/// With `half`, only those with j < k do, and also those with j == k if `diagonal` is set. So a block that meets itself
/// counts each pair once, and so do two blocks that each are the other's guest, if one of them takes the diagonal.
struct Meeting {
  double softening;
  bool half;
  bool diagonal;
};

/// Copies the points, with no pull on them yet.
void start_pulls(std::span<const PointMass> points, std::span<PulledMass> pulled);

/// Adds the pull of each pair to both its bodies, in an order that the blocks' sizes fix.
void attract(Meeting meeting, std::span<PulledMass> hosts, std::span<PulledMass> guests);

/// Adds up what the two copies of one block have collected.
void join_pulls(std::span<const PulledMass> as_hosts, std::span<const PulledMass> as_guests,
                std::span<Vector> accelerations);

double potential_energy(Meeting meeting, std::span<const PointMass> hosts, std::span<const PointMass> guests);
double kinetic_energy(std::span<const PointMass> points, std::span<const Vector> velocities);

void kick(double dt, std::span<const Vector> accelerations, std::span<Vector> velocities);
void drift(double dt, std::span<const Vector> velocities, std::span<PointMass> points);

}  // namespace nbody
