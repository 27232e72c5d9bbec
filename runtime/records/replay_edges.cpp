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
    : worker_(worker),
      unfolder_(worker.unfolder()),
      mailbox_(worker.mailbox()),
      stats_(worker.stats()),
      loop_(loop),
      record_(record),
      long_operation_(unfolder_.workers > 1 ? unfolder_.settings.tuning.worth_stealing : INT64_MAX),
      terms_(terms),
      parcel_(mailbox_),
      imports_(std::move(imports)),
      certain_(record.test == nullptr ? terms.length : 0) {
  record.attach(loop, loop.cursor);
  for (Outlet& outlet : record.outlets) outlet.published = 0;
  bind_arguments();
  start();
}

Replay::~Replay() { clear(); }

/// The variables around the loop may be others than at the last replay.
void Replay::bind_arguments() {
  const Context stopping = unfolder_.stopping();
  for (Operation& operation : record_.operations) {
    const Frames& frames = *operation.frames;
    frames.turn_to(0);
    const NodePlan& plan = *operation.node->plan;
    operation.call = nullptr;
    if (Recorder::current != nullptr) {
      for (Region* region = operation.node->region; region != &frames.iteration(); region = region->up()) {
        if (region->owner->plan->kind == NodeKind::gate) region->owner->missing = 0;
      }
    }
    try {
      if (!operation.needs_frames) frames.update_values(unfolder_, *operation.node->region);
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
  parcel_.send();
  wasted_ = terms_.length;
  terms_ = {terms_.loop, terms_.number + 1, exit_.value_or(0), false};
  log_.undo_from(terms_.length);
  clear();
  start();
}

void Replay::visit(const Operation& operation, int iteration) {
  const Frames& frames = *operation.frames;
  frames.turn_to(iteration);
  frames.iteration().position = frames.position_of(iteration);
  frames.update(unfolder_.stopping(), *operation.node->region);
  if (Recorder::current == nullptr) return;
  const auto give_keys_down_to = [&](const auto& self, Region& region) -> void {
    if (&region != &frames.iteration()) self(self, *region.up());
    give_keys(region);
    // What runs ahead does not wait for the test.
    if (terms_.runs_ahead && region.owner == record_.test->node && !region.owner->plan->has(NodeInfo::kVaries))
      region.keys.cause = loop_.region->keys.cause;
  };
  give_keys_down_to(give_keys_down_to, *operation.node->region);
}

void Replay::restore(const NodeState* fragment) const {
  const auto operation = std::ranges::find(record_.operations, fragment, &Operation::node);
  if (operation == record_.operations.end()) return;
  operation->frames->turn_to(operation->next);
  try {
    operation->frames->update_values(unfolder_, *fragment->region);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the counter is right all the same.
  }
}

void Replay::pass_to_tap(const Tap& tap, int iteration, const Value& value) {
  const bool is_sent =
      tap.channel >= 0 && iteration + tap.least_distance < terms_.length + (record_.test != nullptr ? 1 : 0);
  if (tap.supply < 0 && !is_sent) return;
  Value part;
  try {
    part = tap.is_cut && value.kind() != Value::Kind::unset ? unfolder_.cut_slice(value, tap.cut) : value;
  } catch (const Failure& failure) {
    const Value cause = Value::string(failure.what(), std::strlen(failure.what()));
    if (is_sent) parcel_.add_failure(tap, cause);
    if (tap.supply >= 0) fail_readers(record_.supplies[tap.supply], cause);
    return;
  }
  if (is_sent) {
    bytes_given_ += bytes_of(part) + Int{sizeof(Message)};
    parcel_.add(tap, part);
  }
  if (tap.supply >= 0) pass_on(record_.supplies[tap.supply], part);
}

void Replay::receive(Message& transfer) {
  const bool has_failed = RecordMessages::holds<FailedTransfer>(transfer);
  Parcel::open(transfer, [&](int channel, Value& value) {
    Supply& supply = record_.supplies[record_.channels.at(Record::key_of_channel(transfer.sender, channel))];
    has_failed ? fail_readers(supply, value) : pass_on(supply, value);
  });
}

/// Takes in the mail, as far as it is this replay's transfers. Returns whether that was all.
bool Replay::read_mail() {
  for (mailbox_.collect(); mailbox_.has_collected();) {
    const Message& next = mailbox_.oldest();
    if (next.service != ServiceId::records || !RecordMessages::holds<Transfer>(next)) return false;
    const auto& [loop, number] = RecordMessages::get<Transfer>(next);
    if (loop != terms_.loop || number != terms_.number) return false;
    unfolder_.limits().lookahead.note_work();
    receive(*mailbox_.receive());
  }
  return true;
}

/// For a moment: the way through the scheduler and back would take as long as a message does. But only there does a
/// trace show the wait. Returns whether some has come, and was all for this replay.
bool Replay::wait_for_mail() {
  if (record_.channels.empty() || Recorder::current != nullptr || unfolder_.settings.options.oversubscribed ||
      !unfolder_.queues().ready.empty() || unfolder_.can_unfold() || has_reached(end_census_, terms_.length))
    return false;
  for (int looks = Mailbox::kLooksInARow; looks > 0; --looks) {
    if (mailbox_.watch()) return read_mail();
  }
  return false;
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
  if (certain_ <= terms_.length) unfolder_.pass_test(loop_, record_.test->frames->position_of(certain_ - 1));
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

/// The operation's own node; or a call above it that has failed, so that it has not begun.
const NodeState& Replay::culprit_of(const Operation& operation, int iteration) {
  const Frames& frames = *operation.frames;
  const NodeState* culprit = operation.node;
  try {
    visit(operation, iteration);
    frames.update_values(unfolder_, *operation.node->region);
  } catch (const std::runtime_error&) {
    for (Region* region = operation.node->region; region != &frames.iteration(); region = region->up()) {
      try {
        frames.update(unfolder_, *region);
      } catch (const std::runtime_error&) {
        culprit = region->owner;
      }
    }
  }
  return *culprit;
}

/// Inside a `catch`.
void Replay::fail(Operation& operation, int iteration) {
  if (worker_.is_stopping()) throw;
  activity.fragment.store(nullptr, std::memory_order_relaxed);
  float_mode_of_run.enter();
  // A test fails only after all before it have passed.
  report(&operation == record_.test ? -1 : iteration, unfolder_.faults().catch_fault(culprit_of(operation, iteration)));
  if (&operation != record_.test) leave_holes(operation);
}

/// For the next value of the supply, which could not be cut.
void Replay::fail_readers(Supply& supply, const Value& cause) {
  for (const Use& use : std::span(supply.uses, supply.use_count)) {
    const int iteration = supply.written + use.distance;
    if (iteration >= terms_.length) continue;
    try {
      visit(*use.reader, iteration);
    } catch (const std::runtime_error&) {  // A call above it fails first.
      report(iteration, unfolder_.faults().catch_fault(culprit_of(*use.reader, iteration)));
      continue;
    }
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
  const int span = std::min(terms_.length, 2);  // A residual often falls in steps of two sizes by turns.
  const std::vector<double>& newer = tested_[terms_.length % tested_.size()];
  const std::vector<double>& older = tested_[(terms_.length - span) % tested_.size()];
  if (older.size() != newer.size()) return std::nullopt;
  for (int ahead = 1; ahead <= most; ++ahead) {
    for (std::size_t k = 0; k < newer.size(); ++k) {
      if (newer[k] == 0 || older[k] == 0) continue;
      *test.inputs[k].slot =
          Value(newer[k] * std::pow(std::abs(newer[k] / older[k]), static_cast<double>(ahead) / span));
    }
    test.frames->turn_to(terms_.length + ahead);
    try {
      if (!test.node->plan->evaluate(unfolder_, *test.node->region, nullptr)) return ahead;
    } catch (const std::runtime_error&) {
      return ahead;
    }
  }
  return std::nullopt;
}

}  // namespace frag::rt
