// Runs protocols.fa inside the test's process, under a schedule that a seed perturbs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/run/run.hpp"

namespace frag::stress {

/// The parameters of protocols.fa.
struct Problem {
  std::string name;
  rt::Int n = 8;
  rt::Int bytes = 8;
  rt::Int pause = 0;
  rt::Int px = 1, py = 1, pz = 1;
};

struct Schedule {
  Problem problem;
  int ranks = 1;
  int workers = 1;
  std::uint64_t delays = 0;  ///< Seeds the in-process network.
  rt::Settings settings{.options{.oversubscribed = true}};
  std::string label;  ///< Shown if it hangs.
};

/// Consecutive seeds take the cases in turn.
Schedule schedule_of(std::uint64_t seed);

struct Result {
  std::string output;                ///< Empty except on rank 0.
  std::vector<std::string> errors;   ///< Of each rank of this process.
  std::vector<rt::RankStats> ranks;  ///< Likewise.
  std::int64_t fragments_run = 0;    ///< In this process, by the fragments' own count.
  int packets_left = 0;              ///< On the in-process network, after the run.
};

/// Ranks are threads. Both functions end the process if the run hangs.
Result run_in_process(const Schedule& schedule);
/// This process is one rank.
Result run_on(rt::Transport& transport, const Schedule& schedule);

}  // namespace frag::stress
