// A fragment's path: from the ready stack, through its code, to its readers.
#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/dataflow/inspector.hpp"
#include "runtime/limits/budget.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/schedule/running.hpp"

namespace frag::rt {
namespace {

/// Under `--memory`, a code fragment must fit by itself.
template <class Code>
void within_budget(const NodeState& fragment, const RunOptions& options, const Code& code) {
  if (options.memory_limit == 0 || fragment.plan->function == nullptr) return code();
  Budget budget(slots_of(fragment), options.memory_limit);
  code();
  budget.check_outputs();
}

/// Of a fragment that is ready.
std::uint64_t count_arcs(const NodeState& fragment) {
  std::uint64_t arcs = 0;
  for (const AccessPlan& input : std::span(fragment.plan->accesses, fragment.plan->outputs)) {
    const Value& value = fragment.region->own_slots()[input.slot];
    if (value.kind() > Value::Kind::absent) arcs += value.kind() == Value::Kind::set ? value.member_count() : 1;
  }
  return arcs;
}

}  // namespace

/// However much is ready here, another worker may be waiting for what is held or still folded.
/// Returns false if the fragment is not to run now.
[[gnu::noinline]] bool Worker::tick_before_fragment(NodeState& fragment) {
  tick();
  for (Service* const service : services_.keeping()) {
    if (service->before_fragment(fragment)) return false;
  }
  if (timings_[*fragment.plan].cost > tuning_.long_fragment) mailbox_.finish_copies();
  if (unfolder_.limits().credit.is_holding()) release_held();
  if (unfolder_.ranks * unfolder_.workers > 1) unfolder_.unfold_one();
  return true;
}

/// Returns false if the run is stopping.
template <bool kHasBudget>
[[gnu::always_inline]] inline bool Worker::run_fragment(NodeState& fragment) {
  const NodePlan& plan = *fragment.plan;
  Timing& timing = timings_[plan];
  if (mailbox_.clock().spend(timing.cost)) [[unlikely]] {
    if (!tick_before_fragment(fragment)) return true;
  }
  try {
    if (--timing.until_timed >= 0) [[likely]] {
      const Running running(*this, fragment, /*frees_lock=*/true);
      const auto code = [&] {
        plan.evaluate(unfolder_, *fragment.region, fragment.region->own_slots() + plan.first_slot);
      };
      kHasBudget ? within_budget(fragment, unfolder_.settings.options, code) : code();
    } else {
      call_timed(fragment);
    }
  } catch (...) {
    if (is_stopping()) throw;
    unfolder_.faults().fail_node(fragment);
    return true;
  }
  ++stats_.fragments;
  if (is_stopping()) return false;
  if (plan.has(NodeInfo::kEffects)) [[unlikely]] {
    services_.find(ServiceId::files)->take(fragment);
  } else {
    unfolder_.complete_inline(fragment);
  }
  return true;
}

/// In a shuffled run: lets other fragments, and what is still folded, go first by chance.
bool Worker::postpone(NodeState& fragment) {
  constexpr unsigned kDeepest = 32;
  if (dice_() % 4 == 0) return false;
  unfolder_.unfold_one();
  unfolder_.queues().ready.bury(fragment, dice_() % kDeepest);
  return true;
}

/// Deals with what only some of the ready stack needs. Returns whether the node is a fragment that is to run now.
[[gnu::noinline]] bool Worker::prepare(NodeState& node) {
  const NodePlan& plan = *node.plan;
  const RunOptions& options = unfolder_.settings.options;
  if (plan.is_loop()) {
    unfolder_.end_while(static_cast<Loop&>(node));
    return false;
  }
  if (plan.kind == NodeKind::instance) {
    services_.find(ServiceId::instances)->take(node);
    return false;
  }
  if (options.shuffle != 0 && node.phase == Phase::active && postpone(node)) return false;
  if (unfolder_.plan.has_priorities && node.phase == Phase::active) {
    unfolder_.queues().agenda.push(node);
    return false;
  }

  Limits& limits = unfolder_.limits();
  if (node.phase == Phase::released) limits.credit.end_release(plan.statement);
  if (node.phase != Phase::kept && limits.credit.must_hold(plan.statement, node.phase == Phase::released)) {
    limits.credit.hold(node, plan.statement);
    return false;
  }
  if (unfolder_.checkpointer != nullptr && unfolder_.checkpointer->intercept(node)) return false;
  if (plan.host != nullptr) {
    services_.find(ServiceId::remote_steps)->take(node);
    return false;
  }
  if (plan.takes_over && !limits.take_overs.try_to_take(node)) return false;
  const auto make_sets = [&] {
    for (const AccessPlan& output : std::span(plan.outputs, plan.outputs_end)) {
      if ((output.flags & AccessInfo::kSet) == 0) continue;
      const Range members = members_of(unfolder_, node, output.number);
      make_set(node.region->slots[output.slot], members.first, members.last, /*is_users=*/true);
    }
  };
  if (plan.writes_sets && !unfolder_.faults().attempt(node, make_sets)) return false;
  if (options.memory_limit == 0) return true;
  run_fragment</*kHasBudget=*/true>(node);
  return false;
}

/// Runs from the ready stack until that is empty or mail has come; a helper runs one fragment at most.
/// Returns whether a fragment ran.
[[gnu::noinline]] bool Worker::run_ready(bool helper) {
  // A buffer's other readers tend to run just after the one that waits for them.
  constexpr std::size_t kLikelyFreed = 4;
  ReadyStack& ready = unfolder_.queues().ready;
  TakeOvers& take_overs = unfolder_.limits().take_overs;
  const std::uint64_t before = stats_.fragments;
  NodeState* node = nullptr;
  try {
    do {
      node = &ready.pop();
      const bool is_plain = node->plan->is_plain_fragment && !mailbox_.debts().exceeds_ceiling(node->plan->statement);
      if (is_plain || prepare(*node) ? !run_fragment</*kHasBudget=*/false>(*node) : is_stopping()) break;
      unfolder_.retire_finished();
      if (!take_overs.deferred().empty()) take_overs.recall(kLikelyFreed);
    } while (!ready.empty() && !helper && !mailbox_.has_mail());
  } catch (...) {
    blame_for_exception(unfolder_.program, *node);
  }
  if (stats_.fragments == before) return false;
  unfolder_.limits().lookahead.note_work();
  stats_.stolen += helper ? 1 : 0;
  return true;
}

[[gnu::noinline]] Int Worker::call_timed(NodeState& fragment) {
  const Settings& settings = unfolder_.settings;
  return call_timed(fragment, /*frees_lock=*/true, [&] {
    within_budget(fragment, settings.options, [&] {
      if (Inspector* const inspector = settings.hooks.inspector) return inspector->run(unfolder_, fragment);
      fragment.plan->evaluate(unfolder_, *fragment.region, slots_of(fragment).data());
    });
  });
}

void Worker::begin_timing(const NodeState& fragment) {
  stats_.arcs += count_arcs(fragment) * (1 + timings_[*fragment.plan].times_timed);
  if (Recorder* const recorder = Recorder::current)
    recorder->begin_fragment(step_of(*recorder, unfolder_, unfolder_.program, fragment),
                             fragment.plan->function != nullptr);
}

// Short fragments are timed ever more rarely, and each then stands for those before it. Long ones are always timed,
// and so are all in a traced or inspected run.
Int Worker::end_timing(const NodeState& fragment, Int elapsed) {
  const NodePlan& plan = *fragment.plan;
  const Settings& settings = unfolder_.settings;
  const bool is_traced = Recorder::current != nullptr;
  Timing& timing = timings_[plan];
  if (is_traced) unfolder_.charge_offers_to(plan.statement);
  const Int estimate = elapsed * (1 + timing.times_timed);
  if (plan.function != nullptr) stats_.code_seconds += 1e-9 * static_cast<double>(estimate);
  for (Service* const service : services_.all()) service->has_timed(fragment, elapsed, estimate);
  timing.cost = settings.options.repeatable ? tuning_.long_fragment : elapsed + tuning_.step_cost;
  // A fixed period could fall on the same column in every step.
  const int longest_untimed = 255 - static_cast<int>(elapsed % 8);
  const bool times_all = is_traced || settings.hooks.inspector != nullptr || timing.cost > tuning_.tick_period;
  timing.until_timed = timing.times_timed = times_all ? 0 : std::min(timing.times_timed + 1, longest_untimed);
  return estimate;
}

}  // namespace frag::rt
