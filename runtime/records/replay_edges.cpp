// How values, tests and failures get into a replay and out of it.
#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>

#include "runtime/records/replay.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/schedule/activity.hpp"
#include "runtime/values/failure.hpp"
#include "runtime/values/float_mode.hpp"

namespace frag::rt {

Replay::Replay(Worker& worker, Loop& loop, Record& record, std::vector<Value> imports, const Terms& terms)
    : first_counter_(loop.counter_at(loop.cursor)),
      worker_(worker),
      unfolder_(worker.unfolder()),
      mailbox_(worker.mailbox()),
      stats_(worker.stats()),
      loop_(loop),
      record_(record),
      frames_(record.frames),
      long_operation_(unfolder_.workers > 1 ? unfolder_.settings.tuning.worth_stealing : INT64_MAX),
      first_position_(loop.cursor),
      terms_(terms),
      imports_(std::move(imports)),
      certain_(record.test == nullptr ? terms.length : 0) {
  frames_.attach(loop);
  for (Outlet& outlet : record.outlets) outlet.published = 0;
  bind_arguments();
  start();
}

Replay::~Replay() { clear(); }

/// The variables around the loop may be others than at the last replay.
void Replay::bind_arguments() {
  const Context stopping = unfolder_.stopping();
  frames_.set_counter(first_counter_);
  for (Operation& operation : record_.operations) {
    const NodePlan& plan = *operation.node->plan;
    operation.call = nullptr;
    if (Recorder::current != nullptr) {
      for (Region* region = operation.node->region; region != &frames_.iteration(); region = region->up()) {
        if (region->owner->plan->kind == NodeKind::gate) region->owner->missing = 0;
      }
    }
    try {
      if (!operation.needs_frames) frames_.update_values(unfolder_, *operation.node->region);
      if (!plan.has(NodeInfo::kFixedArguments) || plan.has(NodeInfo::kShowsFrame) || operation.needs_frames) continue;
      plan.evaluate(stopping, *operation.node->region, operation.slots);
      operation.call = plan.function->call;
    } catch (const std::runtime_error&) {  // It fails again if it comes to run.
      operation.needs_frames = true;
    }
  }
}

void Replay::pin(const Value& value) {
  if (value.has_buffer()) pinned_.push_back(&value.buffer());
}

int Replay::count_readers(const Supply& supply, int iteration) const {
  return static_cast<int>(std::count_if(supply.uses, supply.uses + supply.use_count, [&](const Use& use) {
    const int reading = iteration + use.distance;
    return reading >= 0 && reading < terms_.length + (use.reader == record_.test ? 1 : 0);
  }));
}

void Replay::import(const Inlet& inlet) {
  const Value* const values = &imports_[inlet.first_import];
  if (inlet.kind == Inlet::Kind::steering) return;
  if (inlet.kind == Inlet::Kind::bound) {
    inlet.slot() = *values;
    return;
  }
  Supply& supply = record_.supplies[inlet.supply];
  if (inlet.kind == Inlet::Kind::constant) {
    *supply.ring = {*values, INT_MAX};
    supply.written = INT_MAX;
    return pin(*values);
  }
  for (int k = 0; k < inlet.distance; ++k) {
    RingCell& cell = supply.at(k - inlet.distance);
    if (k >= terms_.length + (inlet.node->plan->kind == NodeKind::test ? 1 : 0) || cell.readers_left > 0) continue;
    cell = {values[k], count_readers(supply, k - inlet.distance)};
    if (terms_.runs_ahead) pin(values[k]);
  }
}

void Replay::clear() {
  for (std::vector<RingCell>& ring : record_.rings) std::ranges::fill(ring, RingCell{});
  for (const Inlet& inlet : record_.inlets) {
    if (inlet.kind == Inlet::Kind::bound) inlet.slot().reset();
  }
  for (const Operation& operation : record_.operations) {
    for (const Input& input : std::span(operation.inputs, operation.arguments_end)) input.slot->reset();
    for (const Input& input : std::span(operation.arguments_end, operation.inputs_end)) {
      if (input.slot->is_shared()) *input.slot = duplicate(*input.slot);
    }
    for (const Supply& output : std::span(operation.outputs, operation.outputs_end)) output.slot->reset();
  }
  ready_ = nullptr;
  deferred_.clear();
  pinned_.clear();
  pinned_later_.clear();
  has_holes_ = has_failed_ = false;
  last_values_.clear();
  unconfirmed_.clear();
  failure_.reset();
}

/// Every worker of the team comes to see the same test fail, and does the same.
void Replay::start_again() {
  wasted_ = terms_.length;
  terms_ = {terms_.loop, terms_.number + 1, exit_.value_or(0), false};
  log_.undo_from(terms_.length);
  clear();
  start();
}

void Replay::visit(const Operation& operation, int iteration) {
  frames_.set_counter(first_counter_ + iteration);
  frames_.iteration().position = first_position_ + iteration;
  frames_.update(unfolder_.stopping(), *operation.node->region);
  if (Recorder::current == nullptr) return;
  const auto give_keys_down_to = [&](const auto& self, Region& region) -> void {
    if (&region != &frames_.iteration()) self(self, *region.up());
    give_keys(region);
    // What runs ahead does not wait for the test.
    if (terms_.runs_ahead && region.owner == record_.test->node && !region.owner->plan->has(NodeInfo::kVaries))
      region.keys.cause = loop_.region->keys.cause;
  };
  give_keys_down_to(give_keys_down_to, *operation.node->region);
}

void Replay::pass_to_tap(const Tap& tap, int iteration, const Value& value) {
  const bool is_sent =
      tap.channel >= 0 && iteration + tap.least_distance < terms_.length + (record_.test != nullptr ? 1 : 0);
  if (tap.supply < 0 && !is_sent) return;
  const Transfer transfer{terms_.loop, terms_.number, tap.channel};
  Value part;
  try {
    part = tap.is_cut && value.kind() != Value::Kind::unset ? unfolder_.cut_slice(value, tap.cut) : value;
  } catch (const Failure& failure) {
    const Value cause = Value::string(failure.what(), std::strlen(failure.what()));
    if (is_sent) send(tap, RecordMessages::make(FailedTransfer{transfer}, {}, {}, cause));
    if (tap.supply >= 0) fail_readers(record_.supplies[tap.supply], cause);
    return;
  }
  if (is_sent) {
    bytes_given_ += bytes_of(part) + Int{sizeof(Message)};
    send(tap, RecordMessages::make(transfer, {}, {}, part));
  }
  if (tap.supply >= 0) pass_on(record_.supplies[tap.supply], part);
}

/// Each run of consecutive subscribers gets one multicast.
void Replay::send(const Tap& tap, MessagePtr message) {
  const std::vector<int>& workers = tap.subscribers;
  if (workers.size() == 1) return mailbox_.send(std::move(message), workers[0]);
  for (std::size_t first = 0, end = 1; first < workers.size(); first = end++) {
    const auto follows = [&](int last, int next) {
      return next == last + 1 || (next == last + 2 && last + 1 == unfolder_.id);
    };
    while (end < workers.size() && follows(workers[end - 1], workers[end])) ++end;
    mailbox_.multicast(message->clone(), workers[first], workers[end - 1] - workers[first] + 1);
  }
}

void Replay::receive(Message& transfer) {
  const int channel = RecordMessages::get<Transfer>(transfer).channel;
  Supply& supply = record_.supplies[record_.channels.at(Record::key_of_channel(transfer.sender, channel))];
  if (RecordMessages::holds<FailedTransfer>(transfer)) return fail_readers(supply, transfer.value);
  pass_on(supply, transfer.value);
}

void Replay::leave(int output, int iteration, const Value& value) {
  const Outlet& outlet = record_.outlets[output];
  if (outlet.steps == kEveryStep) {
    if (iteration < outlet.published) return;
    bytes_given_ += kMessageCharge + bytes_of(value);
    if (iteration < certain_) return publish({output, iteration, value});
    return unconfirmed_.push_back({output, iteration, value});
  }
  const bool is_last = iteration + outlet.steps >= terms_.length;
  if (!is_last && (terms_.runs_ahead || iteration + outlet.steps < certain_)) return;
  last_values_.push_back({output, iteration, value});
  if (is_last && value.has_buffer() && count_readers(record_.supplies[output], iteration) > 0)
    pinned_later_.insert(&value.buffer());
}

void Replay::publish(const Leaving& leaving) {
  Outlet& outlet = record_.outlets[leaving.output];
  NodeState& node = *outlet.writer->node;
  outlet.published = leaving.iteration + 1;
  blaming(unfolder_.program, node, [&] {
    visit(*outlet.writer, leaving.iteration);
    unfolder_.publish_recorded(node, node.plan->accesses[outlet.access], outlet.member, leaving.value);
  });
}

void Replay::publish_last_values() {
  std::vector<Leaving> values = std::move(last_values_);
  clear();
  // Their readers then run in the order of the columns.
  std::ranges::reverse(values);
  for (const Leaving& leaving : values) {
    if (leaving.iteration + record_.outlets[leaving.output].steps >= terms_.length) publish(leaving);
  }
}

/// For when one more test has passed.
void Replay::confirm() {
  if (certain_ <= terms_.length) unfolder_.pass_test(loop_, first_position_ + certain_ - 1);
  if (failure_ && failure_->iteration < certain_) unfolder_.faults().report_caught(std::exchange(failure_, {})->fault);
  std::erase_if(unconfirmed_,
                [&](const Leaving& leaving) { return leaving.iteration < certain_ && (publish(leaving), true); });
  std::erase_if(last_values_, [&](const Leaving& leaving) {
    return leaving.iteration + record_.outlets[leaving.output].steps < std::min(certain_, terms_.length);
  });
}

void Replay::report(int iteration, CaughtFault fault) {
  if (iteration < certain_) return unfolder_.faults().report_caught(fault);
  if (!failure_ || fault.fault.path < failure_->fault.fault.path) failure_ = {iteration, std::move(fault)};
}

void Replay::expect_holes() {
  if (std::exchange(has_holes_, true)) return;
  for (Operation& operation : record_.operations) operation.is_plain = false;
}

/// Inside a `catch`.
void Replay::fail(Operation& operation, int iteration) {
  if (worker_.is_stopping()) throw;
  activity.fragment.store(nullptr, std::memory_order_relaxed);
  float_mode_of_run.enter();
  const NodeState* culprit = operation.node;
  try {
    visit(operation, iteration);
    frames_.update_values(unfolder_, *operation.node->region);
  } catch (const std::runtime_error&) {  // Then it has not begun, since a call above it has failed.
    for (Region* region = operation.node->region; region != &frames_.iteration(); region = region->up()) {
      try {
        frames_.update(unfolder_, *region);
      } catch (const std::runtime_error&) {
        culprit = region->owner;
      }
    }
  }
  // A test fails only after all before it have passed.
  report(&operation == record_.test ? -1 : iteration, unfolder_.faults().catch_fault(*culprit));
  if (&operation != record_.test) leave_holes(operation);
}

/// For the next value of the supply, which could not be cut.
void Replay::fail_readers(Supply& supply, const Value& cause) {
  for (const Use& use : std::span(supply.uses, supply.use_count)) {
    const int iteration = supply.written + use.distance;
    if (iteration >= terms_.length) continue;
    visit(*use.reader, iteration);
    const NodeState& node = *use.reader->node;
    const auto input = std::find_if(use.reader->inputs, use.reader->inputs_end,
                                    [&](const Input& own) { return own.supply == &supply; });
    const auto access = std::find_if(node.plan->accesses, node.plan->outputs, [&](const AccessPlan& own) {
      return node.region->slots + own.slot == input->slot;
    });
    const int number = access == node.plan->outputs ? -1 : access->number;
    report(iteration, {{path_of(node), blame_text(unfolder_.program, node, cause.text(), number)}});
  }
  Value hole;
  pass_on(supply, hole);
}

bool Replay::is_overdrawn() const {
  return std::ranges::any_of(record_.outlets, [&](const Outlet& outlet) {
    return outlet.steps == kEveryStep && mailbox_.debts().exceeds_ceiling(outlet.writer->node->plan->statement);
  });
}

std::optional<int> Replay::forecast(int most) {
  const Operation& test = *record_.test;
  const std::vector<double>& newer = tested_[terms_.length % 2];
  const std::vector<double>& older = tested_[(terms_.length + 1) % 2];
  if (older.size() != newer.size()) return std::nullopt;
  for (int ahead = 1; ahead <= most; ++ahead) {
    for (std::size_t k = 0; k < newer.size(); ++k) {
      if (newer[k] != 0 && older[k] != 0) *test.inputs[k].slot = Value(newer[k] * std::pow(newer[k] / older[k], ahead));
    }
    frames_.set_counter(first_counter_ + terms_.length + ahead);
    try {
      if (!test.node->plan->evaluate(unfolder_, *test.node->region, nullptr)) return ahead;
    } catch (const std::runtime_error&) {
      return ahead;
    }
  }
  return std::nullopt;
}

}  // namespace frag::rt
