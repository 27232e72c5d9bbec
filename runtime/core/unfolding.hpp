// Opens regions, and closes them when their counts run out.
#pragma once

#include "runtime/core/worker.hpp"

namespace frag::rt {

void open_root(Worker& worker);

/// A zeroed region under `owner`. The caller attaches it, sets its variables, and then starts it.
Region& new_region(Worker& worker, const BlockPlan& block, Control* owner, Team team);
void start_region(Worker& worker, Region& region);

/// Called when the node's last input has come.
void activate(Worker& worker, NodeState& node);

void open_call(Worker& worker, Branch& call);

/// Opens one more region, if anything may be unfolded.
bool unfold_one(Worker& worker);

/// A worker with no share in a loop would otherwise walk it to the end, however long, before the others could learn
/// that the run is stuck. It pauses after opening this many iterations without work, until all are idle.
inline constexpr Int kMostOpenedInVain = 1 << 16;

inline bool can_unfold(const Worker& worker) {
  return !worker.unfoldable.empty() && worker.opened_in_vain < kMostOpenedInVain;
}

/// Gives up one count of `Region::pending`. The region stays valid until `retire_finished`, since a route or a
/// fragment may still be passing through it.
inline void release(Worker& worker, Region& region) {
  if (--region.pending != 0) return;
  region.next_finished = worker.finished;
  worker.finished = &region;
}

inline void finish(Worker& worker, NodeState& node, Phase phase = Phase::done) {
  node.phase = phase;
  release(worker, *node.region);
}

/// For use between steps only.
void retire_finished(Worker& worker);

}  // namespace frag::rt
