#include "tools/tune/tuned_layout.hpp"

#include <cmath>

#include "tools/tune/axis.hpp"

namespace frag::tune {
namespace {

/// Sizes are compared by their ratio. Any other difference counts as one.
double distance_between(const std::string& given, const std::string& measured) {
  const std::optional<long double> a = parse_number(given);
  const std::optional<long double> b = parse_number(measured);
  if (!a || !b) return given == measured ? 0 : 1;
  if (*a * *b > 0) return std::abs(std::log(static_cast<double>(*a / *b)));
  return *a == *b ? 0 : 1;
}

}  // namespace

std::optional<Layout> tuned_layout(const Tuning& tuning, const Values& problem, std::optional<int> ranks,
                                   std::optional<int> threads) {
  std::optional<Layout> nearest;
  double least = 0;
  for (const Best& best : tuning.best) {
    if (best.layout != Layout{ranks.value_or(best.layout.ranks), threads.value_or(best.layout.threads)}) continue;
    double distance = 0;
    for (const auto& [name, value] : best.parameters) {
      if (problem.contains(name)) distance += distance_between(to_text(problem.at(name)), to_text(value));
    }
    if (nearest && distance >= least) continue;
    nearest = best.layout;
    least = distance;
  }
  return nearest;
}

}  // namespace frag::tune
