#include "runtime/values/total.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "runtime/values/elements.hpp"

namespace frag::rt {
namespace {

/// Adds `term` to `sum`, and returns what the rounding has lost. This is Knuth's two-sum.
template <class T>
T add_with_error(T& sum, T term) {
  const T before = std::exchange(sum, sum + term);
  if (!std::isfinite(sum)) return 0;
  const T added = sum - before;
  return (before - (sum - added)) + (term - added);
}

/// The number nearest to the exact sum, by way of Shewchuk's expansions. Reorders the terms.
template <class T>
T rounded_sum(std::vector<T>& terms) {
  // The first `count` become an expansion: rising in size, and with no binary place in common.
  std::size_t count = 0;
  for (T term : terms) {
    std::size_t kept = 0;
    for (std::size_t k = 0; k < count; ++k) {
      if (const T error = add_with_error(term, terms[k]); error != 0) terms[kept++] = error;
    }
    terms[kept] = term;
    count = kept + 1;
  }
  T sum = 0;
  T error = 0;
  while (count > 0 && error == 0) error = add_with_error(sum, terms[--count]);
  // What looked like a tie is none if the rest leans the same way as the error.
  const bool leans = count > 0 && (error < 0) == (terms[count - 1] < 0);
  return leans && (sum + 2 * error) - sum == 2 * error ? sum + 2 * error : sum;
}

bool holds_reals(const Value& value) {
  return value.kind() == Value::Kind::real || is_complex(value) ||
         (value.kind() == Value::Kind::block && value.buffer().element.kind == ElementKind::floating);
}

template <class Visit>
void visit_reals(const Value& block, const Visit& visit) {
  const auto visit_span = [&]<class T>(std::span<T> elements) {
    if constexpr (std::is_floating_point_v<T>) visit(std::span<const T>(elements));
  };
  if (!visit_numbers(block, visit_span)) visit_complex_parts(block, visit_span);
}

}  // namespace

template <class T>
void Total::add_exactly(std::span<const T> term, ElementType element) {
  const std::size_t count = term.size_bytes() / element.size;
  const auto add_layer = [&] {
    std::ranges::fill(elements_of<T>(layers_.emplace_back(Value::block(count, element))), T{0});
  };
  if (layers_.empty()) add_layer();
  if (layers_[0].buffer().element != element || element_count(layers_[0]) != count) {
    const std::string total = describe(layers_[0]);
    fail("cannot add %s to %s", describe(Value::block(count, element)), total.c_str());
  }
  for (std::size_t k = 0; k < term.size(); ++k) {
    T rest = term[k];
    for (std::size_t layer = 0; rest != 0; ++layer) {
      if (layer == layers_.size()) add_layer();
      rest = add_with_error(elements_of<T>(layers_[layer])[k], rest);
    }
  }
}

void Total::add(const Value& term) {
  const bool sums = by_.function == nullptr && by_.built_in == Combiner::sum;
  if (sums && term.kind() == Value::Kind::integer) {
    integers_ = integers_.value_or(0) + term.integer();
  } else if (!sums || !holds_reals(term)) {
    if (others_.kind() != Value::Kind::unset) return combine(by_, others_, term);
    others_ = by_.in_place && term.has_buffer() ? duplicate(term) : term;
  } else if (term.kind() == Value::Kind::real || (element_count(term) == 1 && !is_complex(term))) {
    const double number = to_real(term);
    add_exactly(std::span(&number, 1));
  } else {
    visit_reals(term, [&](auto elements) { add_exactly(elements, term.buffer().element); });
  }
}

void Total::append_terms(std::vector<Value>& terms) && {
  std::ranges::move(layers_, std::back_inserter(terms));
  while (integers_) {
    const auto part = static_cast<Int>(std::clamp<Wide>(*integers_, INT64_MIN, INT64_MAX));
    terms.emplace_back(part);
    if ((*integers_ -= part) == 0) integers_.reset();
  }
  if (others_.kind() != Value::Kind::unset) terms.push_back(std::move(others_));
}

void Total::settle_integers() {
  Wide rest = *integers_;
  if (!layers_.empty() && element_count(layers_[0]) == 1 && !is_complex(layers_[0])) {
    while (rest != 0) {
      const auto part = static_cast<double>(rest);
      add_exactly(std::span(&part, 1));
      rest -= static_cast<Wide>(part);
    }
    return;
  }
  if (rest < INT64_MIN || rest > INT64_MAX) fail_overflow();
  const Value sum(static_cast<Int>(rest));
  if (others_.kind() != Value::Kind::unset) return combine(by_, others_, sum);
  others_ = sum;
}

Value Total::result() && {
  if (integers_) settle_integers();
  if (layers_.empty()) return std::move(others_);
  visit_reals(layers_[0], [&]<class T>(std::span<const T> first) {
    std::vector<T> terms(layers_.size());
    for (std::size_t k = 0; k < first.size(); ++k) {
      std::ranges::transform(layers_, terms.begin(), [&](const Value& layer) { return elements_of<T>(layer)[k]; });
      elements_of<T>(layers_[0])[k] = rounded_sum(terms);
    }
  });
  Value sum = element_count(layers_[0]) == 1 && !is_complex(layers_[0]) ? as_number(layers_[0]) : std::move(layers_[0]);
  if (others_.kind() != Value::Kind::unset) combine(Combiner::sum, sum, others_);
  return sum;
}

}  // namespace frag::rt
