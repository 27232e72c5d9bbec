#include "tools/tune/experiment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace frag::tune {
namespace {

/// Times the best of the same layout. Noise alone reaches half of this.
constexpr double kHopeless = 3;

/// Times the best of another layout with as many CPUs. A layout is given more rope, since its own curve is wanted.
constexpr double kHopelessLayout = 10;

/// Times a point's own time. No noise reaches this.
constexpr double kHung = 10;

constexpr int kWidestField = 4;

double cpus_of(Layout layout) { return static_cast<double>(layout.ranks) * layout.threads; }

}  // namespace

Experiment::Experiment(Subject& subject, Tuning& record, std::set<std::string> varied, std::function<void()> recorded)
    : subject_(subject), record_(record), varied_(std::move(varied)), recorded_(std::move(recorded)) {
  for (const Point& point : record_.points) {
    places_in_record_.emplace(Key(point.values, point.layout), &point - record_.points.data());
    for (const Trial& trial : point.trials) round_ = std::max(round_, trial.round);
  }
}

const Description& Experiment::describe(const Values& settings, Layout layout) {
  const Key key(settings, layout);
  if (!descriptions_.contains(key)) {
    try {
      descriptions_.emplace(key, subject_.describe(settings, layout));
    } catch (const Refusal& refusal) {
      descriptions_.emplace(key, refusal);
    }
  }
  const auto& answer = descriptions_.at(key);
  if (const auto* refusal = std::get_if<Refusal>(&answer)) throw Refusal(*refusal);
  return std::get<Description>(answer);
}

PointId Experiment::add(const Values& values, Layout layout, bool is_default) {
  const auto [entry, is_new] = ids_.emplace(Key(values, layout), points_.size());
  if (is_new) points_.push_back({.values = values, .layout = layout, .is_default = is_default});
  return entry->second;
}

PointId Experiment::add_refused(const Values& values, Layout layout, const Refusal& refusal) {
  const PointId point = add(values, layout);
  if (points_[point].trials.empty()) {
    points_[point].trials.push_back({.outcome = Outcome::Failed, .reason = refusal.what()});
    recorded_point(point).trials.push_back(points_[point].trials.back());
  }
  return point;
}

Point& Experiment::recorded_point(PointId point) {
  const Point& own = points_[point];
  const auto [entry, is_new] = places_in_record_.emplace(Key(own.values, own.layout), record_.points.size());
  if (is_new) record_.points.push_back({.values = own.values, .layout = own.layout, .is_default = own.is_default});
  return record_.points[entry->second];
}

void Experiment::run_round(const PointIds& points) {
  round_is_new_ = true;
  for (const PointId point : points) measure(point);
}

void Experiment::measure(PointId point) {
  Point& own = points_[point];
  if (failure_of(own) != nullptr) return;
  std::vector<Trial>& recorded = recorded_point(point).trials;
  if (recorded.size() == own.trials.size()) {
    Values settings = own.values;
    std::erase_if(settings, [&](const auto& value) { return !varied_.contains(value.first); });
    recorded.push_back(subject_.run(settings, own.layout, hopeless_seconds(point)));
    if (std::exchange(round_is_new_, false)) ++round_;
    recorded.back().round = round_;
    recorded_();
  }
  own.trials.push_back(recorded[own.trials.size()]);
}

double Experiment::hopeless_seconds(PointId point) const {
  if (const std::optional<Spread> own = spread_of(points_[point])) return kHung * own->median;
  const Layout layout = points_[point].layout;
  const Values problem = problem_of(record_, points_[point]);
  double limit = std::numeric_limits<double>::infinity();
  double limit_by_others = limit;
  for (const Point& other : points_) {
    const std::optional<Spread> spread = spread_of(other);
    if (!spread || failure_of(other) != nullptr || !std::ranges::includes(other.values, problem)) continue;
    if (other.layout == layout) limit = std::min(limit, kHopeless * spread->median);
    const double handicap = std::max(1.0, cpus_of(other.layout) / cpus_of(layout));
    limit_by_others = std::min(limit_by_others, kHopelessLayout * handicap * spread->median);
  }
  return std::isinf(limit) ? limit_by_others : limit;
}

void race(Experiment& experiment, const PointIds& points, int repeats) {
  const auto lacks_trials = [&](PointId point) { return std::ssize(experiment.points()[point].trials) < repeats; };
  for (int round = 0;; ++round) {
    const Standings standings = experiment.standings();
    // Each layout's winner is reported, and the fastest of those wins.
    const PointIds ranked = standings.ranked(points);
    if (ranked.empty()) return;
    std::set<Layout> layouts;
    PointId leader = ranked.front();
    for (const PointId point : ranked) {
      const bool wins_layout = layouts.insert(experiment.points()[point].layout).second;
      if (wins_layout && standings.seconds(point) < standings.seconds(leader)) leader = point;
    }

    // Places go by the plain time, so that a point with few trials gets its chance.
    PointIds field = ranked;
    std::erase_if(field, [&](PointId point) { return point == leader || !standings.may_beat(point, leader); });
    std::ranges::stable_sort(field, {}, [&](PointId point) { return standings.seconds(point); });
    if (!lacks_trials(leader) && (field.empty() || round >= repeats)) return;
    const int places = std::max(2, kWidestField - 2 * round / repeats);
    field.insert(field.begin(), leader);
    field.resize(std::min<std::size_t>(field.size(), places));
    // The user will compare the winner with the default, so that must not rest on one trial.
    for (const PointId point : ranked) {
      const Point& own = experiment.points()[point];
      if (own.is_default && own.layout == experiment.points()[leader].layout && own.trials.size() == 1 && repeats > 1 &&
          std::ranges::find(field, point) == field.end())
        field.push_back(point);
    }
    if (round % 2 == 1) std::ranges::reverse(field);
    experiment.run_round(field);
  }
}

}  // namespace frag::tune
