// What a trace shows of each time loop that has many iterations.
#pragma once

#include <vector>

#include "tools/report/input/trace.hpp"

namespace frag::tools {

/// A fragment counts for the innermost such loop around it. The recorded events stand for the whole run.
struct TimeLoop {
  const TracedLoop* loop = nullptr;
  int heaviest = 0;       ///< The statement that takes most of its time.
  double iterations = 0;  ///< Of an average execution.
  double fragments = 0;
  double replayed = 0;  ///< Of those.
  double seconds = 0;   ///< Of its fragments.

  // Of a typical iteration.
  double step_seconds = 0;
  std::int64_t width = 0;           ///< The fragments of `heaviest`.
  bool has_fixed_width = false;     ///< Nearly all iterations have as many.
  bool is_local = false;            ///< One of them needs only a few of those before it, but for the test.
  bool needs_tested_value = false;  ///< It needs what the test of its `while` reads.
  double live_bytes = 0;            ///< For each worker.

  double share_of_idling = 0;  ///< The part of all idling in which a thread has nothing left before the test.
};

std::vector<TimeLoop> find_time_loops(const Trace& trace);

}  // namespace frag::tools
