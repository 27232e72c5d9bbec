// The code fragments of modules/reduce.fa that combine the elements of a vector.
#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <type_traits>

#include <frag/detail/operations.hpp>
#include <frag/fragment.hpp>

#include "fragments/untyped.hpp"
#include "runtime/values/elements.hpp"

namespace frag::reduce {
namespace {

using rt::Int;
using rt::Value;

/// Calls `visit` with a span of the numbers in a block, or of a plain number.
template <class Visit>
void visit_elements(const Value& x, Visit visit) {
  if (x.kind() == Value::Kind::integer) return visit(std::span(&x.integer(), 1));
  if (x.kind() == Value::Kind::real) return visit(std::span(&x.real(), 1));
  if (x.kind() == Value::Kind::block && x.buffer().size == 0) return visit(std::span<const Int>());
  if (!rt::visit_numbers(x, [&]<class T>(std::span<T> elements) { visit(std::span<const T>(elements)); })) {
    rt::fail("expected numbers, but found %s", rt::describe(x));
  }
}

// Sums.

template <class T>
using Sum = std::conditional_t<std::is_integral_v<T>, Int, double>;

template <class Total, class T>
Total plus(Total total, T term) {
  if constexpr (std::is_integral_v<Total>) {
    if (__builtin_add_overflow(total, term, &total)) rt::fail("integer overflow: a sum does not fit in 64 bits");
    return total;
  } else {
    return total + static_cast<double>(term);
  }
}

void frag_reduce_sum(AnyIn x, AnyOut part) {
  const auto sum_complex = [&](auto parts) {
    std::complex<double> total;
    for (std::size_t k = 0; k < parts.size(); k += 2)
      total += std::complex(static_cast<double>(parts[k]), static_cast<double>(parts[k + 1]));
    part.value = detail::to_value(total);
  };
  if (rt::visit_complex_parts(x.value, sum_complex)) return;
  visit_elements(x.value, [&]<class T>(std::span<const T> elements) {
    Sum<T> total = 0;
    for (const T element : elements) total = plus(total, element);
    part.value = Value(total);
  });
}

void frag_reduce_add(AnyIn left, AnyIn right, AnyOut total) {
  total.value = left.value;
  rt::combine(rt::Combiner::sum, total.value, right.value);
}

/// The block's own sum starts from 0, as in frag_reduce_sum. So rounding cannot make the sums of positive numbers
/// fall where the next block begins.
template <class Total, class T>
void scan(Total before, std::span<const T> elements, Value& y) {
  Total* next = detail::allocate<Total>(y, elements.size()).data();
  Sum<T> so_far = 0;
  for (const T element : elements) {
    *next++ = plus(before, so_far);
    so_far = plus(so_far, element);
  }
}

void frag_reduce_scan(AnyIn before, AnyIn x, AnyOut y) {
  visit_elements(x.value, [&]<class T>(std::span<const T> elements) {
    if constexpr (std::is_integral_v<T>) {
      if (before.value.kind() == Value::Kind::integer) return scan(before.value.integer(), elements, y.value);
    }
    scan(rt::to_real(before.value), elements, y.value);
  });
  if (detail::is_scalar(x.value)) y.value = rt::as_number(y.value);
}

void frag_reduce_is_integer(AnyIn number, Out<int> answer) { answer = number.value.kind() == Value::Kind::integer; }

// Offsets.

void frag_reduce_powers_below(std::uint64_t limit, Out<Int> powers) {
  int exponent = 0;
  for (Int& power : powers.allocate(std::bit_width(limit - 1))) power = Int{1} << exponent++;
}

/// `inside` is the sum of the block's span without its own count.
void frag_reduce_sum_up(AnyInSet subtrees, AnyIn count, AnyOut inside, AnyOut subtree) {
  inside.value = Value(Int{0});
  for (const Value& sum : members_of(subtrees)) inside.value = rt::add(sum, inside.value);
  subtree.value = rt::add(inside.value, count.value);
}

/// `outside` is the sum of the counts before the span, and is left out if there are none.
void frag_reduce_hand_down(AnyIn outside, AnyIn inside, AnyIn count, AnyOut before, AnyOutSet through) {
  before.value = outside.value.kind() == Value::Kind::absent ? inside.value : rt::add(outside.value, inside.value);
  for (Value& sum : members_of(through)) sum = rt::add(before.value, count.value);
}

// Extremes.

/// The best of some consecutive elements. Every field has eight bytes, so that none is padding.
struct Candidate {
  Int wants_greatest = 0;
  Int count = 0;  ///< Of those elements.
  Int index = 0;  ///< Among them.
  Int is_real = 0;
  Int integer = 0;
  double real = 0;

  /// Exact for either kind.
  [[nodiscard]] long double number() const { return is_real != 0 ? real : static_cast<long double>(integer); }
};

/// A NaN beats every number, so that it cannot go unnoticed. Of equals, the earlier stays.
template <class T>
bool beats(bool wants_greatest, T later, T earlier) {
  return !std::isnan(earlier) && (std::isnan(later) || (wants_greatest ? later > earlier : later < earlier));
}

void frag_reduce_search(Int wants_greatest, AnyIn x, Out<Candidate> candidate) {
  Candidate best{.wants_greatest = wants_greatest};
  visit_elements(x.value, [&]<class T>(std::span<const T> elements) {
    best.count = std::ssize(elements);
    if (elements.empty()) return;
    T leader = elements.front();
    for (Int i = 1; i < best.count; ++i) {
      if (!beats(wants_greatest != 0, elements[i], leader)) continue;
      leader = elements[i];
      best.index = i;
    }
    if constexpr (std::is_integral_v<T>) {
      best.integer = detail::to_scalar(leader).integer();
    } else {
      best.is_real = 1;
      best.real = static_cast<double>(leader);
    }
  });
  candidate = best;
}

void frag_reduce_choose(InOut<Candidate> left, In<Candidate> right) {
  Candidate& best = left.value();
  const Candidate& later = right.value();
  const Int earlier_count = best.count;
  if (later.count != 0 && (earlier_count == 0 || beats(best.wants_greatest != 0, later.number(), best.number()))) {
    best = later;
    best.index += earlier_count;
  }
  best.count = earlier_count + later.count;
}

void frag_reduce_announce(In<Candidate> winner, AnyOut element, Out<Int> index) {
  const Candidate& best = winner.value();
  if (best.count == 0) rt::fail("an empty vector has no %s element", best.wants_greatest != 0 ? "greatest" : "least");
  element.value = best.is_real != 0 ? Value(best.real) : Value(best.integer);
  index = best.index;
}

}  // namespace

FRAG_REGISTER(frag_reduce_sum);
FRAG_REGISTER(frag_reduce_add);
FRAG_REGISTER(frag_reduce_scan);
FRAG_REGISTER(frag_reduce_is_integer);
FRAG_REGISTER(frag_reduce_powers_below);
FRAG_REGISTER(frag_reduce_sum_up);
FRAG_REGISTER(frag_reduce_hand_down);
FRAG_REGISTER(frag_reduce_search);
FRAG_REGISTER(frag_reduce_choose);
FRAG_REGISTER(frag_reduce_announce);

}  // namespace frag::reduce
