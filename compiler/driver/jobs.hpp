// Other programs, run side by side. No shell is involved.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <deque>
#include <string>
#include <vector>

#include "compiler/driver/files.hpp"

namespace frag::driver {

using Command = std::vector<std::string>;

/// The first word is the program's path. Throws if it cannot be started.
[[noreturn]] void replace_process(Command command);

/// While it lives, the signals that would end the process wait, so that destructors can clean up first. Its own
/// destructor lets them through.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  /// Sleeps until a child may have ended. Throws if a deferred signal has come, now or earlier.
  void await_child() const;
  /// The signal mask from before, which children should get.
  [[nodiscard]] const sigset_t& previous_mask() const { return previous_mask_; }

 private:
  sigset_t deferred_{};
  sigset_t previous_mask_{};
};

/// How a command ended. Complete after `Jobs::finish`.
struct Attempt {
  bool succeeded = false;
  fs::path output;       ///< The file with its standard output.
  std::string messages;  ///< Its standard error, and the signal if one ended it.
};

/// Runs one command a core. A job's messages are shown in one piece when it ends, so that they never interleave.
/// The destructor stops whatever still runs.
class Jobs {
 public:
  Jobs(const DeferredSignals& signals, const TemporaryFolder& folder, bool verbose)
      : signals_(signals), folder_(folder), verbose_(verbose) {}
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs();

  /// `purpose` completes "cannot ...". Returns the file that receives the command's standard output.
  fs::path start(std::string purpose, Command command);
  /// Starts a command that may fail. Its messages are not shown.
  const Attempt& attempt(Command command);
  /// Waits for every job. Throws if any failed, but only after the others have shown their errors too.
  void finish();

 private:
  struct Job {
    std::string purpose;  ///< Empty if it may fail.
    Command command;
    Attempt* result;
    fs::path messages;
    pid_t pid = 0;
  };

  const Attempt& add(std::string purpose, Command command);
  void launch_waiting();
  void reap_one();

  const DeferredSignals& signals_;
  const TemporaryFolder& folder_;
  bool verbose_;
  std::deque<Attempt> results_;
  std::deque<Job> waiting_;
  std::vector<Job> running_;
  std::string first_failure_;
};

}  // namespace frag::driver
