// Opens and closes regions, gates and calls.

#include <array>
#include <cmath>
#include <cstring>

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/limits/pacing.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/tracing.hpp"
#include "runtime/values/copies.hpp"

namespace frag::rt {
namespace {

bool evaluate_gate(const Unfolder& unfolder, Branch& gate) {
  const NodePlan& plan = *gate.plan;
  if (plan.map == nullptr) [[likely]] {
    return plan.evaluate(unfolder, *gate.region, nullptr);
  }
  std::array<Value, 2> bounds;
  plan.evaluate(unfolder, *gate.region, bounds.data());
  if (const Range counters{bounds[0].integer(), bounds[1].integer()}; !counters.empty())
    gate.own_map =
        make_users_map(unfolder, plan, *gate.region, counters, gate.team.core(), unfolder.id, gate.region->map)
            .release();
  return true;
}

double priority_under(const Unfolder& unfolder, const Control& owner) {
  if (owner.plan->priority == nullptr) return owner.region->priority;
  return blaming(unfolder.program, owner, [&] {
    const double priority = owner.plan->priority(unfolder, *owner.region);
    if (std::isnan(priority)) fail("it is not a number");
    return priority;
  });
}

/// A loop's newest map may be for later iterations than its next.
const Map* map_under(const Control& owner) {
  const Map* map = owner.own_map;
  while (map != nullptr && map->rule == nullptr && map->from > static_cast<const Loop&>(owner).cursor)
    map = map->earlier.get();
  return map != nullptr ? map : owner.region->map;
}

}  // namespace

Unfolder::Unfolder(const Context& facts, const Plan& shared, SharedTables& of_rank, Int start, Mailbox& mailbox,
                   const Services& services, const Timings& timings, RankStats& stats)
    : Context(facts),
      plan(shared),
      program(shared.program),
      tables(of_rank),
      settings(mailbox.endpoint().settings),
      id(mailbox.worker()),
      mailbox_(mailbox),
      services_(services),
      stats_(stats),
      limits_(plan, settings, workers, start, queues_, mailbox.debts(), stats),
      faults_(program, mailbox, timings),
      store_(program, mailbox, stats),
      write_log_(program) {
  run_start = start;
  constexpr Int kLeastRoom = 64;
  for (const BlockPlan& block : plan.blocks()) {
    // A spare would keep its priority.
    const bool has_spares = !plan.has_priorities && (kReusesMemory || (!block.has_control && block.name_count == 0));
    const Int room = settings.tuning.bytes_of_spares / std::ssize(plan.blocks()) / static_cast<Int>(block.bytes);
    spares_.push_back({nullptr, has_spares ? std::max(kLeastRoom, room) : 0});
  }
}

Unfolder::~Unfolder() {
  if (root_ != nullptr) destroy(root_);
  for (Spares& spares : spares_) {
    while (Region* const spare = spares.pop()) destroy(spare);
  }
}

void Unfolder::unshare(Value& value) const { rt::unshare(value, stats_.bytes_copied); }

void Unfolder::await_inputs(NodeState& node) {
  const bool is_sound = faults_.attempt(node, [&] {
    node.missing = count_inputs(*this, node);
    if (node.plan->has_stored_inputs || node.region->sees_stored) fetch_inputs(node);
  });
  if (is_sound && node.missing == 0) activate(node);
}

[[gnu::always_inline]] inline void Unfolder::start_node(NodeState& node) {
  const NodePlan& info = *node.plan;
  const Team& team = node.region->team;
  node.team = team;
  if (team.size > 1 && (info.share != Share::team || info.home != nullptr || info.locator != nullptr)) {
    faults_.attempt(node, [&] { node.team = narrow(team, node.region->map, info, *this, *node.region); });
    if (!node.team.contains(id)) {
      node.phase = Phase::elsewhere;
      if (!info.has(NodeInfo::kEffects)) return;
      const bool is_abroad = !node.team.adds_io && !mailbox_.endpoint().has_worker(node.team.first);
      if (is_abroad && !has_effects_abroad_) has_effects_abroad_ = true;
      note_effect_elsewhere(*this, node);
      return;
    }
  }
  ++node.region->pending;
  if (!info.is_fragment()) attach_body(static_cast<Control&>(node));
  if (node.phase != Phase::failed) await_inputs(node);
}

void Unfolder::decide_gate(Branch& gate) {
  bool passes = false;
  if (!faults_.attempt(gate, [&] { passes = evaluate_gate(*this, gate); })) return;
  if (Recorder::current != nullptr) trace_gate(*Recorder::current, *this, program, gate);
  if (gate.plan->kind == NodeKind::test) record_test(gate, passes);
  if (passes) {
    gate.phase = Phase::active;
    if (gate.plan->pauses_paced_loops) note_effect(*gate.region);
    if (gate.team.size == 1 && can_take_spares(gate)) {
      gate.child = &take_spare(gate);
      start_spare(*gate.child);
    } else {
      start_region(*(gate.child = &new_region(*gate.body, &gate, gate.team)));
    }
    if (!gate.waiting.empty()) resume_waiting(gate);
    return;
  }
  while (!gate.waiting.empty()) mailbox_.discard(gate.waiting.pop());
  finish(gate, Phase::skipped);
}

[[gnu::always_inline]] inline void Unfolder::unfold_call(Branch& call) {
  const bool is_too_far = !limits_.lookahead.may_open_call(open_regions()) ||
                          (limits_.is_auditing() && call.plan->kind == NodeKind::recursive_call);
  if (call.child == nullptr && is_too_far) {
    limits_.lookahead.stop();
  } else if (call.child == nullptr && call.plan->kind == NodeKind::gate) {  // A member of an ensemble has its turn.
    call.unlink();
    decide_gate(call);
  } else if (call.child == nullptr) {
    open_call(call);
  } else {  // The rest of a series, or values that stopped at a recursive call so as not to exhaust the stack.
    call.unlink();
    if (limits_.series.holds_back(call)) return;
    resume_waiting(call);
    release(*call.child);
  }
}

/// A blank region under `owner`. The caller attaches it, sets its variables, and then starts it.
Region& Unfolder::new_region(const BlockPlan& block, Control* owner, Team team) {
  const double priority = plan.has_priorities && owner != nullptr ? priority_under(*this, *owner) : 0;
  Region* const spare = block.is_flat ? nullptr : spares_[block.id].pop();
  Region& region = spare != nullptr ? *spare : allocate_region(block, owner);
  region.parent = owner == nullptr ? nullptr : owner->region;
  region.owner = owner;
  region.team = team;
  region.pending = 1;
  region.priority = priority;
  if (team.size > 1 && owner != nullptr) region.map = map_under(*owner);
  region.sees_stored = !block.is_sub && owner->region->sees_stored;
  region.is_observed = owner != nullptr && owner->region->is_observed;
  region.is_simple = block.is_flat && team.size == 1 && !region.sees_stored && !region.is_observed;
  ++opened_;
  return region;
}

Region& Unfolder::new_replica(const BlockPlan& block, Control* owner) {
  Region& region = new_region(block, owner, Team::of_one(id));
  ++retired_;
  region.is_simple = false;
  region.is_replica = true;
  return region;
}

void Unfolder::start_region(Region& region) {
  if (Recorder::current != nullptr) give_keys(region);
  // Last first: both stacks then have the first statement on top.
  for (int number = region.block->node_count - 1; number >= 0; --number) {
    NodeState& node = region.state(number);
    node.plan = &region.block->nodes[number];
    node.region = &region;
    blaming(program, node, [&] { start_node(node); });
  }
  release(region);
}

void mark_unstarted_before(const NodeState& node) {
  for (int number = 0; number < node.plan->number; ++number) {
    if (NodeState& other = node.region->state(number); other.phase == Phase::done) other.phase = Phase::waiting;
  }
}

/// Like `start_region`, for a simple one that has run before.
void Unfolder::start_again(Region& region) {
  if (Recorder::current != nullptr) give_keys(region);
  region.pending = 1;
  NodeState* node = nullptr;
  try {
    for (int number = region.block->node_count - 1; number >= 0; --number) {
      node = &region.state(number);
      ++region.pending;
      node->phase = Phase::waiting;
      await_inputs(*node);
    }
  } catch (...) {
    mark_unstarted_before(*node);
    blame_for_exception(program, *node);
  }
  release(region);
}

void blank_or_destroy(Region& region) {
  const BlockPlan& block = *region.block;
  Spares& spares = *region.owner->spares;
  const bool is_of_use = !block.is_flat && block.is_easy_to_blank && region.team.size == 1;
  if (!is_of_use || spares.room == 0) return destroy(&region);
  release_values(region);
  for (const NodePlan& plan : std::span(block.nodes, block.node_count)) {
    NodeState& node = region.state(plan);
    node.plan = nullptr;
    node.phase = Phase::waiting;
  }
  spares.push(region);
}

void Unfolder::open_root() {
  root_ = &new_region(plan.block(program.main), nullptr, everyone());
  start_region(*root_);
}

/// For when the node's last input has come.
void Unfolder::activate(NodeState& node) {
  if (node.plan->is_fragment()) {
    queues_.make_ready(node);
  } else if (node.plan->is_loop()) {
    start_loop(static_cast<Loop&>(node));
  } else if (node.plan->kind == NodeKind::recursive_call) {
    plan.has_priorities ? queues_.agenda.push(node) : queues_.unfoldable.push_front(static_cast<Branch&>(node));
  } else if (node.plan->is_member() && !limits_.ensembles.admit(static_cast<Branch&>(node))) {
    return;
  } else if (node.plan->kind != NodeKind::call) {
    decide_gate(static_cast<Branch&>(node));
  } else if (node.plan->has(NodeInfo::kEffects) && is_paced_work(node)) {
    open_call(static_cast<Branch&>(node));  // Its effects set the pace.
  } else {
    queues_.unfoldable.push_front(static_cast<Branch&>(node));
  }
}

bool Unfolder::prepare_call(Branch& call) {
  const NodePlan& info = *call.plan;
  call.unlink();
  call.child = &new_region(*info.body_plan, &call, call.team);
  call.child->position = opened_;
  const bool is_sound = faults_.attempt(call, [&] {
    // Windows bound what loops open; nothing else would stop a recursion before the memory ends.
    constexpr Int kRegionsPerOpen = 4;
    if (info.kind == NodeKind::recursive_call && open_regions() / kRegionsPerOpen > settings.options.max_open) {
      fail("the recursion has opened %lld regions; if it does end, raise --max-open",
           static_cast<long long>(open_regions()));
    }
    info.evaluate(*this, *call.region, call.child->slots);
    bind_names(*this, call, *call.child);
  });
  if (!is_sound) {
    destroy(std::exchange(call.child, nullptr));
    ++retired_;
    return false;
  }
  call.phase = Phase::active;
  if (info.pauses_paced_loops) note_effect(*call.region);
  return true;
}

void Unfolder::open_call(Branch& call) {
  if (!prepare_call(call)) return;
  start_region(*call.child);
  if (!call.waiting.empty()) resume_waiting(call);
}

void Unfolder::unfold_one() {
  if (!can_unfold()) return;
  Control& node = queues_.unfoldable.front();
  try {
    node.plan->is_loop() ? advance_cursor(static_cast<Loop&>(node)) : unfold_call(static_cast<Branch&>(node));
  } catch (...) {
    blame_for_exception(program, node);
  }
}

// A finished region that other workers share is kept with its parent, because values written here later must still
// find their way through it. Recursion would keep too many.
void Unfolder::retire_branch(Branch& branch) {
  if ((branch.team.size == 1 || branch.plan->kind == NodeKind::recursive_call) && !branch.child->is_observed)
    recycle(branch, *std::exchange(branch.child, nullptr));
  if (branch.ensemble != nullptr) limits_.ensembles.leave(branch);
  if (branch.region->is_replica) return services_.find(ServiceId::migration)->take(branch);
  if (branch.plan->kind != NodeKind::gate || branch.plan->output_count == 0) return finish_control(branch);
  if (branch.team.anchor == id) return count_signal(branch);
  const Signal signal{branch.plan->number, branch.team.anchor, Members(branch.team)};
  mailbox_.send(RouteMessages::make(signal, path_of(*branch.region)), tree_over(branch.team).first_stop(id));
  finish_control(branch);
}

/// Below the anchor, where the gate may be unopened or long gone.
void Unfolder::pass_signal(const Signal& signal, const Message& message) {
  const Tree tree = tree_over(signal.members.team(signal.anchor));
  Path gate(message.path().begin(), message.path().end());
  gate.push_back(signal.node);
  if (++signals_[gate] <= tree.children(id)) return;
  signals_.erase(gate);
  mailbox_.send(message.clone(), tree.parent(id));
}

/// At the anchor of a gate that has outputs. These are written when its whole team has finished it.
void Unfolder::count_signal(Branch& gate) {
  if (++gate.members_finished <= tree_over(gate.team).children(id)) return;
  blaming(program, gate, [&] {
    for (const AccessPlan& output : std::span(gate.plan->outputs, gate.plan->outputs_end))
      publish_control(gate, output, Value(Int{1}));
  });
  finish_control(gate);
}

}  // namespace frag::rt
