// Compares what the random programs that a test is linked with leave behind, with what the evaluator says.
#pragma once

#include "compiler/tests/oracle/generator/generator.hpp"
#include "compiler/tests/oracle/reference.hpp"
#include "compiler/tests/oracle/runs.hpp"

namespace frag::oracle {

struct Result : Observation {
  std::map<std::string, Numbers> files;
};

struct RandomPrograms {
  Family family;

  static Result run(int seed, const Configuration& configuration, int trap = 0, const rt::Settings& settings = {});
  [[nodiscard]] const Legacy& expected(int seed, int trap) const;
  /// Runs one, and fails the test if its lines, files or verdict are not the expected ones.
  Result check(int seed, const Configuration& configuration, int trap, const rt::Settings& settings = {}) const;
};

}  // namespace frag::oracle
