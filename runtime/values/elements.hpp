// The contents of strings and blocks, with their C++ types.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>

#include <frag/detail/number_type.hpp>
#include <frag/detail/value.hpp>

namespace frag::rt {

inline std::string_view text_of(const Value& string) { return {string.text(), string.buffer().size - 1}; }

inline Value string_value(std::string_view text) { return Value::string(text.data(), text.size()); }

inline std::size_t element_count(const Value& block) { return block.buffer().size / block.buffer().element.size; }

template <class T>
std::span<T> elements_of(const Value& block) {
  return {reinterpret_cast<T*>(block.buffer().data()), block.buffer().size / sizeof(T)};
}

template <class T>
Value block_of_one(T number) {
  Value block = Value::block(1, kNumberType<T>);
  elements_of<T>(block)[0] = number;
  return block;
}

/// If `value` is a block of numbers, calls `visit` with a span of them and returns true.
template <class Visit>
bool visit_numbers(const Value& value, Visit visit) {
  const auto visit_one_of = [&]<class... T>(T...) {
    return ((value.buffer().element == kNumberType<T> && (visit(elements_of<T>(value)), true)) || ...);
  };
  return value.kind() == Value::Kind::block &&
         visit_one_of(0.0, 0.0F, 0.0L, std::int64_t{}, std::int32_t{}, std::int16_t{}, std::int8_t{}, std::uint64_t{},
                      std::uint32_t{}, std::uint16_t{}, std::uint8_t{});
}

inline bool is_complex(const Value& value) {
  return value.kind() == Value::Kind::block && value.buffer().element.kind == ElementKind::complex;
}

/// If `value` is a block of complex numbers, calls `visit` with a span of their real and imaginary parts in turn, and
/// returns true.
template <class Visit>
bool visit_complex_parts(const Value& value, Visit visit) {
  const auto visit_one_of = [&]<class... T>(T...) {
    return ((value.buffer().element.size == 2 * sizeof(T) && (visit(elements_of<T>(value)), true)) || ...);
  };
  return is_complex(value) && visit_one_of(0.0, 0.0F, 0.0L);
}

/// Bit for bit; of objects, what their hooks save. Neither is a set.
bool is_same(const Value& a, const Value& b);

/// The integer or real that `value` counts as in an expression. Fails if there is none.
Value as_number(const Value& value);

// The smaller and the larger, whichever comes first: -0 is below +0, and any NaN gives the same one.
template <class T>
T smaller(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (__builtin_isunordered(a, b)) return std::numeric_limits<T>::quiet_NaN();
    if (a == b) return __builtin_signbit(a) ? a : b;
  }
  return b < a ? b : a;
}
template <class T>
T larger(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (__builtin_isunordered(a, b)) return std::numeric_limits<T>::quiet_NaN();
    if (a == b) return __builtin_signbit(a) ? b : a;
  }
  return a < b ? b : a;
}

}  // namespace frag::rt
