// Regions: the activations of blocks that one worker has open, as a tree.
//
// A region is one allocation: this header, its slots, its name parameters, and a state for each node. All of it starts
// as zero bytes, which is a valid state to walk and to destroy, so a failure may interrupt the opening anywhere.
// Threads: everything here belongs to the holder of the worker's lock, except that a running fragment owns its slots
// and may read its ancestors' variables.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <frag/detail/routes.hpp>

#include "runtime/memory/heap.hpp"
#include "runtime/messages/queues.hpp"
#include "runtime/regions/grid.hpp"
#include "runtime/regions/map.hpp"
#include "runtime/regions/plan.hpp"

namespace frag::rt {

struct Activation;
struct Ensemble;
struct WayHome;

struct NodeState : Reader {
  Team team;
  const NodePlan* plan;
  Region* region;

  [[nodiscard]] bool is_over() const { return phase >= Phase::done; }
};

/// A link of a circular list. Null when in none.
struct Link {
  Link* previous;
  Link* next;

  void unlink() {
    if (next == nullptr) return;
    previous->next = next;
    next->previous = previous;
    next = nullptr;
  }
  void link_after(Link& other) {
    unlink();
    previous = &other;
    next = other.next;
    next->previous = this;
    other.next = this;
  }
};

/// Finished regions of one block that a worker keeps to use again, linked by `next`.
struct Spares {
  Region* first;
  Int room;

  Region* pop();
  void push(Region& region);
};

/// What a worker allows the loops of one statement: see limits/windows.hpp.
struct Window {
  Int size;  ///< How many iterations may be unfinished.
  Int room;  ///< The same, but 0 during an audit.
};

/// A node that opens regions. It is linked into the worker's list of what can be unfolded, or of what is blocked.
struct Control : NodeState, Link {
  const BlockPlan* body;  ///< The plan's, one load nearer.
  Spares* spares;         ///< The worker's, of that block.
  Map* own_map;           ///< For the regions that it opens. It owns that.
};

/// A gate, test or call.
struct Branch : Control {
  Region* child;
  MessageHeap waiting;   ///< While it has a `child` too, they count as one of that region's `pending`.
  Ensemble* ensemble;    ///< Of a member of one, from when it could begin until it is over or away.
  int members_finished;  ///< Of a gate with outputs, at its anchor.
  bool awaits_turn;      ///< In its ensemble.
};

struct Loop : Control, Iterations {
  Window* window;
  Range counters;
  Blocks blocks;
  const Map* map;    ///< If set, it deals the iterations in place of `blocks`.
  const Nest* nest;  ///< Likewise, if there is no map. It owns that.
  /// This worker's counter values, if they are not consecutive. Only they have positions then, from 1 on. `direction`
  /// is 0, so that a route finds no iteration by itself.
  const CounterList* list;
  bool is_private;  ///< The team of each of this worker's iterations is this worker alone.
  bool adds_io;     ///< Worker 0 is in the team of every iteration.
  bool opens_all;   ///< So is this worker, although the loop is spread.
  Int end;          ///< Of this worker's positions.
  Int start;        ///< Likewise.
  Int allowed;      ///< At most `end`: positions from here on wait for a test.

  // kept <= oldest <= cursor <= end
  Int oldest;  ///< The first that is unfinished.
  Int unfinished;
  bool is_blocked;
  bool is_frozen;    ///< It opens nothing until its team has agreed on a new map.
  bool is_paused;    ///< See pacing.hpp.
  int first_survey;  ///< See columns.hpp.
  Int resumed_at;    ///< The worker's `WorkClock::total` at the end of its last pause.

  // See records/time_loops.hpp.
  Int horizon;   ///< The position at which it stops opening ordinary iterations.
  Int replayed;  ///< No worker of the team needs a routed value for the positions before this.
  Activation* activation;
  bool keeps_columns;  ///< They must not move, since it is to be recorded or replayed.
  bool is_replaying;

  // See checkpoints/halting.hpp.
  bool skips;  ///< An earlier run has finished some iterations after the first that is unfinished.
  Int stop;    ///< While the run halts, it opens none from this position on.
  Int stage;   ///< 0 unless it is cut.

  MessageHeap waiting;  ///< By the position that each needs.
  MessageHeap exits;    ///< By the position at which each hopes that the `while` ends.

  [[nodiscard]] bool descends() const { return plan->has(NodeInfo::kDescending); }
  [[nodiscard]] Int counter_at(Int position) const {
    return list == nullptr ? origin + position * direction
                           : list->at(descends() ? list->size() - position : position - 1);
  }
  /// Negative if the `list` lacks it.
  [[nodiscard]] Int position_of(Int counter) const {
    if (list == nullptr) [[likely]]
      return Iterations::position_of(counter);
    const Int number = list->number_of(counter);
    return number < 0 ? number : position_of_number(number);
  }
  /// Of some of the loop's counter values. With a `list`, their step is ignored.
  [[nodiscard]] Range positions_of(const Range& some) const {
    if (list != nullptr) [[unlikely]]
      return listed_positions_of(some);
    const Int a = Iterations::position_of(some.first);
    const Int b = Iterations::position_of(some.last);
    return {std::min(a, b), std::max(a, b), some.step};
  }
  [[nodiscard]] Team team_of(Int counter) const {
    if (plan->spread == Spread::none || team.size == 1) return team;
    Team core = team.core();
    if (map == nullptr) {
      core = nest == nullptr ? blocks.team_of(counter, core, plan->spread) : nest->team_of(counter, plan->spread);
    } else {
      core.anchor = map->worker_of(counter);
      if (plan->spread != Spread::anchors) core = Team::of_one(core.anchor);
    }
    return adds_io ? core.with_io() : core;
  }

 private:
  [[nodiscard]] Range listed_positions_of(const Range& some) const;
  [[nodiscard]] Int position_of_number(Int number) const { return descends() ? list->size() - number : number + 1; }
};

struct StoreScope;

/// Where the stored values of a name lie: see dataflow/store.hpp.
struct Keeper {
  Region* scope;  ///< Null for pushed values.
  int name;       ///< If the scope declares it; otherwise the complement of its place in `Program::keepings`.
  int skipped;    ///< Leading indices of an element, which calls above the scope have matched.

  [[nodiscard]] bool is_declared() const { return name >= 0; }
};

/// What a sub's name parameter stands for.
struct NameBinding {
  Region* scope;  ///< Which declares it.
  const NamePlan* name;
  int prefix_size;
  Int* prefix;
  Keeper keeper;  ///< If its reads are on the general path.
};

/// Says which region is meant in a way that holds on every worker: for each level from the root, the node's number and
/// the counter (0 for a branch).
using Path = std::vector<Int>;

/// Set only in a traced run, and to explain a stuck one: see keys.hpp.
struct RegionKeys {
  Int own;
  Int cause;  ///< The key of the nearest region, from this one up, that had to wait for a decision.
};

struct Region : Frame {
  const BlockPlan* block;
  Control* owner;  ///< Null for the root.
  union {
    Region* next;             ///< In a list of finished or spare regions.
    const WayHome* way_home;  ///< Of a replica around a call or gate.
  };
  Int position;  ///< Of an iteration. For a call, it differs from that of the worker's other calls.
  Team team;
  int pending;  ///< Unfinished nodes, and whatever else needs the region to stay.
  bool retired;
  bool is_simple;  ///< It has only fragments, all this worker's, so it can start again as it is.
  bool is_replica;
  bool sees_stored;  ///< Some name parameter in sight is on the general path.
  bool is_observed;  ///< It is in an iteration that is being recorded, and stays when it is finished.
  RegionKeys keys;
  const Map* map;     ///< The innermost that holds here.
  double priority;    ///< Set only in a program that has priorities.
  StoreScope* store;  ///< From its first use until the region is finished.

  [[nodiscard]] Region* up() const { return static_cast<Region*>(parent); }
  /// The same as `slots`, without a load.
  [[nodiscard]] Value* own_slots() { return reinterpret_cast<Value*>(this + 1); }
  [[nodiscard]] Int counter() const { return slots[0].integer(); }
  [[nodiscard]] NameBinding* names() const { return reinterpret_cast<NameBinding*>(slots + block->slot_count); }

  template <class State = NodeState>
  State& state(const NodePlan& node) {
    return *reinterpret_cast<State*>(reinterpret_cast<std::byte*>(this) + node.offset);
  }
  template <class State = NodeState>
  State& state(int node) {
    return state<State>(block->nodes[node]);
  }
};

inline Region* Spares::pop() {
  if (first == nullptr) return nullptr;
  ++room;
  return std::exchange(first, first->next);
}

inline void Spares::push(Region& region) {
  --room;
  region.next = std::exchange(first, &region);
}

/// It has been started, and may have regions open.
inline bool has_inside(const NodeState& node) { return !node.plan->is_fragment() && node.phase == Phase::active; }

/// The innermost iteration around a node that is inside a loop.
inline Region& iteration_of(const NodeState& node) {
  Region* iteration = node.region;
  while (!iteration->owner->plan->is_loop()) iteration = iteration->up();
  return *iteration;
}

Path path_of(const Region& region);
inline int path_size(const Region& region) {
  int size = 0;
  for (const Region* level = &region; level->owner != nullptr; level = level->up()) size += 2;
  return size;
}
/// Writes it into the words before `end`.
inline void write_path(const Region& region, Int* end) {
  for (const Region* level = &region; level->owner != nullptr; level = level->up()) {
    const NodePlan& owner = *level->owner->plan;
    *--end = owner.is_loop() ? level->counter() : 0;
    *--end = owner.number;
  }
}
/// Its region's, then its number. Such paths sort in text and index order.
Path path_of(const NodeState& node);

inline Region& ancestor_of(Region& region, int levels) {
  Region* ancestor = &region;
  for (; levels > 0; --levels) ancestor = ancestor->up();
  return *ancestor;
}

inline void release_names(Region& region) noexcept {
  for (NameBinding& binding : std::span(region.names(), region.block->name_count)) {
    if (binding.prefix != nullptr)
      Heap::free_record(std::exchange(binding.prefix, nullptr), binding.prefix_size * sizeof(Int));
  }
}

/// Of its slots and name parameters.
inline void release_values(Region& region) noexcept {
  for (Value& slot : std::span(region.slots, region.block->slot_count)) slot.reset();
  release_names(region);
}

/// A blank one that no worker counts.
Region& allocate_region(const BlockPlan& block, Control* owner);

/// Frees a region and everything under it, finished or not.
void destroy(Region* root) noexcept;

}  // namespace frag::rt
