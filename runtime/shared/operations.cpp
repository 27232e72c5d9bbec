// The operations on shared variables.
#include <frag/detail/sharing.hpp>

#include <algorithm>
#include <utility>

#include <frag/detail/impure_turn.hpp>

#include "runtime/shared/remote_steps.hpp"
#include "runtime/values/elements.hpp"
#include "runtime/values/float_mode.hpp"

namespace frag::rt::shared {
namespace {

SharedVariables& of_rank() { return served_worker().services().find<RemoteSteps>()->variables; }

Value private_copy(const Value& value) { return value.has_buffer() ? duplicate(value) : value; }

/// Under the variable's mutex. Returns whether the value has changed.
bool merge(Variable& variable, const Value& candidate) {
  Value merged = variable.by.in_place ? private_copy(variable.value) : variable.value;
  combine(variable.by, merged, candidate);
  const Value before = std::exchange(variable.value, merged);
  const bool is_promoted = before.kind() == Value::Kind::integer && merged.kind() == Value::Kind::real;
  return is_promoted ? !equal(before, merged) : !is_same(before, merged);
}

void merge_heard(Variable& variable) {
  std::unique_lock lock(variable.heard_mutex);
  const std::map<int, Value> heard = std::exchange(variable.heard, {});
  lock.unlock();
  for (const auto& [sender, improved] : heard) merge(variable, improved);
}

Variable& open(Value* slots, const Operator& by) {
  const auto variable = std::make_shared<Variable>(of_rank(), slots[0].integer(), by);
  of_rank().put(variable);
  slots[3] = slots[0];
  return *variable;
}

Variable& variable_in(const Value& slot) { return part(slot.integer()).variable; }

std::span<Value> members_in(const Value& set) { return {set.members(), set.member_count()}; }

/// The innermost iteration of a cut loop around the fragment, or null. A migrated member sees only its replica.
const Region* cut_iteration_of(const NodeState& fragment) {
  for (const Region* level = fragment.region; level->owner != nullptr; level = level->up()) {
    const CutInfo* const cut = level->owner->plan->cut;
    if (cut != nullptr &&
        (static_cast<const Loop*>(level->owner)->stage != 0 || (cut->is_ensemble && level->is_replica)))
      return level;
  }
  return nullptr;
}

Part& part_of_steps(Variable& variable, int worker, Path member) {
  const std::lock_guard guard(variable.mutex);
  return variable.parts_of_steps.try_emplace({worker, std::move(member)}, variable, variable.by).first->second;
}

/// Appends terms with the same total, which the part keeps.
void append_copies(Part& part, std::vector<Value>& terms) {
  const FloatModeScope mode;
  const std::size_t first = terms.size();
  std::exchange(part.total, Total(part.variable.by)).append_terms(terms);
  for (const Value& term : std::span(terms).subspan(first)) part.total.add(private_copy(term));
}

}  // namespace

Part& part(Int handle) {
  SharedVariables& all = of_rank();
  const int worker = served_worker().id() - all.endpoint.first_worker;
  Part& own = all.find(worker, handle);
  if (!all.is_saved(handle) || !own.variable.is_accumulator) return own;
  const Region* const step = cut_iteration_of(*activity.fragment.load(std::memory_order_relaxed));
  if (step == nullptr) return own;
  return part_of_steps(own.variable, worker, step->owner->plan->cut->is_ensemble ? path_of(*step) : Path());
}

void create(Value* slots) {
  SharedVariables& all = of_rank();
  const bool is_around_cut = activity.fragment.load(std::memory_order_relaxed)->plan->has(NodeInfo::kAroundCut);
  slots[0] = Value(2 * (all.next_number() * all.endpoint.ranks + all.endpoint.rank) + (is_around_cut ? 1 : 0));
}

void open_accumulator(Value* slots, const Operator& by) {
  Variable& variable = open(slots, by);
  variable.is_accumulator = true;
  if (variable.of_rank.endpoint.rank == 0) add(variable.parts.front(), slots[2]);
}

void open_copy(Value* slots, const Operator& by) { open(slots, by).value = private_copy(slots[2]); }

void await_ranks(Value* slots) { slots[1] = slots[0].members()[0]; }

void close(Value* slots) {
  Variable& variable = of_rank().find(0, slots[0].integer()).variable;
  std::vector<Value> terms;
  for (Part& share : variable.parts) std::move(share.total).append_terms(terms);
  for (auto& [key, share] : variable.parts_of_steps) append_copies(share, terms);
  if (variable.value.kind() != Value::Kind::unset) terms.push_back(variable.value);
  drop(slots);
  slots[3] = Value::set(terms.size());
  std::ranges::move(terms, slots[3].members());
}

void drop(Value* slots) {
  if (!of_rank().is_saved(slots[0].integer())) of_rank().take(slots[0].integer());
}

void gather(Value* slots, const Operator& by) {
  Total total(by);
  for (const Value& terms : members_in(slots[0])) {
    for (const Value& term : members_in(terms)) total.add(term);
  }
  slots[1] = std::move(total).result();
}

void add(Part& accumulator, const Value& term) {
  const FloatModeScope mode;
  const ImpureTurn turn(accumulator.variable.by.is_impure);
  const std::lock_guard guard(accumulator.lock);
  accumulator.total.add(term);
}

void add(Value* slots) { add(part(slots[0].integer()), slots[1]); }

bool improve(Part& monotonic, const Value& candidate) {
  Variable& variable = monotonic.variable;
  const FloatModeScope mode;
  const ImpureTurn turn(variable.by.is_impure);
  std::unique_lock guard(variable.mutex);
  merge_heard(variable);
  if (!merge(variable, candidate)) return false;
  __atomic_fetch_add(&variable.version, 1, __ATOMIC_RELAXED);  // A reader goes on to take the mutex.

  if (variable.of_rank.endpoint.ranks == 1) return true;
  variable.of_rank.announce(variable.handle, variable.value);
  guard.unlock();
  progress();
  return true;
}

void improve(Value* slots) { improve(part(slots[0].integer()), slots[1]); }

Value best(Part& monotonic) {
  const FloatModeScope mode;
  const ImpureTurn turn(monotonic.variable.by.is_impure);
  const std::lock_guard guard(monotonic.variable.mutex);
  merge_heard(monotonic.variable);
  return monotonic.variable.value;
}

void read(Value* slots) { slots[1] = private_copy(best(part(slots[0].integer()))); }

const std::uint64_t& version(const Part& monotonic) { return monotonic.variable.version; }

Value& lock(Part& state) {
  std::unique_lock guard(state.variable.of_rank.state_mutex);
  if (std::exchange(state.variable.is_locked, true)) fail("it is given the same state twice");
  guard.release();
  return state.variable.value;
}

void unlock(Part& state) noexcept {
  state.variable.is_locked = false;
  state.variable.of_rank.state_mutex.unlock();
}

Int rank_of_key(const Context& context, Int key) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<Int>((static_cast<std::uint64_t>(key) * kGoldenRatio) >> 32) % context.ranks;
}

void insert(Value* slots) {
  Variable& table = variable_in(slots[0]);
  const std::lock_guard guard(table.mutex);
  // Its own copy: a fragment that takes the value over must not wait for the table to let go.
  table.entries.insert_or_assign(slots[1].integer(), private_copy(slots[2]));
}

void find(Value* slots) {
  Variable& table = variable_in(slots[0]);
  const std::lock_guard guard(table.mutex);
  const auto found = table.entries.find(slots[1].integer());
  slots[3] = found == table.entries.end() ? slots[2] : private_copy(found->second);
}

void erase(Value* slots) {
  Variable& table = variable_in(slots[0]);
  const std::lock_guard guard(table.mutex);
  table.entries.erase(slots[1].integer());
}

}  // namespace frag::rt::shared

namespace frag::rt {

std::vector<Value> SharedVariables::terms_of_steps(Int handle, const std::function<bool(const Path&)>& are_over) {
  shared::Variable& variable = find(0, handle).variable;
  if (!variable.is_accumulator) return {variable.value};
  shared::Part& all = shared::part_of_steps(variable, 0, {});
  std::vector<Value> terms;
  std::erase_if(variable.parts_of_steps, [&](auto& entry) {
    auto& [key, part] = entry;
    const bool is_merged = &part != &all && (key.second.empty() || are_over(key.second));
    if (is_merged) Total(part.total).append_terms(terms);
    return is_merged;
  });
  for (const Value& term : std::exchange(terms, {})) shared::add(all, term);
  shared::append_copies(all, terms);
  return terms;
}

void SharedVariables::restore_term(Int handle, const Value& term) {
  shared::Variable& variable = find(0, handle).variable;
  if (variable.is_accumulator) return shared::add(shared::part_of_steps(variable, 0, {}), term);
  hear(handle, endpoint.first_worker, term);
  const FloatModeScope mode;
  const std::lock_guard guard(variable.mutex);
  shared::merge_heard(variable);
  if (endpoint.ranks > 1) announce(handle, variable.value);
}

}  // namespace frag::rt
