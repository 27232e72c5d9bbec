// A loop's cursor and window: which iterations a worker opens, and when.
//
// Iterations open in order, when a value arrives for one or when the worker has nothing else to do. At most a window
// of them are unfinished at once, and only global idleness widens a window.
#pragma once

#include <algorithm>
#include <new>

#include "runtime/core/routing.hpp"
#include "runtime/core/unfolding.hpp"

namespace frag::rt {

void start_loop(Worker& worker, Loop& loop);

/// For a loop at the front of `Worker::unfoldable`.
void advance_cursor(Worker& worker, Loop& loop);

/// How many windows the cursor may be past the oldest unfinished iteration. It costs a pointer an iteration.
inline constexpr Int kWindowsAhead = 1024;

inline bool has_room(const Loop& loop) {
  return loop.unfinished < *loop.window && loop.cursor - loop.oldest < *loop.window * kWindowsAhead;
}

void open_new_iteration(Worker& worker, Loop& loop);

/// Requires `cursor < allowed`, and room.
inline void open_next(Worker& worker, Loop& loop) {
  const Int position = loop.cursor;
  const bool may_reuse = loop.is_private && position - loop.kept < loop.ring_size;
  if (Region* const spare = may_reuse ? restart_spare(worker, *loop.plan->body_plan, loop) : nullptr) [[likely]] {
    new (spare->slots) Value(loop.counter_at(position));
    loop.at(position) = spare;
    ++loop.cursor;
    ++loop.unfinished;
  } else {
    open_new_iteration(worker, loop);
  }
  if (loop.waiting.has_due(position)) resume_waiting(worker, loop, position);
}

/// Opens the iterations up to and including `position`, as far as the window and the tests allow.
inline void open_up_to(Worker& worker, Loop& loop, Int position) {
  while (loop.cursor <= position && loop.cursor < loop.allowed && has_room(loop)) open_next(worker, loop);
}

void retire_shared_iteration(Loop& loop, Region& iteration);

inline void retire_iteration(Worker& worker, Loop& loop, Region& iteration) {
  if (loop.is_private) [[likely]] {
    loop.at(loop.position_of(iteration.counter())) = nullptr;
    recycle(worker, iteration);
    while (loop.oldest < loop.cursor && loop.at(loop.oldest) == nullptr) ++loop.oldest;
    loop.kept = loop.oldest;
  } else {
    retire_shared_iteration(loop, iteration);
  }
  --loop.unfinished;
  if (loop.oldest == loop.end) {
    loop.unlink();
    finish(worker, loop);
  } else if (loop.is_blocked) {
    loop.is_blocked = false;
    worker.unfoldable.push_front(loop);
  }
}

/// Closes the regions that have nothing pending, and then those that this finishes. For use between steps only.
inline void retire_finished(Worker& worker) {
  while (Region* const region = worker.finished) {
    worker.finished = region->next;
    --worker.open_regions;
    const BlockPlan& block = *region->block;
    if (block.declares_names && (block.declares_stored_names || worker.general_path)) leave_scope(worker, *region);
    if (region->owner == nullptr) continue;
    if (region->owner->plan->is_loop()) {
      retire_iteration(worker, *static_cast<Loop*>(region->owner), *region);
    } else {
      retire_branch(worker, *static_cast<Branch*>(region->owner));
    }
  }
}

/// When a test fails, its loop goes on the ready stack, to write its result between steps.
void record_test(Worker& worker, const Branch& test, bool passes);

/// For a `while` on the ready stack.
void end_while(Worker& worker, Loop& loop);

/// Doubles the windows of the blocked loops that have no blocked loop inside.
void widen_windows(Worker& worker);

}  // namespace frag::rt
