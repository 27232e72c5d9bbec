#include <algorithm>
#include <cinttypes>

#include <fmt/format.h>

#include "runtime/medley/instances/instance.hpp"
#include "runtime/regions/blame.hpp"

namespace frag::rt::medley {

Home::Home(Worker& host, const Specification& tables, Outside reached)
    : worker(host), specification(tables), outside(reached), shares_(tables.tasks.count) {
  int own = 0;
  for (int task = 0; task < tables.tasks.count; ++task) {
    Share& share = shares_[task];
    share.count = 1;
    for (const Formula extent : tables.tasks[task].shape) share.count *= static_cast<int>(extent(unfolder).integer());
    if (is_outside(task)) continue;
    share.own = range::intersect({0, share.count - 1},
                                 Blocks{0, share.count}.share_of(unfolder.id, unfolder.everyone(), Spread::workers));
    if (!share.own.empty()) own += static_cast<int>(share.own.last - share.own.first + 1);
  }
  int account = unfolder.limits().credit.open_accounts(own);
  for (int task = 0; task < tables.tasks.count; ++task) {
    Share& share = shares_[task];
    for (Int rank = share.own.first; rank <= share.own.last; ++rank)
      share.instances.push_back(std::make_unique<Instance>(*this, Address{task, static_cast<int>(rank)}, account++));
  }
}

void Home::take(NodeState& node) {
  constexpr int kLongestOvertaking = 64;  // Or instances that keep each other busy would starve those that yield.
  if (!yielded_.empty() && ++runs_since_wake_ > kLongestOvertaking) find_work();
  Value* const slots = node.region->slots + node.plan->first_slot;
  node.plan->evaluate(unfolder, *node.region, slots);
  const Share& share = shares_[slots[0].integer()];
  share.instances.at(slots[1].integer() - share.own.first)->run(node);
}

void Home::find_work() {
  if (yielded_.empty()) return;
  runs_since_wake_ = 0;
  unfolder.queues().make_ready(*yielded_.front());
  yielded_.pop_front();
}

bool Home::wait_with(NodeState& node, Int work) {
  // A trace tells waiting from work, and a crowded core is better left to the sender.
  if (!yielded_.empty() || Recorder::current != nullptr || unfolder.settings.options.oversubscribed) return false;
  const Tuning& tuning = unfolder.settings.tuning;
  if ((until_tick_ -= work + tuning.step_cost) < 0) {
    until_tick_ = tuning.tick_period;
    worker.tick();
  }
  if (!mailbox.has_mail() && worker.has_work() && !mailbox.has_mail()) return false;
  for (int looks = Mailbox::kLooksInARow; !mailbox.has_mail(); mailbox.watch()) {
    if (--looks < 0 || worker.is_stopping()) return false;
  }
  for (mailbox.collect(); mailbox.has_collected() && !worker.is_stopping();) {
    if (mailbox.oldest().service != ServiceId::instances) return false;
    unfolder.limits().lookahead.note_work();
    receive(mailbox.receive());
  }
  ReadyStack& ready = unfolder.queues().ready;
  if (ready.top() != &node) return false;
  ready.pop();
  return true;
}

void Home::compare_shape(const Delivery& delivery) {
  const Envelope& heard = delivery.envelope;
  const Choice choice{heard.source, heard.position, delivery.message->value.text()};
  const auto entry = choices_.try_emplace({heard.source.task, heard.turn}, choice).first;
  Choice& first = entry->second;
  if (choice.identity != first.identity) {
    const Location& at = specification.tasks[heard.source.task].location;
    throw RunError(fmt::format("{}: error: {} has chosen a grid of {}, but instance {} one of {}\n", place_text(at),
                               text(first.chooser), first.text, choice.chooser.rank, choice.text));
  }
  if (++first.agreed == count(heard.source.task)) choices_.erase(entry);
}

[[gnu::noinline]] void Home::receive(MessagePtr message) {
  Delivery delivery(std::move(message));
  const Envelope& envelope = delivery.envelope;
  if (InstanceMessages::holds<ForRequest>(*delivery.message)) {
    auto& request = *std::bit_cast<Request*>(*InstanceMessages::get<ForRequest>(*delivery.message).request);
    return request.owner.hand_to(request, delivery);
  }
  if (InstanceMessages::holds<ForInstances>(*delivery.message)) return deliver_to_each(std::move(delivery));
  const auto [task, rank] = InstanceMessages::get<ForInstance>(*delivery.message);
  if (envelope.kind < Envelope::Kind::shape) return instance_at(task, rank).deliver(std::move(delivery));
  if (envelope.kind == Envelope::Kind::shape) {
    compare_shape(delivery);
  } else if (envelope.kind == Envelope::Kind::unreceived) {
    instance_at(task, rank).mourn(envelope);
  } else {
    attend_server(delivery);
  }
  mailbox.discard(std::move(delivery.message));
}

void Home::deliver_to_each(Delivery delivery) {
  const auto [task, ranks] = InstanceMessages::get<ForInstances>(*delivery.message);
  const Envelope& envelope = delivery.envelope;
  const Share& share = shares_[task];
  const Int last = std::min(ranks.last, share.own.last);
  Instance* previous = nullptr;
  for (Int rank = std::max(ranks.first, share.own.first); rank <= last; ++rank) {
    if (task == envelope.source.task && rank == envelope.source.rank) continue;
    if (previous != nullptr) {
      Delivery copy(delivery.message->clone());
      copy.message->debtor = {};  // The sender has paid once for this worker.
      previous->deliver(std::move(copy));
    }
    previous = &instance_at(task, rank);
  }
  if (previous == nullptr) return mailbox.discard(std::move(delivery.message));
  previous->deliver(std::move(delivery));
}

bool Home::has_loose_ends() const {
  return std::ranges::any_of(
      shares_, [](const Share& share) { return std::ranges::any_of(share.instances, &Instance::has_loose_ends); });
}

void Home::describe(std::vector<InstanceWait>& waits) const {
  for (const Share& share : shares_) {
    for (const auto& instance : share.instances) {
      if (std::optional<InstanceWait> wait = instance->describe()) waits.push_back(*std::move(wait));
    }
  }
}

int Home::check_rank(int task, Int rank) const {
  if (rank < 0 || rank >= count(task)) {
    fail("`%s` has no instance %" PRId64 "; they are 0 to %d", specification.tasks[task].name, rank, count(task) - 1);
  }
  return static_cast<int>(rank);
}

int Home::worker_of(int task, Int rank) const {
  if (is_outside(task)) return 0;
  return Blocks{0, count(task)}.team_of(rank, unfolder.everyone(), Spread::workers).anchor;
}

[[gnu::noinline]] std::string Home::text(Address address) const {
  return fmt::format("instance {} of `{}`", address.rank, specification.tasks[address.task].name);
}

void add_instances(const Specification& specification) {
  Worker& worker = served_worker();
  worker.services().add<Home>(worker, specification, Outside{});
}

void add_opened_instances() {
  Worker& worker = served_worker();
  const auto& program = static_cast<const OpenedProgram&>(worker.unfolder().program);
  worker.services().add<Home>(worker, program.specification, program.outside);
}

}  // namespace frag::rt::medley
