#include "runtime/balance/lender.hpp"

namespace frag::rt {

bool Lender::pause(NodeState& fragment) {
  if (searched_at_ == ensembles_.changes()) return false;
  const Ensemble* const ensemble = Ensembles::around(fragment);
  if (ensemble == nullptr || ensembles_.cost_of(*ensemble) < tuning_.least_lent_member) return false;
  paused_.emplace_back(&fragment)->phase = Phase::kept;
  return true;
}

bool Lender::is_due() {
  if (is_pausing() && ++ticks_paused_ >= tuning_.backlog_ticks) return true;
  return unfolder_.queues().ready.empty() && !unfolder_.can_unfold();
}

bool Lender::lend(int thief) {
  if (borrowers_.contains(thief)) return false;
  for (const Ensemble& ensemble : ensembles_.all()) {
    const Int cost = ensembles_.cost_of(ensemble);
    if (ensemble.waiting.empty() || cost < tuning_.least_lent_member) continue;
    auto& member = static_cast<Branch&>(*ensemble.waiting.before(nullptr));
    if (!may_migrate(member) || migration_.cost_of_sending(member, thief) > cost) continue;
    ensembles_.remove(member);
    migration_.send_away(member, thief);
    borrowers_.insert(thief);
    return true;
  }
  return false;
}

void Lender::resume() {
  if (is_pausing()) searched_at_ = ensembles_.changes();
  for (; !paused_.empty(); paused_.pop_back()) unfolder_.queues().ready.push(*paused_.back());
  ticks_paused_ = 0;
}

}  // namespace frag::rt
