// A long series that has waited at a gate or call goes on a part at a time. The node pays for what has left it and is
// not yet read, and holds the rest back while that is much: a value on its way takes many times its size.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/messages/debts.hpp"
#include "runtime/regions/work_queues.hpp"

namespace frag::rt {

class Series {
 public:
  Series(const Tuning& tuning, ControlList& unfoldable, const Debts& debts)
      : unfoldable_(unfoldable), debts_(debts), most_debt_(tuning.series_under_way * kMessageCharge) {}

  /// For a node whose turn it is to pass on another part. If this is true, it has taken the node.
  bool holds_back(Branch& branch) {
    std::erase(held_, &branch);
    if (!branch.waiting.has_bundles() || may_go_on(branch)) return false;
    held_.push_back(&branch);
    return true;
  }
  [[nodiscard]] bool is_holding() const { return !held_.empty(); }
  /// Makes those that may go on unfoldable again.
  void release() {
    std::erase_if(held_, [&](Branch* branch) {
      if (!may_go_on(*branch)) return false;
      unfoldable_.push_back(*branch);
      return true;
    });
  }
  void extend() {
    while (std::ranges::any_of(held_, [&](const Branch* branch) { return !may_go_on(*branch); })) most_debt_ *= 2;
    release();
  }

 private:
  [[nodiscard]] bool may_go_on(const Branch& branch) const { return debts_.of(branch.plan->statement) < most_debt_; }

  ControlList& unfoldable_;
  const Debts& debts_;
  Int most_debt_;
  std::vector<Branch*> held_;
};

}  // namespace frag::rt
