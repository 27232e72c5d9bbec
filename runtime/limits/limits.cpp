#include "runtime/limits/limits.hpp"

#include "runtime/machine/clock.hpp"

namespace frag::rt {

Limits::Limits(const Plan& plan, const Settings& settings, Int workers, Int start, WorkQueues& queues, Debts& debts,
               RankStats& stats)
    : windows(plan, settings, queues.unfoldable),
      lookahead(settings.tuning),
      ensembles(plan, settings.tuning, queues.unfoldable),
      credit(plan.program, settings, workers, debts),
      series(settings.tuning, queues.unfoldable, debts),
      take_overs(plan.program, queues.ready, stats),
      settings_(settings),
      statements_(plan.program.nodes.count),
      start_(start),
      next_audit_(settings.tuning.first_audit) {}

void Limits::relax(const Relaxation& chosen, Int open_regions) {
  if (chosen.lookahead) {
    lookahead.extend(open_regions);
    ensembles.widen();
    series.extend();
  }
  credit.extend([&](int account) { return chosen.credits.contains(account < statements_ ? account : -1); });
  if (open_regions < settings_.options.max_open && windows.widen(chosen.windows)) lookahead.note_work();
}

void Limits::relax_for_take_overs(bool credits_have_turns) {
  credits_have_turns ? credit.extend([](int) { return true; }) : take_overs.allow_copies();
}

void Limits::begin_audit_if_due() {
  until_audit_check_ = settings_.tuning.attention_period;
  const Int elapsed = now_in_nanoseconds() - start_;
  if (elapsed < next_audit_ || settings_.options.repeatable) return;
  while (next_audit_ <= elapsed) next_audit_ += audit_period();
  is_auditing_ = true;
  windows.shut();
}

void Limits::end_audit(Int look) {
  if (!std::exchange(is_auditing_, false)) return;
  constexpr Int kShareOfTheTime = 8;
  const Int earliest = look == 0 ? 0 : now_in_nanoseconds() - start_ + kShareOfTheTime * look;
  while (next_audit_ < earliest) next_audit_ += audit_period();
  windows.reopen();
  lookahead.note_work();
}

}  // namespace frag::rt
