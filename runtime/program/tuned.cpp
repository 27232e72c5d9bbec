#include "runtime/program/tuned.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <frag/detail/operations.hpp>

#include "runtime/parameters/arguments.hpp"
#include "runtime/values/elements.hpp"

namespace frag::rt {
namespace {

double log_ratio(double a, double b) { return std::abs(std::log(a / b)); }

struct Difference {
  double distance = 0;
  std::vector<std::string> texts;
};

/// Sizes are compared by their ratio. Any other difference counts as a factor of e.
Difference difference(const TunedEntry& entry, const Description& run) {
  Difference result;
  for (const auto& [name, text] : entry.parameters) {
    const auto* const parameter = std::ranges::find(run.parameters, name, &ParameterInfo::name);
    if (parameter == run.parameters.end()) continue;
    const Value& value = run.context.parameters[parameter - run.parameters.begin()];
    const bool is_text = value.kind() == Value::Kind::string;
    const std::optional<double> measured = is_text ? std::nullopt : parse_real(text);
    if (is_text ? text_of(value) == text : measured == to_real(value)) continue;
    result.distance += measured && *measured * to_real(value) > 0 ? log_ratio(*measured, to_real(value)) : 1;
    result.texts.push_back(
        fmt::format("{} = {} (here {})", name, is_text ? spell(string_value(text)) : text, spell(value)));
  }
  return result;
}

}  // namespace

const TunedEntry& choose_entry(const TuningFile& tuning, const std::string& path, const Description& run,
                               bool keeps_threads, std::vector<std::string>& warnings) {
  const Context& here = run.context;
  const auto fits_layout = [&](const TunedEntry& entry) {
    return entry.ranks == here.ranks && (keeps_threads ? entry.threads == here.workers : entry.threads <= here.workers);
  };
  const TunedEntry& entry = *std::ranges::min_element(tuning.best, {}, [&](const TunedEntry& candidate) {
    const double workers = log_ratio(static_cast<double>(candidate.ranks) * static_cast<double>(candidate.threads),
                                     static_cast<double>(here.ranks * here.workers));
    return std::pair(difference(candidate, run).distance, fits_layout(candidate) ? -1 : workers);
  });

  for (const auto& [name, text] : entry.tunables) {
    const auto* const parameter = std::ranges::find(run.parameters, name, &ParameterInfo::name);
    if (parameter == run.parameters.end() || parameter->role != ParameterInfo::Role::tunable) {
      throw UsageError(
          fmt::format("cannot use `{}`: it sets the tunable `{}` of `{}`, which this program does not have", path, name,
                      tuning.program));
    }
  }
  const auto warn = [&](const std::string& what) {
    warnings.push_back(fmt::format("`{}` was measured {}", path, what));
  };
  if (tuning.program != run.program) warn(fmt::format("for the program `{}`", tuning.program));
  if (const Difference problem = difference(entry, run); !problem.texts.empty())
    warn(fmt::format("for another problem: {}", fmt::join(problem.texts, ", ")));
  if (!fits_layout(entry)) {
    warn(fmt::format("on other ranks x threads: {} x {} (here {} x {})", entry.ranks, entry.threads, here.ranks,
                     here.workers));
  }
  if (tuning.processor != run.processor || tuning.cache_bytes != here.cache_bytes) {
    warn(fmt::format("on another machine: {} with {} KiB of cache (here {} with {} KiB)", tuning.processor,
                     tuning.cache_bytes >> 10, run.processor, here.cache_bytes >> 10));
  }
  return entry;
}

void use_entry(const TunedEntry& entry, const std::string& path, const std::vector<std::string>& given,
               std::vector<std::string>& warnings,
               const std::function<void(const std::vector<std::string>& words, bool are_tuned)>& bind) {
  std::vector<std::string> words;
  for (const auto& [name, text] : entry.tunables) words.push_back(fmt::format("{}={}", name, text));
  words.insert(words.end(), given.begin(), given.end());  // The last word for a name wins.
  try {
    bind(words, true);
  } catch (const UsageError& error) {
    warnings.push_back(fmt::format("the values in `{}` are not used, because {}", path, error.what()));
    bind(given, false);
  }
}

}  // namespace frag::rt
