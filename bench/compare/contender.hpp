// Runs built programs by turns, on two cores, and keeps their figures.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "bench/compare/table.hpp"
#include "harness/run.hpp"

namespace bench {

inline constexpr const char* kSeconds = "seconds after start-up";
inline constexpr const char* kSecondsInAll = "seconds in all";
inline constexpr const char* kMemory = "peak resident MB";
inline constexpr double kMegabyte = 1e6;

struct Contender {
  /// Runs it with further arguments, and returns its seconds after start-up. Throws if it fails.
  double try_out(const harness::Words& arguments = {});
  /// Likewise, and adds to `figures`.
  void measure(const harness::Words& arguments = {});

  std::string name;
  harness::Words command;
  bool is_peer = false;  ///< It prints its own figures, where ours are asked for `--stats`.
  std::map<std::string, Samples> figures;

  harness::Run latest;
  harness::Statistics statistics;  ///< Of `latest`, unless it is a peer.
};

using Contenders = std::vector<Contender>;

/// The path of a built program.
std::string built(const std::string& program);

/// Throws if it fails.
harness::Run succeed(const harness::Words& command, const std::filesystem::path& folder = ".");

Contender on_one_thread(const std::string& program, const harness::Words& arguments);
Contender on_two_threads(const std::string& program, const harness::Words& arguments);
Contender on_two_ranks(const std::string& program, const harness::Words& arguments);
Contender mpi_peer(const std::string& name, const std::string& program, const harness::Words& arguments);
Contender threaded_peer(const std::string& name, const std::string& program, const harness::Words& arguments);
/// python/calls.py, as one process or on two ranks.
Contender in_python(const std::string& name, const harness::Words& arguments, bool is_on_ranks = false);

/// Calls `run` for each contender in each round. They take turns to go first, so that a drift in the machine's speed
/// favours none.
void take_turns(Contenders& contenders, int rounds, const std::function<void(Contender&)>& run);

/// Throws unless both have printed the numbers `names`, within `tolerance` of each other.
void check_agreement(const Contender& contender, const Contender& other, const harness::Words& names, double tolerance);

/// The one whose `figure` has the lowest median.
const Contender& best_of(std::span<const Contender> contenders, const char* figure);

/// Measures them by turns, and checks each run against the first contender's.
void race(Contenders& contenders, int rounds, const harness::Words& results, double tolerance = 0);

}  // namespace bench
