// One rank's part in one run of a program.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <frag/detail/control.hpp>

#include "runtime/settings/settings.hpp"
#include "runtime/settings/stats.hpp"
#include "runtime/transport/transport.hpp"

namespace frag::rt {

struct Outcome {
  std::string error;  ///< Complete diagnostics, each line ended; empty on success. The same on all ranks.
  RankStats own;
  std::vector<RankStats> ranks;     ///< On rank 0.
  std::optional<std::string> stop;  ///< Where it has saved a checkpoint and stopped, if it has.
};

/// Runs `program` on `context.workers` workers, of which the calling thread is one. Every rank of `transport` must
/// make the same call.
Outcome run(const Program& program, const Context& context, const Settings& settings, Transport& transport);

}  // namespace frag::rt
