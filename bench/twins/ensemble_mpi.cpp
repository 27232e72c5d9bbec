// The parameter sweep as a plain MPI program: each rank solves an equal run of the members.

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <vector>

#include "bench/twins/twin.hpp"
#include "examples/ensemble/kernels.hpp"

namespace {

double reduced(double term, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &term, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
  return term;
}

std::string solve(twin::Arguments& arguments, twin::World world) {
  const std::int64_t members = arguments.integer("members", 64);
  const double first = arguments.real("first", 6.0);
  const double last = arguments.real("last", 6.8);
  const std::int64_t n = arguments.integer("n", 63);
  const double tolerance = arguments.real("tolerance", 1e-10);
  arguments.finish();

  double all_sweeps = 0;
  double most_sweeps = 0;
  double first_peak = 0;
  double all_peaks = 0;
  const auto intervals = static_cast<double>(std::max<std::int64_t>(members - 1, 1));
  for (std::int64_t m = members * world.rank / world.ranks; m < members * (world.rank + 1) / world.ranks; ++m) {
    const double lambda = first + (last - first) * static_cast<double>(m) / intervals;
    std::vector<double> u(ensemble::size_of(n));
    double sweeps = 0;
    for (double change = 1; change >= tolerance; ++sweeps) change = ensemble::sweep(n, lambda, u);
    const double peak = std::ranges::max(u);
    all_sweeps += sweeps;
    most_sweeps = std::max(most_sweeps, sweeps);
    if (m == 0) first_peak = peak;
    all_peaks += peak;
  }
  all_sweeps = reduced(all_sweeps, MPI_SUM);
  most_sweeps = reduced(most_sweeps, MPI_MAX);
  first_peak = reduced(first_peak, MPI_SUM);
  all_peaks = reduced(all_peaks, MPI_SUM);
  return fmt::format("sweeps = {}\nmost_sweeps = {}\nfirst_peak = {:.17g}\nmean_peak = {:.17g}\n", all_sweeps,
                     most_sweeps, first_peak, all_peaks / static_cast<double>(members));
}

}  // namespace

int main(int argc, char** argv) { return twin::run(argc, argv, solve); }
