#include "runtime/limits/windows.hpp"

#include <algorithm>

namespace frag::rt {

Windows::Windows(const Plan& plan, const Settings& settings, ControlList& unfoldable) : unfoldable_(unfoldable) {
  for (const NodePlan& node : plan.nodes()) {
    const Int usual = node.has(NodeInfo::kNests) ? settings.tuning.outer_window : settings.tuning.inner_window;
    const Int size = node.has(NodeInfo::kOpensAll) ? INT32_MAX : usual;
    windows_.push_back({size, size});
  }
}

bool Windows::widen(const std::set<int>& statements) {
  std::set<int> widened;
  for (Control* const loop : blocked_.nodes()) {
    if (!statements.contains(loop->plan->statement) || is_at_horizon(*static_cast<Loop*>(loop))) continue;
    if (Window& window = of(*loop->plan); widened.insert(loop->plan->statement).second)
      window.room = window.size = std::min(2 * window.size, kMostIterations / 2);
    unblock(*static_cast<Loop*>(loop));
  }
  return !widened.empty();
}

void Windows::shut() {
  for (Window& window : windows_) window.room = 0;
}

void Windows::reopen() {
  for (Window& window : windows_) window.room = window.size;
  for (Control* const loop : blocked_.nodes()) unblock(*static_cast<Loop*>(loop));
}

}  // namespace frag::rt
