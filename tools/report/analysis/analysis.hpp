// What a trace means. The terminal summary and the page both show this.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/report/analysis/critical_path.hpp"
#include "tools/report/input/trace.hpp"

namespace frag::tools {

struct Diagnosis {
  enum class Kind {
    too_fine,
    routing,
    overhead,
    too_few,
    serial,
    uneven,
    unbalanced,
    communication,
    run_ahead,
    wrong_guesses,
    unrecorded,
    idle,
    all_clear,
    none
  };

  Kind kind = Kind::all_clear;
  double cost = 0;  ///< The seconds by which the run would be shorter without the fault; 0 if not known.
  std::string headline;
  std::string explanation;
  std::vector<int> statements;  ///< Where to look.
};

/// What the reader must know before trusting the figures.
struct Notice {
  std::string text;
  std::string quotation;  ///< The diagnostics of a failed run.
};

struct Analysis {
  TimeSplit time;                  ///< Summed over all threads,
  std::map<int, TimeSplit> ranks;  ///< and over those of each rank.
  double tracing = 0;              ///< The part of `time.runtime` that went into tracing replayed fragments.
  std::int64_t fragments = 0;      ///< Of the whole run, without gates.
  std::int64_t messages = 0;
  double message_bytes = 0;
  std::vector<int> by_time;  ///< The statements that ran, without gates, the longest first.
  CriticalPath path;
  std::vector<Notice> notices;
  std::vector<Diagnosis> diagnoses;  ///< The costliest first; never empty.
};

/// Throws std::runtime_error if events wait for each other in a cycle.
Analysis analyse(const Trace& trace);

/// The last step of analyse(). docs/report.md gives the rules.
std::vector<Diagnosis> diagnose(const Trace& trace, const Analysis& analysis);

}  // namespace frag::tools
