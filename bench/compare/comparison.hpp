// Times an example against its hand-written MPI twin, on two cores.
#pragma once

#include <string>

#include "harness/run.hpp"

namespace bench {

struct Comparison {
  std::string name;
  std::string program;  ///< In the folder of built programs,
  std::string twin;     ///< like this one.
  harness::Words arguments;
  harness::Words results;  ///< The names of the printed numbers that must agree,
  double tolerance;        ///< and how closely.
};

/// Runs the twin and both layouts of the example once a round, and prints a table of medians. Throws if a run fails or
/// the results differ.
void compare(const Comparison& comparison, int rounds);

/// Prints the share of the workers' time that goes to anything but the user's code, in both layouts.
void measure_overhead(const std::string& program, const harness::Words& arguments, int rounds);

/// Prints what `--trace` adds to a run of 10 microsecond fragments, and how long a million take to become a report.
void measure_tracing(int rounds);

/// Prints how near two cores come to half of one core's time on uneven work, with and without balancing.
void measure_balancing(int rounds);

}  // namespace bench
