// Takes a value from its writer to its pushed readers, through the control program's routes.

#include <algorithm>

#include <fmt/format.h>

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/regions/blame.hpp"

namespace frag::rt {
namespace {

// Ranges and routed values pass by reference here. A copy of what was just written field by field would have to wait
// for all earlier stores, which may include one to another core's inbox.

/// Takes a value into those of `positions` that are open, and removes them. The last gets it first, so that they run in
/// their order.
void visit_open(Unfolder& unfolder, Loop& loop, int route, Range& positions, const RoutedValue& routed) {
  const Route go_on = unfolder.program.routes[route];
  while (!positions.empty() && positions.first < loop.cursor) {  // The route may open more.
    const Int first = positions.first;
    const Int reach = std::min(positions.last, loop.cursor - 1) - first;
    const Int last = first + (positions.step == 1 ? reach : reach - reach % positions.step);
    for (Int position = last; position >= first; position -= positions.step) {
      ++unfolder.offers;
      if (Region* const iteration = loop.at(position)) go_on(unfolder, *iteration, routed);
    }
    if (positions.last - last < positions.step) {
      positions.last = first - 1;
    } else {
      positions.first = last + positions.step;
    }
  }
}

/// The smallest team that has those of all the iterations, of which the first has `low`.
Team teams_of(const Loop& loop, const Range& counters, Team low) {
  const Team high = loop.team_of(counters.last).core();
  const bool is_mapped = loop.map != nullptr && loop.plan->spread != Spread::anchors;
  const Team core = is_mapped ? loop.map->workers_of(counters) : Team{low.first, high.first + high.size - low.first};
  return loop.adds_io || low.adds_io ? core.with_io() : core;
}

template <class Step>
[[gnu::always_inline]] inline MessagePtr message_to(const NodeState& node, const Step& step, const RoutedValue& routed,
                                                    bool is_settled) {
  MessagePtr message = carry(step, routed, is_settled, path_size(*node.region));
  write_path(*node.region, message->words() + message->body_size + message->path_size);
  return message;
}

}  // namespace

/// Has the other workers of `team` repeat a step at `node`, unless they have the value already.
template <class Step>
void Unfolder::forward(const NodeState& node, Team team, const Step& step, const RoutedValue& routed) {
  if (routed.settled || (team.size == 1 && team.first == id)) return;
  if (routed.subscription != nullptr) return routed.subscription->extend_to(mailbox_, team);
  multicast(message_to(node, step, routed, /*is_settled=*/true), team);
}

/// Sends a value to an iteration in whose core the worker is not. In a stencil, the member with the sender's place in
/// its own team is the reader. Any other passes the value on.
void Unfolder::hand_over(const Loop& loop, Team team, int route, Int counter, const RoutedValue& routed) {
  const Offer step{loop.plan->number, route, counter};
  if (team.size == 1 || routed.settled || routed.subscription != nullptr) return forward(loop, team, step, routed);
  int reader = team.first;
  const int size = loop.team.core_contains(id) ? team.core().size : 1;
  if (size > 1 && loop.nest != nullptr) {
    reader = loop.nest->facing(id, counter);
  } else if (size > 1) {
    const Int own_counter = loop.blocks.share_of(id, loop.team.core(), Spread::subteams).first;
    const Team own = loop.blocks.team_of(own_counter, loop.team.core(), Spread::subteams);
    reader += static_cast<int>(Int{id - own.first} * size / own.size);
  }
  mailbox_.send(message_to(loop, HandOver{step, Members(team)}, routed, /*is_settled=*/false), reader);
}

/// Opens a call that is only waiting for its turn.
Region* Unfolder::child_of(Branch& branch) {
  if (branch.phase == Phase::waiting && branch.plan->kind == NodeKind::call && !branch.awaits_turn) open_call(branch);
  return branch.child;
}

/// Serves the worker's own among the `positions`, which are those of the `counters`.
void Unfolder::offer_here(Loop& loop, int route, const Range& counters, Range& positions, const RoutedValue& routed) {
  if (counters.step > positions.step &&
      (counters.last - counters.first) / counters.step < positions.last - positions.first) [[unlikely]] {
    // Those of a list lie between the counters too, and here they are the more.
    for (Int k = 0; k <= (counters.last - counters.first) / counters.step; ++k) {
      const Range counter = range::point(counters.first + k * counters.step);
      Range position = loop.positions_of(counter);
      offer_here(loop, route, counter, position, routed);
    }
    return;
  }
  if (positions.last < loop.kept || positions.first >= loop.end) return;
  range::narrow(positions, loop.kept, loop.end - 1);
  if (positions.empty()) return;
  // Opening a few iterations now costs less than a message that waits for each in turn.
  constexpr Int kFew = 16;
  if (positions.last >= loop.cursor &&
      (positions.first == positions.last || (!loop.body->has_control && positions.last - loop.cursor < kFew)))
    open_up_to(loop, positions.last);
  visit_open(*this, loop, route, positions, routed);
  if (positions.empty() || positions.first >= loop.end) return;
  MessagePtr message = waiting(Resume{route, {positions.first, positions.last, positions.step}}, routed);
  if (positions.first != positions.last) message->flags |= Header::kRepeats;
  keep_for_iteration(loop, positions.first, std::move(message));
}

/// `counters` lies within the loop's.
void Unfolder::offer_range(Loop& loop, int route, const Range& counters, const RoutedValue& routed) {
  Range positions = loop.positions_of(counters);
  const bool are_own =
      loop.is_private && loop.list == nullptr && positions.first >= loop.kept && positions.last < loop.end;
  if (routed.settled || loop.team.size == 1 || are_own) return offer_here(loop, route, counters, positions, routed);

  const bool is_one = counters.first == counters.last;
  // In a nest, few of the workers of a stencil's iterations are its readers. Only the loops inside can tell which.
  constexpr Int kWidestStencil = 8;
  if (const Int steps = loop.nest != nullptr ? (counters.last - counters.first) / counters.step : 0;
      steps > 0 && steps < kWidestStencil && loop.plan->spread == Spread::subteams && routed.subscription == nullptr) {
    for (Int k = steps; k >= 0; --k)
      rt::offer(*this, *loop.region, loop.plan->number, route, program.routes[route],
                counters.first + k * counters.step, routed);
    return;
  }
  const Team low = loop.team_of(counters.first);
  const Team readers = is_one ? low : teams_of(loop, counters, low);
  RoutedValue onward{routed.index,          routed.value,   routed.subscription, routed.count,     routed.debtor_worker,
                     routed.debtor_account, routed.settled, routed.failed,       routed.is_preview};
  std::shared_ptr<Subscription> subscription;
  const bool has_the_regions = readers.has_members_of(low) && low.core_contains(id) && positions.first >= loop.kept;
  const OfferRange step{loop.plan->number, route, {counters.first, counters.last, counters.step}};
  if (!has_the_regions) {
    is_one ? forward(loop, readers, Offer{step.node, route, counters.first}, routed)
           : forward(loop, readers, step, routed);
    onward.settled = true;
  } else if (!is_one && low.size > 1 && routed.subscription == nullptr) {
    subscription = std::make_shared<Subscription>(loop, carry(step, routed, /*is_settled=*/true));
    onward.subscription = subscription.get();
  }
  offer_here(loop, route, counters, positions, onward);
}

/// For an iteration that is not open here, and takes more than a spare region to open.
[[gnu::noinline]] void Unfolder::offer_to_closed(Loop& loop, int route, Int counter, const RoutedValue& routed) {
  if (loop.phase == Phase::elsewhere) return forward(loop, loop.team, Offer{loop.plan->number, route, counter}, routed);
  if (counter < loop.counters.first || counter > loop.counters.last) return;
  if (loop.replayed > 0 && loop.position_of(counter) < loop.replayed) return;
  // What the I/O worker itself has to send must not wait until it has come to that iteration.
  const Team team = loop.team_of(counter);
  if (!team.core_contains(id) && (!team.contains(id) || (!routed.settled && routed.subscription == nullptr)))
    return hand_over(loop, team, route, counter, routed);
  offer_range(loop, route, range::point(counter), routed);
}

[[gnu::noinline]] Region* Unfolder::open_spares_or_offer(Loop& loop, int route, Int counter, const RoutedValue& routed,
                                                         Int position) {
  open_spares(loop, position);
  // With too few spares, it makes new regions: a chain would otherwise never have more than one.
  const Int wanted = std::min(position + opens_ahead(loop), loop.allowed - 1);
  if (wanted < loop.cursor) [[likely]]
    return loop.at(position);
  open_up_to(loop, wanted);
  Region* const iteration = loop.open_at(position);
  if (iteration == nullptr) offer_to_closed(loop, route, counter, routed);
  return iteration;
}

Region* Unfolder::open_or_offer(Loop& loop, int route, Int counter, const RoutedValue& routed) {
  const Int position = loop.position_of(counter);
  if (position >= loop.cursor && position < loop.allowed)
    return open_spares_or_offer(loop, route, counter, routed, position);
  if (loop.list != nullptr && loop.open_at(position) != nullptr) return loop.at(position);
  offer_to_closed(loop, route, counter, routed);
  return nullptr;
}

void Unfolder::offer(Loop& loop, int route, Range& counters, const RoutedValue& routed) {
  if (counters.first == counters.last)
    return rt::offer(*this, *loop.region, loop.plan->number, route, program.routes[route], counters.first, routed);
  if (loop.phase == Phase::elsewhere)
    return forward(loop, loop.team, OfferRange{loop.plan->number, route, counters}, routed);
  if (loop.replayed == loop.end && loop.replayed > 0 && loop.plan->spread == Spread::none) return;
  range::narrow(counters, loop.counters.first + loop.replayed, loop.counters.last);
  if (!counters.empty()) offer_range(loop, route, counters, routed);
}

/// At the end of the `nodes`. Null if this worker cannot see it.
Loop* Unfolder::find_while(Region& region, std::span<const int> nodes) {
  Region* inner = &region;
  for (; nodes.size() > 1 && inner != nullptr; nodes = nodes.subspan(1))
    inner = child_of(inner->state<Branch>(nodes[0]));
  return inner != nullptr && inner->state(nodes[0]).phase != Phase::elsewhere ? &inner->state<Loop>(nodes[0]) : nullptr;
}

void Unfolder::offer_at_exit(Region& region, std::span<const int> nodes, int route, Int counter,
                             const RoutedValue& routed) {
  const auto depth = static_cast<int>(nodes.size() - 1);
  // A worker that cannot see the loop lets the value through: the reader's own gate will drop it, only later.
  if (Loop* const seen = find_while(region, nodes)) {
    Loop& loop = *seen;
    const Int position = loop.position_of(counter);
    if (position < loop.allowed - 1 || position >= loop.end) return;
    if (loop.allowed != loop.end) return loop.exits.push(position, waiting(ResumeAbove{route, depth}, routed));
  }
  program.routes[route](*this, region, routed);
}

void Unfolder::enter(Branch& branch, int route, int matched, const RoutedValue& routed) {
  if (branch.phase == Phase::skipped) return;
  RoutedValue inner = routed;
  inner.index += matched;
  inner.count -= matched;
  if (child_of(branch) == nullptr) {
    if (branch.phase == Phase::waiting || branch.phase == Phase::away)
      keep_for_child(branch, waiting(Resume{route}, inner));
    if (branch.phase == Phase::away) services_.find(ServiceId::migration)->take(branch);
    if (branch.phase != Phase::waiting) forward(branch, branch.team, Enter{branch.plan->number, route}, inner);
  } else if (branch.plan->kind == NodeKind::recursive_call && branch.child->pending > 0) {
    if (branch.waiting.empty()) ++branch.child->pending;  // Until `unfold_one` takes it on.
    keep_for_child(branch, waiting(Resume{route}, inner));
    queues_.unfoldable.push_front(branch);
  } else {
    if (routed.is_preview && branch.plan->is_call())
      branch.plan->evaluate(stopping(), *branch.region, branch.child->slots);
    program.routes[route](*this, *branch.child, inner);
  }
}

void Unfolder::feed(NodeState& reader, int input, Int member, const RoutedValue& routed) {
  if (reader.phase == Phase::failed) return;
  if ((reader.plan->accesses[input].flags & AccessInfo::kOptional) != 0 &&
      blaming(program, reader, [&] { return members_of(*this, reader, input).empty(); })) {
    return;
  }
  if (routed.failed && !routed.is_preview)
    return faults_.report(reader, routed.value->text(), input);  // It goes on waiting, wherever it is.
  forward(reader, reader.team, Feed{reader.plan->number, input, member}, routed);
  if (reader.phase == Phase::elsewhere) return;
  routed.is_preview ? replayer->feed(reader, input, member, routed) : fill(reader, input, member, *routed.value);
}

/// Gives a value to a node of this worker; `member` counts from 0.
void Unfolder::fill(NodeState& reader, int input, Int member, Value value) {
  if (reader.phase != Phase::waiting || slot_of(reader, input, member).kind() != Value::Kind::unset) [[unlikely]] {
    if (reader.phase == Phase::failed) return;
    // This finds it early. `find_second_write` then puts the two writers in the place of this message.
    const std::string element =
        element_text(*this, program, reader, input, members_of(*this, reader, input).first + member);
    return faults_.report(reader, fmt::format("its input `{}` is written twice", element), input);
  }
  new (&slot_of(reader, input, member)) Value(std::move(value));
  if (--reader.missing == 0) activate(reader);
}

Value Unfolder::cut_slice(const Value& block, Range bounds) {
  Value part = slice(block, bounds.first, bounds.last);
  stats_.bytes_sliced += part.has_buffer() ? part.buffer().size : 0;
  return part;
}

}  // namespace frag::rt
