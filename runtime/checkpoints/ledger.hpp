// What one worker would have to save, if the run were cut now.
//
// A resumed run skips the iterations before the cut, and does everything else again. So a checkpoint needs the elements
// that a skipped iteration writes and that something else reads. Each write from a cut loop is probed for its readers.
// The ledger then holds the value for the iteration that needs it, or else notes that it has let go of it, which means
// that no cut can come before that iteration is over.
//
// To hold a buffer keeps it from being taken over. So what the next steps of a loop need is held only while the run
// halts. What is needed much later, or outside the loop, is always held.
//
// A call that is impure, or reads a file, is skipped too, wherever it is. Its outputs are treated alike.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "runtime/checkpoints/history.hpp"
#include "runtime/dataflow/unfolder.hpp"

namespace frag::rt::checkpoints {

struct Stage;

/// An iteration of a cut loop. The root stage has one, which is the whole run.
struct Step {
  std::shared_ptr<Stage> stage;
  Int position = 0;

  friend bool operator==(const Step&, const Step&) = default;
};

/// An element, or just the fact of a call.
struct Holding {
  Step writer;
  std::shared_ptr<const Path> call;  ///< That has written it, if that is not to be repeated.
  std::optional<SavedElement> element;
  Int serial;  ///< They are saved in the order of their writes.
};

/// One activation of a cut loop. It outlives the loop, until the step around it is over.
struct Stage {
  using Needs = std::map<Int, std::vector<std::shared_ptr<const Holding>>>;  ///< By the position that needs them.

  Path path;
  Step around;
  const NodePlan* plan = nullptr;
  Loop* loop = nullptr;  ///< Null once this worker has finished it.
  Int origin = 0;
  Int count = 0;    ///< Of the whole team's iterations. A `while` has as many as pass their test, once that is known.
  Int passed = 0;   ///< This worker has finished its own before this position, when it last looked.
  Int let_go = -1;  ///< The last position that needs something that is not held.
  bool has_written = false;

  Needs brief;      ///< Held until a test has passed, or a halt is over.
  Needs lasting;    ///< Until this worker has finished that iteration.
  Needs foreign;    ///< Written outside the loop. Only at a cut does the worker learn that they have been read.
  History history;  ///< Of an outermost loop.

  // While the run halts.
  Int finish = 0;  ///< The iterations before it run to their end.
  Int admit = 0;   ///< Those before it may open, and run what is not in a cut loop of their own.

  Int passed_at = 0;   ///< When `passed` has last changed,
  Int last_step = -1;  ///< and the nanoseconds before that.

  [[nodiscard]] bool nests() const { return plan == nullptr || plan->cut->nests; }
  [[nodiscard]] bool is_ensemble() const { return plan != nullptr && plan->cut->is_ensemble; }
  [[nodiscard]] bool is_while() const { return plan != nullptr && plan->kind == NodeKind::while_loop; }
  /// The first position that this worker has not finished.
  [[nodiscard]] Int oldest() const;
  /// Drops those before the position.
  void release(Needs& needs, Int end);
};

/// Under the worker's lock.
class Ledger {
 public:
  Ledger(Unfolder& unfolder, Int long_step);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger();

  bool is_halting = false;

  [[nodiscard]] const std::map<Int, std::shared_ptr<Stage>>& stages() const { return stages_; }
  /// Null if the loop is not cut, or the step around it is over.
  [[nodiscard]] std::shared_ptr<Stage> stage_of(const Loop& loop) const;
  /// The innermost around a region.
  [[nodiscard]] Step step_of(const Region& region) const;

  /// Returns null if the loop cannot be cut at this place.
  std::shared_ptr<Stage> add_stage(Loop& loop);
  void write(const NodeState& writer, const Element& element, const Value& value);
  /// For an element that a skipped step, or a `call` in this one, has written.
  void write(const Step& writer, const std::shared_ptr<const Path>& call, const Element& element, int statement,
             const Value& value);
  void find_reader(const Region& region);
  void find_reader(const Loop& loop, Range counters);
  /// Before its outputs are written. Unless it is `always` to be held, it may return null: the step must be skipped
  /// instead.
  std::shared_ptr<const Path> note_call(const NodeState& fragment, bool always);
  /// Its outputs have been written.
  void end_call() { caller_ = nullptr; }
  /// The fragment may have added to an accumulator.
  void note_change(const NodeState& fragment);
  /// Lets go of what the iterations that this worker has finished have needed.
  void catch_up();

  /// True once, when much has been added to what `Stage::foreign` holds. A halt then shows what of it is still needed.
  bool asks_for_survey() { return foreign_bytes_ > foreign_limit_ && (foreign_limit_ = SIZE_MAX, true); }
  void drop_foreign(const std::function<bool(const Step& need)>& is_over);

  /// Calls `visit(need, holding)`. A holding may have several needs.
  template <class Visitor>
  void for_each_need(const Visitor& visit) const {
    for (const auto& [id, stage] : stages_) {
      for (const Stage::Needs* const needs : {&stage->brief, &stage->lasting, &stage->foreign}) {
        for (const auto& [position, holdings] : *needs) {
          for (const auto& holding : holdings) visit(Step{stage, position}, *holding);
        }
      }
    }
  }

 private:
  static constexpr std::size_t kFewForeignBytes = std::size_t{8} << 20;

  [[nodiscard]] bool is_kept_for_inner_cut(const Step& step, bool has_begun) const;
  [[nodiscard]] bool is_kept_for_halt(const Step& step) const;
  Step tracked_part_of(const Step& step);
  [[nodiscard]] const Step* enclosing(const Stage& stage) const;
  [[nodiscard]] bool is_at_start(const Step& need) const;
  void add_need(const Step& need);
  Stage::Needs* choose_needs(const Step& need);

  Unfolder& unfolder_;
  const Int long_step_;
  std::shared_ptr<Stage> root_ = std::make_shared<Stage>();
  std::map<Int, std::shared_ptr<Stage>> stages_;  ///< By `Loop::stage`, so each comes after the one around it.
  Int last_id_ = 0;
  Int serial_ = 0;
  std::size_t foreign_bytes_ = 0;
  std::size_t foreign_limit_ = kFewForeignBytes;

  const NodeState* caller_ = nullptr;  ///< The last call, while its outputs are written.
  std::shared_ptr<const Path> call_;

  // During a probe.
  Step writer_;
  bool is_from_call_ = false;
  std::vector<Step> needs_;
};

}  // namespace frag::rt::checkpoints
