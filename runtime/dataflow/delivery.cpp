// Takes on the values that have been sent to this worker, or have waited for a region to open.
#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/regions/tracing.hpp"
#include "runtime/values/copies.hpp"

namespace frag::rt {
namespace {

constexpr Int kPartOfASeries = 256;

/// While it lives, a trace counts the offers as those of the message's writer.
class ChargingOffers {
 public:
  ChargingOffers(Unfolder& unfolder, const Message& message)
      : unfolder_(unfolder),
        outer_(Recorder::current == nullptr ? -1 : unfolder.charge_offers_to(message.debtor.account)) {}
  ChargingOffers(const ChargingOffers&) = delete;
  ChargingOffers& operator=(const ChargingOffers&) = delete;
  ~ChargingOffers() {
    if (outer_ >= 0) unfolder_.charge_offers_to(outer_);
  }

 private:
  Unfolder& unfolder_;
  int outer_;
};

}  // namespace

int Unfolder::charge_offers_to(int statement) {
  const std::uint64_t count = offers - std::exchange(offers_charged_, offers);
  Recorder::current->routing_of(offering_statement_).offers += static_cast<Int>(count);
  const bool is_statement = statement >= 0 && statement < program.nodes.count;
  return std::exchange(offering_statement_, is_statement ? statement : offering_statement_);
}

void Unfolder::receive(MessagePtr message) {
  ++stats_.deliveries;
  if (message->service == ServiceId::store) return serve_store(std::move(message));
  if (message->service == ServiceId::stored_arcs) return hear_store(*message);
  if (RouteMessages::holds<OfferRange>(*message) && workers >= settings.tuning.workers_for_proxies &&
      message->value.kind() == Value::Kind::block)
    message->value = proxy_of(message->value);
  if (RouteMessages::holds<Signal>(*message)) {
    if (const auto& signal = RouteMessages::get<Signal>(*message); signal.anchor != id)
      return pass_signal(signal, *message);
  }
  deliver(*root_, std::move(message));
}

void Unfolder::keep_for_iteration(Loop& loop, Int position, MessagePtr message) {
  loop.activation != nullptr ? replayer->keep(loop, position, std::move(message))
                             : leave_waiting(loop, position, std::move(message));
}

void Unfolder::leave_waiting(Loop& loop, Int position, MessagePtr message) {
  loop.waiting.push(position, std::move(message));
  // Up to a credit's worth wait in the usual course of a long loop, and not for long.
  loop.waiting.bundle_beyond(2 * settings.tuning.credit_bytes / kMessageCharge);
  if (loop.is_paused && loop.is_blocked) limits_.windows.unblock(loop);
}

/// Follows the rest of a message's path from `region`. Returns null if the message has been left waiting or has ended.
Region* Unfolder::follow_path(Region* region, MessagePtr& message) {
  while (region != nullptr && message->path_done < message->path_size) {
    const std::span<const Int> step = message->path().subspan(message->path_done);
    message->path_done += 2;
    NodeState& node = region->state(static_cast<int>(step[0]));
    if (node.is_over()) return nullptr;  // Then this worker has no reader there.
    if (!node.plan->is_loop()) {
      auto& branch = static_cast<Branch&>(node);
      region = child_of(branch);
      if (region != nullptr) continue;
      keep_for_child(branch, std::move(message));
      return nullptr;
    }

    auto& loop = static_cast<Loop&>(node);
    const Int position = loop.position_of(step[1]);
    if (position >= loop.cursor) open_up_to(loop, position);
    if (position < loop.oldest || position >= loop.end) return nullptr;
    if (position >= loop.cursor) {
      keep_for_iteration(loop, position, std::move(message));
      return nullptr;
    }
    region = loop.at(position);
  }
  return region;
}

/// The one that the message is to repeat.
[[gnu::always_inline]] inline void Unfolder::take_step(Region& region, const Message& message,
                                                       const RoutedValue& routed) {
  const auto offer_one = [&](const Offer& step) {
    rt::offer(*this, region, step.node, step.route, program.routes[step.route], step.counter, routed);
  };
  RouteMessages::visit(
      message, offer_one, [&](const HandOver& step) { offer_one(step.offer); },
      [&](const OfferRange& step) {
        Range counters{step.counters.first, step.counters.last, step.counters.step};
        offer(region.state<Loop>(step.node), step.route, counters, routed);
      },
      [&](const Feed& step) { feed(region.state(step.node), step.input, step.member, routed); },
      [&](const Enter& step) { enter(region.state<Branch>(step.node), step.route, 0, routed); },
      [&](const Signal& signal) { count_signal(region.state<Branch>(signal.node)); },
      [&](const Resume& step) { program.routes[step.route](*this, region, routed); },
      [&](const ResumeAbove& step) { program.routes[step.route](*this, ancestor_of(region, step.levels), routed); },
      [&](const WriteHome& write) { write_at_home(write, routed); });
}

void Unfolder::deliver(Region& start, MessagePtr message) {
  if (is_observing) [[unlikely]]
    replayer->hear_from(message->debtor.worker);
  Region* const region = message->path_done < message->path_size ? follow_path(&start, message) : &start;
  if (!message) return;
  if (message->has(kPreview)) return mailbox_.discard(std::move(message));
  const ChargingOffers charging(*this, *message);
  const RoutedValue routed = carried_by(*message);
  if (region != nullptr) {
    take_step(*region, *message, routed);
  } else if (RouteMessages::holds<HandOver>(*message)) {  // It no longer has the way to the loop, but others may.
    const auto& [step, members] = RouteMessages::get<HandOver>(*message);
    multicast(carry(step, routed, /*is_settled=*/true)->clone(message->path()), members.team());
  }
  mailbox_.discard(std::move(message));
}

void Unfolder::preview(Region& iteration, const Message& message) {
  Region* region = &iteration;
  for (std::span<const Int> path = message.path().subspan(message.path_done); !path.empty(); path = path.subspan(2)) {
    auto& node = region->state<Control>(static_cast<int>(path[0]));
    const auto* const loop = node.plan->is_loop() ? static_cast<Loop*>(&node) : nullptr;
    region = loop != nullptr ? loop->open_at(loop->position_of(path[1])) : static_cast<Branch&>(node).child;
    if (region == nullptr) return;
    if (node.plan->is_call()) node.plan->evaluate(stopping(), *node.region, region->slots);
  }
  const ChargingOffers charging(*this, message);
  RoutedValue routed = carried_by(message);
  routed.is_preview = true;
  take_step(*region, message, routed);
}

void Unfolder::resume_waiting(Branch& branch) {
  if (!branch.waiting.is_short_queue(kPartOfASeries)) return resume_series(branch);
  while (MessagePtr message = branch.waiting.pop_in_order()) deliver(*branch.child, std::move(message));
  if (!branch.waiting.empty()) resume_series(branch);  // More came meanwhile, and were bundled.
}

/// See limits/series.hpp.
[[gnu::noinline]] void Unfolder::resume_series(Branch& branch) {
  for (int count = 0; !branch.waiting.empty(); ++count) {
    if (count >= kPartOfASeries && branch.child->pending > 0) {
      ++branch.child->pending;
      return queues_.unfoldable.push_back(branch);
    }
    const bool is_series = branch.waiting.has_bundles();
    MessagePtr message = branch.waiting.pop();
    if (is_series && !carries_own_debt(message->value)) {
      if (message->debtor.exists()) mailbox_.debts().charge(message->debtor, -message->charge);
      message->debtor = {id, branch.plan->statement};
      message->charge = kMessageCharge;
      mailbox_.charge(*message);
    }
    deliver(*branch.child, std::move(message));
  }
}

void Unfolder::resume_waiting(Loop& loop, Int position) {
  while (loop.waiting.has_due(position)) {
    MessagePtr message = loop.waiting.pop();
    if (!message->has(Header::kRepeats)) {
      deliver(*loop.at(position), std::move(message));
      continue;
    }
    // A value for many iterations is held once, by a message that moves along with the cursor.
    const auto& [route, positions] = RouteMessages::get<Resume>(*message);
    if (is_observing && positions.last - positions.first <= kMostStepsBack) replayer->hear_from(message->debtor.worker);
    const ChargingOffers charging(*this, *message);
    ++offers;
    program.routes[route](*this, *loop.at(position), carried_by(*message));
    if (const Int next = position + positions.step; next <= positions.last) {
      loop.waiting.push(next, std::move(message));
    } else {
      mailbox_.discard(std::move(message));
    }
  }
}

/// For a `while` whose test has failed: sends on the values that waited for this end, and drops the others.
void Unfolder::resume_exits(Loop& loop) {
  while (loop.exits.has_due(loop.end - 1)) deliver(*loop.region, loop.exits.pop());
  for (MessageHeap* unwanted : {&loop.exits, &loop.waiting}) {
    while (unwanted->has_due(INT64_MAX)) mailbox_.discard(unwanted->pop());
  }
}

void Unfolder::write_at_home(const WriteHome& write, const RoutedValue& routed) {
  Region* const scope = &ancestor_of(*(*write.node)->region, write.levels);
  const NamePlan* const name = &plan.name(write.name);
  const WriteSite site{write.statement, write.access, write.outer_call};
  if (scope->is_replica) return write_home(*scope->way_home, name->id, site, routed);
  if (checkpointer != nullptr)
    checkpointer->write(**write.node, {scope, name, routed.index, routed.count}, *routed.value);
  if (name->check == WriteCheck::elements)
    write_log_.enter(*scope, name->id, {routed.index, routed.index + routed.count}, site);
  if (name->route != nullptr) name->route(*this, *scope, routed);
}

}  // namespace frag::rt
