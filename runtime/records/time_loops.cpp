// What each member of a time loop's team does.
#include "runtime/records/time_loops.hpp"

#include <algorithm>

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/records/wavefront.hpp"

namespace frag::rt {
namespace {

/// A replay and its second start have a number each.
Int first_replay_of(Int round) { return 2 * round; }

/// The end of the iterations whose inputs are gathered.
Int end_of_gathered(const Activation& activation) {
  const Loop& loop = *activation.loop;
  return loop.cursor + std::max(loop.plan->time_loop->depth, activation.recording->record->period());
}

}  // namespace

TimeLoops::TimeLoops(Worker& worker) : worker_(worker), unfolder_(worker.unfolder()), mailbox_(worker.mailbox()) {
  unfolder_.replayer = this;
}

// A replay heeds no limit on memory.
bool TimeLoops::is_of_use(const Unfolder& unfolder) {
  const RunOptions& options = unfolder.settings.options;
  return options.records && !options.general_path && options.memory_limit == 0 &&
         std::ranges::any_of(unfolder.program.nodes, [](const NodeInfo& node) { return node.time_loop != nullptr; });
}

Int TimeLoops::first_horizon(const Loop& loop) const {
  constexpr Int kLargestCounter = Int{1} << 60;
  if (std::abs(loop.origin / 2) > kLargestCounter / 2) return INT64_MAX;
  if (loop.region->is_observed) return INT64_MAX;  // The record of the loop around it needs all its iterations.
  if (unfolder_.settings.options.shuffle != 0) return 0;
  // An iteration without loops or calls gains little, so it takes many to pay for a record.
  const Tuning& tuning = unfolder_.settings.tuning;
  const bool nests = loop.plan->has(NodeInfo::kNests);
  if (loop.plan->kind == NodeKind::while_loop) return nests ? 0 : tuning.fewest_flat_recorded;
  return loop.end >= (nests ? tuning.fewest_recorded : tuning.fewest_flat_recorded) ? 0 : INT64_MAX;
}

Activation& TimeLoops::activation_of(Int key) { return activations_.try_emplace(key, Activation{key}).first->second; }

TimeLoops::Statement& TimeLoops::statement_of(const NodePlan& loop) {
  if (const auto known = statements_.find(loop.statement); known != statements_.end()) return known->second;
  const bool moves_columns = worker_.services().find(ServiceId::columns) != nullptr;
  return statements_.try_emplace(loop.statement, Statement{Director(unfolder_, loop, moves_columns)}).first->second;
}

void TimeLoops::note_length(const Loop& loop) {
  constexpr Int kMostInnerSteps = 64;
  if (loop.end <= kMostInnerSteps) return;
  for (const Control* around = loop.region->owner; around != nullptr; around = around->region->owner) {
    if (around->plan->time_loop != nullptr) statement_of(*around->plan).has_long_loop_inside = true;
  }
}

/// For a record. It goes by the ordinary iterations so far, and by whatever else the worker has opened beside them.
bool TimeLoops::is_too_large(const Activation& activation) {
  const Loop& loop = *activation.loop;
  const Int regions = unfolder_.regions_opened() - activation.regions_before;
  const Int iterations = std::max<Int>(loop.cursor - activation.skipped, 1);
  return statement_of(loop).has_long_loop_inside ||
         regions / iterations * activation.decision.period > unfolder_.settings.tuning.most_recorded_regions;
}

void TimeLoops::reach_horizon(Loop& loop) {
  if (loop.activation == nullptr) {
    if (loop.plan->kind != NodeKind::while_loop) note_length(loop);
    if (loop.team.size > 1) give_keys_from_root(*loop.region);
    loop.activation = &activation_of(loop.team.size > 1 ? key_of(loop) : ++private_loops_);
    loop.activation->loop = &loop;
    loop.activation->regions_before = unfolder_.regions_opened();
    if (loop.activation->round > 0) return go_on(*loop.activation);
  }
  Activation& activation = *loop.activation;
  if (activation.stage != Stage::before_horizon) return;
  if (statement_of(loop).is_given_up) {
    activation.decision = {.horizon = INT64_MAX};
    return go_on(activation);
  }
  const bool is_audited = loop.window->room == 0;
  if (loop.unfinished > 0 || loop.is_frozen || is_audited || loop.cursor >= loop.stop) return;
  if (activation.decision.next == Next::observe)
    return is_too_large(activation) ? veto(activation, /*is_outdated=*/false) : observe(activation);
  if (activation.decision.next == Next::gather) return gather(activation);
  activation.stage = Stage::undecided;
  if (loop.team.anchor == unfolder_.id) decide_horizon(activation);
}

/// Towards the horizon of the latest decision.
void TimeLoops::go_on(Activation& activation) {
  activation.stage = Stage::before_horizon;
  Loop* const loop = activation.loop;
  if (loop == nullptr) return;
  loop->horizon = activation.decision.horizon;
  loop->keeps_columns = activation.decision.next != Next::wait;
  if (loop->is_blocked) unfolder_.limits().windows.unblock(*loop);
  unfolder_.limits().lookahead.note_work();
}

void TimeLoops::end(Loop& loop) {
  Activation& activation = *std::exchange(loop.activation, nullptr);
  Statement& statement = statement_of(loop);
  stop_preparing(activation);
  activations_.erase(activation.key);
  if (loop.team.anchor != unfolder_.id) return;
  statement.director.note_count(loop.end - 1);
  decide_others(statement);
}

void TimeLoops::receive(MessagePtr message) {
  if (RecordMessages::holds<Transfer>(*message) || RecordMessages::holds<FailedTransfer>(*message))
    return transfer(std::move(message));
  const auto known = [&](Int key) {
    const auto entry = activations_.find(key);
    return entry == activations_.end() ? nullptr : &entry->second;
  };
  RecordMessages::visit(
      *message, [](const Transfer&) {}, [](const FailedTransfer&) {}, [&](const Decision& decision) { obey(decision); },
      [&](const Vote& vote) { count_vote(activation_of(vote.loop), vote); }, [&](const Veto& body) { hear_veto(body); },
      [&](const Questions& body) { answer(activation_of(body.loop), std::move(message)); },
      [&](const Answers& body) {
        Activation* const activation = known(body.loop);
        if (activation == nullptr || activation->round != body.round || activation->stage != Stage::linking) return;
        activation->builder->take_answers(message->sender, message->indices());
        if (--activation->answers_due == 0) finish_record(*activation);
      });
}

void TimeLoops::obey(const Decision& decision) {
  Activation& activation = activation_of(decision.loop);
  if (decision.replay_end == 0) {
    // The anchor's decisions come in their order, so the record that it names is still the latest here too.
    const auto named = std::ranges::find(recordings_, decision.record, &Recording::id);
    const bool gathers = decision.next == Next::gather;
    if (gathers && named == recordings_.end()) fail("internal error: a loop is to use a record that a worker lacks");
    activation.postponed.emplace_back(decision, gathers ? *named : nullptr);
    if (activation.stage < Stage::queued) obey_postponed(activation);
    return;
  }

  ++activation.round;
  activation.decision = decision;
  Loop& loop = *activation.loop;
  Recording& recording = *activation.recording;
  if (std::exchange(activation.builder, nullptr) != nullptr) publish(activation.recording);
  statement_of(loop).times_in_the_way = 0;
  std::erase(recording.gathering, &activation);
  activation.stage = Stage::queued;
  loop.keeps_columns = loop.is_replaying = true;
  loop.replayed = decision.replay_end;
  while (loop.waiting.has_due(loop.replayed - 1)) activation.waiting.push_back(loop.waiting.pop());
  for (MessagePtr& message : std::exchange(activation.waiting, {})) {
    const Int position = message->due;
    pass_over(loop, position, std::move(message));
  }
  recording.is_busy ? recording.queued.push_back(&activation) : begin_replay(activation);
}

void TimeLoops::obey_postponed(Activation& activation) {
  for (auto& [decision, recording] : std::exchange(activation.postponed, {})) {
    ++activation.round;
    stop_preparing(activation);
    activation.decision = decision;
    activation.recording = std::move(recording);
    go_on(activation);
  }
  if (const std::optional<Veto> veto = std::exchange(activation.postponed_veto, {})) hear_veto(*veto);
}

/// The loop gets back what has been taken from it.
void TimeLoops::stop_preparing(Activation& activation) {
  if (std::erase(observing_, &activation) > 0) unfolder_.is_observing = !observing_.empty();
  if (activation.loop == nullptr) return;
  std::erase(statement_of(*activation.loop).undecided, &activation);
  if (activation.recording != nullptr) std::erase(activation.recording->gathering, &activation);
  for (MessagePtr& message : std::exchange(activation.waiting, {})) {
    const Int position = message->due;
    activation.loop->waiting.push(position, std::move(message));
  }
  activation.observed.clear();
  activation.builder.reset();
  activation.imports.clear();
}

void TimeLoops::observe(Activation& activation) {
  Loop& loop = *activation.loop;
  activation.stage = Stage::observing;
  activation.writers.clear();
  if (loop.team.size > 1) observing_.push_back(&activation);
  unfolder_.is_observing = !observing_.empty();
  unfolder_.skip_to(loop, loop.cursor);
  const int period = activation.decision.period;
  activation.observed.resize(period);
  loop.horizon += period;
  for (int phase = 0; phase < period; ++phase) unfolder_.open_observed(loop);
}

void TimeLoops::hear_from(int worker) {
  for (Activation* const activation : observing_) {
    if (worker != unfolder_.id && activation->loop->team.contains(worker)) activation->writers.insert(worker);
  }
}

void TimeLoops::adopt(Loop& loop, Region& iteration) {
  Activation& activation = *loop.activation;
  auto frames = std::make_unique<Frames>(iteration);
  std::vector<std::unique_ptr<Frames>>& observed = activation.observed;
  const Int phase = iteration.position - (loop.horizon - std::ssize(observed));
  if (activation.stage != Stage::observing || phase < 0 || loop.cursor == loop.end) return;
  observed[phase] = std::move(frames);
  if (phase + 1 < std::ssize(observed)) return;
  std::erase(observing_, &activation);
  unfolder_.is_observing = !observing_.empty();
  activation.stage = Stage::linking;
  activation.builder = std::make_unique<RecordBuilder>(unfolder_, worker_.timings(), loop, std::exchange(observed, {}));
  if (!activation.builder->is_sound()) return veto(activation, /*is_outdated=*/false);
  for (MessagePtr& questions : std::exchange(activation.questions, {})) answer(activation, std::move(questions));

  const std::vector<Int> questions = activation.builder->questions();
  activation.answers_due = questions.empty() ? 0 : static_cast<int>(activation.writers.size());
  if (activation.answers_due == 0) return finish_record(activation);
  for (const int writer : activation.writers)
    mailbox_.send(RecordMessages::make(Questions{activation.key, activation.round}, {}, questions), writer);
}

void TimeLoops::answer(Activation& activation, MessagePtr questions) {
  const Int round = RecordMessages::get<Questions>(*questions).round;
  if (round < activation.round) return;
  if (round > activation.round || activation.builder == nullptr)
    return activation.questions.push_back(std::move(questions));
  if (!activation.builder->is_sound()) return;
  const std::vector<Int> answers = activation.builder->answer(questions->sender, questions->indices());
  mailbox_.send(RecordMessages::make(Answers{activation.key, round}, {}, answers), questions->sender);
}

void TimeLoops::finish_record(Activation& activation) {
  Loop& loop = *activation.loop;
  std::shared_ptr<Record> record = activation.builder->finish();
  if (record == nullptr) return veto(activation, /*is_outdated=*/false);
  // `mix` adds its arguments, and the keys of private loops are as small as rounds are.
  const Int id = trace::mix(trace::mix(activation.key, 0), activation.round);
  activation.recording = std::make_shared<Recording>(Recording{id, loop.plan->statement, loop.team, std::move(record)});
  if (loop.team.anchor == unfolder_.id) {
    const int period = activation.decision.period;
    activation.recording->profile = {Conditions(loop),
                                     statement_of(loop).director.shapes_at(loop, loop.horizon - period, period)};
  }
  activation.decision.horizon = loop.horizon;
  activation.decision.next = Next::gather;
  go_on(activation);
}

/// For the next activations.
void TimeLoops::publish(const std::shared_ptr<Recording>& recording) {
  std::erase_if(recordings_, [&](const std::shared_ptr<Recording>& old) {
    return old->statement == recording->statement && old->team.is_same_as(recording->team);
  });
  recordings_.push_back(recording);
}

void TimeLoops::veto(Activation& activation, bool is_outdated) {
  activation.stage = Stage::undecided;
  mailbox_.send(RecordMessages::make(Veto{activation.key, activation.round, is_outdated}),
                activation.loop->team.anchor);
}

void TimeLoops::gather(Activation& activation) {
  Loop& loop = *activation.loop;
  activation.stage = Stage::gathering;
  unfolder_.skip_to(loop, loop.cursor);
  activation.due_at_stall = activation.imports_due = activation.recording->record->import_count;
  activation.imports.assign(activation.imports_due, {});
  activation.previewed = 0;
  while (loop.waiting.has_due(end_of_gathered(activation) - 1)) activation.waiting.push_back(loop.waiting.pop());
  activation.recording->gathering.push_back(&activation);
  preview(activation);
}

void TimeLoops::keep(Loop& loop, Int position, MessagePtr message) {
  Activation& activation = *loop.activation;
  const bool gathers = activation.stage == Stage::gathering || activation.stage == Stage::voted;
  if (!gathers || position >= end_of_gathered(activation)) return pass_over(loop, position, std::move(message));
  message->due = position;
  activation.waiting.push_back(std::move(message));
  preview(activation);
}

/// Leaves the value waiting for what it is meant for after the replayed iterations, if anything.
void TimeLoops::pass_over(Loop& loop, Int position, MessagePtr message) {
  if (position < loop.replayed && message->has(Header::kRepeats)) {
    const Range& positions = RouteMessages::get<Resume>(*message).positions;
    const Int next = position + (loop.replayed - position + positions.step - 1) / positions.step * positions.step;
    if (next <= positions.last) position = next;
  }
  position < loop.replayed ? mailbox_.discard(std::move(message))
                           : unfolder_.leave_waiting(loop, position, std::move(message));
}

/// Also a worker that has voted passes previews on.
void TimeLoops::preview(Activation& activation) {
  if (activation.recording->is_busy || (activation.stage != Stage::gathering && activation.stage != Stage::voted))
    return;
  Loop& loop = *activation.loop;
  Record& record = *activation.recording->record;
  record.attach(loop, loop.cursor);
  preview_ = {&activation};
  try {
    while (activation.previewed < activation.waiting.size()) {
      const Message& message = *activation.waiting[activation.previewed++];
      const Range positions =
          message.has(Header::kRepeats) ? RouteMessages::get<Resume>(message).positions : Range{0, message.due};
      for (Int position = message.due; position <= positions.last && position < end_of_gathered(activation);
           position += positions.step) {
        const auto [iteration, phase] = std::div(static_cast<int>(position - loop.cursor), record.period());
        const Frames& frames = *record.frames[phase];
        preview_.iteration = iteration;
        frames.turn_to(iteration);
        unfolder_.preview(frames.iteration(), message);
      }
    }
  } catch (const std::runtime_error&) {  // An ordinary iteration will tell.
    preview_.flaw = Preview::Flaw::failure;
  }
  const Preview::Flaw flaw = std::exchange(preview_, {}).flaw;
  if (activation.stage != Stage::gathering) return;
  if (flaw != Preview::Flaw::none) return veto(activation, flaw == Preview::Flaw::outdated_record);
  if (activation.imports_due > 0) return;
  activation.stage = Stage::voted;
  Vote vote = activation.recording->last_replay;
  activation.recording->last_replay.is_overdrawn = false;
  vote.loop = activation.key;
  vote.round = activation.round;
  count_vote(activation, vote);
}

void TimeLoops::feed(const NodeState& reader, int input, Int member, const RoutedValue& routed) {
  Activation& activation = *preview_.activation;
  const Inlet* const inlet = activation.recording->record->find_inlet(reader, input, member);
  if (inlet == nullptr || (inlet->kind == Inlet::Kind::arc && preview_.iteration >= inlet->distance)) return;
  Value& import = activation.imports[inlet->first_import + (inlet->kind == Inlet::Kind::arc ? preview_.iteration : 0)];
  if (import.kind() != Value::Kind::unset) return;
  if (routed.failed || (inlet->kind == Inlet::Kind::steering && !is_same_value(*routed.value, inlet->slot()))) {
    preview_.flaw = routed.failed ? Preview::Flaw::failure : Preview::Flaw::outdated_record;
    return;
  }
  import = *routed.value;
  --activation.imports_due;
}

/// A child's may come before the decision that it answers.
void TimeLoops::count_vote(Activation& activation, const Vote& vote) {
  Vote& tally = activation.tally;
  if (vote.round < std::max(activation.round, tally.round)) return;
  if (vote.round > tally.round || activation.votes == 0) {
    tally = {vote.loop, vote.round};
    activation.votes = 0;
  }
  tally.work += vote.work;
  tally.most_work = std::max(tally.most_work, vote.most_work);
  tally.most_bytes = std::max(tally.most_bytes, vote.most_bytes);
  tally.is_overdrawn = *tally.is_overdrawn || *vote.is_overdrawn;
  ++activation.votes;
  if (activation.stage != Stage::voted || activation.round != vote.round) return;
  const Tree tree = unfolder_.tree_over(activation.loop->team);
  if (activation.votes <= tree.children(unfolder_.id)) return;
  activation.votes = 0;
  if (tree.root == unfolder_.id) return decide_replay(activation, Vote(tally));
  mailbox_.send(RecordMessages::make(tally), tree.parent(unfolder_.id));
  mailbox_.clock().hurry();
}

void TimeLoops::begin_replay(Activation& activation) {
  Loop& loop = *activation.loop;
  Record& record = *activation.recording->record;
  const Settings& settings = unfolder_.settings;
  if (record.band == 0) {
    const std::uint64_t dice = trace::mix(static_cast<Int>(settings.options.shuffle), unfolder_.id);
    const bool shuffles = settings.options.shuffle != 0;
    const bool descends = shuffles ? (dice & 4) != 0 : loop.team.size > 1 && (unfolder_.id - loop.team.first) % 2 == 0;
    Parcel::set_sizes(record);
    plan_wavefront(record, activation.imports,
                   {unfolder_.cache_bytes, settings.options.wavefront_bytes,
                    shuffles ? 1 + static_cast<int>(dice % 4) : settings.tuning.deepest_band, descends});
  }
  activation.stage = Stage::replaying;
  activation.recording->is_busy = true;
  activation.replay_start = now_in_nanoseconds();
  const Replay::Terms terms{activation.key, first_replay_of(activation.round),
                            static_cast<int>(loop.replayed - loop.cursor) / record.period(),
                            activation.decision.runs_ahead};
  activation.replay = std::make_unique<Replay>(worker_, loop, record, std::exchange(activation.imports, {}), terms);
  replaying_.push_back(&activation);
  unfolder_.queues().can_replay = true;
  for (MessagePtr& message : std::exchange(activation.early_transfers, {})) transfer(std::move(message));
}

void TimeLoops::transfer(MessagePtr message) {
  const auto& body = RecordMessages::get<Transfer>(*message);
  Activation* activation = replaying_.empty() ? nullptr : replaying_.front();
  if (activation == nullptr || activation->key != body.loop) {
    const auto entry = activations_.find(body.loop);
    if (entry == activations_.end()) return;
    activation = &entry->second;
  }
  if (Replay* const replay = activation->replay.get(); replay != nullptr && replay->terms().number == body.replay) {
    replay->receive(*message);
    unfolder_.queues().can_replay = true;
  } else if (body.replay > (replay != nullptr ? replay->terms().number : first_replay_of(activation->round) + 1) ||
             (activation->stage == Stage::queued && body.replay >= first_replay_of(activation->round))) {
    activation->early_transfers.push_back(std::move(message));
  }
}

void TimeLoops::replay(bool helper) {
  for (Activation* const activation : replaying_) {
    Replay& replay = *activation->replay;
    const Int number = replay.terms().number;
    const bool has_worked = replay.work(helper, /*is_alone=*/replaying_.size() == 1);
    if (replay.terms().number != number) {
      for (MessagePtr& message : std::exchange(activation->early_transfers, {})) transfer(std::move(message));
    }
    const bool is_over = replay.is_over();
    if (!has_worked && !is_over) continue;
    unfolder_.queues().can_replay = is_over || replaying_.size() > 1 || replay.may_go_on();
    if (is_over) finish_replay(*activation);
    return;
  }
  unfolder_.queues().can_replay = false;
}

void TimeLoops::find_work() {
  for (Activation* const activation : replaying_) unfolder_.queues().can_replay |= activation->replay->recall();
}

void TimeLoops::finish_replay(Activation& activation) {
  constexpr int kFarthestForecast = 256;
  Loop& loop = *activation.loop;
  const std::shared_ptr<Recording> recording = activation.recording;
  std::unique_ptr<Replay> replay = std::move(activation.replay);
  std::erase(replaying_, &activation);
  const int period = recording->record->period();
  const Int length = Int{replay->terms().length} * period;
  const Int attempted = length + replay->iterations_wasted();
  worker_.stats().iterations_replayed += loop.team.anchor == unfolder_.id ? length : 0;
  worker_.stats().iterations_undone += loop.team.anchor == unfolder_.id ? replay->iterations_wasted() : 0;
  if (length > 0) {
    recording->last_replay = {.work = replay->work_done(),
                              .most_work = replay->work_done(),
                              .most_bytes = replay->bytes_given() / attempted,
                              .is_overdrawn = replay->is_overdrawn()};
  }
  if (std::optional<Profile>& profile = recording->profile; profile && length > 0) {
    profile->band = recording->record->band * period;
    profile->columns = recording->record->column_count;
    profile->replayed += length;
    profile->last_length = attempted;
    profile->last_time = now_in_nanoseconds() - activation.replay_start;
    statement_of(loop).director.note_replay(length, replay->iterations_wasted(), activation.decision.runs_ahead,
                                            profile->last_time);
    if (!replay->exit() && loop.plan->time_loop->runs_ahead != nullptr)
      activation.forecast = replay->forecast(kFarthestForecast);
  }

  activation.skipped += length;
  loop.is_replaying = false;
  if (replay->has_failed()) ++loop.region->pending;  // What is around the loop must never seem to have succeeded.
  if (replay->exit()) {
    unfolder_.end_replayed_while(loop, loop.cursor + length);
  } else {
    unfolder_.skip_to(loop, loop.replayed);
  }
  go_on(activation);
  if (loop.oldest < loop.end) obey_postponed(activation);
  replay->publish_last_values();
  replay.reset();
  if (loop.oldest == loop.end) unfolder_.finish_loop(loop);

  recording->is_busy = false;
  if (!recording->queued.empty()) {
    Activation& next = *recording->queued.front();
    recording->queued.pop_front();
    return begin_replay(next);
  }
  // Each may begin a replay, which takes it off the list.
  for (Activation* const other : std::vector(recording->gathering)) preview(*other);
}

bool TimeLoops::allow_copies() {
  bool waits = false;
  for (Activation* const activation : replaying_) waits |= activation->replay->allow_copies();
  return waits;
}

}  // namespace frag::rt
