// The wave equation as a plain MPI program: a slab on each rank, whose outer planes travel from where they lie.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <memory>
#include <new>
#include <stdexcept>
#include <utility>

#include "bench/twins/twin.hpp"
#include "examples/wave/kernels.hpp"

namespace {

using frag::GridBlock;
using wave::Int;
using wave::kHalo;

constexpr std::align_val_t kCacheLine{64};

struct Free {
  void operator()(double* cells) const { operator delete[](cells, kCacheLine); }
};

/// Fills the faces of the halo. The stencil reads no edge and no corner.
void exchange_borders(const GridBlock& slab, twin::World world, double* u) {
  const Int n = slab.z.cells;
  const auto cell = [&](Int x, Int y, Int z) { return u + slab.index(x, y, z); };
  for (Int x = slab.x.first; x < slab.x.end; ++x) {
    for (Int y = 0; y < n; ++y) {
      double* const row = cell(x, y, 0);
      for (Int k = 0; k < kHalo; ++k) {
        row[k - kHalo] = row[n - kHalo + k];
        row[n + k] = row[k];
      }
    }
    std::copy_n(cell(x, n - kHalo, -kHalo), kHalo * slab.z.size(), cell(x, -kHalo, -kHalo));
    std::copy_n(cell(x, 0, -kHalo), kHalo * slab.z.size(), cell(x, n, -kHalo));
  }
  const auto count = static_cast<int>(kHalo * slab.y.size() * slab.z.size());
  const auto shift = [&](Int sent, Int received, int direction) {
    MPI_Sendrecv(cell(sent, -kHalo, -kHalo), count, MPI_DOUBLE, (world.rank + world.ranks + direction) % world.ranks, 0,
                 cell(received, -kHalo, -kHalo), count, MPI_DOUBLE,
                 (world.rank + world.ranks - direction) % world.ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  shift(slab.x.first, slab.x.end, -1);
  shift(slab.x.end - kHalo, slab.x.first - kHalo, 1);
}

double reduced(double term, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &term, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
  return term;
}

std::string solve(twin::Arguments& arguments, twin::World world) {
  const Int n = arguments.integer("n", 64);
  const Int steps = arguments.integer("steps", 100);
  const double courant = arguments.real("courant", 0.4);
  arguments.finish();
  if (n / world.ranks < kHalo) throw std::invalid_argument("n is too small for this many ranks");

  const frag::GridAxis whole{.end = n, .halo = kHalo, .cells = n, .period = n};
  GridBlock slab{whole, whole, whole};
  slab.x.blocks = world.ranks;
  slab.x.first = n * world.rank / world.ranks;
  slab.x.end = n * (world.rank + 1) / world.ranks;

  // The fields start at different places in their pages, so that they do not compete for the same cache sets.
  constexpr Int kPage = 512;
  constexpr Int kStagger = 184;
  const Int distance = (slab.size() / kPage + 1) * kPage + kStagger;
  const std::unique_ptr<double[], Free> fields(new (kCacheLine) double[distance + slab.size()]);
  double* before = fields.get();
  double* now = before + distance;
  wave::standing_wave(slab, courant, -1, before);
  wave::standing_wave(slab, courant, 0, now);
  for (Int t = 0; t < steps; ++t) {
    exchange_borders(slab, world, now);
    wave::advance(slab, courant, now, before);
    std::swap(now, before);
  }
  const double error = reduced(wave::error(slab, courant, steps, now), MPI_MAX);
  const double probe = reduced(wave::probe(slab, now), MPI_SUM);
  return fmt::format("error = {:.17g}\nprobe = {:.17g}\n", error, probe);
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }
