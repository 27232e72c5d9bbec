// At most a window of a loop's iterations are unfinished at once. Only a stall of the whole run widens it.
#pragma once

#include <set>
#include <vector>

#include "runtime/regions/work_queues.hpp"

namespace frag::rt {

inline constexpr Int kMostIterations = Int{1} << 62;

inline bool is_at_horizon(const Loop& loop) { return loop.cursor >= loop.horizon; }

class Windows {
 public:
  Windows(const Plan& plan, const Settings& settings, ControlList& unfoldable);

  Window& of(const NodePlan& loop) { return windows_[loop.statement]; }

  static bool has_room(const Loop& loop) {
    // How far the cursor may be from the oldest unfinished iteration. A finished one between them costs a pointer if
    // it is private, and its whole region if not. In a paced loop it holds output back.
    const Int windows_ahead = loop.plan->has(NodeInfo::kPaced) ? 1 : loop.is_private ? 1024 : 4;
    return !loop.is_frozen && !is_at_horizon(loop) && loop.cursor < loop.stop &&
           (loop.unfinished < loop.window->room || loop.cursor == loop.start) &&
           (loop.cursor - loop.oldest) / windows_ahead < loop.window->size;
  }

  void block(Loop& loop) {
    blocked_.push_front(loop);
    loop.is_blocked = true;
  }
  void unblock(Loop& loop) {
    loop.is_blocked = false;
    unfoldable_.push_front(loop);
  }

  /// Doubles the windows of those statements whose loops are blocked. Returns whether there were any.
  bool widen(const std::set<int>& statements);
  // For the time of an audit.
  void shut();
  void reopen();

 private:
  std::vector<Window> windows_;  ///< By statement.
  ControlList& unfoldable_;
  ControlList blocked_;
};

}  // namespace frag::rt
