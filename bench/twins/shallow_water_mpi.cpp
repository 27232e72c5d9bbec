// Shallow water as a plain MPI program: a strip on each rank, whose outer rows travel from where they lie.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>
#include <utility>
#include <vector>

#include "bench/twins/npy_file.hpp"
#include "bench/twins/twin.hpp"
#include "examples/shallow_water/kernels.hpp"

namespace {

using frag::GridBlock;
using water::Cell;
using water::Int;

/// From the neighbours, and as a mirror image at the walls.
void fill_halo(const GridBlock& strip, twin::World world, Cell* q) {
  const Int n = strip.y.cells;
  const auto cell = [&](Int x, Int y) { return q + strip.index(x, y); };
  const int below = world.rank > 0 ? world.rank - 1 : MPI_PROC_NULL;
  const int above = world.rank + 1 < world.ranks ? world.rank + 1 : MPI_PROC_NULL;
  const auto shift = [&](Int sent, int to, Int received, int from) {
    const auto count = static_cast<int>(3 * n);
    MPI_Sendrecv(cell(sent, 0), count, MPI_DOUBLE, to, 0, cell(received, 0), count, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  };
  shift(strip.x.first, below, strip.x.end, above);
  shift(strip.x.end - 1, above, strip.x.first - 1, below);
  const auto mirrored_in_x = [](const Cell& inside) { return Cell{inside.h, -inside.hu, inside.hv}; };
  const auto mirrored_in_y = [](const Cell& inside) { return Cell{inside.h, inside.hu, -inside.hv}; };
  if (strip.x.first == 0) std::transform(cell(0, 0), cell(0, n), cell(-1, 0), mirrored_in_x);
  if (strip.x.end == n) std::transform(cell(n - 1, 0), cell(n - 1, n), cell(n, 0), mirrored_in_x);
  for (Int x = strip.x.first; x < strip.x.end; ++x) {
    *cell(x, -1) = mirrored_in_y(*cell(x, 0));
    *cell(x, n) = mirrored_in_y(*cell(x, n - 1));
  }
}

double fastest(double speed) {
  MPI_Allreduce(MPI_IN_PLACE, &speed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return speed;
}

/// Of the depths, and of the discharges along x.
std::array<double, 2> totals(const GridBlock& strip, const Cell* q) {
  std::array<double, 2> sums{};
  for (Int x = strip.x.first; x < strip.x.end; ++x) {
    for (Int y = 0; y < strip.y.cells; ++y) {
      sums[0] += q[strip.index(x, y)].h;
      sums[1] += q[strip.index(x, y)].hu;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return sums;
}

std::string solve(twin::Arguments& arguments, twin::World world) {
  const Int n = arguments.integer("n", 200);
  const double duration = arguments.real("duration", 0.2);
  const double cfl = arguments.real("cfl", 0.45);
  const bool is_round = arguments.choice("dam", {"straight", "round"}) == "round";
  const double depth = arguments.real("depth", 3);
  const Int every = arguments.integer("every", 50);
  const std::string series = arguments.text("series");
  const std::string snapshots = arguments.text("snapshots");
  const std::string ending = arguments.choice("ending", {".npy"});
  const std::string save = arguments.text("save");
  arguments.finish();
  if (n < world.ranks) throw std::invalid_argument("n is too small for this many ranks");

  const frag::GridAxis whole{.end = n, .halo = 1, .cells = n};
  GridBlock strip{whole, whole};
  strip.x.first = n * world.rank / world.ranks;
  strip.x.end = n * (world.rank + 1) / world.ranks;
  const twin::Part part({static_cast<int>(strip.x.end - strip.x.first), static_cast<int>(3 * n)}, {1, 3},
                        3 * n * strip.x.first);
  std::vector<Cell> now(strip.size());
  std::vector<Cell> next(strip.size());
  const auto write = [&](const std::string& path) {
    twin::save_npy(path, "[('h', '<f8'), ('hu', '<f8'), ('hv', '<f8'), ]", fmt::format("{0}, {0}", n), part,
                   now.data());
  };
  std::ofstream csv;
  if (world.rank == 0 && !series.empty()) csv.open(series);
  csv << "time,volume,momentum\n";

  const auto cells = static_cast<double>(n);
  double speed = fastest(water::start(strip, {{n}, {n}}, is_round, depth, now.data()));
  Int steps = 0;
  for (double time = 0; time < duration;) {
    const double before = std::exchange(time, std::min(time + cfl / cells / speed, duration));
    fill_halo(strip, world, now.data());
    speed = fastest(water::advance(strip, (time - before) * cells, now.data(), next.data()));
    now.swap(next);
    if (++steps % every != 0) continue;
    if (!series.empty()) {
      const auto [h, hu] = totals(strip, now.data());
      csv << fmt::format("{},{},{}\n", time, h / cells / cells, hu / cells / cells) << std::flush;
    }
    if (!snapshots.empty()) write(fmt::format("{}{:06d}{}", snapshots, steps, ending));
  }
  if (!save.empty()) write(save);
  return fmt::format("steps = {}\nspeed = {:.17g}\n", steps, speed);
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }
