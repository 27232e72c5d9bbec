#pragma once

#include <utility>

#include <frag/detail/value.hpp>

namespace frag::rt {

/// Counts a worker's work in estimated nanoseconds, since reading a real clock costs as much as a short fragment.
/// Each period ends with a tick, at which the worker exchanges packets.
class WorkClock {
 public:
  explicit WorkClock(Int period) : period_(period) {}

  /// Returns whether a tick is due.
  bool spend(Int work) { return (left_ -= work) < 0; }
  /// Spends nothing, and returns false, if that would make it due.
  bool try_to_spend(Int work) { return work <= left_ && (left_ -= work, true); }
  /// Makes it due before the next step.
  void hurry() { left_ = 0; }
  /// Returns the work since the last.
  Int tick() {
    const Int work = period_ - std::exchange(left_, period_);
    total_ += work;
    return work;
  }
  /// Up to the last tick.
  [[nodiscard]] Int total() const { return total_; }

 private:
  Int period_;
  Int left_ = 0;
  Int total_ = 0;
};

}  // namespace frag::rt
