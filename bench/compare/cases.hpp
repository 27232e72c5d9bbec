// The benchmarks. Each has a file of its own, and throws if a run fails or gives a wrong result.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/compare/table.hpp"

namespace bench {

struct Case {
  std::string name;
  std::function<Tables(int rounds)> measure;
};

/// The examples against their peers.
std::vector<Case> example_cases();

/// The shortest tasks that pay, in each graph of bench/graphs.
std::vector<Case> granularity_cases();

/// A chain and a recursion of empty fragments, against oneTBB's tasks.
Tables measure_fragment_cost(int rounds);

/// What a host pays for each call of a library.
Tables measure_library_call(int rounds);

/// The example cg_python against SciPy, with the session and all conversions.
Tables measure_python(int rounds);

/// A rank's counts, as ranks are added with equal work.
Tables measure_scaling(int rounds);

/// The time of ten times the fragments.
Tables measure_growth(int rounds);

/// How much of a slow network's delay is hidden.
Tables measure_delay(int rounds);

/// How near two cores come to half of one core's time on uneven work, with and without balancing.
Tables measure_balancing(int rounds);

/// What `--trace` adds to a run, and how long a million fragments take to become a report.
Tables measure_tracing(int rounds);

/// The size of a checkpoint, the time and memory of a save, and what it costs to be ready for one.
Tables measure_checkpoints(int rounds);

/// The time and memory of saving a field, against MPI-IO.
Tables measure_snapshots(int rounds);

/// The length of whole simulations, against their twins'.
Tables measure_lines(int rounds);

/// mdl-fragc, as a user waits for it.
Tables measure_compilation(int rounds);

}  // namespace bench
