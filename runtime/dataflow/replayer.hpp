#pragma once

#include <set>

#include "runtime/dataflow/service.hpp"

namespace frag::rt {

/// The service that records time loops and replays them, as the unfolder and the scheduler see it. It takes a loop over
/// at its `Loop::horizon`: see records/time_loops.hpp.
class Replayer : public Service {
 public:
  /// For a loop with a `time_loop` that has just started.
  [[nodiscard]] virtual Int first_horizon(const Loop& loop) const = 0;
  /// The loop would open the iteration there. It may be told so again and again.
  virtual void reach_horizon(Loop& loop) = 0;
  /// Of a loop that has an `activation`.
  virtual void end(Loop& loop) = 0;

  /// A value for an iteration that is not open, of a loop that has an `activation`.
  virtual void keep(Loop& loop, Int position, MessagePtr message) = 0;
  /// A preview has come to a reader.
  virtual void feed(const NodeState& reader, int input, Int member, const RoutedValue& routed) = 0;

  /// While `Unfolder::is_observing`: a value from that worker has been delivered.
  virtual void hear_from(int worker) = 0;
  /// The next observed iteration is finished. The regions are now the service's.
  virtual void adopt(Loop& loop, Region& iteration) = 0;

  /// For `WorkQueues::can_replay`. A `helper` runs one operation at most.
  virtual void replay(bool helper) = 0;

  // For a run that has stalled, on all workers at once.
  /// Returns whether some replay waits for a buffer, which it may now copy.
  virtual bool allow_copies() = 0;
  /// Whether a loop of the statement lacks values to start from, and has got some since this was last asked.
  virtual bool has_gathered_more(int statement) = 0;
  /// Whether loops of the statement have been in the way too often, with no replay in between.
  [[nodiscard]] virtual bool is_hopeless(int statement) const = 0;
  /// Its loops open some more ordinary iterations; or `for_good`, all.
  virtual void give_way(int statement, bool for_good) = 0;
  /// For a run that has failed, in which no replay waits for a buffer. Takes the next step towards ordinary iterations,
  /// so that what does not depend on the failure still comes out. Returns false if there is none.
  virtual bool wind_down() = 0;
};

}  // namespace frag::rt
