// The curve of a fragment count is a U with a flat bottom and often a shelf, where fragments miss the cache alike. A
// climb from the default would stop on the shelf, so each tunable is first scanned in long strides until the time
// clearly rises. Only then does the search climb, and it leaves the close calls to the race.
#include "tools/tune/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tools/tune/scale.hpp"

namespace frag::tune {
namespace {

/// Ratios to the best time. Noise can make one trial look worse, but not much worse.
constexpr double kWorse = 1.2;
constexpr double kMuchWorse = 1.55;

/// A scan takes so many strides of two steps, and from then on each is longer, to cross a vast range.
constexpr int kEvenStrides = 4;

constexpr int kOut = 2;  ///< The strikes that end a direction of a scan.
constexpr int kMostPasses = 4;
constexpr int kMostClimbs = 12;
constexpr double kFinestStep = 0.25;

bool is_text(const Parameter& parameter) { return std::holds_alternative<std::string>(parameter.value); }

class Search {
 public:
  Search(Experiment& experiment, const Description& program) : experiment_(experiment), program_(program) {
    for (const Parameter& parameter : program.parameters) {
      if (parameter.tunable && !parameter.given) tunables_.push_back(parameter.name);
    }
  }

  void run(const std::vector<Layout>& layouts, int repeats) {
    for (const Layout layout : layouts) add_default(layout);
    experiment_.run_round(all_points());
    if (starts_.empty()) return;

    const std::optional<PointId> fastest_default = leader();
    const Layout first = fastest_default ? layout_of(*fastest_default) : starts_.begin()->first;
    explore(first);
    if (!leader()) return;

    // The other layouts most likely want about the same values. One that clearly wins with them is searched nearby,
    // and all over only if it is so much faster that its curve may have another shape.
    const PointId found = *leader();
    PointIds transfers;
    for (const auto& start : starts_) transfers.push_back(fitted(start.second, settings_of(found)));
    run_untried(found, transfers);
    const PointId winner = leader().value_or(found);
    const Standings standings = experiment_.standings();
    if (standings.seconds(found) > kMuchWorse * standings.seconds(winner)) {
      explore(layout_of(winner));
    } else if (!standings.may_beat(found, winner)) {
      refine(layout_of(winner));
    }

    race(experiment_, all_points(), repeats);
  }

 private:
  [[nodiscard]] Layout layout_of(PointId point) const { return experiment_.points()[point].layout; }
  [[nodiscard]] Value value_of(PointId point, const std::string& name) const {
    return experiment_.points()[point].values.at(name);
  }
  [[nodiscard]] bool is_tried(PointId point) const { return !experiment_.points()[point].trials.empty(); }

  [[nodiscard]] Values settings_of(PointId point) const {
    Values settings;
    for (const std::string& name : tunables_) settings[name] = value_of(point, name);
    return settings;
  }

  [[nodiscard]] PointIds all_points() const {
    PointIds points(experiment_.points().size());
    std::iota(points.begin(), points.end(), 0);
    return points;
  }

  [[nodiscard]] std::optional<PointId> leader(std::optional<Layout> layout = std::nullopt) const {
    for (const PointId point : experiment_.standings().ranked(all_points())) {
      if (!layout || layout_of(point) == *layout) return point;
    }
    return std::nullopt;
  }

  [[nodiscard]] PointId centre(Layout layout) const { return leader(layout).value_or(starts_.at(layout)); }

  void add_default(Layout layout) {
    try {
      starts_[layout] = experiment_.add(experiment_.describe({}, layout).values(), layout, /*is_default=*/true);
    } catch (const Refusal& refusal) {
      experiment_.add_refused(program_.values(), layout, refusal);
    }
  }

  /// The tunable with its range, which may depend on the settings of those before it.
  const Parameter& declaration(const std::string& name, Values settings, Layout layout) {
    for (auto later = std::ranges::find(tunables_, name); later != tunables_.end(); ++later) settings.erase(*later);
    try {
      return *experiment_.describe(settings, layout).find(name);
    } catch (const Refusal&) {
      return *experiment_.describe({}, layout).find(name);  // It was the later defaults that did not fit.
    }
  }

  /// The point `base` with these settings, each brought into its range.
  PointId fitted(PointId base, Values settings) {
    const Layout layout = layout_of(base);
    Values values = experiment_.points()[base].values;
    for (const std::string& name : tunables_) {
      values[name] = settings[name] = clamped(declaration(name, settings, layout), settings[name]);
    }
    return experiment_.add(values, layout);
  }

  /// Moves tunables by so many steps each. `moves` are in the order of declaration.
  PointId moved(PointId from, const std::vector<std::pair<std::string, double>>& moves) {
    Values settings = settings_of(from);
    for (const auto& [name, steps] : moves) {
      settings[name] = stepped(declaration(name, settings, layout_of(from)), settings[name], steps);
    }
    return fitted(from, settings);
  }

  /// One round of the points that have no trial yet, beside a known one. Returns whether there were any.
  bool run_untried(PointId reference, const PointIds& points) {
    PointIds round;
    for (const PointId point : points) {
      if (!is_tried(point) && std::ranges::find(round, point) == round.end()) round.push_back(point);
    }
    if (round.empty()) return false;
    round.insert(round.begin() + std::ssize(round) / 2, reference);
    experiment_.run_round(round);
    return true;
  }

  void explore(Layout layout) {
    // Where one tunable has moved, the best of another may have moved too.
    for (int pass = 0; pass < (tunables_.size() > 1 ? kMostPasses : 1); ++pass) {
      const PointId before = centre(layout);
      for (const std::string& name : tunables_) {
        if (is_text(*program_.find(name))) {
          try_choices(centre(layout), name);
        } else {
          scan(centre(layout), name);
        }
      }
      const Standings standings = experiment_.standings();
      if (!(standings.seconds(before) > kWorse * standings.seconds(centre(layout)))) break;
    }
    refine(layout);
  }

  void refine(Layout layout) {
    for (double step = 1; step >= kFinestStep && leader(layout) && climb(layout, step); step /= 2) continue;
  }

  void try_choices(PointId from, const std::string& name) {
    PointIds points;
    Values settings = settings_of(from);
    for (const std::string& choice : program_.find(name)->choices) {
      settings[name] = choice;
      points.push_back(fitted(from, settings));
    }
    run_untried(from, points);
  }

  /// Strides up and down by turns, at most to the ends of the range.
  void scan(PointId from, const std::string& name) {
    struct Front {
      double direction;
      PointId point;
      int strikes = 0;
    };

    std::array<Front, 2> fronts = {{{1, from}, {-1, from}}};
    for (int stride = 0; fronts[0].strikes < kOut || fronts[1].strikes < kOut; ++stride) {
      for (Front& front : fronts) {
        if (front.strikes >= kOut) continue;
        const double steps = 2 + std::max(0, stride + 1 - kEvenStrides);
        const PointId next = moved(front.point, {{name, front.direction * steps}});
        if (value_of(next, name) == value_of(front.point, name)) {
          front.strikes = kOut;
          continue;
        }
        front.point = next;
        if (!is_tried(next)) experiment_.measure(next);
        front.strikes = strikes_after(next, front.strikes);
      }
    }
  }

  /// A direction ends at a point that is much worse than the best, or at the second in a row that is worse or fails.
  int strikes_after(PointId point, int strikes) {
    const Trial* const failure = failure_of(experiment_.points()[point]);
    if (failure != nullptr && failure->outcome == Outcome::Failed) return strikes + 1;
    if (ratio_to_leader(point) > kMuchWorse) return kOut;
    const bool is_decisive = strikes + 1 == kOut && ratio_to_leader(point) > kWorse;
    if (is_decisive && experiment_.points()[point].trials.size() == 1) {  // It may have met a slow spell.
      experiment_.run_round({centre(layout_of(point)), point});
    }
    return ratio_to_leader(point) > kWorse ? strikes + 1 : 0;
  }

  /// To the best of its layout. Infinite for a point that cannot win.
  [[nodiscard]] double ratio_to_leader(PointId point) const {
    const Standings standings = experiment_.standings();
    const double seconds = standings.seconds(point);
    return std::isinf(seconds) ? seconds : seconds / standings.seconds(centre(layout_of(point)));
  }

  /// A step along each tunable, and trades between two, which keep a product such as a number of tiles.
  PointIds neighbours(PointId point, double step) {
    std::vector<std::string> numbers = tunables_;
    std::erase_if(numbers, [&](const std::string& name) { return is_text(*program_.find(name)); });
    PointIds points;
    for (const double steps : {step, -step}) {
      for (auto name = numbers.begin(); name != numbers.end(); ++name) {
        points.push_back(moved(point, {{*name, steps}}));
        for (auto other = name + 1; step == 1 && other != numbers.end(); ++other) {
          points.push_back(moved(point, {{*name, steps}, {*other, -steps}}));
        }
      }
    }
    return points;
  }

  /// Goes on while a neighbour is clearly better. Returns whether it is steep around the end, so that a finer step may
  /// gain more.
  bool climb(Layout layout, double step) {
    PointIds around;
    for (int climbs = 0; climbs < kMostClimbs; ++climbs) {
      const PointId from = centre(layout);
      around = neighbours(from, step);
      if (!run_untried(from, around) || experiment_.standings().may_beat(from, centre(layout))) break;
    }
    return std::ranges::any_of(around, [&](PointId point) {
      return failure_of(experiment_.points()[point]) == nullptr && ratio_to_leader(point) > kWorse;
    });
  }

  Experiment& experiment_;
  const Description& program_;
  std::vector<std::string> tunables_;  ///< Those that may move, in the order of declaration.
  std::map<Layout, PointId> starts_;   ///< The default of each layout that the program accepts.
};

}  // namespace

void search(Experiment& experiment, const Description& program, const std::vector<Layout>& layouts, int repeats) {
  Search(experiment, program).run(layouts, repeats);
}

}  // namespace frag::tune
