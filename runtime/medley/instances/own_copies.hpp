// An instance gets a copy of what it sends to its whole task, and need not receive it. Kept for ever, such copies would
// grow with the steps. So they lapse once the instance has shown that it does not want them, and a receive that could
// have taken one then fails. Only the instance's own calls count, so that does not depend on timing.
#pragma once

#include <utility>

#include "runtime/messages/debts.hpp"

namespace frag::rt::medley {

/// Of one send of one instance.
class OwnCopies {
 public:
  /// The instance sends one more. Returns false if they have lapsed.
  bool add(std::size_t bytes) {
    if (++unasked_ <= 0) return true;
    if (std::exchange(is_passed_over_, false)) ++rounds_;
    bytes_ += static_cast<Int>(bytes) + kMessageCharge;
    have_lapsed_ |= rounds_ >= kMostRounds || (bytes_ > kMostBytes && unasked_ > kMostRounds);
    return !have_lapsed_;
  }
  /// It calls a receive of this send that cannot take one,
  void pass_over() { is_passed_over_ = unasked_ > 0; }
  /// or one that can.
  void ask() {
    --unasked_;
    rounds_ = bytes_ = 0;
    is_passed_over_ = false;
  }

  [[nodiscard]] bool have_lapsed() const { return have_lapsed_; }

 private:
  static constexpr Int kMostRounds = 64;
  static constexpr Int kMostBytes = Int{64} << 20;

  Int unasked_ = 0;  ///< Negative while the receives are ahead.
  Int rounds_ = 0;   ///< Of passing over and sending again, since it last asked.
  Int bytes_ = 0;    ///< Since then.
  bool is_passed_over_ = false;
  bool have_lapsed_ = false;
};

}  // namespace frag::rt::medley
