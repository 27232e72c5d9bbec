// The C++ interface of LuNA programs: plain extern "C" imports and inline C++. docs/cpp.md is its manual.
#pragma once

// LuNA programs use these without including them.
#include <algorithm>
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <queue>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <typeinfo>
#include <unordered_map>
#include <utility>
#include <vector>

#include <frag/detail/elements.hpp>
#include <frag/detail/value.hpp>

enum ValueType { TYPE_UNDEFINED, TYPE_INT, TYPE_REAL, TYPE_STRING, TYPE_VALUE };

/// A data fragment's value: unset, an integer, a real, a string or a buffer. Copies share one buffer.
///
/// A member that does not apply to what the DF holds ends the run.
class DF {
 public:
  DF() = default;
  DF(int number) : value_(frag::rt::Int{number}) {}
  DF(double number) : value_(number) {}
  template <frag::detail::Number T>
  DF(T number) : value_(frag::detail::to_scalar(number)) {}
  DF(const char* text);
  DF(const std::string& text);
  /// A buffer with a copy of these bytes.
  DF(const void* bytes, std::size_t size);

  template <class T>
  void setValue(const T& value) {
    *this = DF(value);
  }
  /// Shares the other's buffer.
  void copy(const DF& other) { *this = other; }

  /// An integer type needs an integer that fits it, `double` or `float` a real, and std::string a string.
  template <class T>
  [[nodiscard]] T getValue() const {
    static_assert(frag::detail::Number<T> || std::is_same_v<T, std::string>,
                  "DF::getValue reads a number or a std::string; a buffer is read with getData");
    if constexpr (frag::detail::Integer<T>) {
      expect(Kind::integer);
      if (!frag::detail::fits<T>(value_.integer())) fail_range(value_.integer(), sizeof(T), std::is_signed_v<T>);
      return static_cast<T>(value_.integer());
    } else if constexpr (frag::detail::Number<T>) {
      expect(Kind::real);
      return static_cast<T>(value_.real());
    } else {
      return get_string();
    }
  }

  /// Makes the DF an uninitialised buffer.
  void* create(std::size_t bytes) { return create<std::byte>(bytes); }
  template <class T>
  T* create(std::size_t count) {
    return frag::detail::allocate<T>(value_, count).data();
  }
  template <class T>
  T* create(std::size_t count, T fill) {
    T* elements = create<T>(count);
    std::uninitialized_fill_n(elements, count, fill);
    return elements;
  }

  /// The bytes of a buffer or a string, whose size must be a multiple of T's.
  template <class T>
  [[nodiscard]] T* getData() {
    return static_cast<T*>(elements(sizeof(T)));
  }
  template <class T>
  [[nodiscard]] const T* getData() const {
    return static_cast<const T*>(elements(sizeof(T)));
  }
  [[nodiscard]] void* get_data() { return elements(1); }
  [[nodiscard]] const void* get_data() const { return elements(1); }

  /// In bytes: 4 for an integer that fits an `int`, 8 for any other number, and a string's length plus one.
  [[nodiscard]] std::size_t getSize() const;

  // Strict readers.
  [[nodiscard]] int get_int() const { return getValue<int>(); }
  [[nodiscard]] double get_real() const { return getValue<double>(); }
  [[nodiscard]] std::string get_string() const;
  [[nodiscard]] std::size_t get_size() const;  ///< Of a buffer.

  // Readers that convert between numbers and strings. A real is truncated, or written with six decimals.
  [[nodiscard]] int cast_int() const;
  [[nodiscard]] double cast_real() const;
  [[nodiscard]] std::string cast_string() const;

  /// An optional input that is left out is unset.
  [[nodiscard]] bool is_set() const { return get_type() != TYPE_UNDEFINED; }
  [[nodiscard]] bool is_unset() const { return !is_set(); }
  [[nodiscard]] ValueType get_type() const;
  /// For people: the number or string, or what else the DF holds.
  [[nodiscard]] std::string to_string() const;

  // A value does not know its name, which several may share.
  [[nodiscard]] std::string getName() const { return "(df)"; }
  void setName(const std::string& /*name*/) {}

  // As in .fa expressions.
  friend DF operator-(const DF& a);
  friend DF operator+(const DF& a, const DF& b);
  friend DF operator-(const DF& a, const DF& b);
  friend DF operator*(const DF& a, const DF& b);
  friend DF operator/(const DF& a, const DF& b);
  friend DF operator%(const DF& a, const DF& b);
  friend bool operator==(const DF& a, const DF& b);
  friend bool operator<(const DF& a, const DF& b);
  friend bool operator<=(const DF& a, const DF& b);
  friend bool operator>(const DF& a, const DF& b) { return b < a; }
  friend bool operator>=(const DF& a, const DF& b) { return b <= a; }
  friend bool operator&&(const DF& a, const DF& b) { return a != 0 && b != 0; }
  friend bool operator||(const DF& a, const DF& b) { return a != 0 || b != 0; }

 private:
  using Kind = frag::rt::Value::Kind;

  explicit DF(frag::rt::Value value) : value_(std::move(value)) {}

  void expect(Kind kind) const;
  [[nodiscard]] void* elements(std::size_t element_size) const;
  [[noreturn]] static void fail_range(frag::rt::Int number, std::size_t size, bool is_signed);

  frag::rt::Value value_;
};

// A control program passes the address of a Value, whether the parameter is a reference to a DF or a DF. The second
// works because the ABI passes a class with a non-trivial copy constructor by address, and has the caller destroy it.
static_assert(sizeof(DF) == sizeof(frag::rt::Value) && std::is_standard_layout_v<DF> &&
              !std::is_trivially_copy_constructible_v<DF>);

using InputDF = DF;
using OutputDF = DF;

namespace luna::ucenv {
using ::DF;
using ::InputDF;
using ::OutputDF;
}  // namespace luna::ucenv

/// What ABORT throws. Like any exception that leaves a function, it ends the run with its text.
class RuntimeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Seconds since a fixed moment, on a clock that never goes back.
inline double wtime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// Each macro takes a std::string or a C string, and is a block, so it needs no semicolon.
#define FRAG_DETAIL_SAY(stream, prefix, message) \
  { std::fputs((std::string(prefix) + (message) + '\n').c_str(), stream); }
#define ABORT(message) \
  { throw RuntimeError(std::string(message) + " (ABORT at " __FILE__ ":" + std::to_string(__LINE__) + ")"); }
#define NIMPL ABORT("not implemented")
#define ERROR(message) FRAG_DETAIL_SAY(stderr, "error: ", message)
#define WARN(message) FRAG_DETAIL_SAY(stderr, "warning: ", message)
#define NOTE(message) FRAG_DETAIL_SAY(stderr, "note: ", message)
#define INFO(message) FRAG_DETAIL_SAY(stdout, "", message)
#define LOG(...) \
  {}
#define TRACE(...) \
  {}
