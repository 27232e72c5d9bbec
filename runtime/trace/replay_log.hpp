// Keeps the trace of a replay to the program's own graph.
//
// After a wrong guess, a replay has run iterations that the program does not have, and runs the earlier ones again. Of
// each step of the program, the trace keeps the first run, since others may have read that. The rest is marked undone.
#pragma once

#include <vector>

#include "runtime/trace/recorder.hpp"

namespace frag::rt::trace {

/// Under the lock of the replay's worker. Iterations count from the start of the replay.
class ReplayLog {
 public:
  static constexpr int kGate = -1;

  /// Takes note of the last step that this thread records while the entry lasts, if any. The rest of that time counts
  /// as the cost of tracing it, which may be many times that of replaying it.
  class Entry {
   public:
    /// `operation` numbers a fragment within its iteration, or is `kGate`: no gate is recorded twice.
    Entry(ReplayLog& log, int operation, int iteration, bool is_guessed);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

   private:
    Recorder* const recorder_ = Recorder::current;
    ReplayLog& log_;
    Int start_ = 0;
    bool is_repeated_ = false;
    std::ptrdiff_t guess_ = -1;
  };

  /// While there is no entry. The test of that iteration has failed.
  void undo_from(int iteration);

 private:
  struct Guess {
    int iteration;
    Recorder::Receipt step;
  };

  std::vector<Guess> guesses_;
  std::vector<int> reached_;  ///< By operation: the first iteration that it has not run on a guess.
};

}  // namespace frag::rt::trace
