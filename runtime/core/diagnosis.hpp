// Explains a run that has gone idle with fragments still waiting.
#pragma once

#include <string>
#include <vector>

#include "runtime/core/rank.hpp"

namespace frag::rt {

/// A waiting node and one input that it lacks, or an instance and another that it waits for.
struct Wait {
  Path order;         ///< The node's place in text and index order.
  std::string input;  ///< The same text for the same element, on every worker.
  std::string place;
  std::string text;  ///< "`f` (t = 3) waits for `x[3]`".
  std::string notes;
  std::vector<std::string> outputs;
  bool is_instance = false;
  std::string gap;  ///< Of an instance: ends the text if nothing that waits has the input among its outputs.
};

/// What this rank's nodes are waiting for and would write, as bytes for `explain_stuck_run`. No thread may be working.
std::string survey_waiting(Rank& rank);

/// The diagnostics, from the surveys of all ranks. A run that stopped `at_limit` has not seen every writer.
std::string explain_stuck_run(const std::vector<std::string>& surveys, bool at_limit);

}  // namespace frag::rt
