// One worker's part in checkpoints: it resumes the loops of an earlier run, keeps its ledger, and halts for a cut.
#pragma once

#include "runtime/checkpoints/checkpoints.hpp"
#include "runtime/checkpoints/ledger.hpp"
#include "runtime/dataflow/checkpointer.hpp"
#include "runtime/schedule/worker.hpp"
#include "runtime/shared/variables.hpp"

namespace frag::rt::checkpoints {

/// When a rank next asks for a halt. For any thread.
class Alarm {
 public:
  explicit Alarm(const Watcher* watcher) : watcher_(watcher) {}

  /// It rings at `due`, or once the process is asked to stop, but not before `earliest`.
  void set(Int earliest, Int due);
  /// True once for each `set`.
  bool rings();
  [[nodiscard]] Int due() const { return due_; }
  [[nodiscard]] bool has_rung() const { return earliest_ == INT64_MAX; }
  [[nodiscard]] bool is_asked_to_stop() const { return watcher_ != nullptr && watcher_->is_asked_to_save; }

 private:
  const Watcher* watcher_;
  std::atomic<Int> earliest_{INT64_MAX};
  std::atomic<Int> due_{INT64_MAX};
};

class Halting final : public Checkpointer {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::checkpoints};

  Halting(Worker& worker, const CheckpointOptions& options, Alarm& alarm, SharedVariables& variables);

  Start begin(Loop& loop) override;
  [[nodiscard]] bool is_finished(const Loop& loop, Int position) const override;
  void pass_test(Loop& loop, Int position) override;
  void end(Loop& loop) override;
  void write(const NodeState& writer, const Element& element, const Value& value) override;
  void find_reader(const Region& region) override { ledger_.find_reader(region); }
  void find_reader(const Loop& loop, Range counters) override { ledger_.find_reader(loop, counters); }
  bool intercept(NodeState& fragment) override;
  void begin_outputs(const NodeState& fragment, bool is_repeatable) override;
  void end_outputs() override { ledger_.end_call(); }
  [[nodiscard]] Int time_to_spare() const override;

  void receive(MessagePtr message) override;
  void tick(Int work) override;

  // For when the run has stalled.
  Unfolder& unfolder() { return unfolder_; }
  Ledger& ledger() { return ledger_; }
  /// After a change to the `finish` or `admit` of its stages, or to `Ledger::is_halting`.
  void go_on();
  /// How far the earlier run has come in that loop, or null.
  [[nodiscard]] const checkpoint::CutLoop* saved_loop(const Path& path) const;
  /// The earlier run's calls and shared variables that it has taken up.
  [[nodiscard]] Int taken_up() const { return taken_up_; }
  /// The handles of the shared variables around cut loops that it has opened, by the path of that step.
  std::map<Path, Int>& variables() { return handles_; }

 private:
  [[nodiscard]] std::span<const checkpoint::Chunk> chunks_of(const Path& owner) const;
  void read(const checkpoint::Chunk& chunk, const std::function<void(const SavedElement&)>& take) const;
  void restore(const SavedElement& saved, Region& inside, const Step& writer, const std::shared_ptr<const Path>& call);
  void restore_loop(Loop& loop);
  bool restore_call(NodeState& fragment);
  void restore_variable(const NodeState& opener, Int handle);
  void halt();
  void set_stop(const Stage& stage);

  Unfolder& unfolder_;
  Mailbox& mailbox_;
  const CheckpointOptions& options_;
  Alarm& alarm_;
  SharedVariables& shared_;
  Ledger ledger_;
  std::vector<NodeState*> parked_;
  std::map<Path, Int> handles_;
  Int taken_up_ = 0;
  Int until_attention_ = 0;
};

}  // namespace frag::rt::checkpoints
