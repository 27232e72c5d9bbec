#include "runtime/messages/debts.hpp"

#include <bit>
#include <cstdlib>

#include "runtime/messages/endpoint.hpp"

namespace frag::rt {

[[gnu::noinline]] void Debts::charge_other(Debtor debtor, Int change) {
  const auto key = std::bit_cast<Int>(debtor);
  if (std::exchange(last_key_, key) != key) last_unreported_ = &unreported_[key];
  Unreported& sum = *last_unreported_;
  sum.change += change;
  if (change < 0 && change > -kMessageCharge) sum.discount += kMessageCharge + change;
  if (std::abs(sum.change) + sum.discount >= endpoint_.settings.tuning.unreported_debt)
    endpoint_.change_debt(debtor, std::exchange(sum, {}).change);
}

void Debts::report_changes() {
  constexpr Int kShare = 8;
  if (std::exchange(last_key_, -1) == -1) return;
  for (auto& [key, sum] : unreported_) {
    if (std::abs(sum.change) > endpoint_.settings.tuning.unreported_debt / kShare)
      endpoint_.change_debt(std::bit_cast<Debtor>(key), std::exchange(sum, {}).change);
  }
}

void Debts::charge_block(int account, const Value& block) {
  Buffer& buffer = block.buffer();
  if (block.is_shared() || buffer.debtor_account >= 0) return;  // It was an input, and stays the debt of its maker.
  buffer.debtor_worker = worker_;
  buffer.debtor_account = account;
  accounts_[account].debt += static_cast<Int>(buffer.size);
}

}  // namespace frag::rt
