#pragma once

#include "runtime/dataflow/service.hpp"
#include "runtime/regions/element.hpp"

namespace frag::rt {

/// The service that keeps a run ready for a checkpoint, as the unfolder and the scheduler see it. A run has it only
/// under `--checkpoint`. See checkpoints/checkpoints.hpp.
class Checkpointer : public Service {
 public:
  struct Start {
    Int first = 0;           ///< The position at which the loop resumes.
    Int first_recorded = 0;  ///< Iterations before it may lack parts, so no record must be made of them.
  };

  /// For a loop with a `cut` that is starting. It sets `Loop::stage`, unless the loop cannot be cut at this place.
  virtual Start begin(Loop& loop) = 0;
  // For a loop that has a `stage`.
  /// Of an ensemble that `skips`: whether an earlier run has finished that iteration.
  [[nodiscard]] virtual bool is_finished(const Loop& loop, Int position) const = 0;
  virtual void pass_test(Loop& loop, Int position) = 0;
  virtual void end(Loop& loop) = 0;

  /// Before the value is routed.
  virtual void write(const NodeState& writer, const Element& element, const Value& value) = 0;
  // The answers to `Unfolder::probe`. It may have a reader in the region, or in those iterations of a loop with a
  // `stage`.
  virtual void find_reader(const Region& region) = 0;
  virtual void find_reader(const Loop& loop, Range counters) = 0;

  /// For a fragment that is about to run. Returns true if the service has taken it instead.
  virtual bool intercept(NodeState& fragment) = 0;
  /// Before the outputs of a fragment that `is_not_repeated` or accumulates are written, and after.
  virtual void begin_outputs(const NodeState& fragment, bool is_repeatable) = 0;
  virtual void end_outputs() = 0;

  /// The nanoseconds for which work may go on that cannot be halted. They may be negative.
  [[nodiscard]] virtual Int time_to_spare() const = 0;
};

}  // namespace frag::rt
