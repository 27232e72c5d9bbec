// Sets of integers with which a route works backwards from an element's index to the iterations that read it.
//
// Every function returns a superset of the exact answer and never fails: the reader itself compares exactly.
#pragma once

#include <frag/detail/value.hpp>

namespace frag::rt {

/// `first`, `first + step`, ... up to `last`. The ends of Int stand for "no bound".
struct Range {
  Int first;
  Int last;
  Int step = 1;

  [[nodiscard]] bool empty() const { return first > last; }
};

inline constexpr Range kNoIntegers{0, -1};
inline constexpr Range kAllIntegers{INT64_MIN, INT64_MAX};

namespace range {

inline Range point(Int value) { return {value, value}; }
inline bool contains(Range range, Int value) {
  using Bits = std::uint64_t;
  if (value < range.first || value > range.last) return false;
  return range.step == 1 ||
         (static_cast<Bits>(value) - static_cast<Bits>(range.first)) % static_cast<Bits>(range.step) == 0;
}
Range intersect_sparse(Range a, Range b);
inline Range intersect(Range a, Range b) {
  if (a.step != 1 || b.step != 1) return intersect_sparse(a, b);
  const Int first = a.first > b.first ? a.first : b.first;
  const Int last = a.last < b.last ? a.last : b.last;
  return {first > last ? 0 : first, first > last ? -1 : last};
}
/// Intersects in place.
inline void narrow(Range& range, Int first, Int last) {
  if (range.step != 1) [[unlikely]] {
    if (!range.empty()) range = intersect_sparse(range, {first, last});
    return;
  }
  if (range.first < first) range.first = first;
  if (range.last > last) range.last = last;
}
Range hull(Range a, Range b);
Range at_most(Range range);   ///< Everything up to its last member.
Range at_least(Range range);  ///< Everything from its first member.

// Forwards: the results of an operation on any members.
inline Range between(Range first, Range last) {
  return first.empty() || last.empty() || first.first > last.last ? kNoIntegers : Range{first.first, last.last};
}
Range add(Range a, Range b);
Range subtract(Range a, Range b);
Range multiply(Range a, Range b);
Range divide(Range a, Range b);
Range remainder(Range a, Range b);
Range abs(Range a);
Range min(Range a, Range b);
Range max(Range a, Range b);

// Backwards: the `x` for which `x op known` lies in `result`.
Range before_multiply(Range result, Int known);
Range before_any_divide(Range result, Int known);
inline Range before_divide(Range result, Int known) {
  constexpr Int kSmall = Int{1} << 31;
  if (known <= 0 || known >= kSmall || result.first <= 0 || result.last >= kSmall || result.empty())
    return before_any_divide(result, known);
  return {result.first * known, result.last * known + known - 1};
}
Range before_remainder(Range result, Int known);
Range before_shift_left(Range result, Int known);
Range before_shift_right(Range result, Int known);
inline Range before_bit_xor(Range result, Int known) {
  if (result.empty()) return kNoIntegers;
  return result.first == result.last ? point(result.first ^ known) : kAllIntegers;
}
Range before_min(Range result, Int known);
Range before_max(Range result, Int known);

}  // namespace range

/// A route evaluates index expressions before it reaches the guards around them. Where the real operation would
/// fail, no reader can run, so any result will do. Control programs are built with wrapping arithmetic.
namespace lenient {

inline Int abs(Int a) { return a < 0 ? -a : a; }
inline Int divide(Int a, Int b) { return b == 0 || b == -1 ? a * b : a / b; }
inline Int remainder(Int a, Int b) { return b == 0 || b == -1 ? 0 : a % b; }
inline Int shift_left(Int a, Int b) { return a << (b & 63); }
inline Int shift_right(Int a, Int b) { return a >> (b & 63); }
Int to_integer(const Value& a);

}  // namespace lenient

}  // namespace frag::rt
