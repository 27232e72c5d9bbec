// The parts of the unfolder that every fragment passes, which must be inlined.
//
// A worker keeps some finished regions of each block as spares. Those of a sub, or with control, are made to look new.
// Simple ones are left as they are, and have a shorter start.
#pragma once

#include "runtime/dataflow/subscription.hpp"
#include "runtime/dataflow/unfolder.hpp"
#include "runtime/regions/element.hpp"

namespace frag::rt {

/// For a failure in a region that starts again, last node first: what has not started must not look finished.
void mark_unstarted_before(const NodeState& node);
void blank_or_destroy(Region& region);
void retire_shared_iteration(Loop& loop, Region& iteration);

/// Frees a finished region, or keeps it as a spare.
inline void recycle(Control& owner, Region& region) {
  if (region.is_simple && owner.spares->room > 0) [[likely]] {
    owner.spares->push(region);
  } else {
    blank_or_destroy(region);
  }
}

/// Whether a loop or gate of this worker alone has a simple spare.
inline bool can_take_spares(const Control& owner) {
  return owner.body->is_flat && !owner.region->sees_stored && !owner.region->is_observed &&
         owner.spares->first != nullptr;
}

/// Then this is like `new_region`.
inline Region& Unfolder::take_spare(Control& owner) {
  Region& region = *owner.spares->pop();
  region.parent = owner.region;
  region.owner = &owner;
  ++opened_;
  return region;
}

inline Int count_inputs(const Context& context, const NodeState& node) {
  return node.plan->count_inputs == nullptr ? node.plan->input_count : node.plan->count_inputs(context, *node.region);
}

/// Like `start_region`, for a simple region that has run before. It has only fragments, whose states end the
/// allocation.
[[gnu::always_inline]] inline void Unfolder::start_spare(Region& spare) {
  if (spare.block->has_stored_inputs) [[unlikely]]
    return start_again(spare);
  spare.pending = spare.block->node_count;
  auto* next = reinterpret_cast<NodeState*>(reinterpret_cast<std::byte*>(&spare) + spare.block->bytes);
  const NodeState* const first = next - spare.block->node_count;
  do {
    NodeState& node = *--next;
    node.phase = Phase::waiting;
    try {
      node.missing = count_inputs(*this, node);
      if (node.missing == 0) queues_.make_ready(node);
    } catch (...) {
      mark_unstarted_before(node);  // In case this ends the run.
      faults_.fail_node(node);
    }
  } while (next != first);
}

/// Simple iterations are cheaper to open several at once. So a few more open than are needed, unless they have
/// fragments with no inputs, which would run ahead.
inline Int opens_ahead(const Loop& loop) {
  constexpr Int kAhead = 7;
  return loop.is_private && loop.body->is_flat && !loop.body->has_sources ? kAhead : 0;
}

/// Opens the iterations up to and including `needed`, and those ahead, for as long as all that this takes is a simple
/// spare.
[[gnu::always_inline]] inline void Unfolder::open_spares(Loop& loop, Int needed) {
  if (!loop.is_private || !can_take_spares(loop)) return;
  const Spares& spares = *loop.spares;
  Int end = std::min({needed + 1 + opens_ahead(loop), loop.allowed, loop.horizon,
                      loop.cursor + (loop.window->room - loop.unfinished), loop.kept + loop.ring_size});
  Int origin = loop.origin;
  if (loop.list != nullptr && loop.cursor < end) [[unlikely]] {
    origin = loop.counter_at(loop.cursor);
    end = loop.cursor + 1;
  }
  for (Int position = loop.cursor; position < end && spares.first != nullptr; ++position) {
    Region& iteration = take_spare(loop);
    new (iteration.own_slots()) Value(origin + position * loop.direction);
    iteration.position = position;
    loop.at(position) = &iteration;
    loop.cursor = position + 1;
    ++loop.unfinished;
    start_spare(iteration);
    if (loop.waiting.has_due(position)) [[unlikely]] {
      resume_waiting(loop, position);
      if (position >= needed) return;
    }
  }
}

inline void Unfolder::retire_iteration(Loop& loop, Region& iteration) {
  if (loop.is_private) [[likely]] {
    Int oldest = iteration.position;
    loop.at(oldest) = nullptr;
    if (oldest == loop.oldest) {
      while (++oldest < loop.cursor && loop.at(oldest) == nullptr) {
      }
      loop.kept = loop.oldest = oldest;
    }
    recycle(loop, iteration);
  } else {
    retire_shared_iteration(loop, iteration);
  }
  count_finished(loop);
}

/// For one of its iterations.
inline void Unfolder::count_finished(Loop& loop) {
  --loop.unfinished;
  if (loop.oldest == loop.end) {
    finish_loop(loop);
  } else if (loop.is_blocked) {
    limits_.windows.unblock(loop);
  }
}

inline void Unfolder::finish_loop(Loop& loop) {
  loop.unlink();
  if (loop.activation != nullptr) [[unlikely]]
    replayer->end(loop);
  if (loop.stage != 0) [[unlikely]]
    checkpointer->end(loop);
  finish_control(loop);
}

[[gnu::always_inline]] inline void Unfolder::retire_finished() {
  while (Region* const region = finished_) {
    finished_ = region->next;
    ++retired_;
    if (region->block->is_stored_scope) leave_scope(*region);
    if (region->owner == nullptr) continue;
    if (region->owner->plan->is_loop()) {
      region->is_observed ? retire_observed(*static_cast<Loop*>(region->owner), *region)
                          : retire_iteration(*static_cast<Loop*>(region->owner), *region);
    } else {
      retire_branch(*static_cast<Branch*>(region->owner));
    }
  }
}

/// Writes an output of a node; `member` is a value of a set's counter. Returns false if the node has failed instead.
[[gnu::always_inline]] inline bool Unfolder::publish(NodeState& writer, const AccessPlan& output, Int member,
                                                     const Value& value) {
  IndexBuffer buffer;
  Element element{};
  try {
    element = find_element(*this, writer, output, member, buffer);
  } catch (...) {
    if (!writer.plan->is_fragment()) throw;
    faults_.fail_node(writer);
    return false;
  }
  const int statement = writer.plan->statement;
  if (carries_own_debt(value)) mailbox_.debts().charge_block(statement, value);
  if (element.name->needs_put) [[unlikely]] {
    if (!put(writer, output, member, value)) return true;
  }
  if (element.name->route == nullptr) return true;
  element.name->route(*this, *element.scope,
                      {element.index, &value, nullptr, element.count, id, statement, false, false});
  return true;
}

/// `complete`, with the usual case in line.
[[gnu::always_inline]] inline void Unfolder::complete_inline(NodeState& fragment) {
  const NodePlan& node = *fragment.plan;
  Value* const slots = fragment.region->own_slots();
  if (!node.has_one_output) return complete(fragment);
  const Value& output = slots[node.outputs->slot];
  if (output.kind() <= Value::Kind::absent || output.kind() == Value::Kind::set) [[unlikely]]
    return complete(fragment);
  if (!publish(fragment, *node.outputs, 0, output)) return;
  for (Value& slot : std::span(slots + node.first_slot, node.slot_count)) slot.reset();
  finish(fragment);
}

[[gnu::always_inline]] inline void Unfolder::multicast(MessagePtr message, Team team) {
  if (team.adds_io && id != 0) [[unlikely]]
    mailbox_.send(message->clone(), 0);
  mailbox_.multicast(std::move(message), team.first, team.core().size);
}

/// The step goes on on this worker, when a region has opened.
template <class Step>
MessagePtr Unfolder::waiting(const Step& step, const RoutedValue& routed) {
  MessagePtr message = carry(step, routed, routed.settled);
  mailbox_.charge(*message);
  if (routed.subscription != nullptr) message->subscription = routed.subscription->shared_from_this();
  return message;
}

}  // namespace frag::rt
