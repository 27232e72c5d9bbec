#include "runtime/values/conversion.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <frag/detail/operations.hpp>

#include "runtime/values/elements.hpp"

namespace frag::rt {
namespace {

/// It holds every number of every element type.
using Widest = long double;
static_assert(std::numeric_limits<Widest>::digits >= 64);

struct WidestComplex {
  Widest real;
  Widest imaginary;
};

template <class T>
bool store_exactly(Widest number, T& target) {
  if constexpr (std::is_integral_v<T>) {
    if (!(number >= std::numeric_limits<T>::lowest() && number <= std::numeric_limits<T>::max())) return false;
  }
  target = static_cast<T>(number);
  return static_cast<Widest>(target) == number || std::isnan(number);
}

void widen(const Value& block, std::size_t first, std::span<WidestComplex> wide) {
  visit_numbers(block, [&](auto numbers) {
    for (std::size_t k = 0; k < wide.size(); ++k) wide[k] = {static_cast<Widest>(numbers[first + k]), 0};
  });
  visit_complex_parts(block, [&](auto parts) {
    for (std::size_t k = 0; k < wide.size(); ++k) wide[k] = {parts[2 * (first + k)], parts[2 * (first + k) + 1]};
  });
}

/// Returns how many it has stored.
std::size_t narrow(std::span<const WidestComplex> wide, const Value& block, std::size_t first) {
  std::size_t k = 0;
  visit_numbers(block, [&](auto numbers) {
    while (k < wide.size() && wide[k].imaginary == 0 && store_exactly(wide[k].real, numbers[first + k])) ++k;
  });
  visit_complex_parts(block, [&](auto parts) {
    while (k < wide.size() && store_exactly(wide[k].real, parts[2 * (first + k)]) &&
           store_exactly(wide[k].imaginary, parts[2 * (first + k) + 1]))
      ++k;
  });
  return k;
}

/// The common case needs no checks, and is vectorised.
bool widen_to_doubles(const Value& block, const Value& result) {
  bool is_done = false;
  visit_numbers(block, [&]<class T>(std::span<T> numbers) {
    if constexpr (sizeof(T) < sizeof(double)) {
      is_done = result.buffer().element == kNumberType<double>;
      if (is_done) std::ranges::copy(numbers, elements_of<double>(result).begin());
    }
  });
  return is_done;
}

}  // namespace

Conversion convert_exactly(const Value& block, ElementType wanted) {
  if (block.buffer().element == wanted) return {block};
  const std::size_t count = element_count(block);
  Value result = Value::block(count, wanted);
  if (widen_to_doubles(block, result)) return {std::move(result)};
  std::array<WidestComplex, 64> wide{};
  for (std::size_t first = 0; first < count; first += wide.size()) {
    const std::span piece = std::span(wide).first(std::min(wide.size(), count - first));
    widen(block, first, piece);
    const std::size_t stored = narrow(piece, result, first);
    if (stored == piece.size()) continue;
    const auto position = static_cast<Int>(first + stored);
    const Value element = slice(block, position, position);
    return {{}, "element " + std::to_string(position) + " is " + join(&element, 1).text()};
  }
  return {std::move(result)};
}

}  // namespace frag::rt
