#pragma once

#include <functional>
#include <map>
#include <set>
#include <utility>

#include "tools/tune/standings.hpp"
#include "tools/tune/subject.hpp"

namespace frag::tune {

/// Takes the trials that a search or a sweep asks for, and adds them to a record.
///
/// Resuming is replaying: a trial that the record already has is taken from there. So a strategy needs no saved state,
/// as long as it depends on nothing but points() and the program's descriptions.
class Experiment {
 public:
  /// The points of `record` hold every parameter. Those named in `varied` are passed to the program. `recorded` is
  /// called after each new trial.
  Experiment(Subject& subject, Tuning& record, std::set<std::string> varied, std::function<void()> recorded);

  /// Asks the program only once for the same arguments. Throws Refusal.
  const Description& describe(const Values& settings, Layout layout);

  /// Returns the point that has these values and layout, which may be known already.
  PointId add(const Values& values, Layout layout, bool is_default = false);

  /// Records a failure without a run.
  PointId add_refused(const Values& values, Layout layout, const Refusal& refusal);

  /// Starts a round, and takes a trial of each point.
  void run_round(const PointIds& points);

  /// Adds a trial to the current round, unless the point has failed.
  void measure(PointId point);

  /// With the trials that have been asked for so far.
  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] const Tuning& record() const { return record_; }
  [[nodiscard]] Standings standings() const { return Standings(points_); }

  /// The time above which the point is of no interest beside the others of its problem.
  [[nodiscard]] double hopeless_seconds(PointId point) const;

 private:
  using Key = std::pair<Values, Layout>;

  Point& recorded_point(PointId point);

  Subject& subject_;
  Tuning& record_;
  std::set<std::string> varied_;
  std::function<void()> recorded_;
  std::vector<Point> points_;
  std::map<Key, PointId> ids_;
  std::map<Key, std::size_t> places_in_record_;
  std::map<Key, std::variant<Description, Refusal>> descriptions_;
  int round_ = 0;  ///< Of the last trial that was run.
  bool round_is_new_ = true;
};

/// Repeats the points that may yet be the fastest in interleaved rounds, with a narrowing field. The winner ends with
/// at least `repeats` trials.
void race(Experiment& experiment, const PointIds& points, int repeats);

}  // namespace frag::tune
