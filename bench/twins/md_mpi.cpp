// Molecular dynamics as a plain MPI program: one block on each rank, which exchanges atoms with the 26 around it.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "bench/twins/npy_file.hpp"
#include "bench/twins/twin.hpp"
#include "examples/md/kernels.hpp"

namespace {

using md::Atom;

/// Direction d leads to the block at the offsets d / 9 - 1, d / 3 % 3 - 1 and d % 3 - 1.
constexpr int kDirections = 27;
template <class T>
using ByDirection = std::array<T, kDirections>;

constexpr std::array<int, 3> offsets_of(int direction) {
  return {direction / 9 - 1, direction / 3 % 3 - 1, direction % 3 - 1};
}

/// A zone is the set of faces that a position is near: two bits for each axis. For each, this has a bit for each
/// direction in which another block is near.
constexpr int kZones = 64;
constexpr std::array<std::uint32_t, kZones> kNearBlocks = [] {
  std::array<std::uint32_t, kZones> near{};
  for (int d = 0; d < kDirections; ++d) {
    int faces = 0;
    for (int axis = 0; axis < 3; ++axis) faces |= std::array{1, 0, 2}[offsets_of(d)[axis] + 1] << 2 * axis;
    for (int zone = 0; zone < kZones; ++zone) near[zone] |= faces != 0 && (zone & faces) == faces ? 1U << d : 0;
  }
  return near;
}();

int zone_of(const md::Box& box, double cutoff, const md::Vector& x) {
  int zone = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = box.high[axis] - box.low[axis] - cutoff;
    if (!(x[axis] >= box.low[axis] - reach && x[axis] < box.high[axis] + reach)) MPI_Abort(MPI_COMM_WORLD, 1);
    zone |=
        (static_cast<int>(x[axis] < box.low[axis] + cutoff) + 2 * static_cast<int>(x[axis] >= box.high[axis] - cutoff))
        << 2 * axis;
  }
  return zone;
}

class Exchange {
 public:
  Exchange(MPI_Comm grid, const std::array<int, 3>& blocks, const std::array<int, 3>& place, double edge)
      : grid_(grid) {
    MPI_Comm_rank(grid, &rank_);
    for (int d = 0; d < kDirections; ++d) {
      std::array other = place;
      for (int axis = 0; axis < 3; ++axis) {
        other[axis] += offsets_of(d)[axis];
        shifts_[d][axis] = other[axis] < 0 ? edge : other[axis] == blocks[axis] ? -edge : 0;
      }
      MPI_Cart_rank(grid, other.data(), &neighbours_[d]);
    }
  }

  /// Returns the atoms themselves, and then what has come in each direction.
  std::array<std::span<const Atom>, 1 + kDirections> run(const md::Box& box, double cutoff,
                                                         std::span<const Atom> atoms) {
    for (std::vector<Atom>& sent : sent_) sent.clear();
    for (const Atom& atom : atoms) {
      for (std::uint32_t near = kNearBlocks[zone_of(box, cutoff, atom.x)]; near != 0; near &= near - 1) {
        const md::Vector& shift = shifts_[std::countr_zero(near)];
        sent_[std::countr_zero(near)].push_back(
            {{atom.x[0] + shift[0], atom.x[1] + shift[1], atom.x[2] + shift[2]}, atom.v});
      }
    }

    std::array<std::span<const Atom>, 1 + kDirections> sources{atoms};
    std::vector<MPI_Request> requests;
    for (int d = 0; d < kDirections; ++d) {
      sources[1 + d] = sent_[d];
      if (neighbours_[d] == rank_) continue;
      MPI_Isend(sent_[d].data(), static_cast<int>(sent_[d].size() * sizeof(Atom)), MPI_BYTE, neighbours_[d], d, grid_,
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
  ByDirection<int> neighbours_{};
  ByDirection<md::Vector> shifts_{};
  ByDirection<std::vector<Atom>> sent_;
  ByDirection<std::vector<Atom>> received_;
};

std::string report(const char* when, md::Totals totals) {
  MPI_Allreduce(MPI_IN_PLACE, totals.data(), totals.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const auto [count, kinetic, potential] = totals;
  return fmt::format("atoms_{0} = {1}\ntemperature_{0} = {2:.17g}\nenergy_{0} = {3:.17g}\n", when, count,
                     2 * kinetic / (3 * count), (kinetic + potential) / count);
}

void save_atoms(const std::string& path, const md::Box& box, std::span<const std::span<const Atom>> sources) {
  std::vector<Atom> own;
  for (const std::span<const Atom> source : sources) {
    std::ranges::copy_if(source, std::back_inserter(own), [&](const Atom& atom) {
      return std::ranges::equal(box.low, atom.x, std::less_equal()) &&
             std::ranges::equal(atom.x, box.high, std::less());
    });
  }
  std::int64_t count = std::ssize(own);
  std::int64_t through = 0;
  MPI_Scan(&count, &through, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  const twin::Part part({static_cast<int>(6 * count)}, {0}, 6 * (through - count));
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  twin::save_npy(path, "[('x', '<f8', (3,)), ('v', '<f8', (3,)), ]", fmt::format("{},", count), part, own.data());
}

std::string solve(twin::Arguments& arguments, twin::World world) {
  const std::int64_t n = arguments.integer("n", 12);
  const std::int64_t steps = arguments.integer("steps", 100);
  const double dt = arguments.real("dt", 0.005);
  const double edge = static_cast<double>(n) * std::pow(4 / arguments.real("density", 0.8442), 1.0 / 3);
  const double temperature = arguments.real("temperature", 1.44);
  const double cutoff = arguments.real("cutoff", 2.5);
  const std::string save = arguments.text("save");
  // It follows the example's blocks only if there is one for each rank.
  std::array<int, 3> blocks{};
  for (int axis = 0; const char* name : {"px", "py", "pz"})
    blocks[axis++] = static_cast<int>(arguments.integer(name, 0));
  arguments.finish();
  if (blocks[0] * blocks[1] * blocks[2] != world.ranks) blocks = {};
  MPI_Dims_create(world.ranks, 3, blocks.data());

  const std::array periodic{1, 1, 1};
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 3, blocks.data(), periodic.data(), 0, &grid);
  std::array<int, 3> place{};
  MPI_Cart_coords(grid, world.rank, 3, place.data());
  const auto own = [&](int axis) { return frag::GridAxis{.first = place[axis], .end = place[axis] + 1}; };
  const auto whole = [&](int axis) { return frag::DomainAxis{.cells = blocks[axis], .high = edge}; };
  const md::Box box({own(0), own(1), own(2)}, {whole(0), whole(1), whole(2)});

  Exchange exchange(grid, blocks, place, edge);
  md::CellList cells;
  std::vector<Atom> atoms = md::start(box, n, temperature);
  std::vector<Atom> next;
  std::string lines;
  for (std::int64_t t = 0; t <= steps; ++t) {
    const auto sources = exchange.run(box, cutoff, atoms);
    if (t == steps && !save.empty()) save_atoms(save, box, sources);
    next.resize(cells.sort(box, cutoff, sources));
    const md::Totals totals = cells.advance(dt, t == 0, next.data());
    atoms.swap(next);
    if (t == 0) lines += report("start", totals);
    if (t == steps) lines += report("end", totals);
  }
  MPI_Comm_free(&grid);
  return lines;
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }
