// What the tests of this folder share: values, failures and the bytes of .npy files.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include <frag/detail/value.hpp>

namespace frag::test {

using rt::Value;
using Kind = Value::Kind;

constexpr rt::ElementType kDouble{rt::ElementKind::floating, 8};
constexpr rt::ElementType kFloat{rt::ElementKind::floating, 4};
constexpr rt::ElementType kInt32{rt::ElementKind::signed_integer, 4};
constexpr rt::ElementType kBytes{rt::ElementKind::bytes, 1};

inline Value integer(rt::Int number) { return Value(number); }
inline Value text(std::string_view string) { return Value::string(string.data(), string.size()); }

template <class T>
std::string bytes_of(const std::vector<T>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}

template <class T>
Value block(rt::ElementType type, const std::vector<T>& elements) {
  const std::string bytes = bytes_of(elements);
  Value value = Value::block(bytes.size() / type.size, type);
  std::ranges::copy(bytes, reinterpret_cast<char*>(value.buffer().data()));
  return value;
}

inline Value doubles(const std::vector<double>& elements) { return block(kDouble, elements); }

template <class T>
std::vector<T> contents(const Value& value) {
  const T* first = reinterpret_cast<const T*>(value.buffer().data());
  return {first, first + value.buffer().size / sizeof(T)};
}

/// Calls a registered function as a control program does, and returns the slots.
inline std::vector<Value> call(void (*entry)(Value*), std::vector<Value> slots) {
  entry(slots.data());
  return slots;
}

/// The message with which the action would end the run.
template <class Action>
std::string failure(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no failure";
}

/// A version 1.0 file as NumPy lays it out: the data start at byte 128.
inline std::string npy_file(std::string_view descr, std::string_view shape, std::string_view data) {
  std::string file = std::string("\x93NUMPY\1\0v\0", 10) + "{'descr': '" + std::string(descr) +
                     "', 'fortran_order': False, 'shape': " + std::string(shape) + ", }";
  file.resize(127, ' ');
  return file + '\n' + std::string(data);
}

}  // namespace frag::test
