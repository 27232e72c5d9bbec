// One rank's part in cutting a run and saving it.
#pragma once

#include "runtime/checkpoints/cut.hpp"

namespace frag::rt::checkpoints {

/// All calls are for all ranks together, while no worker works.
class Saver {
 public:
  /// Gives the workers their `Halting`.
  Saver(Rank& rank, const CheckpointOptions& options, SharedVariables& variables);

  /// Of a run that has stalled: whether that is because it halts.
  bool is_halting();
  /// Takes the next step of that. Like a `StallResolver`, it returns nothing if the run goes on. Otherwise the run
  /// stops, and the text is an error or empty.
  std::optional<std::string> resolve_halt();
  /// For a run that has succeeded, so that the next does not repeat its output, and can go further.
  void save_end();

  [[nodiscard]] bool has_stopped() const { return has_stopped_; }
  /// Of the newest checkpoint, in words.
  [[nodiscard]] std::string position() const { return checkpoint::Manifest{.loops = last_}.position_text(); }

 private:
  Cut survey();
  bool is_ready(const Cut& cut);
  bool release_files(const Cut& cut);
  bool relax_limits();
  bool admit_the_rest();
  bool must_stop();
  void end_halt(Int earliest, Int due);
  void let_run_on();
  /// Returns the cause of a failure, or nothing.
  std::string save(const Cut& cut, checkpoint::Manifest manifest);
  std::map<Path, Int> variables_around(const Cut& cut);
  std::string write_data(const Cut& cut, const std::map<Path, Int>& variables);
  [[nodiscard]] Int next_due() const;
  [[nodiscard]] Int stop_due() const { return options_.deadline - options_.margin - 2 * cost_; }

  Rank& rank_;
  Transport& transport_;
  const CheckpointOptions& options_;
  SharedVariables& variables_;
  Alarm alarm_;
  int next_number_;
  int last_number_ = 0;                    ///< Of the newest that is known to be good.
  std::vector<checkpoint::CutLoop> last_;  ///< Its loops.
  bool has_saved_ = false;
  Int cost_ = 0;        ///< Of the last save, in nanoseconds.
  int attempts_ = 0;    ///< In this halt, to go further.
  int vain_halts_ = 0;  ///< In a row.
  bool has_stopped_ = false;
};

}  // namespace frag::rt::checkpoints
