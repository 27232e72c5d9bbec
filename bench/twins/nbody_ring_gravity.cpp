// Each pair once, by the example's kernels: a copy of each rank's bodies travels half way round the ring of ranks, with
// the pulls on it. The next guests arrive while a rank computes.

#include <mpi.h>

#include <array>
#include <vector>

#include "bench/twins/nbody_gravity.hpp"

namespace twin {
namespace {

using nbody::PointMass;
using nbody::Vector;

enum Tag { kBodies, kPulls };

int bytes_of(const auto& items) { return static_cast<int>(std::span(items).size_bytes()); }

int rank_at(World world, int offset) { return (world.rank + world.ranks + offset) % world.ranks; }

/// Calls meet(stage, meeting) with the guests from each of the ranks 0, 1, ... ranks / 2 places back.
template <class Meet>
void host_guests(const Gravity& gravity, std::span<const PointMass> own, Meet meet) {
  const World world = gravity.world;
  std::vector<PointMass> guests(own.begin(), own.end());
  std::vector<PointMass> next;
  for (int stage = 0; stage <= world.ranks / 2; ++stage) {
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (stage < world.ranks / 2) {
      next.resize(gravity.size_of(rank_at(world, -stage - 1)));
      MPI_Irecv(next.data(), bytes_of(next), MPI_BYTE, rank_at(world, -1), kBodies, MPI_COMM_WORLD, &requests[0]);
      MPI_Isend(guests.data(), bytes_of(guests), MPI_BYTE, rank_at(world, 1), kBodies, MPI_COMM_WORLD, &requests[1]);
    }
    meet(stage, nbody::Meeting{gravity.softening, 2 * stage % world.ranks == 0, world.rank < stage, own, guests});
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    guests.swap(next);
  }
}

}  // namespace

void Gravity::attract(std::span<const PointMass> own, std::span<Vector> accelerations) const {
  std::vector<Vector> on_guests(own.size());
  host_guests(*this, own, [&](int stage, const nbody::Meeting& meeting) {
    nbody::attract(meeting, accelerations, on_guests);
    const int hop = stage < world.ranks / 2 ? 1 : -stage;  // On to the next host, or home.
    std::vector<Vector> arriving(size_of(rank_at(world, -stage - hop)));
    MPI_Sendrecv(on_guests.data(), bytes_of(on_guests), MPI_BYTE, rank_at(world, hop), kPulls, arriving.data(),
                 bytes_of(arriving), MPI_BYTE, rank_at(world, -hop), kPulls, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    on_guests.swap(arriving);
  });
  nbody::add(on_guests, accelerations);
}

double Gravity::potential_energy(std::span<const PointMass> own) const {
  double energy = 0;
  host_guests(*this, own, [&](int, const nbody::Meeting& meeting) { energy += nbody::potential_energy(meeting); });
  return energy;
}

}  // namespace twin
