// An ordinary MPI program that has adopted one fragmented routine: cg_host [STEPS]
//
// It follows the heat equation on a rod by implicit steps, each of which is a call of the library. Of several ranks,
// the last stays out of that, as one that writes output might, so the library works on a sub-communicator.
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numbers>
#include <vector>

#include <frag/mpi.hpp>

#include "solver.hpp"

namespace {

constexpr int kPoints = 96;
constexpr int kBlocks = 6;
constexpr int kRows = kPoints / kBlocks;
constexpr double kStep = 0.05;  // Over the square of the spacing.

/// This rank's blocks of the matrix (-kStep, diagonal, -kStep), in compressed rows.
struct Matrix {
  Matrix(frag::BlockRange share, double diagonal) {
    for (auto block = static_cast<int>(share.first); block < share.end; ++block) {
      starts.push_back({0});
      columns.emplace_back();
      values.emplace_back();
      for (int row = block * kRows; row < (block + 1) * kRows; ++row) add_row(row, diagonal);
    }
  }

  void add_row(int row, double diagonal) {
    for (int column = std::max(row - 1, 0); column <= std::min(row + 1, kPoints - 1); ++column) {
      columns.back().push_back(column);
      values.back().push_back(column == row ? diagonal : -kStep);
    }
    starts.back().push_back(static_cast<int>(columns.back().size()));
  }

  std::vector<std::vector<int>> starts;
  std::vector<std::vector<int>> columns;
  std::vector<std::vector<double>> values;
};

/// The solution after so many steps. Each sine is an eigenvector of the matrix.
double exact(long point, int steps) {
  double sum = 0;
  for (const int waves : {1, 4, 9}) {
    const double angle = waves * std::numbers::pi / (kPoints + 1);
    sum += std::sin(angle * static_cast<double>(point + 1)) / std::pow(1 + 2 * kStep * (1 - std::cos(angle)), steps);
  }
  return sum;
}

/// Unlike the peak that getrusage gives, it does not start at that of the process's parent.
double resident_kibibytes() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1024;
}

void report(MPI_Comm solvers, const char* name, double own, MPI_Op op) {
  double all = 0;
  int rank = 0;
  MPI_Reduce(&own, &all, 1, MPI_DOUBLE, op, 0, solvers);
  MPI_Comm_rank(solvers, &rank);
  if (rank == 0) std::printf("%s = %.17g\n", name, all);
}

void follow_heat(MPI_Comm solvers, int steps) {
  frag::Session session = frag::session_on(solvers);
  const frag::BlockRange share = session.share_of(kBlocks);
  std::vector<std::vector<double>> start(share.end - share.first);
  for (long point = share.first * kRows; point < share.end * kRows; ++point)
    start[point / kRows - share.first].push_back(exact(point, 0));

  // A failure is an exception on every rank, and the session goes on.
  int failures = 0;
  try {
    const Matrix singular(share, 0);
    solver::solve(session, kBlocks, singular.starts, singular.columns, singular.values, start, 1e-13);
  } catch (const frag::Error&) {
    ++failures;
  }

  const Matrix a(share, 1 + 2 * kStep);
  std::vector<frag::Block<double>> u;
  double settled_memory = 0;
  double error = 0;
  for (int step = 1; step <= steps; ++step) {
    const auto b = step == 1 ? frag::InBlocks<double>(start) : frag::InBlocks<double>(u);
    u = solver::solve(session, kBlocks, a.starts, a.columns, a.values, b, 1e-13).x;
    for (long point = share.first * kRows; point < share.end * kRows; ++point)
      error = std::max(error, std::abs(u[point / kRows - share.first][point % kRows] - exact(point, step)));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_MAX, solvers);
    if (step == steps / 5) settled_memory = resident_kibibytes();
  }
  report(solvers, "ranks_that_caught_the_failure", failures, MPI_SUM);
  report(solvers, "error", error, MPI_MAX);
  report(solvers, "growth_in_kibibytes", resident_kibibytes() - settled_memory, MPI_MAX);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool solves = ranks == 1 || rank < ranks - 1;
  MPI_Comm solvers = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, solves ? 0 : MPI_UNDEFINED, rank, &solvers);
  if (solves) {
    follow_heat(solvers, argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 1000);
    MPI_Comm_free(&solvers);
  }
  MPI_Finalize();
}
