// Compares what the random programs that a test is linked with leave behind, with what the evaluator says.
#pragma once

#include <span>

#include "compiler/tests/oracle/generator/generator.hpp"
#include "compiler/tests/oracle/reference.hpp"
#include "compiler/tests/oracle/runs.hpp"

namespace frag::oracle {

struct Result : Observation {
  std::map<std::string, Numbers> files;
};

struct Case {
  int seed;
  int trap;
  Configuration configuration;

  /// Each seed in each configuration, without a trap and with one. Each trap goes off in a quarter of them.
  static std::vector<Case> all(int first_seed, int seeds, std::span<const Configuration> configurations);
  [[nodiscard]] std::string name() const;
};

struct RandomPrograms {
  Family family;

  static Result run(int seed, const Configuration& configuration, int trap = 0, const rt::Settings& settings = {});
  [[nodiscard]] const Legacy& expected(int seed, int trap) const;
  /// Runs one, and fails the test if its lines, files or verdict are not the expected ones.
  Result check(int seed, const Configuration& configuration, int trap, const rt::Settings& settings = {}) const;
  /// Likewise, with `run_step_by_step`.
  Result check_resumed(int seed, std::span<const Configuration> configurations, int trap,
                       const rt::Settings& settings = {}) const;
};

}  // namespace frag::oracle
