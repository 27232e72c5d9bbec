// Shared by the tests of values, memory and transports.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "runtime/values/elements.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {

template <class T>
Value block_of(const std::vector<T>& numbers) {
  Value block = Value::block(numbers.size(), kNumberType<T>);
  std::ranges::copy(numbers, elements_of<T>(block).begin());
  return block;
}

template <class T>
std::vector<T> numbers_in(const Value& block) {
  const std::span<T> elements = elements_of<T>(block);
  return {elements.begin(), elements.end()};
}

/// The text of the Failure that `action` throws, or "no failure".
template <class Action>
std::string failure_of(Action action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "no failure";
}

}  // namespace frag::rt
