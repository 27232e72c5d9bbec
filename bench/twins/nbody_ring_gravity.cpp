// Each pair once, by the example's kernels: a copy of each rank's bodies travels half way round the ring of ranks, and
// brings the pulls on it home.

#include <mpi.h>

#include <vector>

#include "bench/twins/nbody_gravity.hpp"

namespace twin {
namespace {

using nbody::PointMass;
using nbody::PulledMass;
using nbody::Vector;

/// Moves every rank's guests, which are `stage` ranks from home, on by `hop` ranks.
template <class Body>
void pass(const Gravity& gravity, int stage, int hop, std::vector<Body>& guests) {
  const auto rank_at = [world = gravity.world](int offset) {
    return (world.rank + world.ranks + offset) % world.ranks;
  };
  const auto bytes_of = [](std::span<Body> bodies) { return static_cast<int>(bodies.size_bytes()); };
  static std::vector<Body> arriving;  // Kept, so that its pages are faulted in once.
  arriving.resize(gravity.size_of(rank_at(-stage - hop)));
  MPI_Sendrecv(guests.data(), bytes_of(guests), MPI_BYTE, rank_at(hop), 0, arriving.data(), bytes_of(arriving),
               MPI_BYTE, rank_at(-hop), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  guests.swap(arriving);
}

/// `guests` start as this rank's bodies. Calls meet(meeting) with them as they are, and then with those of each of the
/// ranks / 2 ranks before it.
template <class Body, class Meet>
void go_half_way_round(const Gravity& gravity, std::vector<Body>& guests, Meet meet) {
  const auto [rank, ranks] = gravity.world;
  for (int stage = 0; stage <= ranks / 2; ++stage) {
    meet(nbody::Meeting{gravity.softening, 2 * stage % ranks == 0, rank < stage});
    if (stage < ranks / 2) pass(gravity, stage, 1, guests);
  }
}

}  // namespace

void Gravity::accelerate(std::span<const PointMass> own, std::span<Vector> accelerations) const {
  static std::vector<PulledMass> hosts;  // Likewise.
  static std::vector<PulledMass> guests;
  hosts.resize(own.size());
  nbody::start_pulls(own, hosts);
  guests = hosts;
  go_half_way_round(*this, guests, [](nbody::Meeting meeting) { nbody::attract(meeting, hosts, guests); });
  pass(*this, world.ranks / 2, -(world.ranks / 2), guests);
  nbody::join_pulls(hosts, guests, accelerations);
}

double Gravity::potential_energy(std::span<const PointMass> own) const {
  double energy = 0;
  std::vector<PointMass> guests(own.begin(), own.end());
  go_half_way_round(*this, guests,
                    [&](nbody::Meeting meeting) { energy += nbody::potential_energy(meeting, own, guests); });
  return energy;
}

}  // namespace twin
