// What FRAG_REGISTER expands to. Internal: user code includes <frag/fragment.hpp>.
//
// A registration is an entry point, `frag_call_NAME(slots)`, which turns one slot into each argument, and a marker
// in the object file, from which mdl-fragc learns the signature without parsing C++.
#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include <frag/detail/elements.hpp>
#include <frag/detail/impure_turn.hpp>
#include <frag/detail/value.hpp>

#define FRAG_DETAIL_REGISTER(function, purity, line) FRAG_DETAIL_REGISTER_AS(function, function, purity, line)
// The user's semicolon ends the marker's definition. It is not const, or g++ -g would repeat it in the debug data.
#define FRAG_DETAIL_REGISTER_AS(name, function, purity, line)                                                        \
  extern "C" void frag_call_##name(::frag::rt::Value* frag_slots);                                                   \
  extern "C" void frag_call_##name(::frag::rt::Value* frag_slots) {                                                  \
    ::frag::detail::Signature<decltype(function)>::call(function, frag_slots, *(purity) == 'i');                     \
  }                                                                                                                  \
  [[gnu::used]] static constinit auto frag_marker_##name =                                                           \
      ::frag::detail::make_marker(#name "|" purity "|", ::frag::detail::Signature<decltype(function)>::kinds().text, \
                                  "|" FRAG_DETAIL_QUOTE(line) "|" __FILE__)
#define FRAG_DETAIL_QUOTE(text) #text

namespace frag {

template <class T>
class In;
template <class T>
class Out;
template <class T>
class InOut;
template <class T>
class InSet;
template <class T>
class OutSet;

namespace detail {

inline constexpr char kUnsupported = '?';

/// Turns a slot into an argument of type P, and owns whatever the argument points at beside the slot.
///
/// A specialisation has `kKind`, the marker's letter; a constructor from the slot and its position, which checks the
/// value; `get()`; and, if there is work left once the function has returned, `finish()`.
template <class P>
class Argument {
  static_assert(!std::is_same_v<P, P>,
                "FRAG_REGISTER: a parameter must be an integer, double, const char*, std::string, std::string_view, "
                "or frag::In, Out, InOut, InSet, OutSet, Accumulator, Monotonic or State "
                "of a number, a plain structure or a class with a `serialize` hook, "
                "and be passed by value or by const reference");

 public:
  static constexpr char kKind = kUnsupported;
};

template <Integer P>
class Argument<P> {
 public:
  static constexpr char kKind = 'i';
  Argument(rt::Value& slot, int position) : number_(static_cast<P>(slot.integer())) {
    if (!fits<P>(slot.integer())) fail_range({&slot, position}, element_type<P>());
  }
  [[nodiscard]] P get() const { return number_; }

 private:
  P number_;
};

template <>
class Argument<double> {
 public:
  static constexpr char kKind = 'r';
  Argument(rt::Value& slot, int /*position*/) : number_(slot.real()) {}
  [[nodiscard]] double get() const { return number_; }

 private:
  double number_;
};

template <class P>
requires StringClass<P> || std::is_same_v<P, const char*>
class Argument<P> {
 public:
  static constexpr char kKind = 's';
  Argument(rt::Value& slot, int /*position*/) : slot_(&slot) {}
  [[nodiscard]] P get() const {
    if constexpr (StringClass<P>) {
      return P(slot_->text(), slot_->buffer().size - 1);
    } else {
      return slot_->text();
    }
  }

 private:
  const rt::Value* slot_;
};

template <Content T>
class Argument<In<T>> {
 public:
  static constexpr char kKind = 'v';
  Argument(rt::Value& slot, int position) : view_(elements_of<T>({&slot, position}, converted_), {&slot, position}) {}
  [[nodiscard]] In<T> get() const { return view_; }

 private:
  Converted<T> converted_{};
  In<T> view_;
};

template <Content T>
class Argument<Out<T>> {
 public:
  static constexpr char kKind = 'n';
  Argument(rt::Value& slot, int /*position*/) : view_(slot) {}
  [[nodiscard]] Out<T> get() const { return view_; }
  void finish() requires Object<T> { rt::note_change(*view_.slot_); }

 private:
  Out<T> view_;
};

template <Content T>
class Argument<InOut<T>> {
 public:
  static constexpr char kKind = 't';
  Argument(rt::Value& slot, int position)
      : slot_(&slot), view_(elements_of<T>({&slot, position}, converted_), {&slot, position}) {}
  [[nodiscard]] InOut<T> get() const { return view_; }
  void finish() { store_change<T>(*slot_, converted_); }

 private:
  rt::Value* slot_;
  Converted<T> converted_{};
  InOut<T> view_;
};

/// Default elements, of which a few need no allocation.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::size_t count)
      : elements(count <= kFew ? std::span(reinterpret_cast<T*>(few_), count) : allocate<T>(many_, count)) {
    for (T& element : elements) new (&element) T();
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    for (T& element : elements) element.~T();
  }

 private:
  static constexpr std::size_t kFew = 16;
  alignas(T) std::byte few_[kFew * sizeof(T)];
  rt::Value many_;

 public:
  const std::span<T> elements;
};

template <Content T>
class Argument<InSet<T>> {
 public:
  static constexpr char kKind = 'V';
  Argument(rt::Value& slot, int position)
      : views_(slot.member_count()), converted_(slot.member_count()), position_(position) {
    for (std::size_t k = 0; k < views_.elements.size(); ++k) {
      const Source member{slot.members() + k, position, static_cast<int>(k)};
      views_.elements[k] = In<T>(elements_of<T>(member, converted_.elements[k]), member);
    }
  }
  [[nodiscard]] InSet<T> get() const { return {views_.elements, position_}; }

 private:
  Scratch<In<T>> views_;
  Scratch<Converted<T>> converted_;
  int position_;
};

template <Content T>
class Argument<OutSet<T>> {
 public:
  static constexpr char kKind = 'N';
  Argument(rt::Value& slot, int position) : view_({slot.members(), slot.member_count()}, position) {}
  [[nodiscard]] OutSet<T> get() const { return view_; }
  void finish() requires Object<T> {
    for (rt::Value& member : view_.members_) rt::note_change(member);
  }

 private:
  OutSet<T> view_;
};

/// A const reference is passed like a value. Any other reference stays as it is, and so is refused.
template <class P>
using ArgumentFor =
    Argument<std::conditional_t<std::is_const_v<std::remove_reference_t<P>>, std::remove_cvref_t<P>, P>>;

template <std::size_t kIndex, class P>
struct Indexed {
  ArgumentFor<P> argument;

  explicit Indexed(rt::Value* slots) : argument(slots[kIndex], kIndex + 1) {}
  void finish() {
    if constexpr (requires { argument.finish(); }) argument.finish();
  }
};

/// The arguments of one call. They are base classes so that they are checked from left to right.
template <class Indices, class... P>
struct Arguments;

template <std::size_t... kIndex, class... P>
struct Arguments<std::index_sequence<kIndex...>, P...> : Indexed<kIndex, P>... {
  explicit Arguments([[maybe_unused]] rt::Value* slots) : Indexed<kIndex, P>(slots)... {}
  [[gnu::always_inline]] void pass_to(void (&function)(P...), bool is_impure) {
    {
      const rt::ImpureTurn turn(is_impure);
      function(Indexed<kIndex, P>::argument.get()...);
    }
    (Indexed<kIndex, P>::finish(), ...);
  }
};

/// Zero-ended.
template <std::size_t kSize>
struct FixedText {
  char text[kSize];
};

template <class Function>
struct Signature {
  static_assert(!std::is_same_v<Function, Function>,
                "FRAG_REGISTER: expected a function that returns void; results leave through frag::Out parameters");

  static consteval FixedText<1> kinds() { return {}; }
  static void call(const Function& /*function*/, rt::Value* /*slots*/, bool /*is_impure*/) {}
};

template <class... P, bool kNoexcept>
struct Signature<void(P...) noexcept(kNoexcept)> {
  static consteval FixedText<sizeof...(P) + 1> kinds() { return {{ArgumentFor<P>::kKind..., '\0'}}; }

  // Inlined into the entry point, where `function` is a constant, so that the call is direct.
  [[gnu::always_inline]] static void call(void (&function)(P...), rt::Value* slots, bool is_impure) {
    if constexpr (((ArgumentFor<P>::kKind != kUnsupported) && ...)) {
      Arguments<std::index_sequence_for<P...>, P...>(slots).pass_to(function, is_impure);
    }
  }
};

template <std::size_t... kSize>
consteval auto join(const char (&... pieces)[kSize]) {
  FixedText<((kSize - 1) + ... + 1)> joined{};
  std::size_t length = 0;
  const auto append = [&](const char* piece) {
    while (*piece != '\0') joined.text[length++] = *piece++;
  };
  (append(pieces), ...);
  return joined;
}

/// Only the result of a consteval function reaches the object file. The prefix is in two pieces so that not even
/// this file's text looks like a marker.
template <std::size_t... kSize>
consteval auto make_marker(const char (&... pieces)[kSize]) {
  return join("mdl-frag-", "fragment-1|", pieces...);
}

}  // namespace detail
}  // namespace frag
