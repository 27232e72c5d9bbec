// Reads the value of `--sweep`.
#pragma once

#include "tools/tune/subject.hpp"

namespace frag::tune {

/// A sweep with more points is surely a slip, such as a range without its step.
constexpr std::size_t kMostSweepPoints = 10000;

struct Axis {
  std::string name;
  std::vector<Value> values;
};

/// Reads `NAME=ITEM,ITEM,...`. For a number, an item may be `A..B`, `A..B:+STEP` or `A..B:xFACTOR`. Throws UsageError.
Axis parse_axis(const std::string& text, const Description& program);

/// The name and the first value as text, for a program that describes itself only once it has the value.
std::pair<std::string, Value> first_setting(const std::string& text);

/// Reads a number as programs do: `4e6` is an integer too.
std::optional<long double> parse_number(std::string_view text);

}  // namespace frag::tune
