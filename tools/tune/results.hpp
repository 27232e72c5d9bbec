// What a tuning file holds. docs/tuning.md gives its format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/run/layout.hpp"

namespace frag::tune {

using tools::Layout;
using Value = std::variant<std::int64_t, double, std::string>;
using Values = std::map<std::string, Value>;  ///< By the parameter's name.

/// As a program's command line takes it.
std::string to_text(const Value& value);

/// As `M=4000000 m=64`, and printable.
std::string to_text(const Values& values);

/// As `1 rank x 2 threads`.
std::string to_text(Layout layout);

struct Machine {
  std::string processor;
  int cpus = 1;
  std::int64_t cache_bytes = 0;

  bool operator==(const Machine&) const = default;
};

enum class Outcome { Ok, Failed, Timeout, CutOff };

/// As the file spells it.
std::string to_text(Outcome outcome);

/// One run of the program.
struct Trial {
  Outcome outcome = Outcome::Ok;
  double seconds = 0;  ///< Without start-up. For a run that did not finish, how long it lasted.
  std::string reason;  ///< Why it did not finish.
  int round = 0;       ///< Trials of one round ran one after another. Zero if the program refused to start.
};

struct Point {
  Values values;  ///< All tunables, and whatever else differs among the points.
  Layout layout;
  bool is_default = false;  ///< The program's own choice for this layout.
  std::vector<Trial> trials;
};

/// Over the trials that finished.
struct Spread {
  double median = 0;
  double fastest = 0;
  double slowest = 0;
  int trials = 0;
};

/// Nothing if no trial finished.
std::optional<Spread> spread_of(const Point& point);

/// The first trial that failed or timed out, or null. Such a point never wins, whatever its other trials took.
const Trial* failure_of(const Point& point);

/// `numbers` must not be empty.
double median_of(std::vector<double> numbers);

/// The winner of one problem in one layout.
struct Best {
  Values parameters;  ///< All that are not tunable.
  Values tunables;
  Layout layout;
  double seconds = 0;
};

struct Tuning {
  std::string program;
  Machine machine;
  Values parameters;  ///< What all points share.
  std::vector<std::string> tunables;
  bool is_sweep = false;
  bool complete = false;
  double seconds = 0;  ///< Spent on tuning.
  std::vector<Point> points;
  std::vector<Best> best;  ///< Fastest first within a problem.

  std::vector<std::string> command;  ///< The words that decide what is measured.
  std::string fingerprint;           ///< Of those and the executable. Only a run with the same continues the file.
};

/// The point's values that are not tunables. Points that agree in them solve the same problem.
Values problem_of(const Tuning& tuning, const Point& point);
Values tunables_of(const Tuning& tuning, const Point& point);

/// Whether `tuning.best` names this point.
bool is_best(const Tuning& tuning, const Point& point);

/// Both throw std::runtime_error, with the path and the cause. Writing replaces the file in one step.
Tuning read_tuning(const std::string& path);
void write_tuning(const std::string& path, const Tuning& tuning);

}  // namespace frag::tune
