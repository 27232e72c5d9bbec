#include "runtime/records/director.hpp"

#include <algorithm>

#include "runtime/dataflow/checkpointer.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/records/record.hpp"

namespace frag::rt {
namespace {

constexpr Int kLongestLook = 4096;  // Over iterations that cannot be replayed.
constexpr Int kLongestReplay = Int{1} << 24;

/// Rounded up to whole periods.
Int in_periods(Int iterations, std::span<const Int> shapes) {
  return (iterations + std::ssize(shapes) - 1) / std::ssize(shapes) * std::ssize(shapes);
}

bool is_rotation(std::vector<Int> shapes, const std::vector<Int>& others) {
  for (std::size_t turns = 0; turns < shapes.size() && shapes != others; ++turns)
    std::rotate(shapes.begin(), shapes.begin() + 1, shapes.end());
  return shapes == others;
}

}  // namespace

Conditions::Conditions(const Loop& loop) {
  const Map* const map = loop.own_map != nullptr ? loop.own_map : loop.region->map;
  numbers_ = {loop.team.anchor, map != nullptr ? map->serial : 0, loop.region->sees_stored ? 1 : 0};
  const TimeLoopInfo& info = *loop.plan->time_loop;
  for (const auto [up, slot] : info.steering) values_.push_back(ancestor_of(*loop.region, up).slots[slot]);
  // Which of the names are parts of one, and so may have elements in common.
  std::vector<NameBinding> names;
  for (const WrittenName& written : info.written) {
    if (written.is_parameter) names.push_back(ancestor_of(*loop.region, written.up).names()[written.name]);
  }
  for (const NameBinding& name : names) {
    const auto is_same = [&](const NameBinding& other) { return other.scope == name.scope && other.name == name.name; };
    numbers_.insert(numbers_.end(), {std::ranges::find_if(names, is_same) - names.begin(), name.name->stored ? 1 : 0,
                                     static_cast<Int>(name.name->check)});
    if (std::ranges::count_if(names, is_same) > 1)
      numbers_.insert(numbers_.end(), name.prefix, name.prefix + name.prefix_size);
  }
}

bool operator==(const Conditions& a, const Conditions& b) {
  return a.numbers_ == b.numbers_ && std::ranges::equal(a.values_, b.values_, is_same_value);
}

Director::Director(const Unfolder& unfolder, const NodePlan& loop, bool moves_columns)
    : unfolder_(unfolder),
      tuning_(unfolder.settings.tuning),
      info_(*loop.time_loop),
      moves_columns_(moves_columns && !unfolder.settings.options.repeatable),
      shuffles_(unfolder.settings.options.shuffle != 0),
      dice_(trace::mix(static_cast<Int>(unfolder.settings.options.shuffle), loop.statement)),
      duration_(moves_columns ? tuning_.shortest_survey : tuning_.longest_survey),
      rest_(tuning_.longest_survey) {
  // What a debugging option shows must be certain.
  if (info_.runs_ahead == nullptr || unfolder.settings.hooks.inspector != nullptr) return;
  try {
    may_run_ahead_ = info_.runs_ahead(unfolder).integer() != 0;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a hint changes no result, and no verdict.
  }
}

Int Director::shape_at(const Loop& loop, Int position) const try {
  return info_.shape(unfolder_, *loop.region, loop.counter_at(position));
} catch (const std::runtime_error&) {
  return kIrregular;
}

std::vector<Int> Director::shapes_at(const Loop& loop, Int position, int count) const {
  std::vector<Int> shapes(count);
  for (Int& shape : shapes) shape = shape_at(loop, position++);
  return shapes;
}

/// For how many iterations from there on the shapes repeat, in whole periods.
Int Director::stretch_at(const Loop& loop, Int position, std::span<const Int> shapes, Int most) const {
  most = std::min(most, loop.end - position);
  if (!info_.has_many_shapes) return most;
  Int length = 0;
  for (; length + std::ssize(shapes) <= most; length += std::ssize(shapes)) {
    for (Int at = position + length; const Int shape : shapes) {
      if (shape_at(loop, at++) != shape) return length;
    }
  }
  return length;
}

/// The shortest run of shapes from there on that repeats often enough to be worth a record, or else just the first.
std::vector<Int> Director::find_period(const Loop& loop, Int position) const {
  // A record has one test, so the period of a `while` is 1.
  const bool may_be_longer = info_.has_many_shapes && loop.plan->kind != NodeKind::while_loop;
  std::vector<Int> shapes;
  while (may_be_longer && std::ssize(shapes) < kLongestPeriod) {
    if (shapes.emplace_back(shape_at(loop, position + std::ssize(shapes))) == kIrregular) break;
    const Int enough =
        shuffles_ ? 3 * std::ssize(shapes) + 2 : tuning_.fewest_recorded * std::max<Int>(std::ssize(shapes), 2);
    if (stretch_at(loop, position, shapes, in_periods(enough, shapes)) >= enough) return shapes;
  }
  return {shape_at(loop, position)};
}

Director::Horizon Director::find_horizon(const Loop& loop, Int from, const Profile* known) {
  if (const Int rest = rests_until_ == 0 ? 0 : rests_until_ - now_in_nanoseconds(); rest > 0)
    return {from + std::clamp<Int>(rest / (iteration_time_ + 1), tuning_.fewest_recorded, kLongestReplay), Next::wait};
  if (shuffles_ && dice_() % 8 == 0) return {from + 1 + static_cast<Int>(dice_() % 3), Next::wait};

  const Int shortest = std::max(info_.depth, shuffles_ ? 1 : 3);
  const Int fewest = shuffles_ ? 0 : tuning_.fewest_recorded;
  const Int start = known != nullptr ? from : from + patience_;
  // A `while` may end at any time.
  const Int look = loop.plan->kind == NodeKind::while_loop ? std::min(kLongestLook, from + fewest + 1) : kLongestLook;
  Int position = start;
  Int next_search = start;  // For a period. One in vain costs a hundred shapes.
  while (position < std::min(loop.end, start + look)) {
    if (known != nullptr && stretch_at(loop, position, known->shapes, in_periods(shortest, known->shapes)) >= shortest)
      return {position, Next::gather};
    const bool searches = position >= next_search;
    const std::vector<Int> shapes = searches ? find_period(loop, position) : shapes_at(loop, position, 1);
    const auto period = static_cast<int>(shapes.size());
    // The values that an observed iteration reads must come from iterations like it.
    const Int lead = in_periods(info_.depth, shapes);
    const Int needed = lead + period + in_periods(shortest + (known != nullptr ? fewest : 0), shapes);
    const bool is_regular = shapes.front() != kIrregular;
    const Int length = stretch_at(loop, position, shapes, is_regular ? needed : look);
    // Out of step with the known period, it comes to that in a few iterations.
    const bool is_known = known != nullptr && period > 1 && is_rotation(shapes, known->shapes);
    if (is_regular && !is_known && length >= needed && loop.end - position >= fewest)
      return {position + lead, Next::observe, period};
    if (!is_regular || (searches && period == 1)) next_search = position + (is_regular ? fewest * fewest : 0);
    position += period > 1 ? 1 : length;
  }
  return {position, Next::wait};
}

bool Director::should_rest(const Loop& loop, const Profile& profile, const Vote& vote) {
  if (!moves_columns_ || profile.columns < 2 || loop.team.size != unfolder_.everyone().size) return false;
  // If even the busiest is mostly doing something else, its columns are not what the others wait for.
  const bool is_uneven =
      2 * vote.most_work > profile.last_time &&
      static_cast<double>(vote.most_work * loop.team.size) > tuning_.uneven_load * static_cast<double>(vote.work);
  uneven_time_ = is_uneven ? uneven_time_ + std::min(profile.last_time, tuning_.shortest_survey) : 0;
  duration_ = is_uneven ? tuning_.shortest_survey : std::min(2 * duration_, tuning_.longest_survey);
  if (duration_ == tuning_.longest_survey) rest_ = tuning_.longest_survey;
  if (uneven_time_ < tuning_.uneven_surveys * tuning_.shortest_survey) return false;
  uneven_time_ = 0;
  rests_until_ = now_in_nanoseconds() + std::exchange(rest_, 2 * rest_);
  return true;
}

/// It lasts for some bands, so that their ends and its copy cost little; but not for long, since it holds up audits and
/// moves.
Int Director::longest_replay(const Profile& profile) const {
  const Int bands = may_run_ahead_ ? 16 : 4;
  constexpr Int kWithoutAClock = 256;
  if (profile.last_length == 0) return std::max(2, info_.depth);
  if (unfolder_.settings.options.repeatable) return kWithoutAClock;
  const Int of_bands =
      uneven_time_ > 0 ? 0 : std::min(bands * profile.band, tuning_.audit_period / (iteration_time_ + 1));
  Int length = std::max(duration_ / (iteration_time_ + 1), of_bands);
  if (unfolder_.checkpointer != nullptr)
    length = std::min(length, unfolder_.checkpointer->time_to_spare() / (iteration_time_ + 1));
  length = std::max<Int>(length, 2);
  return length > profile.band ? length - length % profile.band : length;
}

/// Its copies cost more than it gains if the data fit the cache and reductions are quick. Now and then it tries the
/// slower way, in case that has changed.
bool Director::does_running_ahead_pay() {
  constexpr int kFirstTrials = 4;  // The very first also pay for fresh memory.
  constexpr int kChoicesBetweenTrials = 64;
  const auto [plain, ahead] = paces_;
  if (unfolder_.settings.options.repeatable || plain == 0 || replays_ahead_ < kFirstTrials) return true;
  return (ahead < plain) != (++choices_ % kChoicesBetweenTrials == 0);
}

/// How many more iterations of a `while` are likely to pass. To guess too few costs one more copy, and too many all the
/// iterations of the guess. So only a short way is gone at once, and a long one in steps that shrink.
Int Director::guess(Int done, std::optional<int> forecast) const {
  constexpr Int kShareOfWaste = 5;
  constexpr Int kShortWay = 12;
  constexpr Int kSurelyForecast = 8;
  constexpr Int kShareInDoubt = 8;  // Of the usual count, even if that has not changed.
  if (kShareOfWaste * wasted_ > useful_) return 0;
  const Int usual = std::min(counts_[0], counts_[1]);
  if (usual > done && usual <= kShortWay) return usual - done;
  const Int safe = usual - usual / kShareInDoubt - 2 * std::abs(counts_[0] - counts_[1]) - done;
  if (!forecast) return std::max(done / (kShareOfWaste - 1), done == 0 ? usual / kShareOfWaste : safe);
  const Int foreseen = *forecast <= kSurelyForecast ? *forecast : *forecast - *forecast / 4;
  return std::min(foreseen, std::max(2 * done, safe));
}

Director::Stretch Director::choose_stretch(const Loop& loop, const Profile& profile, const Vote& vote,
                                           std::optional<int> forecast) {
  constexpr Int kShortestAhead = 2;
  constexpr Int kBetweenGuesses = 4;
  constexpr Int kLeastLook = 64;
  iteration_time_ = profile.last_time / std::max<Int>(profile.last_length, 1);
  // Nothing else keeps a worker from running ahead of those who read its values.
  const Int period = std::ssize(profile.shapes);
  const Int affordable = tuning_.credit_bytes / (vote.most_bytes + 1) / period * period;
  if (vote.is_overdrawn || affordable < 2 || should_rest(loop, profile, vote)) return {0, false};
  Stretch stretch{std::min({longest_replay(profile), affordable, kLongestReplay}), false};
  if (shuffles_) {
    stretch = {1 + static_cast<Int>(dice_() % 6), may_run_ahead_ && dice_() % 4 != 0};
  } else if (may_run_ahead_ && does_running_ahead_pay()) {
    const Int guessed = guess(loop.cursor, forecast);
    stretch.runs_ahead = guessed >= kShortestAhead;
    stretch.length =
        std::min(stretch.length, stretch.runs_ahead ? guessed : std::max(kBetweenGuesses, loop.cursor / 4));
  } else if (loop.plan->kind == NodeKind::while_loop && info_.has_many_shapes) {
    stretch.length = std::min(stretch.length, std::max(kLeastLook, loop.cursor));
  }
  stretch.length = stretch_at(loop, loop.cursor, profile.shapes, in_periods(stretch.length, profile.shapes));
  return stretch;
}

void Director::note_vain_record() { patience_ = std::clamp(4 * patience_, tuning_.fewest_recorded, kLongestLook); }

// A replay that another process has slowed down changes little.
void Director::note_replay(Int useful, Int wasted, bool has_run_ahead, Int nanoseconds) {
  constexpr Int kShareOfARise = 16;
  useful_ += useful;
  wasted_ += wasted;
  replays_ahead_ += has_run_ahead ? 1 : 0;
  Int& pace = paces_[has_run_ahead ? 1 : 0];
  pace = pace == 0 ? nanoseconds / useful : std::min(nanoseconds / useful, pace + pace / kShareOfARise);
}

}  // namespace frag::rt
