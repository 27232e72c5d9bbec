// A loop's cursor: which iterations a worker opens, and when.

#include <array>

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/limits/pacing.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/tracing.hpp"

namespace frag::rt {
namespace {

void grow_ring(Loop& loop) {
  const Int size = std::max<Int>(8, 2 * loop.ring_size);
  auto** const ring = static_cast<Region**>(Heap::allocate_record(size * sizeof(Region*)));
  for (Int position = loop.kept; position < loop.cursor; ++position) ring[position & (size - 1)] = loop.at(position);
  if (loop.ring != nullptr) Heap::free_record(loop.ring, loop.ring_size * sizeof(Region*));
  loop.ring = ring;
  loop.ring_size = size;
}

Int count_of(Int first, Int last) {
  Int distance = 0;
  if (last < first) return 0;
  if (__builtin_sub_overflow(last, first, &distance) || distance >= kMostIterations) {
    fail("a loop may have at most 2^62 iterations");
  }
  return distance + 1;
}

/// As the next loop of the nest that it is in, or else as the outermost of its own. Null if it is dealt by itself.
std::unique_ptr<Nest> find_nest(const Context& context, const Loop& loop) {
  if (loop.map != nullptr || loop.plan->spread == Spread::anchors || loop.team.core().size == 1) return nullptr;
  const Region* around = loop.region;
  while (around->owner != nullptr && around->owner->plan->spread == Spread::none &&
         around->owner->plan->kind != NodeKind::recursive_call)
    around = around->up();
  if (around->owner != nullptr && around->owner->plan->is_loop() &&
      around->team.core().has_members_of(loop.team.core())) {
    const Nest* const outer = static_cast<const Loop*>(around->owner)->nest;
    if (auto nest = outer != nullptr ? outer->inner(around->counter(), loop.blocks) : nullptr) return nest;
  }
  if (loop.plan->grid == nullptr) return nullptr;
  std::array<Axis, kMostAxes> axes{};
  const int count = loop.plan->grid(context, *loop.region, axes.data());
  return Nest::outermost(std::span(axes).first(count), loop.team.core(), static_cast<int>(context.workers));
}

/// Whether no other worker of the core is in the team of any of this worker's iterations.
bool has_lone_owners(const Loop& loop) {
  if (loop.plan->spread != Spread::subteams) return loop.plan->spread == Spread::workers;
  if (loop.nest == nullptr) return loop.blocks.count >= loop.team.core().size || loop.map != nullptr;
  const auto is_alone = [&](Int position) { return loop.team_of(loop.counter_at(position)).core().size == 1; };
  return loop.cursor == loop.end || (is_alone(loop.cursor) && is_alone(loop.end - 1));
}

/// The first and the last counter value of the iterations whose team contains the worker. Sets `Loop::list`.
Range find_share(int worker_id, Loop& loop) {
  if (!loop.team.core_contains(worker_id)) return kNoIntegers;
  if (loop.nest != nullptr) return loop.nest->share_of(worker_id, loop.plan->spread);
  if (loop.map == nullptr) return loop.blocks.share_of(worker_id, loop.team.core(), loop.plan->spread);
  if (loop.map->rule == nullptr) return loop.map->columns_of(worker_id);
  const CounterList& own = loop.map->rule->own;
  const Range numbers = own.numbers_in(loop.counters);
  if (numbers.empty()) return kNoIntegers;
  const Range share{own.at(numbers.first), own.at(numbers.last)};
  if (share.last - share.first > numbers.last - numbers.first) {
    loop.list = &own;
    loop.direction = 0;
  }
  return share;
}

/// Narrows [cursor, end) to those iterations.
void take_share(int worker_id, Loop& loop) {
  const Range share = range::intersect(loop.counters, find_share(worker_id, loop));
  const Range positions = share.empty() ? Range{0, -1} : loop.positions_of(share);
  loop.cursor = positions.first;
  loop.end = positions.last + 1;
}

}  // namespace

void Unfolder::open_iteration(Loop& loop, bool is_observed) {
  const Int counter = loop.counter_at(loop.cursor);
  Region& iteration = new_region(*loop.body, &loop, loop.is_private ? Team::of_one(id) : loop.team_of(counter));
  new (iteration.slots) Value(counter);
  iteration.position = loop.cursor;
  iteration.retired = false;
  if (is_observed) {
    iteration.is_observed = true;
    iteration.is_simple = false;
  }
  loop.at(loop.cursor++) = &iteration;
  ++loop.unfinished;
  if (loop.plan->pauses_paced_loops) note_effect(iteration);
  start_region(iteration);
}

void Unfolder::open_observed(Loop& loop) {
  if (loop.cursor - loop.kept == loop.ring_size) grow_ring(loop);
  open_iteration(loop, /*is_observed=*/true);
  resume_waiting(loop, loop.cursor - 1);
}

void Unfolder::open_next(Loop& loop) {
  const Int position = loop.cursor;
  if (position - loop.kept == loop.ring_size) grow_ring(loop);
  if (loop.skips && checkpointer->is_finished(loop, position)) return skip_iteration(loop);
  open_spares(loop, position);
  if (loop.cursor > position) return;
  open_iteration(loop);
  if (loop.waiting.has_due(position)) resume_waiting(loop, position);
}

void Unfolder::start_loop(Loop& loop) {
  const NodePlan& info = *loop.plan;
  loop.window = &limits_.windows.of(info);
  std::array<Value, 4> bounds;
  const bool has_bounds = faults_.attempt(loop, [&] {
    info.evaluate(*this, *loop.region, bounds.data());
    loop.counters = {bounds[0].integer(), bounds[1].integer()};
    if (info.kind == NodeKind::while_loop && loop.counters.first < kMostIterations) {
      loop.counters.last = loop.counters.first + (kMostIterations - 1);
    }
    loop.end = count_of(loop.counters.first, loop.counters.last);
  });
  if (!has_bounds) return;
  loop.direction = info.has(NodeInfo::kDescending) ? -1 : 1;
  loop.origin = loop.descends() ? loop.counters.last : loop.counters.first;

  const Team core = loop.team.core();
  if (info.spread != Spread::none && loop.team.size > 1 && loop.end > 0) {
    // A team that has effects and lacks worker 0 is one that a locator keeps on rank 0.
    loop.adds_io = (info.has(NodeInfo::kAddsIo) || info.spread == Spread::anchors) && loop.team.contains(0);
    loop.opens_all = info.spread == Spread::anchors || (loop.adds_io && id == 0);
    loop.blocks = {bounds[2].integer(), count_of(bounds[2].integer(), bounds[3].integer())};
    if (loop.blocks.count == 0) loop.blocks = {loop.counters.first, loop.end};
    loop.map = find_map(loop.region->map, core, loop.counters, loop.blocks);
    loop.nest = find_nest(*this, loop).release();
    if (!loop.opens_all) take_share(id, loop);
  }
  loop.is_private = loop.team.size == 1 || (!loop.adds_io && has_lone_owners(loop));
  loop.allowed = info.kind == NodeKind::while_loop ? 1 : loop.end;
  loop.start = loop.cursor;
  loop.horizon = info.time_loop != nullptr && replayer != nullptr ? replayer->first_horizon(loop) : INT64_MAX;
  loop.stop = INT64_MAX;
  if (info.cut != nullptr && checkpointer != nullptr) resume_loop(loop);

  if (Service* const columns = services_.find(ServiceId::columns); loop.team.size > 1 && columns != nullptr)
    columns->take(loop);
  if (loop.adds_io && !loop.opens_all) note_effects_of_others(*this, loop);
  loop.kept = loop.oldest = loop.start;
  if (loop.start == loop.end) return finish_loop(loop);
  loop.phase = Phase::active;
  queues_.unfoldable.push_front(loop);
}

/// Up to and including `position`, as far as the limits and the tests allow.
void Unfolder::open_up_to(Loop& loop, Int position) {
  while (loop.cursor <= position && can_open_next(loop) && !is_pausing(loop, mailbox_.clock().total(), settings.tuning))
    open_next(loop);
}

void Unfolder::advance_cursor(Loop& loop) {
  if (!has_next(loop)) {
    loop.unlink();
  } else if (Windows::has_room(loop) && !is_premature(loop)) {
    if (loop.is_paused && !resume(queues_, loop, mailbox_.clock().total())) return;
    // Several at once are cheaper, as long as they give the worker nothing else to do.
    constexpr Int kMostAtOnce = 8;
    const Int before = loop.unfinished;
    const Int enough = before + (loop.body->has_control ? 1 : kMostAtOnce);
    do {
      open_next(loop);
    } while (loop.unfinished < enough && queues_.ready.empty() && !loop.is_paused && can_open_next(loop));
    limits_.lookahead.count_opened(loop.unfinished - before);
    if (loop.cursor == loop.end) loop.unlink();
  } else {
    limits_.windows.block(loop);
    if (is_at_horizon(loop)) replayer->reach_horizon(loop);
  }
}

// It is kept for a window more, as `retire_branch` keeps a shared region.
void retire_shared_iteration(Loop& loop, Region& iteration) {
  iteration.retired = true;
  while (loop.oldest < loop.cursor && (loop.at(loop.oldest) == nullptr || loop.at(loop.oldest)->retired)) ++loop.oldest;
  for (; loop.kept < loop.oldest - loop.window->size; ++loop.kept) {
    if (Region* const old = loop.at(loop.kept)) recycle(loop, *old);
  }
}

void Unfolder::pass_test(Loop& loop, Int position) {
  while (loop.exits.has_due(position)) mailbox_.discard(loop.exits.pop());
  if (loop.stage != 0) checkpointer->pass_test(loop, position);
  loop.allowed = position + 2;
  if (loop.next == nullptr) queues_.unfoldable.push_front(loop);
}

void Unfolder::record_test(const Branch& test, bool passes) {
  const Region& iteration = iteration_of(test);
  auto& loop = *static_cast<Loop*>(iteration.owner);
  const Int position = iteration.position;
  if (passes) {
    if (position + 1 == loop.end) blame(program, test, "integer overflow: its counter has no next value");
    return pass_test(loop, position);
  }
  loop.end = position + 1;
  ++loop.region->pending;
  queues_.ready.push(loop);
}

void Unfolder::end_while(Loop& loop) {
  resume_exits(loop);
  if (loop.team.anchor == id) {
    if (Recorder::current != nullptr) trace_exit(*Recorder::current, *this, program, loop);
    publish_control(loop, *loop.plan->outputs, Value(loop.counter_at(loop.end - 1)));
  }
  release(*loop.region);
}

}  // namespace frag::rt
