#include "runtime/core/execution.hpp"

#include <chrono>

#include <fmt/format.h>

#include "runtime/core/blame.hpp"
#include "runtime/core/element.hpp"
#include "runtime/core/rank.hpp"
#include "runtime/core/routing.hpp"
#include "runtime/core/unfolding.hpp"

namespace frag::rt {
namespace {

// In nanoseconds.
constexpr Int kTickPeriod = 4000;     // Of work between two exchanges of packets.
constexpr Int kStepCost = 40;         // Of a letter, or of opening a region.
constexpr Int kWorthStealing = 1000;  // A shorter fragment costs less than moving its worker's state to another core.

/// The worker whose code fragment this thread is running.
thread_local constinit Worker* running_for = nullptr;

/// Frees the worker's lock for the time of a code fragment.
class Running {
 public:
  explicit Running(Worker& worker) : worker_(worker) {
    ++worker.running;
    running_for = &worker;
    if (worker.workers > 1) worker.lock.unlock();
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    if (worker_.workers > 1) worker_.lock.lock();
    running_for = nullptr;
    --worker_.running;
  }

 private:
  Worker& worker_;
};

/// What must be done regularly, but not for every short fragment.
void tick(Worker& worker) {
  worker.until_tick = kTickPeriod;
  exchange_packets(worker);
  if (worker.printer.has_lines()) worker.printer.flush(*worker.root, worker.rank.settings.print);
}

bool is_sole_holder(const NodeState& fragment) {
  const NodePlan& plan = *fragment.plan;
  return std::none_of(plan.accesses, plan.accesses + plan.input_count, [&](const AccessInfo& input) {
    return (input.flags & AccessInfo::kInPlace) != 0 && fragment.region->slots[input.slot].is_shared();
  });
}

/// Moves to the ready stack those of the newest `count` deferred fragments that no longer need to wait.
void recall_deferred(Worker& worker, std::size_t count) {
  const auto first = worker.deferred.end() - static_cast<std::ptrdiff_t>(std::min(count, worker.deferred.size()));
  const auto recall = [&](NodeState* fragment) {
    if (!is_sole_holder(*fragment)) return false;
    worker.ready.push_back(fragment);
    return true;
  };
  worker.deferred.erase(std::remove_if(first, worker.deferred.end(), recall), worker.deferred.end());
}

void copy_for_one_deferred(Worker& worker) {
  const auto may_copy = [&](const NodeState* fragment) {
    return worker.habits[fragment->plan->statement].copies_left > 0;
  };
  const auto chosen = std::ranges::find_if(worker.deferred, may_copy);
  if (chosen == worker.deferred.end()) return;
  NodeState& fragment = **chosen;
  worker.deferred.erase(chosen);
  --worker.habits[fragment.plan->statement].copies_left;
  for (const AccessInfo& input : std::span(fragment.plan->accesses, fragment.plan->input_count)) {
    Value& slot = fragment.region->slots[input.slot];
    if ((input.flags & AccessInfo::kInPlace) == 0 || !slot.is_shared()) continue;
    worker.stats.bytes_copied += slot.buffer().size;
    slot = blaming(worker.program, fragment, [&] { return duplicate(slot); });
  }
  worker.ready.push_back(&fragment);
}

void release_held(Worker& worker) {
  if (NodeState* const fragment = worker.credit.release()) {
    fragment->phase = Phase::released;
    worker.ready.push_back(fragment);
  }
}

/// Runs the code, timing it now and then.
void call_code(Worker& worker, NodeState& fragment, Habit& habit) {
  constexpr int kLongestUntimed = 255;
  const NodePlan& plan = *fragment.plan;
  Value* const slots = fragment.region->slots + plan.first_slot;
  if (--habit.until_timed >= 0) [[likely]] {
    const Running running(worker);
    plan.evaluate(worker, *fragment.region, slots);
    return;
  }
  std::chrono::nanoseconds elapsed{};
  {
    const Running running(worker);
    const auto start = std::chrono::steady_clock::now();
    plan.evaluate(worker, *fragment.region, slots);
    elapsed = std::chrono::steady_clock::now() - start;
  }
  habit.nanoseconds = elapsed.count();
  habit.times_timed = habit.nanoseconds > kTickPeriod ? 0 : std::min(habit.times_timed + 1, kLongestUntimed);
  habit.until_timed = habit.times_timed;
}

[[noreturn]] void blame_unset(Worker& worker, NodeState& fragment, int access, Int member) {
  const Element element(worker, fragment, access, member);
  blame(worker.program, fragment,
        fmt::format("its output `{}` was left unset", element_text(worker.program, element.name, element.indices)),
        access);
}

void publish_outputs(Worker& worker, NodeState& fragment) {
  const NodePlan& plan = *fragment.plan;
  for (int access = plan.input_count; access < plan.input_count + plan.output_count; ++access) {
    const Range members = plan.writes_sets ? members_of(worker, fragment, access) : Range{0, 0};
    for (Int member = members.first; member <= members.last; ++member) {
      const Value& value = slot_of(fragment, access, member - members.first);
      if (value.kind() <= Value::Kind::absent) blame_unset(worker, fragment, access, member);
      publish(worker, fragment, access, member, value);
    }
  }
}

void run_fragment(Worker& worker, NodeState& fragment) {
  const NodePlan& plan = *fragment.plan;
  Value* const slots = fragment.region->slots;
  if (plan.writes_sets) {
    for (int access = plan.input_count; access < plan.input_count + plan.output_count; ++access) {
      if ((plan.accesses[access].flags & AccessInfo::kSet) == 0) continue;
      slots[plan.accesses[access].slot] = new_set(members_of(worker, fragment, access));
    }
  }
  if (plan.evaluate != nullptr) call_code(worker, fragment, worker.habits[plan.statement]);
  ++worker.stats.fragments;
  worker.opened_in_vain = 0;
  if (worker.rank.stopping.load(std::memory_order_relaxed))
    return;  // The lock orders it after a failure on this worker.
  if (plan.kind == NodeKind::print) {
    worker.printer.add(fragment, {slots[plan.first_slot].text(), slots[plan.first_slot].buffer().size - 1});
  }
  publish_outputs(worker, fragment);
  for (int slot = plan.first_slot; slot < plan.first_slot + plan.slot_count; ++slot) slots[slot].reset();
  finish(worker, fragment);
}

void end_while(Worker& worker, Loop& loop) {
  resume_exits(worker, loop);
  if (loop.team.anchor == worker.id) publish(worker, loop, 0, 0, Value(loop.counter_at(loop.end - 1)));
  release(worker, *loop.region);
}

/// Returns whether a fragment ran.
bool run_newest(Worker& worker, bool helper) {
  NodeState& node = *worker.ready.back();
  worker.ready.pop_back();
  const NodePlan& plan = *node.plan;
  if (plan.is_loop()) [[unlikely]] {
    blaming(worker.program, node, [&] { end_while(worker, static_cast<Loop&>(node)); });
    return false;
  }
  if (worker.credit.must_hold(plan.statement, node.phase == Phase::released)) [[unlikely]] {
    worker.credit.hold(node);
    return false;
  }
  if (plan.takes_over && !is_sole_holder(node)) {
    worker.deferred.push_back(&node);
    return false;
  }

  const Habit& habit = worker.habits[plan.statement];
  const Int cost = habit.times_timed == 0 ? std::max(habit.nanoseconds, kTickPeriod) : habit.nanoseconds;
  if ((worker.until_tick -= cost + kStepCost) < 0) {
    tick(worker);
    // Another worker may be waiting for these, however much is ready here.
    if (worker.credit.is_holding()) release_held(worker);
    if (worker.ranks * worker.workers > 1) unfold_one(worker);
    retire_finished(worker);
  }
  worker.beat.store(static_cast<std::uint32_t>(worker.stats.fragments), std::memory_order_relaxed);
  worker.has_backlog.store(cost >= kWorthStealing && (!worker.ready.empty() || can_unfold(worker)),
                           std::memory_order_relaxed);
  blaming(worker.program, node, [&] { run_fragment(worker, node); });
  worker.stats.stolen += helper ? 1 : 0;
  constexpr std::size_t kLikelyFreed =
      4;  // A buffer's other readers tend to run just after the one that waits for them.
  if (!worker.deferred.empty()) recall_deferred(worker, kLikelyFreed);
  return true;
}

void read_letter(Worker& worker) {
  LetterPtr letter = worker.mail.pop();
  ++worker.letters_read;
  worker.opened_in_vain = 0;
  if (letter->errand <= Errand::offer) {
    deliver(worker, std::move(letter));
  } else if (letter->errand == Errand::credit) {
    worker.credit.charge(worker.id, letter->node, letter->range.first);
  } else {
    serve_store(worker, std::move(letter));
  }
}

}  // namespace

bool has_work(Worker& worker) {
  if (worker.root == nullptr || !worker.inbox.empty() || !worker.mail.empty() || can_unfold(worker)) return true;
  if (worker.ready.empty() && worker.credit.is_holding()) release_held(worker);
  if (worker.ready.empty()) recall_deferred(worker, SIZE_MAX);
  if (worker.ready.empty()) copy_for_one_deferred(worker);
  return !worker.ready.empty();
}

bool serve(Worker& worker, bool helper) {
  bool worked = false;
  for (bool enough = false; !enough && !worker.rank.stopping.load(std::memory_order_relaxed);) {
    if (!worker.inbox.empty()) worker.inbox.take(worker.mail);
    if (worker.root == nullptr) [[unlikely]] {
      open_root(worker);
    } else if (!worker.mail.empty()) {
      read_letter(worker);
    } else if (!worker.ready.empty()) {
      enough = run_newest(worker, helper) && helper;
    } else if (can_unfold(worker)) {
      // What has just been written goes out first; unfolding is only ever ahead of need.
      if ((worker.until_tick -= kStepCost) < 0 || !worker.outbox.empty()) tick(worker);
      unfold_one(worker);
    } else {
      tick(worker);
      if (!has_work(worker)) break;
    }
    if (worker.finished != nullptr) retire_finished(worker);
    if (!std::exchange(worked, true)) worker.is_idle.store(false, std::memory_order_relaxed);
  }
  if (helper && worked) tick(worker);
  if (!worked) {
    worker.has_backlog.store(false, std::memory_order_relaxed);
    worker.is_idle.store(worker.running == 0, std::memory_order_relaxed);
  }
  return worked;
}

void allow_copies(Worker& worker) {
  for (const NodeState* fragment : worker.deferred) {
    Habit& habit = worker.habits[fragment->plan->statement];
    if (habit.copies_left == 0) habit.copies_left = habit.copies_granted = 2 * habit.copies_granted + 1;
  }
}

void progress() {
  Worker* const worker = running_for;
  if (worker == nullptr || worker->ranks == 1) return;
  std::unique_lock lock(worker->lock, std::defer_lock);
  if (worker->workers == 1 || lock.try_lock()) exchange_packets(*worker);
}

}  // namespace frag::rt
