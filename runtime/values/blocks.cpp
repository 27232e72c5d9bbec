// Operations on blocks: slices and reductions.
#include <frag/detail/operations.hpp>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <complex>
#include <cstring>
#include <string>
#include <utility>

#include "runtime/memory/heap.hpp"
#include "runtime/values/elements.hpp"
#include "runtime/values/float_mode.hpp"

namespace frag::rt {
namespace {

using Kind = Value::Kind;

[[noreturn]] void fail_slice(const Value& block, Int first, Int last) {
  if (first == last) fail("%s has no element {%" PRId64 "}", describe(block), first);
  fail("%s has no slice {%" PRId64 "..%" PRId64 "}", describe(block), first, last);
}

[[noreturn]] void fail_combine(const Value& left, const Value& right) {
  const std::string left_text = describe(left);
  fail("cannot reduce %s with %s", left_text.c_str(), describe(right));
}

template <class T>
T checked_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (__builtin_add_overflow(a, b, &a)) fail("integer overflow: a sum does not fit in %zu bits", 8 * sizeof(T));
    return a;
  } else {
    return a + b;
  }
}

template <class T>
T checked_product(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (__builtin_mul_overflow(a, b, &a)) fail("integer overflow: a product does not fit in %zu bits", 8 * sizeof(T));
    return a;
  } else {
    return a * b;
  }
}

template <class T>
void combine_elements(Combiner combiner, std::span<T> left, const T* right, T* result) {
  const auto each = [&](auto step) { std::transform(left.begin(), left.end(), right, result, step); };
  switch (combiner) {
    case Combiner::sum:
      return each([](T a, T b) { return checked_sum(a, b); });
    case Combiner::product:
      return each([](T a, T b) { return checked_product(a, b); });
    case Combiner::min:
      return each([](T a, T b) { return smaller(a, b); });
    case Combiner::max:
      return each([](T a, T b) { return larger(a, b); });
  }
}

void combine_blocks(Combiner combiner, Value& left, const Value& right) {
  const Buffer& shape = left.buffer();
  if (shape.element != right.buffer().element || shape.size != right.buffer().size) fail_combine(left, right);
  Value fresh = left.is_shared() ? Value::uninitialised(Kind::block, shape.size, shape.element) : Value();
  const Value& result = fresh.has_buffer() ? fresh : left;
  result.buffer().serial = 0;
  const bool numbers = visit_numbers(left, [&]<class T>(std::span<T> elements) {
    combine_elements(combiner, elements, elements_of<T>(right).data(), elements_of<T>(result).data());
  });
  const bool is_ordering = combiner == Combiner::min || combiner == Combiner::max;
  const auto combine_parts = [&]<class T>(std::span<T> parts) {
    using Complex = std::complex<T>;
    if (combiner == Combiner::sum)
      return combine_elements(combiner, parts, elements_of<T>(right).data(), elements_of<T>(result).data());
    std::ranges::transform(elements_of<Complex>(left), elements_of<Complex>(right),
                           elements_of<Complex>(result).begin(), std::multiplies());
  };
  if (!numbers && (is_ordering || !visit_complex_parts(left, combine_parts))) fail_combine(left, right);
  if (fresh.has_buffer()) left = std::move(fresh);
}

Value combine_numbers(Combiner combiner, const Value& left, const Value& right) {
  switch (combiner) {
    case Combiner::sum:
      return add(left, right);
    case Combiner::product:
      return multiply(left, right);
    case Combiner::min:
      return min(left, right);
    case Combiner::max:
      break;
  }
  return max(left, right);
}

/// No C++ type is so large.
constexpr ElementType kNoTerm{ElementKind::structure, UINT32_MAX};

bool is_no_term(const Value& value) { return value.kind() == Kind::block && value.buffer().element == kNoTerm; }

bool is_one_element(const Value& value) {
  return value.kind() == Kind::integer || value.kind() == Kind::real ||
         (value.kind() == Kind::block && element_count(value) == 1);
}

}  // namespace

Value slice(const Value& block, Int first, Int last) {
  if (block.kind() == Kind::absent) return block;
  // A code fragment sees a number as a span of one, and so does a slice.
  if (block.kind() == Kind::integer) return slice(block_of_one(block.integer()), first, last);
  if (block.kind() == Kind::real) return slice(block_of_one(block.real()), first, last);
  if (block.kind() != Kind::block) fail("cannot take a slice of %s", describe(block));

  const auto count = static_cast<Int>(element_count(block));
  const Int from = first < 0 ? first + count : first;
  const Int to = last < 0 ? last + count : last;
  if (from < 0 || to >= count || to < from - 1) fail_slice(block, first, last);

  const ElementType element = block.buffer().element;
  Value part = Value::block(to - from + 1, element);
  std::memcpy(part.buffer().data(), block.buffer().data() + from * element.size, part.buffer().size);
  return part;
}

void combine(Combiner combiner, Value& left, const Value& right) {
  if (left.kind() == Kind::block && right.kind() == Kind::block) return combine_blocks(combiner, left, right);
  // The sum of no terms is the integer 0, with which an accumulator of complex numbers may also start.
  const auto is_zero = [](const Value& value) { return value.kind() == Kind::integer && value.integer() == 0; };
  if (combiner == Combiner::sum && is_complex(left) && is_zero(right)) return;
  if (combiner == Combiner::sum && is_complex(right) && is_zero(left)) return (void)(left = right);
  if (!is_one_element(left) || !is_one_element(right)) fail_combine(left, right);
  left = combine_numbers(combiner, left, right);
}

Value no_term() { return Value::block(0, kNoTerm); }

Value term_or(const Value& result, const Value& otherwise) {
  if (!is_no_term(result)) return result;
  if (is_no_term(otherwise)) fail("the ranges of the reduction are empty, so it has no value");
  return otherwise;
}

void combine(const Operator& by, Value& left, Value right) {
  if (is_no_term(right)) return;
  if (is_no_term(left)) return (void)(left = std::move(right));
  if (by.function == nullptr) return combine(by.built_in, left, right);
  std::array<Value, 3> arguments{std::move(left), std::move(right)};
  by.function(arguments.data());
  float_mode_of_run.enter();
  left = std::move(arguments[by.in_place ? 0 : 2]);
  if (left.kind() == Kind::unset) fail("its output was left unset");
}

}  // namespace frag::rt
