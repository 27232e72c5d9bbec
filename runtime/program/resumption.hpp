// What `--checkpoint` does before the run: it finds the checkpoint to resume from, and holds the command line against
// it.
#pragma once

#include "runtime/checkpoints/checkpoints.hpp"
#include "runtime/program/console.hpp"
#include "runtime/program/options.hpp"
#include "runtime/transport/transport.hpp"

namespace frag::rt {

struct Program;

/// For all ranks together. All throw the same UsageError.
class Resumption {
 public:
  /// The folder is this run's for as long as the object lives. `start` is the process's, by `now_in_nanoseconds`.
  Resumption(const Program& program, const Options& options, Int start, Transport& transport, Console& console);

  [[nodiscard]] bool resumes() const { return options_.resumed.has_value(); }
  /// For a run that `resumes`: the values of the parameters, with the saved ones for what has followed the machine.
  std::vector<Value> bind(const std::vector<std::string>& words, std::vector<std::string>& warnings);
  /// After that: whether the same run has come to its end before.
  [[nodiscard]] bool is_finished() const { return options_.resumed && options_.resumed->manifest.is_finished; }

  /// For a run that is about to start with these parameters.
  const CheckpointOptions& begin(const std::string& name, const Context& context);

 private:
  /// Returns why it cannot be used, or nothing.
  std::string open(int number);
  /// Null unless the parameter may be raised from that value.
  [[nodiscard]] const Growth* growth_of(int parameter, Int saved) const;
  void forget_the_end(const Growth& growth, Int saved);
  [[noreturn]] void refuse(const std::string& cause) const;

  const Program& program_;
  Transport& transport_;
  Console& console_;
  CheckpointOptions options_;
  Descriptor lock_;
};

}  // namespace frag::rt
