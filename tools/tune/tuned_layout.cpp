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

std::optional<Layout> tuned_layout(const Tuning& tuning, const tools::Command& program, std::optional<int> ranks,
                                   std::optional<int> threads) {
  std::map<std::string, std::string> given;
  for (std::size_t i = 1; i < program.size() && program[i] != "--"; ++i) {
    const std::size_t equals = program[i].find('=');
    if (equals != std::string::npos) given[program[i].substr(0, equals)] = program[i].substr(equals + 1);
  }
  std::optional<Layout> nearest;
  double least = 0;
  for (const Best& best : tuning.best) {
    if (best.layout != Layout{ranks.value_or(best.layout.ranks), threads.value_or(best.layout.threads)}) continue;
    double distance = 0;
    for (const auto& [name, value] : best.parameters) {
      if (given.contains(name)) distance += distance_between(given.at(name), to_text(value));
    }
    if (nearest && distance >= least) continue;
    nearest = best.layout;
    least = distance;
  }
  return nearest;
}

}  // namespace frag::tune
