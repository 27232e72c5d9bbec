// The arcs between an instance's fragments, in a traced run.
//
// Its fragments are the pieces of its code, and the steps of its requests, which pack, fold and unpack as those of an
// exchange do. Each writes a new key, and a message carries that of its writer. A request's `causes` are the key of its
// last step, or of the piece that made it, and those of the messages that it has taken since. Its next step reads them
// all, and so does the piece that follows the wait for it.
#pragma once

#include <vector>

#include "runtime/dataflow/unfolder.hpp"
#include "runtime/regions/tracing.hpp"

namespace frag::rt::medley {

class Causes {
 public:
  using Keys = std::vector<trace::Key>;

  /// Of the fragment that what is sent now comes from; 0 if the run is not traced.
  [[nodiscard]] trace::Key current() const { return current_; }

  void begin_request(Keys& request) {
    if (!awaited_.empty()) request.assign(1, current_ = awaited_.front());
  }
  void resume(const Keys& request) {
    if (!request.empty()) current_ = request.front();
  }
  void await(const Keys& request) {
    for (const trace::Key key : request) awaited_.push_back(key);
  }

  [[gnu::noinline]] void begin_piece(Recorder& recorder, const Unfolder& unfolder, const NodeState& node) {
    recorder.begin_fragment(write_key(recorder, unfolder, node, pieces_++, awaited_), true);
  }

  void begin_step(Recorder& recorder, const Unfolder& unfolder, const NodeState& node, int number, Keys& request) {
    trace::Step step = write_key(recorder, unfolder, node, pieces_ - 1, request);
    step.statement = unfolder.program.nodes.count + number;
    recorder.begin_fragment(step, unfolder.program.steps[number].is_users_code);
  }

 private:
  /// Replaces the keys that the fragment reads with the one that it writes.
  trace::Step write_key(Recorder& recorder, const Unfolder& unfolder, const NodeState& node, Int piece, Keys& keys) {
    current_ = recorder.new_key();
    const trace::Step step = step_of(recorder, unfolder, unfolder.program, node, {piece, keys, {&current_, 1}});
    keys.assign(1, current_);
    return step;
  }

  trace::Key current_ = 0;
  Keys awaited_;  ///< By the next piece, starting with the last piece's own.
  Int pieces_ = 0;
};

}  // namespace frag::rt::medley
