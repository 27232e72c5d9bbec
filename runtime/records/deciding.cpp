// What the anchor of a time loop's team does.
#include <algorithm>

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/records/time_loops.hpp"

namespace frag::rt {
namespace {

constexpr int kMostTimesInTheWay = 3;

/// The first position that no worker opens on this decision. One may be observing while another is far behind.
Int end_of_opened(const Decision& decision) {
  return decision.horizon + (decision.next == Next::observe ? *decision.period : 0);
}

bool is_making_record(const Activation& activation) {
  return activation.builder != nullptr || activation.decision.next == Next::observe;
}

}  // namespace

void TimeLoops::announce(const Activation& activation, Decision decision, Director::Horizon horizon) {
  decision.loop = activation.key;
  decision.horizon = horizon.position;
  decision.next = horizon.next;
  decision.period = horizon.period;
  if (activation.loop->team.size > 1) {
    unfolder_.multicast(RecordMessages::make(decision), activation.loop->team);
    mailbox_.clock().hurry();
  }
  obey(decision);
}

void TimeLoops::decide_horizon(Activation& activation) {
  const Loop& loop = *activation.loop;
  if (loop.is_frozen) {  // It comes here again with its new map.
    activation.stage = Stage::before_horizon;
    return;
  }
  Statement& statement = statement_of(loop);
  const auto latest = std::ranges::find_if(recordings_, [&](const std::shared_ptr<Recording>& recording) {
    return recording->statement == loop.plan->statement && loop.team.is_same_as(recording->team);
  });
  Recording* const recording = latest != recordings_.end() ? latest->get() : nullptr;
  const Profile* profile = recording != nullptr && recording->profile ? &*recording->profile : nullptr;
  if (profile != nullptr && !(profile->conditions == Conditions(loop))) {
    if (latest->use_count() == 1) {
      if (profile->replayed < unfolder_.settings.tuning.fewest_recorded) statement.director.note_vain_record();
      recording->profile.reset();
    }
    profile = nullptr;
  }

  // Loops in later iterations of one around them open long before their values come. They can use this record.
  const auto is_ahead = [&](const auto& entry) {
    const Activation& other = entry.second;
    return other.loop != nullptr && other.loop->plan == loop.plan && loop.team.is_same_as(other.loop->team) &&
           is_making_record(other);
  };
  const auto is_in_sequence = [&] {
    const Control* around = loop.region->owner;
    while (around != nullptr && !around->plan->is_loop()) around = around->region->owner;
    return around != nullptr && around->plan->spread == Spread::none;
  };
  if (profile == nullptr && is_in_sequence() && std::ranges::any_of(activations_, is_ahead))
    return statement.undecided.push_back(&activation);
  announce(activation, {.record = profile != nullptr ? recording->id : 0},
           statement.director.find_horizon(loop, loop.cursor, profile));
}

void TimeLoops::decide_others(Statement& statement) {
  for (Activation* const activation : std::exchange(statement.undecided, {})) decide_horizon(*activation);
}

void TimeLoops::decide_replay(Activation& activation, const Vote& vote) {
  const Loop& loop = *activation.loop;
  Statement& statement = statement_of(loop);
  Recording& recording = *activation.recording;
  const Profile* const profile = recording.profile ? &*recording.profile : nullptr;
  const auto [length, runs_ahead] =
      profile == nullptr
          ? Director::Stretch{}
          : statement.director.choose_stretch(loop, *profile, vote, std::exchange(activation.forecast, {}));
  if (length == 0) {
    announce(activation, {},
             {loop.cursor + std::max(unfolder_.settings.tuning.fewest_recorded, loop.cursor / 2), Next::wait});
  } else {
    announce(activation, {.replay_end = loop.cursor + length, .runs_ahead = runs_ahead, .record = recording.id},
             statement.director.find_horizon(loop, loop.cursor + length, profile));
  }
  decide_others(statement);
}

void TimeLoops::hear_veto(const Veto& veto) {
  const auto entry = activations_.find(veto.loop);
  if (entry == activations_.end() || entry->second.round != veto.round) return;
  Activation& activation = entry->second;
  if (activation.stage >= Stage::queued) {
    activation.postponed_veto = veto;
    return;
  }
  const Loop& loop = *activation.loop;
  Statement& statement = statement_of(loop);
  Recording* const recording = activation.recording.get();
  const bool was_of_use =
      recording != nullptr &&
      (!recording->profile || recording->profile->replayed >= unfolder_.settings.tuning.fewest_recorded);
  if (!veto.is_outdated || !was_of_use) statement.director.note_vain_record();
  if (recording != nullptr) recording->profile.reset();
  announce(activation, {}, statement.director.find_horizon(loop, end_of_opened(activation.decision), nullptr));
  decide_others(statement);
}

bool TimeLoops::has_gathered_more(int statement) {
  bool has_more = false;
  for (auto& [key, activation] : activations_) {
    if (activation.stage == Stage::gathering && activation.loop->plan->statement == statement)
      has_more |= std::exchange(activation.due_at_stall, activation.imports_due) != activation.imports_due;
  }
  return has_more;
}

bool TimeLoops::is_hopeless(int statement) const {
  const auto known = statements_.find(statement);
  return known != statements_.end() && known->second.times_in_the_way >= kMostTimesInTheWay;
}

bool TimeLoops::wind_down() {
  bool goes_on = !std::exchange(winds_down_, true);
  for (const NodePlan& node : unfolder_.plan.nodes()) {
    if (goes_on && node.time_loop != nullptr) give_way(node.statement, /*for_good=*/true);
  }
  for (Activation* const activation : replaying_) goes_on |= activation->replay->wind_down();
  unfolder_.queues().can_replay = !replaying_.empty();
  return goes_on;
}

void TimeLoops::give_way(int statement, bool for_good) {
  std::vector<Activation*> chosen;
  for (auto& [key, activation] : activations_) {
    const Loop* const loop = activation.loop;
    if (loop != nullptr && loop->plan->statement == statement && loop->horizon < loop->end &&
        activation.stage < Stage::queued)
      chosen.push_back(&activation);
  }
  Statement& loops = statement_of(unfolder_.plan.nodes()[statement]);
  loops.is_given_up |= for_good;
  if (std::ranges::any_of(
          chosen, [](const Activation* activation) { return activation->loop->cursor == activation->loop->horizon; }))
    ++loops.times_in_the_way;
  for (Activation* const activation : chosen) {
    if (loops.is_given_up) {
      stop_preparing(*activation);
      activation->decision = {.horizon = INT64_MAX};
      go_on(*activation);
    } else if (activation->loop->team.anchor == unfolder_.id) {
      const Int more = unfolder_.settings.tuning.fewest_recorded << loops.times_in_the_way;
      const Int opened = std::max(activation->loop->horizon, end_of_opened(activation->decision));
      announce(*activation, {}, {opened + more, Next::wait});
    }
  }
}

}  // namespace frag::rt
