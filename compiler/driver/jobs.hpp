// Other programs, run side by side.
#pragma once

#include <sys/types.h>

#include <deque>
#include <string>
#include <vector>

#include "compiler/driver/files.hpp"
#include "compiler/driver/step_cache.hpp"
#include "support/process.hpp"

namespace frag::driver {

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
  Jobs(const DeferredSignals& signals, const TemporaryFolder& folder, const Options& options)
      : signals_(signals), folder_(folder), verbose_(options.verbose), cache_(options, folder) {}
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs();

  /// `purpose` completes "cannot ...". Returns the file that receives the command's standard output.
  ///
  /// With `products`, the cache may stand in for the command. If they have no rule, that is its standard output.
  fs::path start(std::string purpose, Command command, std::optional<Products> products = {});
  /// Starts a command that may fail. Its messages are not shown.
  const Attempt& attempt(Command command, std::optional<Products> products = {});
  /// Waits for every job. Throws if any failed, but only after the others have shown their errors too.
  void finish();

 private:
  struct Job {
    std::string purpose;  ///< Empty if it may fail.
    Command command;
    Attempt* result;
    fs::path messages;
    std::optional<Products> products;
    pid_t pid = 0;
  };

  const Attempt& add(std::string purpose, Command command, std::optional<Products> products);
  void launch_waiting();
  void reap_one();

  const DeferredSignals& signals_;
  const TemporaryFolder& folder_;
  bool verbose_;
  StepCache cache_;
  std::deque<Attempt> results_;
  std::deque<Job> waiting_;
  std::vector<Job> running_;
  std::string first_failure_;
};

}  // namespace frag::driver
