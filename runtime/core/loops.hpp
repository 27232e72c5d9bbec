// A loop's cursor and window: which iterations a worker opens, and when.
//
// Iterations open in order, when a value arrives for one or when the worker has nothing else to do. At most a window
// of them are unfinished at once, and only global idleness widens a window.
#pragma once

#include "runtime/core/worker.hpp"

namespace frag::rt {

void start_loop(Worker& worker, Loop& loop);

/// For a loop at the front of `Worker::unfoldable`.
void advance_cursor(Worker& worker, Loop& loop);

/// Opens the iterations up to and including `position`, as far as the window and the tests allow.
void open_up_to(Worker& worker, Loop& loop, Int position);

void retire_iteration(Worker& worker, Loop& loop, Region& iteration);

/// When a test fails, its loop goes on the ready stack, to write its result between steps.
void record_test(Worker& worker, const Branch& test, bool passes);

/// Doubles the windows of the blocked loops that have no blocked loop inside.
void widen_windows(Worker& worker);

}  // namespace frag::rt
