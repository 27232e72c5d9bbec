// The operations of .fa expressions, as control programs call them. Each calls fail() where it has no result.
#pragma once

#include <frag/detail/value.hpp>

namespace frag::rt {

[[noreturn]] __attribute__((cold)) void fail_overflow();

inline Int add(Int a, Int b) {
  if (__builtin_add_overflow(a, b, &a)) fail_overflow();
  return a;
}
inline Int subtract(Int a, Int b) {
  if (__builtin_sub_overflow(a, b, &a)) fail_overflow();
  return a;
}
inline Int multiply(Int a, Int b) {
  if (__builtin_mul_overflow(a, b, &a)) fail_overflow();
  return a;
}
Int negate(Int a);
Int abs(Int a);
/// Truncates towards zero, as does `remainder`.
inline Int divide(Int a, Int b) {
  if (b == 0) fail("division by zero");
  return b == -1 ? negate(a) : a / b;
}
inline Int remainder(Int a, Int b) {
  if (b == 0) fail("division by zero");
  return b == -1 ? 0 : a % b;
}
Int shift_left(Int a, Int b);   ///< `a` times 2 to the `b`, for `b` in 0..63.
Int shift_right(Int a, Int b);  ///< Rounds down, for `b` in 0..63.
Int bit_width(Int a);           ///< Of `a` taken as unsigned.
inline Int min(Int a, Int b) { return b < a ? b : a; }
inline Int max(Int a, Int b) { return a < b ? b : a; }

/// A NaN wins, so that a convergence test sees it.
double min(double a, double b);
double max(double a, double b);

// On values whose type only the run knows. An integer beside a real becomes a real. A block of exactly one number
// counts as that number. `add` joins a string with a string or with a number's `to_string`.
Value negate(const Value& a);
Value abs(const Value& a);
Value add(const Value& a, const Value& b);
Value subtract(const Value& a, const Value& b);
Value multiply(const Value& a, const Value& b);
Value divide(const Value& a, const Value& b);
Value min(const Value& a, const Value& b);
Value max(const Value& a, const Value& b);
bool less(const Value& a, const Value& b);
bool less_equal(const Value& a, const Value& b);
bool equal(const Value& a, const Value& b);  ///< Of two numbers or two strings.

/// An operand of a comparison that a `while` test depends on. `text` is how the user wrote it.
double not_nan(double a, const char* text);
const Value& not_nan(const Value& a, const char* text);

Int to_integer(double a);  ///< Truncates.
Int to_integer(const Value& a);
Int as_integer(const Value& a);    ///< Refuses a real.
Int to_whole(const Value& a);      ///< Refuses a real with a fraction.
Int to_condition(const Value& a);  ///< Refuses a real that is not 0 but would be truncated to it.
double to_real(const Value& a);
/// A real gets six decimals, as in LuNA; but six significant digits, if the decimals would be off by over 1%.
Value to_string(const Value& a);
int to_int32(Int a);  ///< For the `int` parameter of a plain C++ function.

/// `format(number, text)`: see number_format.hpp.
Value format_number(const Value& number, const Value& text);

/// The line that `print` makes of its items, without a line end: a real has 17 significant digits (`%.17g`), and a
/// block of numbers is its elements with spaces between them.
Value join(const Value* items, int count);

/// What `append` makes of a path, and then a name and a value for each column: a block that holds a `SeriesRow`.
Value series_row(const Value* items, int count);
/// Gives 1, unless `append` could not write there.
Int check_series(const Value& path);

/// A copy of elements `first` to `last` of a block; a negative position counts from the end. It is empty when `last`
/// is just before `first`. An absent value stays absent.
Value slice(const Value& block, Int first, Int last);

enum class Combiner : std::uint8_t { sum, product, min, max };

/// One step of a reduction: on two numbers, or element by element on two blocks of numbers of one type and length.
/// Works in place when `left` has no other holder.
void combine(Combiner combiner, Value& left, const Value& right);

/// A built-in combiner, or else a code fragment of `(value, value, name)` or `(value -> name, value)`.
struct Operator {
  Combiner built_in = Combiner::sum;
  void (*function)(Value* slots) = nullptr;
  bool in_place = false;   ///< It has the second form.
  bool is_impure = false;  ///< Registered so.
};

/// What an empty row of a reduction over several ranges gives. Combining it with a value leaves that value.
Value no_term();
/// `result`, unless that is no term. Fails if both are none.
Value term_or(const Value& result, const Value& otherwise);

/// Like the first `combine`, for any operator. If that works in place, `left` must have no other holder.
void combine(const Operator& by, Value& left, Value right);

}  // namespace frag::rt
