// Runs the control program that a test is linked with. Its ranks are threads of this process.
#pragma once

#include <map>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "compiler/tests/oracle/evaluator/arithmetic.hpp"
#include "compiler/tests/oracle/evaluator/history.hpp"
#include "runtime/settings/settings.hpp"
#include "runtime/settings/stats.hpp"

namespace frag::oracle {

struct Configuration {
  int ranks = 1;
  int workers = 1;
  bool general_path = false;
  bool delayed = false;  ///< Messages take random times, and columns move at random.
  int window = 0;        ///< Unless it is 0, the credit is tiny too.
};

std::ostream& operator<<(std::ostream& out, const Configuration& configuration);

inline constexpr Configuration kConfigurations[] = {
    {1, 1},
    {1, 1, false, false, 1},
    {1, 3},
    {1, 2, false, false, 2},
    {2, 1},
    {2, 1, false, true, 2},
    {2, 2, false, true, 1},
    {3, 1, false, false, 2},
    {3, 2, false, true},
    {4, 1, false, true},
    {4, 3},
    {1, 64},
    {1, 1, true},
    {1, 2, true, false, 1},
    {2, 1, true, true, 2},
    {3, 1, true},
    {4, 2, true, true},
};

/// Parameters by name. The others keep their defaults.
using Choices = std::map<std::string, Datum>;

struct Observation {
  std::string output;
  std::string error;
  std::vector<rt::RankStats> ranks;
  RanksOfSalts ranks_of_salts;
  bool has_stopped = false;  ///< At a checkpoint.
  int resumptions = 0;

  [[nodiscard]] Int total(std::uint64_t rt::RankStats::*count) const;
};

/// A run that hangs ends the process.
Observation run_in_process(const Choices& choices, const Configuration& configuration, rt::Settings settings = {});

/// Stops the run at the first checkpoint that it can make, and resumes it in the next configuration, until it ends. The
/// output is that of all runs together.
Observation run_step_by_step(const Choices& choices, std::span<const Configuration> configurations, std::size_t first,
                             rt::Settings settings = {});

}  // namespace frag::oracle
