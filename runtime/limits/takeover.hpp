// A fragment that takes an input over waits until it is the last holder of that buffer. A statement may copy instead
// only once the whole run has gone idle waiting for it, so a program that can do without copies makes none.
#pragma once

#include <vector>

#include "runtime/regions/work_queues.hpp"
#include "runtime/settings/stats.hpp"

namespace frag::rt {

class TakeOvers {
 public:
  TakeOvers(const Program& program, ReadyStack& ready, RankStats& stats)
      : program_(program), ready_(ready), stats_(stats), allowances_(program.nodes.count) {}

  /// For a ready fragment that `takes_over`. Returns false if it has been deferred instead.
  bool try_to_take(NodeState& fragment);
  /// Makes the inputs that it takes over its own to change, by copies if need be.
  void take(const NodeState& fragment);

  [[nodiscard]] const std::vector<NodeState*>& deferred() const { return deferred_; }
  /// Moves to the ready stack those of the newest `count` deferred fragments that no longer need to wait.
  void recall(std::size_t count);
  /// Makes one deferred fragment ready by copying, if some statement's allowance lasts.
  void copy_for_one();
  /// Lets each statement with a deferred fragment copy twice as often as it was last allowed to.
  void allow_copies();
  /// Likewise, for one statement.
  void allow_copies(int statement);
  /// Returns false if the statement may not copy.
  bool spend_allowance(int statement);

 private:
  struct Allowance {
    Int granted = 0;
    Int left = 0;
  };

  const Program& program_;
  ReadyStack& ready_;
  RankStats& stats_;
  std::vector<NodeState*> deferred_;
  std::vector<Allowance> allowances_;  ///< By statement.
};

}  // namespace frag::rt
