// Opens regions, and closes them when their counts run out.
#pragma once

#include <span>

#include "runtime/core/worker.hpp"

namespace frag::rt {

void open_root(Worker& worker);

/// A zeroed region under `owner`. The caller attaches it, sets its variables, and then starts it.
Region& new_region(Worker& worker, const BlockPlan& block, Control* owner, Team team);
void start_region(Worker& worker, Region& region);

/// Like `new_region` and `start_region` for a region of this worker alone; null if there is no spare.
inline Region* restart_spare(Worker& worker, const BlockPlan& block, Control& owner) {
  Spares& spares = worker.spares[block.id];
  Region* const region = spares.top;
  if (region == nullptr || owner.region->pulls) return nullptr;
  spares.top = region->next;
  ++spares.room;
  region->parent = owner.region;
  region->owner = &owner;
  region->pending = block.node_count;
  ++worker.stats.regions;
  ++worker.open_regions;
  auto* node = &region->state(block.nodes[0]) + block.node_count;
  for (int left = block.node_count; left > 0; --left) {
    --node;
    node->missing = node->plan->input_count;
    node->phase = node->missing == 0 ? Phase::active : Phase::waiting;
    if (node->missing == 0) worker.ready.push(*node);
  }
  return region;
}

/// Frees a finished region of this worker alone, or keeps it as a spare.
inline void recycle(Worker& worker, Region& region) {
  Spares& spares = worker.spares[region.block->id];
  if (region.is_simple && spares.room > 0) {
    --spares.room;
    region.next = std::exchange(spares.top, &region);
  } else {
    destroy(&region);
  }
}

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
  region.next = worker.finished;
  worker.finished = &region;
}

inline void finish(Worker& worker, NodeState& node, Phase phase = Phase::done) {
  node.phase = phase;
  release(worker, *node.region);
}

/// For a region that has left the list `Worker::finished`.
void retire_branch(Worker& worker, Branch& branch);

}  // namespace frag::rt
