// The C++ interface of code fragments; docs/cpp.md is its manual.
//
//   void relax(double omega, frag::InOut<double> x, frag::In<double> right, frag::Out<double> change);
//   FRAG_REGISTER(relax);
//
// The parameter types are views: copying one is cheap, and none may outlive the call that received it.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <frag/archive.hpp>
#include <frag/detail/elements.hpp>
#include <frag/detail/registration.hpp>
#include <frag/detail/value.hpp>
#include <frag/shared.hpp>

/// Lets `import function(...)` find a function, which the runtime may then call on any rank and thread.
/// Write it at namespace scope, with the function's unqualified name.
#define FRAG_REGISTER(function) FRAG_DETAIL_REGISTER(function, "pure", __LINE__)

/// Likewise for a function that reads files, and changes nothing. A run that resumes from a checkpoint uses the outputs
/// that it gave before.
#define FRAG_REGISTER_READER(function) FRAG_DETAIL_REGISTER(function, "reading", __LINE__)

/// Likewise for a function with side effects. It runs on rank 0 unless a locator says otherwise.
#define FRAG_REGISTER_IMPURE(function) FRAG_DETAIL_REGISTER(function, "impure", __LINE__)

namespace frag {

/// A `value` parameter: the elements of a block, a scalar as one element, the characters of a string, or an object.
template <class T>
class In : public detail::View<const T> {
 public:
  /// An optional input that is left out.
  In() = default;

  /// False for an optional input that is left out, which is also empty. An empty block is present.
  [[nodiscard]] bool present() const {
    return this->source_.value != nullptr && this->source_.value->kind() != rt::Value::Kind::absent;
  }

 private:
  template <class>
  friend class detail::Argument;
  friend class Out<T>;

  In(std::span<const T> elements, detail::Source source) : detail::View<const T>(elements, source) {}
};

/// A `value -> name` parameter: an input that the function overwrites, and that then is the output.
template <class T>
class InOut : public detail::View<T> {
  friend class detail::Argument<InOut>;

  InOut(std::span<T> elements, detail::Source source) : detail::View<T>(elements, source) {}
};

/// A `name` parameter, which the function must set. Setting it again replaces the earlier value.
template <class T>
class Out {
 public:
  Out(const Out&) = default;
  Out& operator=(const Out&) = delete;  // It would look like copying the value.

  /// Makes the output a block of `count` uninitialised elements, aligned to 64 bytes.
  std::span<T> allocate(std::size_t count) requires detail::Element<T> { return detail::allocate<T>(*slot_, count); }

  /// A number becomes a scalar, which .fa expressions can use; a structure becomes a block of one; an object is copied.
  Out& operator=(const T& value) {
    *slot_ = detail::to_value(value);
    return *this;
  }

  Out& operator=(T&& object) requires detail::Object<T> {
    emplace(std::move(object));
    return *this;
  }

  /// Makes the output a new object, which the function may go on to change.
  template <class... Arguments>
  T& emplace(Arguments&&... arguments) requires detail::Object<T> {
    return detail::emplace<T>(*slot_, std::forward<Arguments>(arguments)...);
  }

  /// `Out<char>` also takes a string: a `const char*`, a std::string or a std::string_view.
  template <class Text>
  requires std::is_same_v<T, char> &&(detail::StringClass<Text> || std::is_convertible_v<Text, const char*>)Out&
  operator=(const Text& text) {
    if constexpr (detail::StringClass<Text>) {
      *slot_ = rt::Value::string(text.data(), text.size());
    } else {
      *slot_ = rt::Value::string(text, __builtin_strlen(text));
    }
    return *this;
  }

  /// Makes the output the same value as an input. No block or object is copied.
  void share(const In<T>& input) {
    if (!input.present()) detail::fail_absent(input.source_);
    *slot_ = *input.source_.value;
    if constexpr (detail::Number<T>) {
      if (detail::is_scalar(*slot_)) *this = input.front();
    }
  }

 private:
  friend class detail::Argument<Out>;
  friend class OutSet<T>;

  explicit Out(rt::Value& slot) : slot_(&slot) {}

  rt::Value* slot_;
};

/// A `value[]` parameter. Members count from 0, whatever the first value of the set's counter.
template <class T>
class InSet {
 public:
  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] bool empty() const { return members_.empty(); }
  [[nodiscard]] auto begin() const { return members_.begin(); }
  [[nodiscard]] auto end() const { return members_.end(); }

  [[nodiscard]] In<T> operator[](std::size_t member) const {
    if (member >= size()) detail::fail_no_member(argument_, member, size());
    return members_[member];
  }

 private:
  friend class detail::Argument<InSet>;

  InSet(std::span<const In<T>> members, int argument) : members_(members), argument_(argument) {}

  std::span<const In<T>> members_;
  int argument_;
};

/// A `name[]` parameter, every member of which the function must set. Members count from 0.
template <class T>
class OutSet {
 public:
  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] bool empty() const { return members_.empty(); }

  [[nodiscard]] Out<T> operator[](std::size_t member) const {
    if (member >= size()) detail::fail_no_member(argument_, member, size());
    return Out<T>(members_[member]);
  }

 private:
  friend class detail::Argument<OutSet>;

  OutSet(std::span<rt::Value> members, int argument) : members_(members), argument_(argument) {}

  std::span<rt::Value> members_;
  int argument_;
};

/// The value of one of the program's parameters, as an integer type, `float`, `double`, std::string or
/// std::string_view.
template <class T>
requires detail::Number<T> || detail::StringClass<T> T parameter(const char* name) {
  const rt::Value& value = detail::parameter_value(name, detail::StringClass<T>);
  if constexpr (detail::StringClass<T>) {
    return T(value.text(), value.buffer().size - 1);
  } else {
    if constexpr (detail::Integer<T>) {
      if (value.kind() != rt::Value::Kind::integer || !detail::fits<T>(value.integer()))
        rt::fail("the parameter `%s` does not fit the integer type that the C++ reads it as", name);
    }
    return detail::to_number<T>({&value});
  }
}

/// Lets messages move. A fragment that runs for long can call it now and then, so that other ranks need not wait.
inline void progress() { rt::progress(); }

}  // namespace frag
