// Runs some consecutive iterations of a record.
//
// All values that it starts from are there when it begins, on every worker of the team. So it never waits for anything
// outside the loop, but for a buffer to take over. Values leave it by their ordinary routes: those that are read in any
// step as soon as they are certain, and the others at its end.
//
// A replay that runs ahead does not wait for the tests of its `while`. It keeps what it has started from, so that it
// can start again if a test turns out to have failed. Until their tests have passed, its values and failures stay
// inside.
//
// An operation that fails leaves holes, which are unset values, and so does one that reads a hole. All else goes on. A
// replay that has failed is not over until the whole run knows of the failure, so that no later output is let out.
#pragma once

#include <optional>
#include <unordered_set>

#include "runtime/records/parcel.hpp"
#include "runtime/records/record.hpp"
#include "runtime/schedule/activity.hpp"
#include "runtime/schedule/worker.hpp"
#include "runtime/trace/replay_log.hpp"

namespace frag::rt {

class Replay final : public FrameKeeper {
 public:
  struct Terms {
    Int loop;    ///< As in `Transfer`,
    Int number;  ///< and so is this. A second start takes the next.
    int length;
    bool runs_ahead;
  };

  /// It begins at the loop's cursor.
  Replay(Worker& worker, Loop& loop, Record& record, std::vector<Value> imports, const Terms& terms);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay();

  [[nodiscard]] const Terms& terms() const { return terms_; }

  /// Runs operations until none is ready, or the worker has something else to do; a `helper` runs one. Returns false
  /// if it has found nothing to do. One that `is_alone` on its worker may wait a moment for a transfer.
  bool work(bool helper, bool is_alone);
  /// False if `work` has ended for want of something to do.
  [[nodiscard]] bool may_go_on() const { return !is_starved_; }
  void receive(Message& transfer);
  void restore(const NodeState* fragment) const override;
  /// Whether an operation that has waited for a buffer can go on.
  bool recall();
  /// For a run that has stalled. Returns whether some operation waits for a buffer; it may now copy that.
  bool allow_copies();

  /// For a failed run that has stalled. Returns whether only now it may be over in spite of a failure.
  bool wind_down() { return has_failed_ && !std::exchange(winds_down_, true); }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  [[nodiscard]] bool is_over();
  /// Of a replay that is over: the iteration whose test has failed, if any.
  [[nodiscard]] std::optional<int> exit() const { return exit_; }
  /// Likewise: sends the last values on.
  void publish_last_values();

  // What it has measured.
  [[nodiscard]] Int work_done() const { return work_done_; }
  [[nodiscard]] Int bytes_given() const { return bytes_given_; }
  [[nodiscard]] int iterations_wasted() const { return wasted_; }
  [[nodiscard]] bool is_overdrawn() const;
  /// For how many more iterations the test would pass, if the reals that it reads went on changing by the same factors.
  /// Empty if that is more than `most`.
  std::optional<int> forecast(int most);

 private:
  /// One that is to leave by its route.
  struct Leaving {
    int output;
    int iteration;
    Value value;
  };
  struct HeldFault {
    int iteration;
    CaughtFault fault;
  };
  /// Finds out, bit by bit, whether all operations have come to an iteration.
  struct Census {
    int iteration = 0;
    std::size_t counted = 0;
  };

  // replay.cpp: the path of an operation.
  void push(Operation& operation) { operation.below = std::exchange(ready_, &operation); }
  inline void count_missing(Operation& operation);
  static inline bool fetch_arguments(const Operation& operation, int iteration);
  void blame_for_outputs(const Operation& operation);
  inline void write(Supply& output, int iteration);
  inline void run(Operation& operation);
  void run_plain_ones();
  bool skips_for_a_hole(Operation& operation);
  void leave_holes(Operation& operation);
  inline void store(Supply& supply, int iteration, Value& value, int readers);
  inline void call(Operation& operation);
  void call_slowly(Operation& operation, bool is_timed);
  void prepare_frames(const Operation& operation);
  void trace_gates(const Frames& frames, const Region& region, int iteration);
  [[nodiscard]] bool may_run(const Operation& operation) const;
  void take_over(const Operation& operation);
  void recall_newest();
  RingCell& grow(Supply& supply, int iteration, const Value& value);
  bool open_root();
  bool has_reached(Census& census, int iteration) const;
  bool attend();
  bool run_some(bool helper, bool is_alone);

  // replay_edges.cpp: how values, tests and failures get in and out.
  void start();
  void bind_arguments();
  void import(const Inlet& inlet);
  void clear();
  void start_again();
  void pin(const Value& value);
  [[nodiscard]] int count_readers(const Supply& supply, int iteration) const;
  void write_slowly(Supply& supply, int iteration, Value& value);
  void pass_on(Supply& supply, Value& value);
  void pass_to_tap(const Tap& tap, int iteration, const Value& value);
  bool read_mail();
  bool wait_for_mail();
  void leave(int output, int iteration, const Value& value);
  void publish(const Leaving& leaving);
  void run_test(Operation& test);
  void confirm();
  const NodeState& culprit_of(const Operation& operation, int iteration);
  void fail(Operation& operation, int iteration);
  void fail_readers(Supply& supply, const Value& cause);
  void expect_holes();
  void report(int iteration, CaughtFault fault);
  /// Makes the frames of the operation those of that iteration, in all that messages and routes may see.
  void visit(const Operation& operation, int iteration);

  Operation* ready_ = nullptr;
  int tail_ = 0;  ///< The first iteration some of whose readers may lie beyond the end.
  Worker& worker_;
  Unfolder& unfolder_;
  Mailbox& mailbox_;
  RankStats& stats_;
  Loop& loop_;
  Record& record_;
  const Int long_operation_;  ///< It frees the worker's lock.
  Terms terms_;
  Parcel parcel_;  ///< Empty outside `work`.
  std::vector<Value> imports_;
  std::vector<Operation*> deferred_;
  std::vector<const Buffer*> pinned_;  ///< In order. It holds them to its end, so a take-over copies at once.
  std::unordered_set<const Buffer*> pinned_later_;  ///< Likewise, of its last values.
  bool has_holes_ = false;
  bool has_failed_ = false;  ///< Some operation has left holes.
  bool winds_down_ = false;
  bool is_starved_ = false;
  int running_ = 0;  ///< Operations, while the lock is free.

  // The roots before `next_root_` may run up to `band_end_`, and the others up to `band_start_`.
  int band_ = 1;
  int band_start_ = 0;
  int band_end_ = 0;
  std::size_t next_root_ = 0;
  Census band_census_;
  Census end_census_;

  int certain_ = 0;  ///< The first iteration whose test has not passed.
  std::optional<int> exit_;
  std::vector<Leaving> last_values_;  ///< They leave if the replay ends soon enough after them.
  std::vector<Leaving> unconfirmed_;
  std::optional<HeldFault> failure_;           ///< The first that is unconfirmed.
  std::array<std::vector<double>, 3> tested_;  ///< What the last tests have read, as a ring.

  Int work_done_ = 0;
  Int bytes_given_ = 0;
  int wasted_ = 0;
  trace::ReplayLog log_;
};

}  // namespace frag::rt
