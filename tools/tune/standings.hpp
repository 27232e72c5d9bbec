// Judges noisy times.
#pragma once

#include <cstddef>
#include <vector>

#include "tools/tune/results.hpp"

namespace frag::tune {

using PointId = std::size_t;  ///< A position among the points.
using PointIds = std::vector<PointId>;

/// Takes a trial's time as the product of its point's own time, the machine's slowness during its round, and noise.
/// Points that are in several rounds show how the slowness drifted.
class Standings {
 public:
  explicit Standings(const std::vector<Point>& points);

  /// The point's median with the drift taken out. Infinite for a point that cannot win.
  [[nodiscard]] double seconds(PointId point) const;

  /// Those that can win, best first. A time counts as a standard error worse, so that one lucky trial is not enough.
  [[nodiscard]] PointIds ranked(PointIds points) const;

  /// Whether more trials might yet show that `point` is the faster one.
  [[nodiscard]] bool may_beat(PointId point, PointId leader) const;

 private:
  std::vector<double> log_seconds_;
  std::vector<double> standard_errors_;  ///< Of those.
};

/// The contents of `tuning.best`, from the trials so far.
std::vector<Best> find_best(const Tuning& tuning);

}  // namespace frag::tune
