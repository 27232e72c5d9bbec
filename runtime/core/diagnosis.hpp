// Explains a run that has gone idle with fragments still waiting.
#pragma once

#include <string>
#include <vector>

#include "runtime/core/rank.hpp"

namespace frag::rt {

/// What this rank's nodes are waiting for and would write, as bytes for `explain_stuck_run`. No thread may be working.
std::string survey_waiting(Rank& rank);

/// The diagnostics, from the surveys of all ranks. A run that stopped `at_limit` has not seen every writer.
std::string explain_stuck_run(const std::vector<std::string>& surveys, bool at_limit);

}  // namespace frag::rt
