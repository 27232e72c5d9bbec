// Other programs, run side by side. No shell is involved.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <deque>
#include <string>
#include <vector>

#include "compiler/driver/files.hpp"

namespace frag::driver {

using Command = std::vector<std::string>;

/// While it lives, a signal that would end the process makes `Jobs` throw instead, so that destructors clean up.
/// Its own destructor then ends the process with that signal.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  /// Throws if a signal has arrived.
  static void check();

 private:
  static constexpr std::array kSignals = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

/// Runs one command a core. A job's messages are shown in one piece when it ends, so that they never interleave.
/// The destructor stops whatever still runs.
class Jobs {
 public:
  Jobs(const TemporaryFolder& folder, bool verbose) : folder_(folder), verbose_(verbose) {}
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs();

  /// `purpose` completes "cannot ...". Returns the file that receives the command's standard output.
  fs::path start(std::string purpose, Command command);
  /// Waits for every job. Throws if any failed, but only after the others have shown their errors too.
  void finish();

 private:
  struct Job {
    std::string purpose;
    Command command;
    fs::path output;
    fs::path messages;
    pid_t pid = 0;
  };

  void launch_waiting();
  void reap_one();

  const TemporaryFolder& folder_;
  bool verbose_;
  int started_ = 0;
  std::deque<Job> waiting_;
  std::vector<Job> running_;
  std::string first_failure_;
};

}  // namespace frag::driver
