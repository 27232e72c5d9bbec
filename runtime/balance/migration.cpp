#include "runtime/balance/migration.hpp"

#include "runtime/balance/balancer.hpp"
#include "runtime/balance/columns.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/element.hpp"

namespace frag::rt {
namespace {

// Each names a node at its home.
/// With its path and surroundings.
struct Migrate {
  Word<NodeState*> node;
};
/// A value for inside the call.
struct Follow {
  Word<NodeState*> node;
  Word<int> route;
};
/// With a fragment's slots.
struct Done {
  Word<NodeState*> node;
  Int cost;
};
/// To the thief itself. So migrated fragments go before its own, since their home cannot get them back.
struct RunNext {};
using MigrationMessages = Protocol<ServiceId::migration, 0, Migrate, Follow, Done, RunNext>;

}  // namespace

// Threads of one rank take each other's fragments where they lie, so columns are for ranks. On crowded cores, a time
// tells nothing of a cost.
void add_balancing(Worker& worker) {
  const Unfolder& unfolder = worker.unfolder();
  const RunOptions& options = unfolder.settings.options;
  if (!options.balances || unfolder.program.add_instances != nullptr) return;
  if (options.shuffle != 0 || (unfolder.ranks > 1 && !options.oversubscribed)) worker.services().add<Columns>(worker);
  if (unfolder.everyone().size > 1) worker.services().add<Balancer>(worker, worker.services().add<Migration>(worker));
}

std::vector<Region*> migrated_regions(Worker& worker) {
  const auto* const migration = worker.services().find<Migration>();
  return migration != nullptr ? migration->regions() : std::vector<Region*>();
}

bool may_have_migrations_near(Unfolder& unfolder, const Region& region) {
  if (!unfolder.limits().lookahead.has_migrations()) return false;
  const Region* level = &region;
  for (int depth = 0; depth <= kDeepestReplica && level != nullptr; ++depth) level = level->up();
  return level == nullptr;
}

// The store knows a scope by the workers that have it open, and a thief is not among them.
bool may_migrate(const Branch& branch) {
  bool meets_stored_names = false;
  for_each_outer_access(*branch.plan, [&](const AccessPlan& access, int levels) {
    const Region* holder = branch.region;
    for (int up = levels; up > 0; --up) holder = holder->up();
    const NameBinding* const binding =
        (access.flags & AccessInfo::kParameter) != 0 ? &holder->names()[access.name] : nullptr;
    const bool is_kept_outside = access.kept_up > access.up - levels;
    meets_stored_names |=
        is_kept_outside ||
        (binding != nullptr ? binding->name->stored || binding->keeper.scope != nullptr : access.target.stored);
  });
  return branch.team.size == 1 && !meets_stored_names && may_be_replicated(branch);
}

Int Migration::cost_of_sending(const Branch& call, int thief) const {
  if (mailbox_.endpoint().has_worker(thief)) return 0;
  Int bytes = bytes_of(surroundings_of(call));
  call.waiting.for_each([&](const Message& message) { bytes += bytes_of(message.value); });
  return unfolder_.settings.tuning.cost_of_a_byte * bytes;
}

void Migration::send_away(NodeState& node, int thief) {
  unfolder_.limits().lookahead.count_migrations(1);
  Value surroundings = surroundings_of(node);
  for (Value& slot : slots_of(node)) slot.reset();
  node.phase = Phase::away;
  node.thief = thief;
  mailbox_.send(MigrationMessages::make(Migrate{&node}, path_of(node), {}, std::move(surroundings)), thief);
  if (node.plan->is_fragment()) return;
  static_cast<Branch&>(node).unlink();
  take(node);
}

void Migration::take(NodeState& node) {
  if (node.phase == Phase::away) {
    for (MessageHeap& waiting = static_cast<Branch&>(node).waiting; !waiting.empty();) {
      MessagePtr value = waiting.pop();
      const Follow follow{&node, RouteMessages::get<Resume>(*value).route};
      mailbox_.send(carry<MigrationMessages>(follow, carried_by(*value), /*is_settled=*/false),
                    static_cast<int>(node.thief));
      mailbox_.discard(std::move(value));
    }
    return;
  }
  const Task& task = *by_replica_.extract(&node).mapped();
  mailbox_.send(MigrationMessages::make(Done{task.node}), task.home);
  if (node.plan->is_member()) worker_.services().find<Balancer>()->has_finished_borrowed();
  calls_.erase({task.home, task.node});
  unfolder_.limits().lookahead.count_migrations(-1);
}

void Migration::receive(MessagePtr message) {
  MigrationMessages::visit(
      *message, [&](const Migrate& task) { admit(std::make_unique<Task>(unfolder_, *message, task.node)); },
      [&](const Follow& value) {
        if (const auto call = calls_.find({message->sender, value.node}); call != calls_.end())
          unfolder_.enter(static_cast<Branch&>(call->second->replica.node()), value.route, 0, carried_by(*message));
      },
      [&](const Done& done) { take_back(**done.node, done.cost, message->value); },
      [&](const RunNext&) { run_fragment(); });
  mailbox_.discard(std::move(message));
}

void Migration::admit(std::unique_ptr<Task> task) {
  worker_.services().find<Balancer>()->received_from(task->home, task->replica.node());
  if (task->replica.node().plan->is_fragment()) {
    if (fragments_.empty()) mailbox_.send(MigrationMessages::make(RunNext{}), unfolder_.id);
    return fragments_.push_back(std::move(task));
  }

  auto& call = static_cast<Branch&>(task->replica.node());
  Task& kept = *task;
  calls_[{kept.home, kept.node}] = std::move(task);
  by_replica_[&call] = &kept;
  unfolder_.limits().lookahead.count_migrations(1);
  ++worker_.stats().calls_moved;
  if (call.plan->kind == NodeKind::gate) {
    Region* sub = call.region;
    while (!sub->block->is_sub) sub = sub->up();
    kept.replica.lead_home(kept.home, kept.node, *sub);
    unfolder_.decide_gate(call);
  } else if (unfolder_.prepare_call(call)) {
    kept.replica.lead_home(kept.home, kept.node, *call.child);
    unfolder_.start_region(*call.child);
  }
}

void Migration::take_back(NodeState& node, Int cost, const Value& outputs) {
  unfolder_.limits().lookahead.count_migrations(-1);
  node.phase = Phase::active;
  if (node.plan->is_member()) worker_.services().find<Balancer>()->has_got_back(static_cast<int>(node.thief));
  if (!node.plan->is_fragment()) return unfolder_.finish_control(static_cast<Control&>(node));
  std::move(outputs.members(), outputs.members() + node.plan->slot_count, slots_of(node).begin());
  if (auto* const columns = worker_.services().find<Columns>()) columns->has_timed(node, cost, cost);
  blaming(unfolder_.program, node, [&] { unfolder_.complete(node); });
}

void Migration::run_fragment() {
  // Its home answers only between its own fragments, so it is asked in time.
  if (fragments_.size() <= 2 && unfolder_.queues().ready.empty())
    worker_.services().find<Balancer>()->ask(/*abroad=*/true);
  const std::unique_ptr<Task> task = std::move(fragments_.front());
  fragments_.pop_front();
  worker_.tick();
  mailbox_.collect();
  if (!fragments_.empty()) mailbox_.send(MigrationMessages::make(RunNext{}), unfolder_.id);

  NodeState& fragment = task->replica.node();
  const NodePlan& plan = *fragment.plan;
  Int cost = 0;
  const bool succeeds = unfolder_.faults().attempt(fragment, [&] {
    unfolder_.limits().take_overs.take(fragment);
    cost = worker_.call_timed(fragment);
  });
  if (!succeeds || worker_.is_stopping()) return;
  ++worker_.stats().fragments;
  ++worker_.stats().fragments_moved;

  Value outputs = Value::set(plan.slot_count);
  for (const AccessPlan& output : std::span(plan.outputs, plan.outputs_end))
    outputs.members()[output.slot - plan.first_slot] = std::move(fragment.region->slots[output.slot]);
  mailbox_.send(MigrationMessages::make(Done{task->node, cost}, {}, {}, std::move(outputs)), task->home);
}

std::vector<Region*> Migration::regions() const {
  std::vector<Region*> regions;
  for (const auto& [key, task] : calls_) {
    if (Region* const region = static_cast<Branch&>(task->replica.node()).child) regions.push_back(region);
  }
  return regions;
}

}  // namespace frag::rt
