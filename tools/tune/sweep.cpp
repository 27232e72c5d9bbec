#include "tools/tune/sweep.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace frag::tune {
namespace {

std::vector<Values> combinations(const Description& program, const std::vector<Axis>& axes, bool of_tunables) {
  std::vector<Values> all(1);
  for (const Axis& axis : axes) {
    if (program.find(axis.name)->tunable != of_tunables) continue;
    std::vector<Values> longer;
    for (const Values& values : all) {
      for (const Value& value : axis.values) longer.emplace_back(values)[axis.name] = value;
    }
    all = std::move(longer);
  }
  return all;
}

Values overlaid(Values values, const Values& settings) {
  for (const auto& [name, value] : settings) values[name] = value;
  return values;
}

void add_problem(Experiment& experiment, const Description& program, const Values& problem,
                 const std::vector<Values>& settings, Layout layout) {
  std::optional<Values> defaults;
  try {
    defaults = experiment.describe(problem, layout).values();
    experiment.add(*defaults, layout, /*is_default=*/true);
  } catch (const Refusal&) {
    // The swept values may do where the default does not. If not, they record the reason.
  }
  for (const Values& setting : settings) {
    Values values = overlaid(defaults.value_or(overlaid(program.values(), problem)), setting);
    const bool has_open_default = std::ranges::any_of(program.parameters, [&](const Parameter& parameter) {
      return parameter.tunable && !parameter.given && !setting.contains(parameter.name);
    });
    try {
      if (!defaults || has_open_default) {  // It may follow from the swept values.
        for (const Parameter& parameter : experiment.describe(overlaid(problem, setting), layout).parameters) {
          if (!defaults || parameter.tunable) values[parameter.name] = parameter.value;
        }
      }
      experiment.add(values, layout);
    } catch (const Refusal& refusal) {
      experiment.add_refused(values, layout, refusal);
    }
  }
}

}  // namespace

void sweep(Experiment& experiment, const Description& program, const std::vector<Axis>& axes,
           const std::vector<Layout>& layouts, int repeats) {
  const std::vector<Values> settings = combinations(program, axes, /*of_tunables=*/true);
  for (const Values& problem : combinations(program, axes, /*of_tunables=*/false)) {
    for (const Layout layout : layouts) add_problem(experiment, program, problem, settings, layout);
  }
  const std::vector<Point>& points = experiment.points();
  PointIds order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::map<Values, PointIds> problems;
  for (const PointId point : order) problems[problem_of(experiment.record(), points[point])].push_back(point);

  // In a fixed order, a slow spell of the machine would look like a feature of the curve.
  std::mt19937 random;
  for (int pass = 0; pass < repeats; ++pass) {
    std::ranges::shuffle(order, random);
    if (pass == 0) {  // The defaults set the mark for cutting off the rest.
      std::ranges::stable_sort(order, {}, [&](PointId point) { return !points[point].is_default; });
    } else {
      std::erase_if(order, [&](PointId point) {
        const std::optional<Spread> spread = spread_of(points[point]);
        return !spread || spread->fastest > experiment.hopeless_seconds(point);
      });
    }
    experiment.run_round(order);
  }
  for (const auto& problem : problems) race(experiment, problem.second, repeats);
}

}  // namespace frag::tune
