// Jacobi's iteration as a plain MPI program: a strip of rows on each rank, whose edge rows travel from where they lie.

#include <fmt/format.h>
#include <mpi.h>

#include <array>
#include <vector>

#include "bench/twins/delay.hpp"
#include "bench/twins/twin.hpp"
#include "examples/poisson/kernels.hpp"

namespace {

void exchange_borders(const poisson::Tile& tile, twin::World world, double* u) {
  const auto length = static_cast<int>(tile.columns);
  const auto row = [&](poisson::Int i) { return u + i * (tile.columns + 2) + 1; };
  const int before = world.rank > 0 ? world.rank - 1 : MPI_PROC_NULL;
  const int after = world.rank + 1 < world.ranks ? world.rank + 1 : MPI_PROC_NULL;
  std::array<MPI_Request, 4> requests{};
  MPI_Irecv(row(0), length, MPI_DOUBLE, before, 0, MPI_COMM_WORLD, requests.data());
  MPI_Irecv(row(tile.rows + 1), length, MPI_DOUBLE, after, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(row(1), length, MPI_DOUBLE, before, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(row(tile.rows), length, MPI_DOUBLE, after, 0, MPI_COMM_WORLD, &requests[3]);
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
}

double reduced(double term, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &term, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
  return term;
}

std::string solve(twin::Arguments& arguments, twin::World world) {
  const std::int64_t n = arguments.integer("N", 63);
  const std::string solution = arguments.choice("case", {"mode", "cubic"});
  const std::int64_t sweeps = arguments.integer("sweeps", -1);
  const double eps = arguments.real("eps", 1e-10);
  const twin::Delay delay(arguments, world);
  arguments.finish();

  const poisson::Tile tile(solution, n, (n + world.ranks - 1) / world.ranks, n, world.rank, 0);
  std::vector<double> u(tile.size());
  std::vector<double> f(tile.size());
  poisson::init(tile, u.data(), f.data());
  std::int64_t count = 0;
  for (double worst = eps; sweeps >= 0 ? count < sweeps : worst >= eps; ++count) {
    delay.both_ways([&] { exchange_borders(tile, world, u.data()); });
    const double change = poisson::sweep(tile, f.data(), u.data());
    if (sweeps < 0) delay.both_ways([&] { worst = reduced(change, MPI_MAX); });
  }
  const double error = reduced(poisson::error(tile, count, u.data()), MPI_MAX);
  const double probe = reduced(poisson::probe(tile, u.data()), MPI_SUM);
  return fmt::format("sweeps = {}\nerror = {:.17g}\nprobe = {:.17g}\n", count, error, probe);
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }
