// What a compiled program does around its run.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/machine/clock.hpp"
#include "runtime/program/options.hpp"
#include "runtime/program/worker_plan.hpp"
#include "runtime/run/run.hpp"

namespace frag::rt {

namespace medley {
struct Opening;
}

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitStopped = 75;  ///< At a checkpoint. It is EX_TEMPFAIL: try again.

/// It is read before MPI starts, which needs to know of threads. Only afterwards can one rank report its error.
struct CommandLine {
  CommandLine(std::vector<std::string> words, const Program& program);

  std::vector<std::string> arguments;
  Options options;
  std::optional<UsageError> error;
};

/// One rank's process, as launch() sees it.
struct Process {
  std::string name;          ///< Of the program, for messages.
  CommandLine command_line;  ///< The same on all ranks.
  Launcher launcher = Launcher::none;
  RankMachine machine;
  void (*start_worker)() = nullptr;  ///< For Settings.
  std::FILE* out = stdout;
  std::FILE* err = stderr;
  const medley::Opening* opening = nullptr;  ///< If the program has foreign tasks, or is one.
  Int start = now_in_nanoseconds();
  bool is_real = false;  ///< Unlike a test's, it is the only one in its address space.
};

/// run(), or a test's stand-in for it.
using Runner = std::function<Outcome(const Program&, const Context&, const Settings&, Transport&)>;

/// False if the rank is sure to have one thread, whatever the other ranks have.
bool may_have_threads(const Process& process);

/// Reads the command line, runs the program, reports, and returns the exit status. Every rank must call it; only
/// rank 0 writes.
int launch(const Program& program, const Process& process, Transport& transport, const Runner& runner);

}  // namespace frag::rt
