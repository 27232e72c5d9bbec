// What the tuner may ask of a program.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tools/tune/results.hpp"

namespace frag::tune {

struct Parameter {
  std::string name;
  Value value;  ///< It also shows the type.
  bool tunable = false;
  bool given = false;  ///< On the command line.
  std::optional<Value> lowest;
  std::optional<Value> highest;
  std::vector<std::string> choices;
};

/// What `--describe` prints.
struct Description {
  std::string program;
  Machine machine;
  std::vector<Parameter> parameters;  ///< A default or a range uses only those before it.

  [[nodiscard]] Values values() const;
  [[nodiscard]] const Parameter* find(const std::string& name) const;
};

/// The program does not start with these values or in this layout.
struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The program that is tuned. `settings` are added to the user's arguments.
class Subject {
 public:
  virtual ~Subject() = default;

  /// Throws Refusal.
  virtual Description describe(const Values& settings, Layout layout) = 0;

  /// Cuts the run off once it has surely taken more than `hopeless_seconds`, which may be infinite.
  virtual Trial run(const Values& settings, Layout layout, double hopeless_seconds) = 0;
};

/// Both read a program's JSON, and throw std::runtime_error with a message that begins with `source`.
Description parse_description(const std::string& text, const std::string& source);

struct Statistics {
  double seconds = 0;
  Layout layout;
};
Statistics parse_statistics(const std::string& text, const std::string& source);

}  // namespace frag::tune
