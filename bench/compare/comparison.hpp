// Times an example against its hand-written MPI twin, on two cores.
#pragma once

#include <string>

#include "harness/run.hpp"

namespace bench {

struct Comparison {
  std::string name;
  std::string program;  ///< In the folder of built programs, where its twin is PROGRAM-mpi.
  harness::Words arguments;
  harness::Words results;  ///< The names of the printed numbers that must agree,
  double tolerance;        ///< and how closely.
};

/// Runs the twin and both layouts of the example once a round, and prints a table of medians. Throws if a run fails or
/// the results differ.
void compare(const Comparison& comparison, int rounds);

}  // namespace bench
