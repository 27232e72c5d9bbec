// All that keeps a worker from running far ahead of what is needed.
//
// | Limit          | Holds back                                                 | Gives way            |
// | windows.hpp    | A loop with many unfinished iterations                     | At a stall, doubled  |
// | lookahead.hpp  | Unfolding that brings the worker no work                   | At a stall           |
// | ensembles.hpp  | A member of an ensemble while another is at work           | At a stall, doubled  |
// | credit.hpp     | A statement with many bytes waiting for readers            | At a stall, doubled  |
// | series.hpp     | The rest of a series, at the gate for which it has waited  | At a stall, doubled  |
// | takeover.hpp   | A fragment whose input still has another holder            | At a stall, by copy  |
// | pacing.hpp     | The iteration after one with output                        | When nothing is ready|
// | A horizon      | A loop whose team is to replay it: see records/            | At a stall, moved on |
// | A halt         | The iterations after a checkpoint: see checkpoints/        | Once that is saved   |
// | An audit       | All new iterations and recursive calls, for a moment       | At a stall, or soon  |
//
// A run has stalled when every worker is idle and work is left: inspect/stall.hpp then decides which limit is in the
// way.
//
// An audit finds a stuck statement while other work could go on for hours, such as in columns that do not depend on it.
// At certain times from the run's start, each worker stops opening recursive calls, and any iteration but a loop's
// first. The run then stalls as soon as the open ones are done. No message is
// needed, since all workers go by their clocks. One that has idled for a hundredth of the period goes on without a
// verdict.
#pragma once

#include <set>

#include "runtime/limits/credit.hpp"
#include "runtime/limits/ensembles.hpp"
#include "runtime/limits/lookahead.hpp"
#include "runtime/limits/series.hpp"
#include "runtime/limits/takeover.hpp"
#include "runtime/limits/windows.hpp"

namespace frag::rt {

/// The limits that are to give way, on all workers.
struct Relaxation {
  std::set<int> windows;   ///< By statement.
  std::set<int> credits;   ///< Likewise; -1 stands for all instances.
  bool lookahead = false;  ///< And the ensembles and series.
};

/// One worker's. Under its lock.
class Limits {
 public:
  /// `start` is the run's, by `now_in_nanoseconds`.
  Limits(const Plan& plan, const Settings& settings, Int workers, Int start, WorkQueues& queues, Debts& debts,
         RankStats& stats);

  void relax(const Relaxation& chosen, Int open_regions);
  /// A held fragment may be the reader that a take-over waits for, and the other way round. A needless copy costs
  /// little and a needless credit much, so a credit gets only a few turns in a whole run.
  void relax_for_take_overs(bool credits_have_turns);

  /// For each tick, with the work since the last.
  void tick(Int work) {
    if ((until_audit_check_ -= work) < 0) begin_audit_if_due();
    if (series.is_holding()) series.release();
  }
  [[nodiscard]] bool is_auditing() const { return is_auditing_; }
  [[nodiscard]] Int audit_patience() const { return audit_period() / 100; }
  /// Lets the loops go on. It does nothing if no audit is under way. If looking at the stalled run has taken long,
  /// the next audits are left out.
  void end_audit(Int look = 0);

  Windows windows;
  Lookahead lookahead;
  Ensembles ensembles;
  Credit credit;
  Series series;
  TakeOvers take_overs;

 private:
  void begin_audit_if_due();
  [[nodiscard]] Int audit_period() const { return std::max(settings_.tuning.audit_period, next_audit_ / 4); }

  const Settings& settings_;
  const int statements_;
  const Int start_;
  Int until_audit_check_ = 0;
  Int next_audit_;
  bool is_auditing_ = false;
};

}  // namespace frag::rt
