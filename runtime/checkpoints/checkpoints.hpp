// Checkpoints: a run is cut between iterations of its loops, and saves named elements, which no layout shows in.
//
// 1. The run halts. Each worker parks the fragments of its cut loops, so all soon stall (halting.hpp).
// 2. The ranks agree on the iterations that are over (cut.hpp). If some worker has let go of what a later one needs
//    (ledger.hpp), that is finished first, and they stall again.
// 3. Each rank writes what its workers hold for the rest of the run, and rank 0 the manifest (saving.hpp).
//
// A resumed run starts from the top of `main`. Each cut loop begins at its saved iteration, and its team reads the
// saved elements and sends them down their ordinary routes.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "runtime/settings/tuning.hpp"
#include "support/checkpoint_folder.hpp"

namespace frag::rt {

/// What the caller of a run asks for. The same on all ranks.
struct CheckpointOptions {
  struct Resumed {
    int number;
    checkpoint::Manifest manifest;  ///< Its data has been verified.
  };

  checkpoint::Folder folder;
  checkpoint::Identity identity;
  std::optional<Resumed> resumed;
  int next_number = 1;
  std::optional<Int> period;  ///< In nanoseconds. By default it follows the cost of a save.
  Int deadline = INT64_MAX;   ///< By `now_in_nanoseconds`: the run must have saved and stopped.
  Int margin = 0;             ///< Before that, beside the time that a save takes.
  std::function<void(std::string_view severity, std::string_view text)> say;
  std::function<bool()> sync_lines = [] { return true; };  ///< Whether all printed lines are safe.
};

}  // namespace frag::rt
