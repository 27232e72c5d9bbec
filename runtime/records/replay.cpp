// The path of an operation: from the ready stack, through its code, to its readers.
#include "runtime/records/replay.hpp"

#include <algorithm>

#include "runtime/dataflow/inspector.hpp"
#include "runtime/regions/tracing.hpp"
#include "runtime/schedule/running.hpp"

namespace frag::rt {
namespace {

/// As `Operation::missing`: it has all its inputs, and need not wait for the other readers of one that it takes over.
constexpr int kMayCopy = -1;

/// While a thread works on a replay.
struct KeepingFrames {
  // Release, for this thread's signal handler.
  explicit KeepingFrames(const FrameKeeper& keeper) { activity.frames.store(&keeper, std::memory_order_release); }
  KeepingFrames(const KeepingFrames&) = delete;
  KeepingFrames& operator=(const KeepingFrames&) = delete;
  ~KeepingFrames() { activity.frames.store(nullptr, std::memory_order_relaxed); }
};

struct Counted {
  explicit Counted(int& number) : count(++number) {}
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --count; }

  int& count;
};

/// An inspector may put other sets into the slots, and a record points into its own.
void inspect(Inspector& inspector, const Context& context, NodeState& fragment) {
  const std::span<Value> slots = slots_of(fragment);
  std::vector<Value> sets(slots.size());
  const auto move_members = [](const Value& from, const Value& to) {
    std::move(from.members(), from.members() + from.member_count(), to.members());
  };
  for (std::size_t k = 0; k < slots.size(); ++k) {
    if (slots[k].kind() != Value::Kind::set) continue;
    sets[k] = std::exchange(slots[k], Value::set(slots[k].member_count()));
    move_members(sets[k], slots[k]);
  }
  const auto restore = [&] {
    for (std::size_t k = 0; k < slots.size(); ++k) {
      if (sets[k].kind() != Value::Kind::set) continue;
      if (slots[k].kind() == Value::Kind::set) move_members(slots[k], sets[k]);
      slots[k] = std::move(sets[k]);
    }
  };
  try {
    inspector.run(context, fragment);
  } catch (...) {
    restore();
    throw;
  }
  restore();
}

}  // namespace

[[gnu::always_inline]] inline void Replay::count_missing(Operation& operation) {
  const int iteration = operation.next;
  // A negative difference shifts to -1.
  constexpr int kSignBit = 31;
  int missing = -((operation.limit - 1 - iteration) >> kSignBit);
  for (const Input& input : std::span(operation.inputs, operation.inputs_end))
    missing -= (input.supply->written + input.distance - 1 - iteration) >> kSignBit;
  operation.missing = missing;
  if (missing == 0) push(operation);
}

/// Leaves `value` unset.
[[gnu::always_inline]] inline void Replay::store(Supply& supply, int iteration, Value& value, int readers) {
  supply.written = iteration + 1;
  if (readers == 0) return value.reset();
  RingCell* cell = &supply.at(iteration);
  if (cell->readers_left != 0) [[unlikely]]
    cell = &grow(supply, iteration, value);
  new (&cell->value) Value(std::move(value));
  cell->readers_left = readers;
  for (const Use& use : std::span(supply.uses, supply.use_count)) {
    Operation& reader = *use.reader;
    if (reader.next == iteration + use.distance && --reader.missing == 0) push(reader);
  }
}

[[gnu::noinline]] RingCell& Replay::grow(Supply& supply, int iteration, const Value& value) {
  const int size = supply.mask + 1;
  RingCell* const ring = record_.rings.emplace_back(2 * size).data();
  for (int old = iteration - size; old < iteration; ++old)
    ring[old & (2 * size - 1)] = std::exchange(supply.at(old), {});
  supply.ring = ring;
  supply.mask = 2 * size - 1;
  const std::size_t output = &supply - record_.supplies.data();
  if (carries_own_debt(value) && size > record_.depth && output < record_.outlets.size())
    supply.is_bounded = record_.outlets[output].writer->may_wait = true;
  if (supply.is_bounded) record_.outlets[output].writer->is_plain = false;
  return supply.at(iteration);
}

bool Replay::may_run(const Operation& operation) const {
  for (const Input& input : std::span(operation.inputs, operation.arguments_end)) {
    if (!input.is_taken_over) continue;
    const auto& [value, readers_left] = input.supply->at(operation.next - input.distance);
    if (value.has_buffer() && (readers_left > 1 || value.is_shared()) && !value.buffer().is_borrowed() &&
        !std::ranges::binary_search(pinned_, &value.buffer()) && !pinned_later_.contains(&value.buffer()))
      return false;
  }
  return std::none_of(operation.outputs, operation.outputs_end, [&](const Supply& output) {
    return output.is_bounded && output.at(operation.next).readers_left != 0;
  });
}

void Replay::take_over(const Operation& operation) {
  for (const Input& input : std::span(operation.inputs, operation.arguments_end)) {
    if (input.is_taken_over) unfolder_.unshare(*input.slot);
  }
}

// A buffer's other readers tend to run just after the one that waits for them.
[[gnu::noinline]] void Replay::recall_newest() {
  constexpr std::ptrdiff_t kLikelyFreed = 4;
  const auto is_recalled = [&](Operation* operation) { return may_run(*operation) && (push(*operation), true); };
  deferred_.erase(
      std::remove_if(deferred_.end() - std::min(kLikelyFreed, std::ssize(deferred_)), deferred_.end(), is_recalled),
      deferred_.end());
}

bool Replay::recall() {
  TakeOvers& take_overs = unfolder_.limits().take_overs;
  const auto is_recalled = [&](Operation* operation) { return may_run(*operation) && (push(*operation), true); };
  if (std::erase_if(deferred_, is_recalled) > 0) return true;
  for (auto entry = deferred_.begin(); entry != deferred_.end(); ++entry) {
    Operation& operation = **entry;
    if (!operation.node->plan->takes_over || !take_overs.spend_allowance(operation.node->plan->statement)) continue;
    deferred_.erase(entry);
    operation.missing = kMayCopy;
    return push(operation), true;
  }
  return false;
}

bool Replay::allow_copies() {
  bool waits = false;
  for (const Operation* const operation : deferred_) {
    const auto is_shared = [&](const Input& input) {
      const RingCell& cell = input.supply->at(operation->next - input.distance);
      return input.is_taken_over && cell.value.has_buffer() && (cell.readers_left > 1 || cell.value.is_shared());
    };
    if (std::none_of(operation->inputs, operation->arguments_end, is_shared)) continue;
    unfolder_.limits().take_overs.allow_copies(operation->node->plan->statement);
    waits = true;
  }
  return waits;
}

[[gnu::noinline]] void Replay::prepare_frames(const Operation& operation) {
  for (const Input& input : std::span(operation.arguments_end, operation.inputs_end)) {
    RingCell& cell = input.supply->at(operation.next - input.distance);
    *input.slot = --cell.readers_left == 0 ? std::move(cell.value) : cell.value;
  }
  if (operation.needs_frames) operation.frames->update_values(unfolder_, *operation.node->region);
}

/// Each gate with inputs is a step of the trace, once in each iteration, and after those around it.
void Replay::trace_gates(const Frames& frames, const Region& region, int iteration) {
  if (&region == &frames.iteration()) return;
  trace_gates(frames, *region.up(), iteration);
  if (region.owner->plan->kind != NodeKind::gate) return;
  auto& gate = *static_cast<Branch*>(region.owner);
  const Int position = frames.position_of(iteration);
  if (gate.missing > position) return;
  gate.missing = position + 1;
  const trace::ReplayLog::Entry entry(log_, trace::ReplayLog::kGate, iteration, terms_.runs_ahead);
  trace_gate(*Recorder::current, unfolder_, unfolder_.program, gate);
}

/// Another thread may change the frames as soon as the lock is free, so that is only for the time of a function's call.
[[gnu::noinline]] void Replay::call_slowly(Operation& operation, bool is_timed) {
  parcel_.send();
  NodeState& node = *operation.node;
  const NodePlan& plan = *node.plan;
  Inspector* const inspector = unfolder_.settings.hooks.inspector;
  const auto number = static_cast<int>(&operation - record_.operations.data());
  const trace::ReplayLog::Entry entry(log_, number, operation.next, terms_.runs_ahead);
  if (inspector != nullptr || Recorder::current != nullptr) visit(operation, operation.next);
  if (Recorder::current != nullptr) trace_gates(*operation.frames, *node.region, operation.next);
  const bool frees_lock = operation.timing->cost >= long_operation_ && plan.function != nullptr &&
                          inspector == nullptr && !plan.has(NodeInfo::kShowsFrame);
  if (frees_lock && operation.call == nullptr) plan.evaluate(unfolder_.stopping(), *node.region, operation.slots);
  const auto code = [&] {
    if (inspector != nullptr) return inspect(*inspector, unfolder_, node);
    if (frees_lock || operation.call != nullptr) return plan.function->call(operation.slots);
    plan.evaluate(unfolder_, *node.region, operation.slots);
  };
  unfolder_.queues().can_replay = ready_ != nullptr || next_root_ < record_.roots.size();
  const Counted under_way(running_);
  if (is_timed) {
    work_done_ += worker_.call_timed(node, frees_lock, code);
  } else {
    worker_.run(node, frees_lock, code);
  }
}

[[gnu::always_inline]] inline void Replay::call(Operation& operation) {
  Timing& timing = *operation.timing;
  const bool is_timed = --timing.until_timed < 0;
  if (is_timed || timing.cost >= long_operation_) [[unlikely]]
    return call_slowly(operation, is_timed);
  const NodeState& node = *operation.node;
  activity.fragment.store(&node, std::memory_order_release);  // Release, for this thread's signal handler.
  if (operation.call != nullptr) {
    operation.call(operation.slots);
    float_mode_of_run.enter();
  } else {
    node.plan->evaluate(unfolder_, *node.region, operation.slots);
    if (!node.plan->has(NodeInfo::kBuiltIn)) float_mode_of_run.enter();
  }
  activity.fragment.store(nullptr, std::memory_order_relaxed);
}

/// Returns whether some may have a buffer.
[[gnu::always_inline]] inline bool Replay::fetch_arguments(const Operation& operation, int iteration) {
  bool has_buffers = false;
  for (const Input& input : std::span(operation.inputs, operation.arguments_end)) {
    RingCell& cell = input.supply->at(iteration - input.distance);
    --cell.readers_left;
    if (!cell.value.has_buffer()) {
      new (input.slot) Value(cell.value);
      continue;
    }
    has_buffers = true;
    new (input.slot) Value(cell.readers_left == 0 ? std::move(cell.value) : Value(cell.value));
  }
  return has_buffers;
}

[[gnu::noinline]] void Replay::blame_for_outputs(const Operation& operation) {
  visit(operation, operation.next);
  unfolder_.check_outputs(*operation.node);
}

[[gnu::always_inline]] inline void Replay::write(Supply& output, int iteration) {
  if (iteration >= output.slow_from) {
    write_slowly(output, iteration, *output.slot);
  } else {
    store(output, iteration, *output.slot, output.use_count);
  }
}

[[gnu::always_inline]] inline void Replay::run(Operation& operation) {
  const int iteration = operation.next;
  if (operation.may_wait) {
    if (&operation == record_.test) return run_test(operation);
    if (operation.missing != kMayCopy && !may_run(operation)) return deferred_.push_back(&operation);
  }
  fetch_arguments(operation, iteration);
  operation.frames->turn_to(iteration);
  try {
    if (operation.may_wait) take_over(operation);
    if (operation.needs_frames) prepare_frames(operation);
    call(operation);
    for (const Supply& output : std::span(operation.outputs, operation.outputs_end)) {
      if (output.slot->kind() <= Value::Kind::absent) blame_for_outputs(operation);
    }
  } catch (...) {
    return fail(operation, iteration);
  }
  ++stats_.fragments;
  operation.is_plain = operation.call != nullptr && !operation.may_wait &&
                       operation.outputs + 1 == operation.outputs_end && operation.timing->cost < long_operation_ &&
                       !unfolder_.program.changes_inputs && !has_holes_;

  // Its readers come to lie above it on the ready stack.
  operation.next = iteration + 1;
  count_missing(operation);
  for (Supply& output : std::span(operation.outputs, operation.outputs_end)) write(output, iteration);
  for (const Input& input : std::span(operation.inputs, operation.arguments_end)) input.slot->reset();
}

/// Like `run`, for as long as the ready stack has plain operations on top and nothing else is due.
[[gnu::noinline]] void Replay::run_plain_ones() {
  WorkClock& clock = mailbox_.clock();
  Operation* operation = ready_;
  do {
    Timing& timing = *operation->timing;
    if (timing.until_timed <= 0 || !clock.try_to_spend(timing.cost)) break;
    --timing.until_timed;
    ready_ = operation->below;
    const int iteration = operation->next;
    const bool has_buffers = fetch_arguments(*operation, iteration);
    activity.fragment.store(operation->node, std::memory_order_release);  // Release, for this thread's signal handler.
    try {
      operation->call(operation->slots);
      float_mode_of_run.enter();
      if (operation->outputs->slot->kind() <= Value::Kind::absent) blame_for_outputs(*operation);
    } catch (...) {
      return fail(*operation, iteration);
    }
    activity.fragment.store(nullptr, std::memory_order_relaxed);
    ++stats_.fragments;
    operation->next = iteration + 1;
    count_missing(*operation);
    write(*operation->outputs, iteration);
    if (has_buffers) {
      for (const Input& input : std::span(operation->inputs, operation->arguments_end)) input.slot->reset();
      if (!deferred_.empty()) recall_newest();
    }
    operation = ready_;
  } while (operation != nullptr && operation->is_plain);
}

/// A test that reads one is never decided.
[[gnu::noinline]] bool Replay::skips_for_a_hole(Operation& operation) {
  const std::span inputs(operation.inputs, operation.inputs_end);
  const auto cell_of = [&](const Input& input) -> RingCell& {
    return input.supply->at(operation.next - input.distance);
  };
  const auto is_hole = [&](const Input& input) { return cell_of(input).value.kind() == Value::Kind::unset; };
  if (std::ranges::none_of(inputs, is_hole)) return false;
  for (const Input& input : inputs) {
    if (RingCell& cell = cell_of(input); --cell.readers_left == 0) cell.value.reset();
  }
  if (&operation != record_.test) leave_holes(operation);
  return true;
}

void Replay::leave_holes(Operation& operation) {
  expect_holes();
  has_failed_ = true;
  const int iteration = operation.next++;
  count_missing(operation);
  for (const Input& input : std::span(operation.inputs, operation.arguments_end)) input.slot->reset();
  for (Supply& output : std::span(operation.outputs, operation.outputs_end)) {
    output.slot->reset();
    write_slowly(output, iteration, *output.slot);
  }
}

bool Replay::has_reached(Census& census, int iteration) const {
  if (census.iteration != iteration) census = {iteration};
  const std::vector<Operation>& operations = record_.operations;
  while (census.counted < operations.size() && operations[census.counted].next >= iteration) ++census.counted;
  return census.counted == operations.size();
}

/// A band may begin while the one before waits for a neighbour, but no sooner.
bool Replay::open_root() {
  std::vector<Operation*>& roots = record_.roots;
  if (next_root_ == roots.size()) {
    const int allowed = terms_.runs_ahead && certain_ > 0 ? terms_.length : std::min(certain_, terms_.length);
    if (roots.empty() || band_end_ >= allowed || !has_reached(band_census_, band_start_)) return false;
    band_start_ = std::exchange(band_end_, std::min(band_end_ + band_, allowed));
    next_root_ = 0;
    const bool goes_back = record_.turns && band_end_ == band_start_ + 1 && !record_.goes_back;
    if (std::exchange(record_.goes_back, goes_back) != goes_back) std::ranges::reverse(roots);
  }
  Operation& root = *roots[next_root_++];
  if (std::exchange(root.limit, band_end_) == root.next && --root.missing == 0) push(root);
  return true;
}

/// Returns whether the worker has something else to do.
[[gnu::noinline]] bool Replay::attend() {
  parcel_.send();
  worker_.tick();
  worker_.signs().beat.store(static_cast<std::uint32_t>(stats_.fragments), std::memory_order_relaxed);
  for (Service* const service : worker_.services().keeping()) {
    if (service != unfolder_.replayer) service->find_work();
  }
  return !unfolder_.queues().ready.empty() || unfolder_.can_unfold() || worker_.is_stopping();
}

bool Replay::work(bool helper, bool is_alone) {
  const KeepingFrames keeping(*this);
  const bool has_worked = run_some(helper, is_alone);
  parcel_.send();
  return has_worked;
}

bool Replay::run_some(bool helper, bool is_alone) {
  bool has_worked = false;
  bool goes_on = !helper;
  do {
    if (exit_ && terms_.runs_ahead && *exit_ < terms_.length) [[unlikely]] {
      is_starved_ = running_ > 0;
      if (running_ == 0) start_again();
      return running_ == 0;
    }
    while (ready_ == nullptr) {
      is_starved_ = !open_root() && (deferred_.empty() || !recall());
      if (!is_starved_) continue;
      parcel_.send();
      if (goes_on && is_alone && wait_for_mail()) continue;
      is_starved_ = ready_ == nullptr;
      return has_worked || !is_starved_;
    }
    has_worked = true;
    is_starved_ = false;
    if (ready_->is_plain && !helper) {
      run_plain_ones();
      if (ready_ == nullptr) continue;
    }
    Operation& operation = *std::exchange(ready_, ready_->below);
    const Int cost = operation.timing->cost;
    if (mailbox_.clock().spend(cost)) [[unlikely]] {
      goes_on &= !attend();
      if (cost > unfolder_.settings.tuning.long_fragment) mailbox_.finish_copies();
    }
    if (!has_holes_ || !skips_for_a_hole(operation)) run(operation);
    if (!deferred_.empty()) recall_newest();
    if (cost >= long_operation_) {  // Another thread may have done anything meanwhile.
      is_starved_ = false;
      return true;
    }
  } while (goes_on && (!mailbox_.has_mail() || read_mail()));
  return true;
}

void Replay::write_slowly(Supply& supply, int iteration, Value& value) {
  const auto output = static_cast<int>(&supply - record_.supplies.data());
  const Outlet& outlet = record_.outlets[output];
  for (const Tap& tap : outlet.taps) pass_to_tap(tap, iteration, value);
  if (outlet.steps != 0 && value.kind() != Value::Kind::unset) leave(output, iteration, value);
  store(supply, iteration, value, iteration < tail_ ? supply.use_count : count_readers(supply, iteration));
}

/// For a supply that is no output.
void Replay::pass_on(Supply& supply, Value& value) {
  if (value.kind() == Value::Kind::unset) expect_holes();
  const int iteration = supply.written;
  store(supply, iteration, value, iteration < tail_ ? supply.use_count : count_readers(supply, iteration));
}

void Replay::run_test(Operation& test) {
  const int iteration = test.next;
  const NodeState& node = *test.node;
  test.frames->turn_to(iteration);
  prepare_frames(test);
  bool passes = false;
  try {
    passes = node.plan->evaluate(unfolder_, *node.region, nullptr);
  } catch (...) {
    return fail(test, iteration);
  }
  test.timing->cost = unfolder_.settings.tuning.step_cost;
  if (Recorder::current != nullptr && iteration >= certain_ && (iteration < terms_.length || !passes) && wasted_ == 0) {
    visit(test, iteration);
    trace_gate(*Recorder::current, unfolder_, unfolder_.program, node);
  }
  if (loop_.plan->time_loop->runs_ahead != nullptr) {
    std::vector<double>& tested = tested_[iteration % tested_.size()];
    tested.clear();
    for (const Input& input : std::span(test.inputs, test.inputs_end))
      tested.push_back(input.slot->kind() == Value::Kind::real ? input.slot->real() : 0);
  }
  if (!passes) {
    exit_ = iteration;
    if (!terms_.runs_ahead || iteration == 0) terms_.length = iteration;
    return;
  }
  test.next = iteration + 1;
  count_missing(test);
  if (iteration < certain_) return;
  certain_ = iteration + 1;
  confirm();
}

void Replay::start() {
  const bool has_test = record_.test != nullptr;
  parcel_.address({terms_.loop, terms_.number});
  int reach = record_.depth;
  for (Supply& supply : record_.supplies) supply.written = 0;
  for (const Outlet& outlet : record_.outlets) reach = std::max(reach, outlet.steps);
  tail_ = terms_.length - reach;
  for (std::size_t output = 0; output < record_.outlets.size(); ++output) {
    const Outlet& outlet = record_.outlets[output];
    const bool goes_further =
        !outlet.taps.empty() || outlet.steps == kEveryStep || (outlet.steps > 0 && has_test && !terms_.runs_ahead);
    record_.supplies[output].slow_from = goes_further ? 0 : tail_;
  }
  for (Operation& operation : record_.operations) {
    operation.next = 0;
    operation.is_plain = false;
    operation.limit = terms_.length + (&operation == record_.test ? 1 : 0);
  }
  for (const Inlet& inlet : record_.inlets) import(inlet);
  std::ranges::sort(pinned_);
  if (!terms_.runs_ahead) imports_.clear();

  const int bands = std::max(1, (terms_.length + record_.band - 1) / record_.band);
  band_ = (terms_.length + bands - 1) / bands;
  band_start_ = band_end_ = 0;
  next_root_ = record_.roots.size();
  band_census_ = end_census_ = {};
  for (Operation* const root : record_.roots) root->limit = 0;
  for (Operation& operation : record_.operations) count_missing(operation);
}

bool Replay::is_over() {
  const bool is_decided = record_.test == nullptr || (exit_ ? *exit_ == terms_.length : certain_ > terms_.length);
  return (!has_failed_ || winds_down_) && ready_ == nullptr && running_ == 0 && is_decided &&
         has_reached(end_census_, terms_.length);
}

}  // namespace frag::rt
