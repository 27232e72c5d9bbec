#include "runtime/limits/credit.hpp"

#include <algorithm>

namespace frag::rt {

Credit::Credit(const Program& program, const Settings& settings, Int workers, Debts& debts)
    : settings_(settings), workers_(workers), debts_(debts) {
  Int credit = share_of(settings.tuning.credit_bytes, workers);
  if (const Int limit = settings.options.memory_limit; limit > 0) {
    const auto writes = [](const NodeInfo& node) { return node.kind == NodeKind::fragment && node.output_count > 0; };
    credit = std::min(credit, limit / 2 / std::max<Int>(1, std::ranges::count_if(program.nodes, writes)) / workers);
  }
  add_accounts(program.nodes.count, credit);
}

Int Credit::share_of(Int whole, Int count) const {
  return std::max(whole / std::max<Int>(count, 1), std::min(whole, settings_.tuning.least_credit));
}

void Credit::add_accounts(int count, Int credit) {
  accounts_.resize(accounts_.size() + count, {credit});
  debts_.open_accounts(accounts_.size());
  for (int account = 0; account < std::ssize(accounts_); ++account)
    debts_.set_ceiling(account, accounts_[account].credit);
}

int Credit::open_accounts(int count) {
  add_accounts(count, share_of(accounts_.front().credit, count));
  return static_cast<int>(accounts_.size()) - count;
}

void Credit::hold(NodeState& fragment, int account) {
  std::deque<NodeState*>& held = held_[account];
  held.insert(fragment.phase == Phase::released ? held.begin() : held.end(), &fragment);
  debts_.set_ceiling(account, INT64_MIN);
}

NodeState* Credit::release() {
  for (auto& [account, fragments] : held_) {
    if (is_overdrawn(account) || std::exchange(accounts_[account].is_releasing, true)) continue;
    NodeState* const oldest = fragments.front();
    fragments.pop_front();
    if (fragments.empty()) held_.erase(int{account});
    oldest->phase = Phase::released;
    return oldest;
  }
  return nullptr;
}

void Credit::end_release(int account) {
  accounts_[account].is_releasing = false;
  if (!held_.contains(account)) debts_.set_ceiling(account, accounts_[account].credit);
}

Int Credit::held_debt() const {
  Int sum = 0;
  for (const auto& [account, fragments] : held_) sum += debts_.of(account);
  return sum;
}

void Credit::extend(const std::function<bool(int)>& is_chosen) {
  constexpr Int kStepsToTheLimit = 64;
  const Int limit = settings_.options.memory_limit / workers_;
  for (const auto& [account, fragments] : held_) {
    if (!is_chosen(account)) continue;
    const Int debt = debts_.of(account);
    const Int longest_step = limit > 0 ? std::max(limit, debt) / kStepsToTheLimit : INT64_MAX;
    if (is_overdrawn(account)) accounts_[account].credit = debt + std::min(debt, longest_step);
    ++accounts_[account].turns_taken;
  }
}

bool Credit::has_turns_left() const {
  return std::ranges::any_of(
      held_, [&](const auto& held) { return accounts_[held.first].turns_taken < settings_.tuning.credit_turns; });
}

}  // namespace frag::rt
