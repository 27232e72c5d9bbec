// How C++ types map onto values. Internal: user code includes <frag/fragment.hpp>.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include <frag/archive.hpp>
#include <frag/detail/number_type.hpp>
#include <frag/detail/object.hpp>
#include <frag/detail/value.hpp>

namespace frag::detail {

template <class T>
concept Integer = std::is_integral_v<T> && sizeof(T) <= sizeof(rt::Int);

/// A type that a scalar converts to and from.
template <class T>
concept Number = Integer<T> || std::is_same_v<T, float> || std::is_same_v<T, double>;

/// std::complex, recognised without its header.
template <class T>
concept Complex = Standard<T> && std::is_floating_point_v<typename T::value_type> && requires(const T& number) {
  number.imag();
};

/// A type of which a data fragment holds one object, which only its hook turns into bytes.
template <class T>
concept Object = std::is_class_v<T> && std::is_same_v<T, std::decay_t<T>> &&
    (!std::is_trivially_copyable_v<T> || HasHook<T>);

/// A type whose bytes mean the same on another rank, and that a buffer can align.
template <class T>
concept Element = std::is_trivially_copyable_v<T> && std::is_same_v<T, std::decay_t<T>> && !std::is_pointer_v<T> &&
                  alignof(T) <= alignof(rt::Buffer) && !Object<T>;

/// What a data fragment can be read as.
template <class T>
concept Content = Element<T> || Object<T>;

/// A span of one object or none. It is hidden, since its `size()` would be taken for the object's.
template <class T>
class SoleObject : protected std::span<T> {
 protected:
  SoleObject() = default;
  explicit SoleObject(std::span<T> object) : std::span<T>(object) {}
};

template <class T>
using Span = std::conditional_t<Object<std::remove_const_t<T>>, SoleObject<T>, std::span<T>>;

/// std::string or std::string_view, recognised without their headers.
template <class T>
concept StringClass = std::is_same_v<typename T::traits_type::char_type, char> &&
    requires(const char* text, std::size_t length) {
  T(text, length).data();
};

template <class N, std::size_t kPosition>
struct Exactly {
  template <class Member>
  requires std::is_same_v<Member, N>
  operator Member() const;  // NOLINT(google-explicit-constructor)
};

/// Braces may be left out around arrays and inner aggregates, so a list of numbers reaches all their members.
template <class T, class N, std::size_t... kPositions>
consteval bool is_filled_by(std::index_sequence<kPositions...> /*positions*/) {
  return sizeof(T) == sizeof...(kPositions) * sizeof(N) && requires { T{Exactly<N, kPositions>{}...}; };
}

template <class T>
consteval rt::Makeup makeup_of() {
  constexpr std::size_t kLargestExamined = 512;
  if constexpr (std::is_aggregate_v<T> && sizeof(T) <= kLargestExamined) {
    if (is_filled_by<T, double>(std::make_index_sequence<sizeof(T) / sizeof(double)>())) return rt::Makeup::doubles;
    if (is_filled_by<T, float>(std::make_index_sequence<sizeof(T) / sizeof(float)>())) return rt::Makeup::floats;
    return rt::Makeup::other;
  } else {
    return alignof(T) < alignof(double) ? rt::Makeup::other : rt::Makeup::unknown;
  }
}

template <class T>
consteval rt::ElementType element_type() {
  using enum rt::ElementKind;
  if (std::is_same_v<T, std::byte>) return {bytes, 1};
  if (Complex<T>) return {complex, sizeof(T)};
  if (!Number<T>) return {structure, sizeof(T), makeup_of<T>()};
  return rt::kNumberType<T>;
}

/// An input, and its place in the call for messages.
struct Source {
  const rt::Value* value = nullptr;
  int argument = 0;  ///< From 1.
  int member = -1;   ///< From 0; negative unless the argument is a set.
};

[[noreturn, gnu::cold]] void fail_type(Source source, rt::ElementType wanted);
[[noreturn, gnu::cold]] void fail_range(Source source, rt::ElementType wanted);
[[noreturn, gnu::cold]] void fail_not_single(Source source, std::size_t count);
[[noreturn, gnu::cold]] void fail_absent(Source source);
[[noreturn, gnu::cold]] void fail_no_member(int argument, std::size_t member, std::size_t count);
[[noreturn, gnu::cold]] void fail_too_large(std::uint64_t result);

/// The base of a parameter that reads T, which may be const.
template <class T>
class View : public Span<T> {
 public:
  /// The only element. Ends the run unless there is exactly one.
  [[nodiscard]] T& value() const {
    if (this->size() != 1) fail_not_single(source_, this->size());
    return this->front();
  }

  [[nodiscard]] T& operator*() const requires Object<std::remove_const_t<T>> { return value(); }
  T* operator->() const requires Object<std::remove_const_t<T>> { return __builtin_addressof(value()); }

 protected:
  View() = default;
  View(std::span<T> elements, Source source) : Span<T>(elements), source_(source) {}

  Source source_;
};

/// The bytes of an input that is neither a block of `wanted` nor a scalar that converts to it: none if it is absent,
/// and otherwise those of an untyped or empty block, a string, or anything that is read as bytes. Fails on the rest.
std::span<std::byte> untyped_bytes(Source source, rt::ElementType wanted, bool wants_text);

/// Likewise, but a block of other numbers is converted into `converted`, provided that no value changes.
std::span<std::byte> converted_bytes(Source source, rt::ElementType wanted, bool wants_text, rt::Value& converted);

/// Fails unless the program has a parameter of that name, which is a string or not as wanted.
const rt::Value& parameter_value(const char* name, bool wants_text);

/// Null if the input is absent. Fails unless it is an object of that type.
void* object_in(Source source, const rt::ObjectType& wanted);

inline bool is_scalar(const rt::Value& value) {
  return value.kind() == rt::Value::Kind::integer || value.kind() == rt::Value::Kind::real;
}

template <Integer T>
constexpr bool fits(rt::Int number) {
  return static_cast<rt::Int>(static_cast<T>(number)) == number && (std::is_signed_v<T> || number >= 0);
}

/// Requires a scalar.
template <Number T>
T to_number(Source source) {
  const rt::Value& value = *source.value;
  if (value.kind() == rt::Value::Kind::real) {
    if constexpr (Integer<T>) fail_type(source, element_type<T>());
    return static_cast<T>(value.real());
  }
  if constexpr (Integer<T>) {
    if (!fits<T>(value.integer())) fail_range(source, element_type<T>());
  }
  return static_cast<T>(value.integer());
}

template <Number T>
rt::Value to_scalar(T number) {
  if constexpr (Integer<T>) {
    if (std::is_unsigned_v<T> && static_cast<rt::Int>(number) < 0) fail_too_large(static_cast<std::uint64_t>(number));
    return rt::Value(static_cast<rt::Int>(number));
  } else {
    return rt::Value(static_cast<double>(number));
  }
}

/// Room for an input that has been converted to T. Structures need none.
template <class T>
struct Converted {};

template <class T>
requires Number<T> || Complex<T>
struct Converted<T> {
  T scalar{};
  rt::Value block;
};

/// The elements of an input. Other numbers are converted into `converted`, which the result then points at.
template <Element T>
[[gnu::always_inline]] inline std::span<T> elements_of(Source source, Converted<T>& converted) {
  const rt::Value& value = *source.value;
  if (value.kind() == rt::Value::Kind::block && value.buffer().element == element_type<T>()) {
    return {reinterpret_cast<T*>(value.buffer().data()), value.buffer().size / sizeof(T)};
  }
  if constexpr (Number<T>) {
    if (is_scalar(value)) {
      converted.scalar = to_number<T>(source);
      return {&converted.scalar, 1};
    }
  }
  std::span<std::byte> bytes;
  if constexpr (Number<T> || Complex<T>) {
    bytes = converted_bytes(source, element_type<T>(), std::is_same_v<T, char>, converted.block);
  } else {
    bytes = untyped_bytes(source, element_type<T>(), false);
  }
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <Object T>
std::span<T> elements_of(Source source, Converted<T>& /*converted*/) {
  T* const object = static_cast<T*>(object_in(source, ObjectFunctions<T>::kType));
  return {object, object != nullptr ? 1U : 0U};
}

/// Ends the change of a value whose elements were got with `converted`.
template <class T>
[[gnu::always_inline]] inline void store_change(rt::Value& value, [[maybe_unused]] Converted<T>& converted) {
  if constexpr (Number<T> || Complex<T>) {
    if (converted.block.has_buffer()) value = std::move(converted.block);
  }
  if constexpr (Number<T>) {
    if (is_scalar(value)) value = to_scalar(converted.scalar);
  } else if constexpr (Object<T>) {
    rt::note_change(value);
  }
}

/// Makes `value` a new object.
template <Object T, class... Arguments>
T& emplace(rt::Value& value, Arguments&&... arguments) {
  T* const object = new T(std::forward<Arguments>(arguments)...);
  value = rt::make_object(ObjectFunctions<T>::kType, object);
  return *object;
}

/// Makes `value` an uninitialised block.
template <class T>
std::span<T> allocate(rt::Value& value, std::size_t count) {
  value = rt::Value::block(count, element_type<T>());
  return {reinterpret_cast<T*>(value.buffer().data()), count};
}

template <class T>
rt::Value to_block(std::span<const T> elements) {
  rt::Value block;
  void* const data = allocate<T>(block, elements.size()).data();
  if (!elements.empty()) __builtin_memcpy(data, elements.data(), elements.size_bytes());
  return block;
}

/// A number becomes a scalar, a structure a block of one, and an object a copy.
template <class T>
rt::Value to_value(const T& element) {
  if constexpr (Number<T>) {
    return to_scalar(element);
  } else if constexpr (Object<T>) {
    return rt::make_object(ObjectFunctions<T>::kType, new T(element));
  } else {
    rt::Value block = to_block(std::span(&element, 1));
#if __has_builtin(__builtin_clear_padding)  // Or --check-races would compare what the stack held before.
    __builtin_clear_padding(reinterpret_cast<T*>(block.buffer().data()));
#endif
    return block;
  }
}

}  // namespace frag::detail
