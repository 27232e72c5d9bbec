// Keeps producers from running far ahead of their readers: while a statement's debt (messages/debts.hpp) is above its
// credit, its fragments are held back. A credit is extended only when the run has stalled.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "runtime/messages/debts.hpp"
#include "runtime/regions/region.hpp"

namespace frag::rt {

/// An account's ceiling is its credit, or below any debt while it holds or releases fragments. So a fragment whose
/// account does not `exceed_ceiling` need not ask here.
class Credit {
 public:
  Credit(const Program& program, const Settings& settings, Int workers, Debts& debts);

  /// Adds accounts that share one statement's credit, and returns the first. Only before anything is charged.
  int open_accounts(int count);

  /// Whether a ready fragment of the statement has to wait. Only one that was released overtakes those still held.
  [[nodiscard]] bool must_hold(int account, bool released) const {
    return released ? is_overdrawn(account) : debts_.exceeds_ceiling(account);
  }
  /// Whether it could take on so many more bytes.
  [[nodiscard]] bool has_room(int account, Int bytes) const {
    return debts_.of(account) + bytes <= accounts_[account].credit;
  }
  void hold(NodeState& fragment, int account);
  [[nodiscard]] bool is_holding() const { return !held_.empty(); }
  /// The oldest held fragment of a statement that is within its credit again, for the ready stack; or null.
  /// A statement has one out at a time: several would leave the ready stack newest first, and spend the credit on
  /// values whose readers need the older ones first.
  NodeState* release();
  /// For when a released fragment leaves the ready stack.
  void end_release(int account);

  [[nodiscard]] Int held_debt() const;
  /// Raises the credit of each chosen account that has fragments held to twice its debt, or under a memory limit by
  /// less. That is one of its turns: see `Limits::relax_for_take_overs`.
  void extend(const std::function<bool(int account)>& is_chosen);
  [[nodiscard]] bool has_turns_left() const;

 private:
  struct Account {
    Int credit;
    bool is_releasing = false;
    int turns_taken = 0;
  };

  [[nodiscard]] bool is_overdrawn(int account) const { return debts_.of(account) > accounts_[account].credit; }
  [[nodiscard]] Int share_of(Int whole, Int count) const;
  void add_accounts(int count, Int credit);

  const Settings& settings_;
  const Int workers_;
  Debts& debts_;
  std::vector<Account> accounts_;
  std::map<int, std::deque<NodeState*>> held_;
};

}  // namespace frag::rt
