// Lends the waiting members of ensembles (limits/ensembles.hpp) to idle workers, one at a time each.
//
// The member at work always has a fragment on top of the ready stack. Behind it lie the iterations that hold the next
// members, and the fragments that write their inputs. So when somebody asks, that member pauses until those are done.
#pragma once

#include <set>
#include <vector>

#include "runtime/balance/migration.hpp"

namespace frag::rt {

class Lender {
 public:
  Lender(Unfolder& unfolder, Migration& migration) : unfolder_(unfolder), migration_(migration) {}

  /// Somebody has just asked.
  void note_request() { searched_at_ = -1; }
  /// While somebody is asking, for the fragment that is about to run. Returns true if it keeps it.
  bool pause(NodeState& fragment);
  [[nodiscard]] bool is_pausing() const { return !paused_.empty(); }
  /// At each tick, and when nothing is ready: whether to `lend` to all who ask, and then to `resume`.
  bool is_due();
  /// Returns whether it has.
  bool lend(int thief);
  void resume();
  void take_back(int thief) { borrowers_.erase(thief); }

 private:
  Unfolder& unfolder_;
  Migration& migration_;
  Ensembles& ensembles_ = unfolder_.limits().ensembles;
  const Tuning& tuning_ = unfolder_.settings.tuning;
  std::set<int> borrowers_;
  std::vector<NodeState*> paused_;
  int ticks_paused_ = 0;
  Int searched_at_ = -1;  ///< `Ensembles::changes` at the end of the last pause.
};

}  // namespace frag::rt
