#include "tools/tune/standings.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace frag::tune {
namespace {

using Slowness = std::map<int, double>;  ///< By round, as a logarithm.

constexpr int kFittingSteps = 10;
constexpr double kShortestSeconds = 1e-9;

/// Until trials have been repeated, the noise is taken to be this fraction, on the strength of so many repeats.
constexpr double kAssumedNoise = 0.08;
constexpr double kAssumedRepeats = 2;

/// A point stays in the race while it is within so many standard errors of the leader.
constexpr double kReach = 1.5;

bool can_win(const Point& point) { return failure_of(point) == nullptr && spread_of(point); }

/// A trial that was cut off counts with the time that it had used.
double log_time(const Trial& trial) { return std::log(std::max(trial.seconds, kShortestSeconds)); }

double own_log_time(const Point& point, Slowness& slowness) {
  std::vector<double> times;
  for (const Trial& trial : point.trials) times.push_back(log_time(trial) - slowness[trial.round]);
  return median_of(std::move(times));
}

/// Alternates between the points' times and the rounds' slowness. Each round also gets a made-up trial at normal
/// speed, so that a single slow trial is partly put down to noise.
Slowness fit_slowness(const std::vector<const Point*>& repeated) {
  Slowness slowness;
  for (int step = 0; step < kFittingSteps; ++step) {
    std::map<int, std::vector<double>> excesses;
    for (const Point* point : repeated) {
      const double own = own_log_time(*point, slowness);
      for (const Trial& trial : point->trials) excesses[trial.round].push_back(log_time(trial) - own);
    }
    for (auto& [round, excess] : excesses) {
      excess.push_back(0);
      slowness[round] = median_of(std::move(excess));
    }
  }
  return slowness;
}

/// The standard deviation of a trial's logarithm, from the differences between a point's successive trials.
double estimate_noise(const std::vector<const Point*>& repeated, Slowness& slowness) {
  constexpr double kDeviationPerDifference = 0.886;  // Of a normal distribution.
  double sum = kAssumedNoise * kAssumedRepeats;
  double count = kAssumedRepeats;
  const auto corrected = [&](const Trial& trial) { return log_time(trial) - slowness[trial.round]; };
  for (const Point* point : repeated) {
    for (std::size_t i = 1; i < point->trials.size(); ++i, ++count) {
      sum += kDeviationPerDifference * std::abs(corrected(point->trials[i]) - corrected(point->trials[i - 1]));
    }
  }
  return sum / count;
}

}  // namespace

Standings::Standings(const std::vector<Point>& points) {
  std::vector<const Point*> repeated;
  for (const Point& point : points) {
    if (point.trials.size() > 1 && can_win(point)) repeated.push_back(&point);
  }
  Slowness slowness = fit_slowness(repeated);
  const double noise = estimate_noise(repeated, slowness);
  for (const Point& point : points) {
    log_seconds_.push_back(can_win(point) ? own_log_time(point, slowness) : std::numeric_limits<double>::infinity());
    standard_errors_.push_back(noise / std::sqrt(std::max<std::size_t>(point.trials.size(), 1)));
  }
}

double Standings::seconds(PointId point) const { return std::exp(log_seconds_[point]); }

PointIds Standings::ranked(PointIds points) const {
  std::erase_if(points, [&](PointId point) { return std::isinf(log_seconds_[point]); });
  std::ranges::stable_sort(points, {}, [&](PointId point) { return log_seconds_[point] + standard_errors_[point]; });
  return points;
}

bool Standings::may_beat(PointId point, PointId leader) const {
  return log_seconds_[point] - log_seconds_[leader] <=
         kReach * std::hypot(standard_errors_[point], standard_errors_[leader]);
}

std::vector<Best> find_best(const Tuning& tuning) {
  std::map<Values, std::map<Layout, PointIds>> problems;
  for (PointId id = 0; id < tuning.points.size(); ++id) {
    problems[problem_of(tuning, tuning.points[id])][tuning.points[id].layout].push_back(id);
  }
  const Standings standings(tuning.points);
  std::vector<Best> winners;
  for (const auto& [problem, layouts] : problems) {
    Values parameters = problem;
    parameters.insert(tuning.parameters.begin(), tuning.parameters.end());
    const auto first = std::ssize(winners);
    for (const auto& [layout, points] : layouts) {
      const PointIds ranked = standings.ranked(points);
      if (ranked.empty()) continue;
      winners.push_back(
          {parameters, tunables_of(tuning, tuning.points[ranked[0]]), layout, standings.seconds(ranked[0])});
    }
    std::ranges::stable_sort(winners.begin() + first, winners.end(), {}, &Best::seconds);
  }
  return winners;
}

}  // namespace frag::tune
