#pragma once

#include <optional>

#include "tools/run/command.hpp"
#include "tools/run/host.hpp"

namespace frag::tools {

/// Words a program's start for Open MPI's mpirun or for srun, so that each rank has CPUs for its threads.
class Launcher {
 public:
  /// `words` are a launcher and the user's options for it. With none, mpirun starts more than one rank.
  Launcher(Command words, Host host) : words_(std::move(words)), host_(host) {}

  /// Without `threads`, the program counts the CPUs that it was given. Throws UsageError.
  [[nodiscard]] Command command(Command program, int ranks, std::optional<int> threads) const;

  /// Whether ranks may run elsewhere, so that this machine's CPUs say nothing about theirs.
  [[nodiscard]] bool reaches_other_hosts() const;

 private:
  [[nodiscard]] bool is_srun() const;
  [[nodiscard]] Command own_options(int ranks, std::optional<int> threads) const;

  Command words_;
  Host host_;
};

}  // namespace frag::tools
