// The wave equation as a plain MPI program: a slab on each rank, whose outer planes travel from where they lie.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>
#include <new>
#include <numbers>
#include <stdexcept>
#include <utility>

#include "bench/twins/npy_file.hpp"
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

/// The file must hold doubles in C order.
std::vector<double> read_model(const std::string& path, const GridBlock& slab, const twin::Part& part, double courant) {
  std::vector<double> speed(slab.size());
  MPI_File file = twin::open_file(path, MPI_MODE_RDONLY);
  std::uint16_t header_bytes = 0;
  MPI_File_read_at(file, 8, &header_bytes, 1, MPI_UINT16_T, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, 10 + header_bytes + 8 * part.before, speed.data(), 1, part.type, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  if (courant * reduced(std::ranges::max(speed), MPI_MAX) > 0.45) throw std::invalid_argument("courant is too large");
  return speed;
}

/// Of a cell on the row along x through the middle, or null if another rank has it.
double* cell_on_row(const GridBlock& slab, Int x, double* u) {
  return slab.x.first <= x && x < slab.x.end ? u + slab.index(x, slab.y.cells / 2, slab.z.cells / 2) : nullptr;
}

std::vector<double> listen(const GridBlock& slab, Int receivers, double* u) {
  const Int middle = slab.x.cells / 2;
  std::vector<double> own(receivers);
  std::vector<double> all(receivers);
  for (Int k = 0; k < receivers; ++k) {
    if (const double* const cell = cell_on_row(slab, middle + (k + 1) * (middle / (receivers + 1)), u)) own[k] = *cell;
  }
  MPI_Reduce(own.data(), all.data(), static_cast<int>(receivers), MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  return all;
}

std::string solve(twin::Arguments& arguments, twin::World world) {
  const Int n = arguments.integer("n", 64);
  const Int steps = arguments.integer("steps", 100);
  const double courant = arguments.real("courant", 0.4);
  const double frequency = arguments.real("frequency", 0);
  const std::string model = arguments.text("model");
  const std::string traces = arguments.text("traces");
  const Int receivers = arguments.integer("receivers", 3);
  const Int every = arguments.integer("every", 0);
  const std::string snapshots = arguments.text("snapshots");
  const std::string ending = arguments.choice("ending", {".npy"});
  const std::string save = arguments.text("save");
  arguments.finish();
  if (n / world.ranks < kHalo) throw std::invalid_argument("n is too small for this many ranks");

  const frag::GridAxis whole{.end = n, .halo = kHalo, .cells = n, .period = n};
  GridBlock slab{whole, whole, whole};
  slab.x.blocks = world.ranks;
  slab.x.first = n * world.rank / world.ranks;
  slab.x.end = n * (world.rank + 1) / world.ranks;
  const auto side = static_cast<int>(n);
  const twin::Part part({static_cast<int>(slab.x.end - slab.x.first), side, side}, {kHalo, kHalo, kHalo},
                        slab.x.first * n * n);
  const std::string shape = fmt::format("{0}, {0}, {0}", n);
  const std::vector<double> speed = model.empty() ? std::vector<double>() : read_model(model, slab, part, courant);

  std::ofstream csv;
  if (world.rank == 0 && !traces.empty()) csv.open(traces);
  csv << "time";
  for (Int k = 0; k < receivers; ++k) csv << ",pressure_" << k;
  csv << '\n';

  // The fields start at different places in their pages, so that they do not compete for the same cache sets.
  constexpr Int kPage = 512;
  constexpr Int kStagger = 184;
  const Int distance = (slab.size() / kPage + 1) * kPage + kStagger;
  const std::unique_ptr<double[], Free> fields(new (kCacheLine) double[distance + slab.size()]);
  double* before = fields.get();
  double* now = before + distance;
  wave::standing_wave(slab, courant, frequency == 0 ? 1 : 0, -1, before);
  wave::standing_wave(slab, courant, frequency == 0 ? 1 : 0, 0, now);

  const bool is_known = frequency == 0 && model.empty();
  const char* const label = is_known ? "error" : "peak";
  const auto error = [&](Int t) { return reduced(wave::error(slab, courant, is_known ? 1 : 0, t, now), MPI_MAX); };
  const auto probe = [&] { return reduced(wave::probe(slab, now), MPI_SUM); };
  std::string lines;
  for (Int t = 0; t < steps; ++t) {
    exchange_borders(slab, world, now);
    wave::advance(slab, courant, speed.data(), now, before);
    std::swap(now, before);
    const double phase = std::pow(std::numbers::pi * (frequency * static_cast<double>(t) * courant - 1.5), 2);
    if (double* const source = cell_on_row(slab, n / 2, now); source != nullptr && frequency > 0)
      *source += courant * courant * (1 - 2 * phase) * std::exp(-phase);
    if (!traces.empty())
      csv << fmt::format("{},{}\n", static_cast<double>(t + 1) * courant, fmt::join(listen(slab, receivers, now), ","))
          << std::flush;
    if (every == 0 || (t + 1) % every != 0) continue;
    if (!snapshots.empty())
      twin::save_npy(fmt::format("{}{:06d}{}", snapshots, t + 1, ending), "'<f8'", shape, part, now);
    lines += fmt::format("step {}: probe {:.17g}, {} {:.17g}\n", t + 1, probe(), label, error(t + 1));
  }
  if (!save.empty()) twin::save_npy(save, "'<f8'", shape, part, now);
  return lines + fmt::format("{} = {:.17g}\nprobe = {:.17g}\n", label, error(steps), probe());
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }
