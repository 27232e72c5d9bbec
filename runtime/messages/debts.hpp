// Each statement has a debt on each worker: the bytes that it has written there and that are still alive, and a fixed
// sum for each of its values that waits in a message. An instance has an account too, as if it were a statement.
#pragma once

#include <atomic>
#include <unordered_map>
#include <vector>

#include "runtime/messages/message.hpp"

namespace frag::rt {

class Endpoint;

/// A block of this size or more carries its own debt until it is freed. A smaller one is charged with its messages.
inline constexpr std::size_t kChargedBlockBytes = std::size_t{64} << 10;
/// More than a message takes, because a waiting value stands for regions and records still to come.
inline constexpr Int kMessageCharge = 1024;

inline bool carries_own_debt(const Value& value) {
  return value.has_buffer() && value.buffer().size >= kChargedBlockBytes;
}

/// What a message with this value costs its debtor.
inline Int charge_for(const Value& value) {
  return kMessageCharge + static_cast<Int>(value.has_buffer() && !carries_own_debt(value) ? value.buffer().size : 0);
}

/// The accounts of one worker. Under its lock, except where stated.
class Debts {
 public:
  Debts(Endpoint& endpoint, int worker) : endpoint_(endpoint), worker_(worker) {}

  /// Only before anything is charged.
  void open_accounts(std::size_t count) { accounts_ = std::vector<Account>(count); }

  /// Changes any worker's debt. Other workers hear of it once it adds up to enough.
  [[gnu::always_inline]] void charge(Debtor debtor, Int change) {
    if (debtor.worker == worker_) {
      accounts_[debtor.account].debt += change;
    } else {
      charge_other(debtor, change);
    }
  }
  /// For a block that `carries_own_debt`, and that a statement of this worker writes.
  void charge_block(int account, const Value& block);
  /// For any thread. Relaxed: a late debt only shifts the moment at which a fragment is held or let go.
  void charge_shared(int account, Int change) {
    accounts_[account].shared_debt.fetch_add(change, std::memory_order_relaxed);
  }
  /// For an idle worker: tells the others of smaller changes too. Those of many readers could add up to a credit.
  void report_changes();

  [[nodiscard]] Int of(int account) const {
    return accounts_[account].debt + accounts_[account].shared_debt.load(std::memory_order_relaxed);
  }
  /// The ceiling lies beside the debt, so that a fragment's test reads one place.
  [[nodiscard]] bool exceeds_ceiling(int account) const { return of(account) > accounts_[account].ceiling; }
  void set_ceiling(int account, Int ceiling) { accounts_[account].ceiling = ceiling; }

 private:
  struct Account {
    Int debt = 0;
    std::atomic<Int> shared_debt{0};
    Int ceiling = 0;
  };

  struct Unreported {
    Int change = 0;
    Int discount = 0;  ///< By which the copies of multicasts cost less than a message. It counts as if they did not.
  };

  void charge_other(Debtor debtor, Int change);

  Endpoint& endpoint_;
  int worker_;
  std::vector<Account> accounts_;
  std::unordered_map<Int, Unreported> unreported_;  ///< By the bits of the debtor.
  Int last_key_ = -1;                               ///< The last that was charged, which saves most lookups,
  Unreported* last_unreported_ = nullptr;           ///< and its entry.
};

}  // namespace frag::rt
