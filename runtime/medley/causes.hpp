// What the steps of an instance wait for, in a traced run.
//
// A request starts from the piece of code that made it. Each message that it takes is a step of no length, which
// follows the request's last step and the sender's. A piece of code follows the one before, and the requests that it
// awaited.
#pragma once

#include <vector>

#include "runtime/core/tracing.hpp"

namespace frag::rt::medley {

class Causes {
 public:
  /// The step that the instance has just taken; 0 if the run is not traced.
  [[nodiscard]] trace::Key current() const { return current_; }

  void await(trace::Key request) {
    if (request != 0) awaited_.push_back(request);
  }

  void begin_piece(Recorder& recorder, const Worker& worker, const NodeState& node) {
    trace::Step& step = next_step(recorder, worker, node, pieces_++);
    step.reads.insert(step.reads.end(), awaited_.begin(), awaited_.end());
    awaited_.assign(1, current_);
    recorder.begin_fragment(node.plan->statement, true);
  }

  /// Returns the request's new last step.
  trace::Key join(Recorder& recorder, const Worker& worker, const NodeState& node, trace::Key request,
                  trace::Key message) {
    trace::Step& step = next_step(recorder, worker, node, pieces_ - 1);
    step.reads.insert(step.reads.end(), {request, message});
    recorder.add_gate(node.plan->statement);
    return current_;
  }

 private:
  trace::Step& next_step(Recorder& recorder, const Worker& worker, const NodeState& node, Int piece) {
    trace::Step& step = step_of(recorder, worker, node);
    step.indices.insert(step.indices.begin(), {trace::kPiece, piece});
    step.writes.push_back(current_ = recorder.new_key());
    return step;
  }

  trace::Key current_ = 0;
  std::vector<trace::Key> awaited_;
  Int pieces_ = 0;
};

}  // namespace frag::rt::medley
