// Molecular dynamics as a plain MPI program: one block on each rank, which exchanges atoms with the 26 around it.

#include <fmt/format.h>
#include <mpi.h>

#include <array>
#include <vector>

#include "bench/twins/twin.hpp"
#include "examples/md/kernels.hpp"

namespace {

using md::Atom;
using md::kDirections;

class Exchange {
 public:
  Exchange(MPI_Comm grid, const std::array<int, 3>& place) : grid_(grid) {
    MPI_Comm_rank(grid, &rank_);
    for (int d = 0; d < kDirections; ++d) {
      const std::array other{place[0] + d / 9 - 1, place[1] + d / 3 % 3 - 1, place[2] + d % 3 - 1};
      MPI_Cart_rank(grid, other.data(), &neighbours_[d]);
    }
  }

  /// Returns the atoms themselves, and then what has come in each direction.
  std::array<std::span<const Atom>, 1 + kDirections> run(const md::Shape& shape, std::span<const Atom> atoms) {
    const md::ByDirection<std::size_t> counts = md::count_near(shape, atoms);
    md::ByDirection<Atom*> targets{};
    for (int d = 0; d < kDirections; ++d) {
      sent_[d].resize(counts[d]);
      targets[d] = sent_[d].data();
    }
    md::copy_near(shape, atoms, targets);

    std::array<std::span<const Atom>, 1 + kDirections> sources{atoms};
    std::vector<MPI_Request> requests;
    for (int d = 0; d < kDirections; ++d) {
      sources[1 + d] = sent_[d];
      if (neighbours_[d] == rank_) continue;
      MPI_Isend(targets[d], static_cast<int>(counts[d] * sizeof(Atom)), MPI_BYTE, neighbours_[d], d, grid_,
                &requests.emplace_back());
    }
    for (int d = 0; d < kDirections; ++d) {
      const int source = neighbours_[kDirections - 1 - d];
      if (source == rank_) continue;
      MPI_Status status;
      int bytes = 0;
      MPI_Probe(source, d, grid_, &status);
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      received_[d].resize(bytes / sizeof(Atom));
      MPI_Irecv(received_[d].data(), bytes, MPI_BYTE, source, d, grid_, &requests.emplace_back());
      sources[1 + d] = received_[d];
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return sources;
  }

 private:
  MPI_Comm grid_;
  int rank_ = 0;
  md::ByDirection<int> neighbours_{};
  md::ByDirection<std::vector<Atom>> sent_;
  md::ByDirection<std::vector<Atom>> received_;
};

std::string report(const char* when, md::Totals totals) {
  MPI_Allreduce(MPI_IN_PLACE, totals.data(), totals.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const auto [count, kinetic, potential] = totals;
  return fmt::format("atoms_{0} = {1}\ntemperature_{0} = {2:.17g}\nenergy_{0} = {3:.17g}\n", when, count,
                     2 * kinetic / (3 * count), (kinetic + potential) / count);
}

std::string solve(twin::Arguments& arguments, twin::World world) {
  const std::int64_t n = arguments.integer("n", 12);
  const std::int64_t steps = arguments.integer("steps", 100);
  const double dt = arguments.real("dt", 0.005);
  // It follows the example's blocks only if there is one for each rank.
  std::array<int, 3> blocks{};
  for (int axis = 0; const char* name : {"px", "py", "pz"})
    blocks[axis++] = static_cast<int>(arguments.integer(name, 0));
  arguments.finish();
  if (blocks[0] * blocks[1] * blocks[2] != world.ranks) blocks = {};
  MPI_Dims_create(world.ranks, 3, blocks.data());
  const md::Shape shape(n, 0.8442, 2.5, {blocks[0], blocks[1], blocks[2]});

  const std::array periodic{1, 1, 1};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 3, blocks.data(), periodic.data(), 0, &grid);
  std::array<int, 3> place{};
  MPI_Cart_coords(grid, world.rank, 3, place.data());

  Exchange exchange(grid, place);
  md::CellList cells;
  std::vector<Atom> atoms = md::start(shape, 1.44, {place[0], place[1], place[2]});
  std::vector<Atom> next;
  std::string lines;
  for (std::int64_t t = 0; t <= steps; ++t) {
    next.resize(cells.sort(shape, exchange.run(shape, atoms)));
    const md::Totals totals = cells.advance(shape, dt, t == 0, next.data());
    atoms.swap(next);
    if (t == 0) lines += report("start", totals);
    if (t == steps) lines += report("end", totals);
  }
  MPI_Comm_free(&grid);
  return lines;
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }
