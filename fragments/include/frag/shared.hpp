// Shared variables as parameters of code fragments; docs/sharing.md is their manual. <frag/fragment.hpp> includes this.
//
// Like the other parameter types they are views, and none may outlive the call that received it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <frag/detail/elements.hpp>
#include <frag/detail/registration.hpp>
#include <frag/detail/sharing.hpp>

namespace frag {

/// An `accumulator` parameter. Any thread may add.
template <class T>
class Accumulator {
 public:
  void add(const T& term) const { rt::shared::add(*part_, detail::to_value(term)); }
  /// One term that is a block.
  void add_block(std::span<const T> term) const requires detail::Element<T> {
    rt::shared::add(*part_, detail::to_block(term));
  }

 private:
  friend class detail::Argument<Accumulator>;

  explicit Accumulator(rt::shared::Part& part) : part_(&part) {}

  rt::shared::Part* part_;
};

/// A `monotonic` parameter, of one number, structure or object. Each thread needs its own copy of the view.
template <class T>
class Monotonic {
 public:
  /// The best value that this rank has heard of. It is cheap enough for an inner loop, and now and then lets messages
  /// move.
  [[nodiscard]] T get() const {
    constexpr unsigned kReadsBetweenPolls = 256;
    if (++reads_ % kReadsBetweenPolls == 0) rt::progress();
    if (__atomic_load_n(version_, __ATOMIC_RELAXED) != seen_) refresh();
    return best_;
  }

  /// Returns whether the candidate has changed this rank's value. Another rank may have a better one already.
  bool improve(const T& candidate) const { return rt::shared::improve(*part_, detail::to_value(candidate)); }

 private:
  friend class detail::Argument<Monotonic>;

  Monotonic(rt::shared::Part& part, int position)
      : part_(&part), version_(&rt::shared::version(part)), position_(position) {}

  void refresh() const {
    seen_ = __atomic_load_n(version_, __ATOMIC_RELAXED);
    const rt::Value value = rt::shared::best(*part_);
    detail::Converted<T> converted{};
    const std::span<const T> elements = detail::elements_of<T>({&value, position_}, converted);
    if (elements.size() != 1) detail::fail_not_single({&value, position_}, elements.size());
    best_ = elements.front();
  }

  rt::shared::Part* part_;
  const std::uint64_t* version_;
  int position_;
  mutable unsigned reads_ = 0;
  mutable std::uint64_t seen_ = UINT64_MAX;
  mutable T best_{};
};

/// A `state` parameter: this rank's copy, to read and change. No other fragment of the rank uses any state meanwhile.
template <class T>
class State : public detail::View<T> {
  friend class detail::Argument<State>;

  State(std::span<T> elements, detail::Source source) : detail::View<T>(elements, source) {}
};

namespace detail {

template <Content T>
class Argument<Accumulator<T>> {
 public:
  static constexpr char kKind = 'A';
  Argument(rt::Value& slot, int /*position*/) : view_(rt::shared::part(slot.integer())) {}
  [[nodiscard]] Accumulator<T> get() const { return view_; }

 private:
  Accumulator<T> view_;
};

template <Content T>
class Argument<Monotonic<T>> {
 public:
  static constexpr char kKind = 'M';
  Argument(rt::Value& slot, int position) : view_(rt::shared::part(slot.integer()), position) {}
  [[nodiscard]] Monotonic<T> get() const { return view_; }

 private:
  Monotonic<T> view_;
};

class StateLock {
 public:
  explicit StateLock(rt::shared::Part& part) : value(rt::shared::lock(part)), part_(part) {}
  StateLock(const StateLock&) = delete;
  StateLock& operator=(const StateLock&) = delete;
  ~StateLock() { rt::shared::unlock(part_); }

  rt::Value& value;

 private:
  rt::shared::Part& part_;
};

template <Content T>
class Argument<State<T>> {
 public:
  static constexpr char kKind = 'S';
  Argument(rt::Value& slot, int position)
      : lock_(rt::shared::part(slot.integer())),
        view_(elements_of<T>({&lock_.value, position}, converted_), {&lock_.value, position}) {}
  [[nodiscard]] State<T> get() const { return view_; }
  void finish() { store_change<T>(lock_.value, converted_); }

 private:
  StateLock lock_;
  Converted<T> converted_{};
  State<T> view_;
};

}  // namespace detail
}  // namespace frag
