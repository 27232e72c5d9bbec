// What the syntax tree and the checked program both speak of: types, operators and kinds of parameter.
#pragma once

#include <cstdint>
#include <string>

#include "lang/source/source.hpp"

namespace frag::lang {

/// `dynamic` is the type of a data fragment's value, which only the run knows.
enum class Type : std::uint8_t { integer, real, string, dynamic };

/// Operands of one operation have the same type, unless one of them is dynamic. Then the others keep their own
/// types, the run promotes, and the result is dynamic (but a comparison is always an integer).
enum class Op : std::uint8_t {
  // Numbers. `add` also joins strings.
  negate,
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  abs,
  // Integers only; a dynamic operand is wrapped in `as_integer`.
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  bit_width,  ///< Bits needed to write a number. It has no spelling: the compiler builds reduction trees with it.
  // Comparisons. Strings have `equal` and `not_equal`.
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  // Integers only; any other operand `x` is written as `x != 0`. The same holds for the test of `conditional`.
  logical_not,
  logical_and,
  logical_or,
  conditional,
  // Conversions from any other type. `to_integer` truncates.
  to_integer,
  to_real,
  to_string,
  // From a dynamic value to an integer. Where they have a result, it is that of `to_integer`.
  as_integer,    ///< It must hold an integer.
  to_whole,      ///< It must have no fraction.
  to_condition,  ///< It must not be a fraction that truncates to 0.
  // The first operand is a read, of a block. The result is an integer.
  list_size,
  list_at,  ///< The element at an integer position.
  // Only the compiler writes it. The value at an integer position of a set of values.
  value_at,
  // Reals only, as in C.
  sqrt,
  pow,
  exp,
  log,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  floor,
  ceil,
  format,  ///< A number as a string, by the string after it.
  // Only the front end writes the rest. <frag/detail/operations.hpp> explains them.
  no_term,
  term_or,
  check_series,
};

inline bool is_real_function(Op op) { return op >= Op::sqrt && op <= Op::ceil; }

inline bool converts_to_integer(Op op) {
  return op == Op::to_integer || (op >= Op::as_integer && op <= Op::to_condition);
}
inline bool is_list_operation(Op op) { return op == Op::list_size || op == Op::list_at; }

/// How a parameter is declared.
enum class Passing : std::uint8_t {
  integer,
  real,
  string,
  input,
  output,
  in_place,
  input_set,
  output_set,
  // The kinds of shared variable. Each is passed as an integer handle.
  accumulator,
  monotonic,
  state,
  table,
};

inline bool is_shared(Passing passing) { return passing >= Passing::accumulator; }

inline const char* spelling_of(Passing passing) {
  constexpr const char* kSpellings[] = {"int",     "real",   "string",      "value",     "name",  "value -> name",
                                        "value[]", "name[]", "accumulator", "monotonic", "state", "table"};
  return kSpellings[static_cast<int>(passing)];
}

/// `C++ head`.
struct InlineHead {
  std::string text;
  Span span;
};

}  // namespace frag::lang
