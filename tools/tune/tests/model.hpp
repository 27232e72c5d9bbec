// A made-up program on a made-up noisy machine, so that strategies are tested without a clock.
#pragma once

#include <cmath>
#include <functional>
#include <random>

#include "tools/tune/record.hpp"
#include "tools/tune/search.hpp"
#include "tools/tune/sweep.hpp"

namespace frag::tune {

inline Parameter tunable(const std::string& name, const Value& value, const Value& lowest, const Value& highest) {
  return {.name = name, .value = value, .tunable = true, .lowest = lowest, .highest = highest};
}

inline double number(const Values& values, const std::string& name) { return std::stod(to_text(values.at(name))); }

/// The time of a point. Negative where the run fails, and infinite where it hangs.
using Cost = std::function<double(const Values&, Layout)>;

/// May change a declaration according to the values before it, or throw Refusal.
using Dependence = std::function<void(Parameter&, const Values& earlier, Layout)>;

class Model : public Subject {
 public:
  struct Stop {};

  Model(std::vector<Parameter> parameters, Cost cost) : parameters_(std::move(parameters)), cost_(std::move(cost)) {}

  /// Trials vary by a few percent, one in ten takes up to 1.5 times as long, and the machine's speed wanders.
  void add_noise(unsigned seed) { random_.emplace(seed); }

  Description describe(const Values& settings, Layout layout) override {
    Description description{.program = "model"};
    for (Parameter parameter : parameters_) {
      if (dependence) dependence(parameter, description.values(), layout);
      if (settings.contains(parameter.name)) parameter.value = settings.at(parameter.name);
      if (parameter.lowest && (parameter.value < *parameter.lowest || parameter.value > *parameter.highest)) {
        throw Refusal(parameter.name + " is out of range");
      }
      description.parameters.push_back(parameter);
    }
    return description;
  }

  Trial run(const Values& settings, Layout layout, double hopeless_seconds) override {
    if (runs == stop_after) throw Stop();
    ++runs;
    Trial trial = take_trial(settings, layout, hopeless_seconds);
    spent += trial.seconds + (layout.ranks > 1 ? kLaunchSeconds : 0);
    return trial;
  }

  /// Searches if there are no sweeps. Returns what the file would hold.
  Tuning tune(const std::vector<std::string>& sweeps = {}, Tuning record = {}) {
    const Description program = describe({}, {});
    std::set<std::string> varied;
    record.tunables.clear();
    for (const Parameter& parameter : program.parameters) {
      if (parameter.tunable) record.tunables.push_back(parameter.name);
      if (!parameter.given) varied.insert(parameter.name);
    }
    std::vector<Axis> axes;
    for (const std::string& text : sweeps) axes.push_back(parse_axis(text, program));
    Experiment experiment(*this, record, varied, [] {});
    try {
      sweeps.empty() ? search(experiment, program, layouts, 3) : sweep(experiment, program, axes, layouts, 3);
      record.complete = true;
    } catch (const Stop&) {
      record.complete = false;
    }
    return published(record);
  }

  [[nodiscard]] double true_seconds(Best best) const {
    best.tunables.merge(best.parameters);
    return cost_(best.tunables, best.layout);
  }

  std::vector<Layout> layouts = {{1, 2}, {2, 1}};
  Dependence dependence;
  std::function<double(int run)> slowness;  ///< Of the machine.
  int stop_after = -1;
  int runs = 0;
  double spent = 0;

 private:
  static constexpr double kLaunchSeconds = 0.35;
  static constexpr double kTimeoutSeconds = 100;

  /// The standard distributions differ among libraries.
  double uniform() { return static_cast<double>((*random_)()) / std::mt19937::max(); }

  double noise() {
    if (!random_) return slowness ? slowness(runs) : 1;
    drift_ = 0.95 * drift_ + 0.08 * (uniform() - 0.5);
    const double jitter = 0.12 * (uniform() - 0.5);
    return std::exp(drift_ + jitter) * (uniform() < 0.1 ? 1 + uniform() / 2 : 1);
  }

  Trial take_trial(const Values& settings, Layout layout, double hopeless_seconds) {
    try {
      const double seconds = cost_(describe(settings, layout).values(), layout) * noise();
      if (seconds < 0) return {Outcome::Failed, 0, "it crashed"};
      if (seconds <= std::min(hopeless_seconds, kTimeoutSeconds)) return {Outcome::Ok, seconds};
      if (hopeless_seconds < kTimeoutSeconds) return {Outcome::CutOff, hopeless_seconds, "hopeless"};
      return {Outcome::Timeout, kTimeoutSeconds, "it hung"};
    } catch (const Refusal& refusal) {
      return {Outcome::Failed, 0, refusal.what()};
    }
  }

  std::vector<Parameter> parameters_;
  Cost cost_;
  std::optional<std::mt19937> random_;
  double drift_ = 0;
};

}  // namespace frag::tune
