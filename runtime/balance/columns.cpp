#include "runtime/balance/columns.hpp"

#include <algorithm>
#include <utility>

#include "runtime/balance/cuts.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/trace/records.hpp"

namespace frag::rt {
namespace {

/// From now on, count the cost of these columns, and perhaps of each bucket of them.
struct Survey {
  Blocks columns;
  Word<bool> is_detailed;
};
/// The loop at the path.
struct Freeze {};
/// Likewise. From this position on, the indices are each worker's first column.
struct Thaw {
  Int from;
};
/// To a survey or a freeze. The indices are buckets and their costs.
struct Sums {
  Int sum, most;
};
using ColumnMessages = Protocol<ServiceId::columns, 0, Survey, Freeze, Thaw, Sums>;

constexpr Int kRefused = INT64_MAX;

/// Null unless the loop at the path is under way here.
Loop* open_loop_at(Region& root, std::span<const Int> path) {
  for (Region* region = &root; region != nullptr; path = path.subspan(2)) {
    NodeState& node = region->state(static_cast<int>(path[0]));
    if (node.phase != Phase::active) break;
    if (path.size() == 1) return &static_cast<Loop&>(node);
    const auto* const loop = node.plan->is_loop() ? &static_cast<Loop&>(node) : nullptr;
    region = loop != nullptr ? loop->open_at(loop->position_of(path[1])) : static_cast<Branch&>(node).child;
  }
  return nullptr;
}

/// The map that the loop's last iterations would have for `columns`, or null.
const Map* latest_map(const Loop& loop, Blocks columns) {
  return find_map(loop.own_map != nullptr ? loop.own_map : loop.region->map, loop.team, {columns.first, columns.last()},
                  columns);
}

}  // namespace

Columns::Columns(Worker& worker)
    : worker_(worker),
      unfolder_(worker.unfolder()),
      tuning_(unfolder_.settings.tuning),
      team_(unfolder_.everyone()),
      period_(tuning_.shortest_survey),
      last_survey_(now_in_nanoseconds()) {}

bool Columns::has_columns(const Loop& loop) const {
  return loop.plan->spread != Spread::none && loop.team.has_members_of(team_) && loop.blocks.count > loop.team.size &&
         (loop.map == nullptr || loop.map->rule == nullptr);
}

/// How many of the watched columns are measured, and moved, as one.
Int Columns::bucket_width() const { return (watched_.count - 1) / (tuning_.buckets_of_a_worker * team_.size) + 1; }

void Columns::take(NodeState& node) {
  auto& loop = static_cast<Loop&>(node);
  loop.first_survey = surveys_;
  if (unfolder_.id == 0) lead(loop);
}

void Columns::has_timed(const NodeState& fragment, Int /*nanoseconds*/, Int estimate) {
  constexpr int kMostLevels = 16;
  const Region* region = fragment.region;
  for (int level = 0; level < kMostLevels && region->owner != nullptr; ++level, region = region->up()) {
    if (region->owner->team.core().size == 1 || region->owner->plan->spread == Spread::none) continue;
    const auto& loop = *static_cast<const Loop*>(region->owner);
    if (loop.nest != nullptr && !loop.nest->is_cut_first()) continue;
    if (!has_columns(loop)) return;
    has_worked_ = true;
    lead_of_costliest_ += loop.blocks == costliest_ ? estimate : -estimate;
    if (lead_of_costliest_ < 0) {
      costliest_ = loop.blocks;
      lead_of_costliest_ = -lead_of_costliest_;
    }
    if (loop.blocks != watched_) return;
    cost_ += estimate;
    const Int column = std::clamp(region->counter(), watched_.first, watched_.last()) - watched_.first;
    if (is_detailed_) buckets_[column / bucket_width()] += estimate;
    return;
  }
}

void Columns::lead(Loop& loop) {
  if (!has_columns(loop)) return;
  if (stage_ == Stage::choosing && loop.blocks == watched_) return freeze_around(loop);
  const bool shuffles = unfolder_.settings.options.shuffle != 0;
  if (stage_ == Stage::surveying || stage_ == Stage::freezing || !has_worked_) return;
  if (!shuffles && (++loops_started_ % tuning_.loops_of_a_survey != 0 || now_in_nanoseconds() - last_survey_ < period_))
    return;
  if (costliest_ != watched_) uneven_surveys_ = alert_surveys_ = 0;
  stage_ = Stage::surveying;
  tell_all(ColumnMessages::make(Survey{costliest_, uneven_surveys_ > 0 || alert_surveys_ > 0}));
  lead_of_costliest_ /= 2;
  has_worked_ = false;
  loops_started_ = 0;
}

void Columns::tell_all(MessagePtr message) {
  worker_.mailbox().multicast(message->clone(), 0, team_.size);
  worker_.mailbox().send(std::move(message), unfolder_.id);
}

void Columns::receive(MessagePtr message) {
  ColumnMessages::visit(
      *message, [&](const Survey& survey) { answer_survey(survey.columns, survey.is_detailed); },
      [&](const Freeze&) {
        Loop* loop = open_loop_at(*unfolder_.root(), message->path());
        if (loop != nullptr && loop->keeps_columns) loop = nullptr;
        if (loop != nullptr) loop->is_frozen = true;
        add_answer(0, loop != nullptr ? loop->cursor : kRefused, {});
      },
      [&](const Thaw& body) {
        if (Loop* const loop = open_loop_at(*unfolder_.root(), message->path()))
          thaw(*loop, body.from, message->indices());
      },
      [&](const Sums& sums) { add_answer(sums.sum, sums.most, message->indices()); });
}

void Columns::answer_survey(Blocks columns, bool is_detailed) {
  ++surveys_;
  const Int cost = std::exchange(watched_, columns) == columns ? cost_ : 0;
  cost_ = 0;
  is_detailed_ = is_detailed;
  std::vector<Int> buckets;
  for (const auto& [bucket, its_cost] : std::exchange(buckets_, {})) buckets.insert(buckets.end(), {bucket, its_cost});
  add_answer(cost, cost, buckets);
}

void Columns::add_answer(Int sum, Int most, std::span<const Int> buckets) {
  answer_.sum += sum;
  answer_.most = std::max(answer_.most, most);
  answer_.buckets.insert(answer_.buckets.end(), buckets.begin(), buckets.end());
  const Tree tree = unfolder_.tree_over(0, team_.size, 0);
  if (++answer_.count <= tree.children(unfolder_.id)) return;

  const Answer whole = std::exchange(answer_, {});
  if (unfolder_.id != 0)
    return worker_.mailbox().send(ColumnMessages::make(Sums{whole.sum, whole.most}, {}, whole.buckets),
                                  tree.parent(unfolder_.id));
  if (stage_ == Stage::surveying) return judge(whole);
  tell_all(ColumnMessages::make(Thaw{whole.most}, frozen_, cuts_));
  stage_ = Stage::measuring;
}

void Columns::judge(const Answer& answer) {
  const Int time = now_in_nanoseconds();
  const Int elapsed = time - std::exchange(last_survey_, time);
  // If even the busiest is mostly doing something else, its columns are not what the others wait for.
  const bool is_uneven = 3 * answer.most > elapsed && static_cast<double>(answer.most * team_.size) >
                                                          tuning_.uneven_load * static_cast<double>(answer.sum);
  uneven_surveys_ = is_uneven ? uneven_surveys_ + 1 : 0;
  const bool is_alert = alert_surveys_ > 0 && --alert_surveys_ > 0;
  if (!is_uneven && !is_alert && answer.sum > 0) period_ = std::min(2 * period_, tuning_.longest_survey);
  stage_ = Stage::measuring;

  const std::uint64_t seed = unfolder_.settings.options.shuffle;
  if (uneven_surveys_ < (is_alert ? 1 : tuning_.uneven_surveys) && seed == 0) return;
  costs_.assign((watched_.count - 1) / bucket_width() + 1, 0);
  for (std::size_t k = 0; k < answer.buckets.size(); k += 2) costs_[answer.buckets[k]] += answer.buckets[k + 1];
  for (Int bucket = 0; seed != 0 && bucket < std::ssize(costs_); ++bucket)
    costs_[bucket] =
        Int{1} << (static_cast<std::uint64_t>(trace::mix(trace::mix(static_cast<Int>(seed), surveys_), bucket)) >> 61);
  largest_cost_ = answer.most;
  uneven_surveys_ = 0;
  stage_ = Stage::choosing;
}

// The innermost loop takes effect soonest, but one that has only just begun may be about to end.
void Columns::freeze_around(const Loop& spread) {
  stage_ = Stage::measuring;
  const bool shuffles = unfolder_.settings.options.shuffle != 0;
  const auto will_last = [&](const Control* node) {
    if (!node->plan->is_loop() || node->plan->spread != Spread::none) return false;
    const auto& loop = *static_cast<const Loop*>(node);
    return loop.cursor < loop.end && !loop.keeps_columns && (shuffles || surveys_ - loop.first_survey >= 2);
  };
  const Control* around = spread.region->owner;
  while (around != nullptr && !will_last(around)) around = around->region->owner;
  if (around == nullptr) return;

  const Int width = bucket_width();
  const Map* const map = latest_map(*static_cast<const Loop*>(around), watched_);
  cuts_ = even_cuts(costs_, team_.size);
  const Int in_columns = largest_load(costs_, team_.size, [&](Int bucket) {
    const Int column = watched_.first + bucket * width;
    return map != nullptr ? map->worker_of(column) : watched_.team_of(column, team_, Spread::workers).anchor;
  });
  const Int before = spread.nest != nullptr ? largest_cost_ : in_columns;  // Boxes become whole columns.
  const Int after = largest_load(
      costs_, team_.size, [&](Int bucket) { return std::ranges::upper_bound(cuts_, bucket) - cuts_.begin() - 1; });
  if (!shuffles && static_cast<double>(before) <= tuning_.least_gain * static_cast<double>(after)) {
    if (alert_surveys_ == 0) period_ = std::min(2 * period_, tuning_.longest_survey);
    return;
  }
  for (Int& cut : cuts_) cut = watched_.first + cut * width;
  period_ = tuning_.shortest_survey;
  alert_surveys_ = tuning_.alert_surveys;
  frozen_ = path_of(*around);
  stage_ = Stage::freezing;
  tell_all(ColumnMessages::make(Freeze{}, frozen_));
}

void Columns::thaw(Loop& loop, Int from, std::span<const Int> cuts) {
  loop.is_frozen = false;
  if (loop.is_blocked) unfolder_.limits().windows.unblock(loop);
  if (from == kRefused) return;

  const Range all{watched_.first, watched_.last()};
  const Map* const old = latest_map(loop, watched_);
  const Range had =
      old != nullptr ? old->columns_of(unfolder_.id) : watched_.share_of(unfolder_.id, loop.team, Spread::workers);
  loop.own_map = new Map{
      watched_, loop.team, loop.region->map, {}, {cuts.begin(), cuts.end()}, from, std::unique_ptr<Map>(loop.own_map)};
  for (Map* map = loop.own_map; map != nullptr; map = map->earlier.get()) {
    if (map->from <= loop.kept) map->earlier.reset();
  }

  const Range has = range::intersect(all, loop.own_map->columns_of(unfolder_.id));
  const Range kept = range::intersect(has, had);
  if (from < loop.end)
    worker_.stats().columns_moved += has.last - has.first + 1 - (kept.empty() ? 0 : kept.last - kept.first + 1);
}

}  // namespace frag::rt
