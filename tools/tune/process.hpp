// Runs commands that may hang.
#pragma once

#include <csignal>
#include <string>

#include "tools/run/command.hpp"

namespace frag::tune {

/// Thrown in place of a signal that would have ended this process.
struct Interruption {
  int signal;
};

struct Finished {
  bool overdue = false;  ///< It was ended at its time limit.
  int status = 0;        ///< As from waitpid().
  double seconds = 0;
  std::string output;
  std::string errors;  ///< Their beginning.
};

/// While it exists, SIGINT, SIGTERM and SIGHUP take effect only within run(), as an Interruption.
class ProcessRunner {
 public:
  ProcessRunner();
  ProcessRunner(const ProcessRunner&) = delete;
  ProcessRunner& operator=(const ProcessRunner&) = delete;
  ~ProcessRunner();

  /// However it ends, it leaves none of the processes that the command started. If this process is killed meanwhile,
  /// the command gets SIGTERM.
  [[nodiscard]] Finished run(const tools::Command& command, double limit_seconds, bool keep_output) const;

 private:
  sigset_t awaited_{};
  sigset_t previous_mask_{};
};

/// Seconds on a clock that never goes back.
double now();

}  // namespace frag::tune
