// The diagnoses that concern recorded time loops. docs/report.md gives the rules.
#pragma once

#include <optional>

#include "tools/report/analysis/analysis.hpp"
#include "tools/report/analysis/time_loops.hpp"

namespace frag::tools {

/// Whether the loop is a `while` that was replayed, lacks `run_ahead`, and has work that could run ahead.
bool could_run_ahead(const TimeLoop& loop);

/// For such a loop. `cost` is the idling before its test, or 0; `share` is that as a part of the run.
std::optional<Diagnosis> advise_running_ahead(const Trace& trace, const TimeLoop& loop, double cost,
                                              const std::string& share);

/// `has_overhead` tells that the runtime's time for the loop's fragments is notable.
std::optional<Diagnosis> advise_recording(const Trace& trace, const TimeLoop& loop, bool has_overhead);

/// `cost` is the average worker's time in undone fragments, of which there are some.
Diagnosis blame_guesses(const Trace& trace, double cost, const std::string& share);

}  // namespace frag::tools
