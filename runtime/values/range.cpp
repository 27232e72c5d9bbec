#include <frag/detail/range.hpp>

#include <algorithm>
#include <numeric>

namespace frag::rt::range {
namespace {

// Results are computed exactly and then cut to Int, outside which no reader's arithmetic goes.
__extension__ using Wide = __int128;

bool is_single(Range range) { return range.first == range.last; }

/// The usual case, which needs no wide arithmetic.
bool is_small_run(Range range) { return range.step == 1 && range.first > INT64_MIN / 2 && range.last < INT64_MAX / 2; }

/// The distance between members, for taking common divisors: 0 for a single one.
Int spacing(Range range) { return is_single(range) ? 0 : range.step; }

Wide magnitude(Wide value) { return value < 0 ? -value : value; }

Wide floor_divide(Wide a, Wide positive) {
  if (a >= INT64_MIN && a <= INT64_MAX && positive <= INT64_MAX) {  // Several times faster.
    const auto narrow = static_cast<Int>(a);
    const auto divisor = static_cast<Int>(positive);
    return narrow / divisor - (narrow % divisor < 0 ? 1 : 0);
  }
  return a / positive - (a % positive < 0 ? 1 : 0);
}

/// The Ints from `first` to `last` that differ from `member` by a multiple of `step`.
Range aligned(Wide first, Wide last, Wide member, Wide step) {
  first = std::max<Wide>(first, INT64_MIN);
  last = std::min<Wide>(last, INT64_MAX);
  if (step < 1 || step > INT64_MAX) step = 1;
  if (step > 1) {
    first = member - floor_divide(member - first, step) * step;
    last = member + floor_divide(last - member, step) * step;
  }
  if (first > last) return kNoIntegers;
  return {static_cast<Int>(first), static_cast<Int>(last), static_cast<Int>(step)};
}

Range span(Wide first, Wide last) { return aligned(first, last, first, 1); }

Range scaled(Range range, Wide factor) {
  if (range.empty()) return kNoIntegers;
  const Wide a = range.first * factor;
  const Wide b = range.last * factor;
  return aligned(std::min(a, b), std::max(a, b), a, spacing(range) * magnitude(factor));
}

Range before_scaling(Range result, Wide factor) {
  if (factor == 0) return contains(result, 0) ? kAllIntegers : kNoIntegers;
  if (magnitude(factor) == 1 || result.empty()) return scaled(result, factor);
  const Wide first = factor > 0 ? result.first : -Wide{result.last};
  const Wide last = factor > 0 ? result.last : -Wide{result.first};
  return span(-floor_divide(-first, magnitude(factor)), floor_divide(last, magnitude(factor)));
}

bool is_shift(Int amount) { return amount >= 0 && amount <= 63; }

}  // namespace

Range intersect_sparse(Range a, Range b) {
  if (is_single(a)) return contains(b, a.first) ? a : kNoIntegers;
  if (is_single(b)) return contains(a, b.first) ? b : kNoIntegers;
  const Range& sparser = a.step > b.step ? a : b;
  return aligned(std::max(a.first, b.first), std::min(a.last, b.last), sparser.first, sparser.step);
}

Range hull(Range a, Range b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  const Wide gap = magnitude(Wide{a.first} - b.first);
  const Int step = gap > INT64_MAX ? 1 : std::gcd(std::gcd(spacing(a), spacing(b)), static_cast<Int>(gap));
  return aligned(std::min(a.first, b.first), std::max(a.last, b.last), a.first, step);
}

Range at_most(Range range) { return range.empty() ? kNoIntegers : Range{INT64_MIN, range.last}; }

Range at_least(Range range) { return range.empty() ? kNoIntegers : Range{range.first, INT64_MAX}; }

Range add(Range a, Range b) {
  if (a.empty() || b.empty()) return kNoIntegers;
  if (is_small_run(a) && is_small_run(b)) return {a.first + b.first, a.last + b.last};
  const Wide first = Wide{a.first} + b.first;
  return aligned(first, Wide{a.last} + b.last, first, std::gcd(spacing(a), spacing(b)));
}

Range subtract(Range a, Range b) {
  if (a.empty() || b.empty()) return kNoIntegers;
  if (is_small_run(a) && is_small_run(b)) return {a.first - b.last, a.last - b.first};
  const Wide first = Wide{a.first} - b.last;
  return aligned(first, Wide{a.last} - b.first, first, std::gcd(spacing(a), spacing(b)));
}

Range multiply(Range a, Range b) {
  if (a.empty() || b.empty()) return kNoIntegers;
  if (is_single(a) || is_single(b)) return is_single(a) ? scaled(b, a.first) : scaled(a, b.first);
  const auto [least, most] =
      std::minmax({Wide{a.first} * b.first, Wide{a.first} * b.last, Wide{a.last} * b.first, Wide{a.last} * b.last});
  return span(least, most);
}

Range divide(Range a, Range b) {
  if (a.empty() || b.empty()) return kNoIntegers;
  return is_single(b) && b.first > 0 ? Range{a.first / b.first, a.last / b.first} : kAllIntegers;
}

Range remainder(Range a, Range b) {
  if (a.empty() || b.empty()) return kNoIntegers;
  const Wide largest = std::max(magnitude(b.first), magnitude(b.last)) - 1;
  return span(a.first < 0 ? std::max<Wide>(a.first, -largest) : 0, a.last > 0 ? std::min<Wide>(a.last, largest) : 0);
}

Range abs(Range a) {
  if (a.empty() || a.first >= 0) return a;
  return a.last <= 0 ? scaled(a, -1) : span(0, std::max<Wide>(-Wide{a.first}, a.last));
}

Range min(Range a, Range b) {
  return a.empty() || b.empty() ? kNoIntegers : Range{std::min(a.first, b.first), std::min(a.last, b.last)};
}

Range max(Range a, Range b) {
  return a.empty() || b.empty() ? kNoIntegers : Range{std::max(a.first, b.first), std::max(a.last, b.last)};
}

Range before_multiply(Range result, Int known) { return before_scaling(result, known); }

Range before_any_divide(Range result, Int known) {
  if (known == 0 || result.empty()) return kNoIntegers;
  const Wide size = magnitude(known);
  const Wide first = known > 0 ? result.first : -Wide{result.last};
  const Wide last = known > 0 ? result.last : -Wide{result.first};
  return span(first * size - (first > 0 ? 0 : size - 1), last * size + (last < 0 ? 0 : size - 1));
}

Range before_remainder(Range result, Int known) {
  if (known == 0 || result.empty()) return kNoIntegers;
  if (!is_single(result)) return kAllIntegers;
  const Int rest = result.first;
  if (magnitude(rest) >= magnitude(known)) return kNoIntegers;
  return aligned(rest > 0 ? rest : INT64_MIN, rest < 0 ? rest : INT64_MAX, rest, magnitude(known));
}

Range before_shift_left(Range result, Int known) {
  return is_shift(known) ? before_scaling(result, Wide{1} << known) : kNoIntegers;
}

Range before_shift_right(Range result, Int known) {
  if (!is_shift(known) || result.empty()) return kNoIntegers;
  const Wide size = Wide{1} << known;
  return span(result.first * size, result.last * size + size - 1);
}

Range before_min(Range result, Int known) {
  return hull(intersect(result, {INT64_MIN, known}), contains(result, known) ? Range{known, INT64_MAX} : kNoIntegers);
}

Range before_max(Range result, Int known) {
  return hull(intersect(result, {known, INT64_MAX}), contains(result, known) ? Range{INT64_MIN, known} : kNoIntegers);
}

}  // namespace frag::rt::range
