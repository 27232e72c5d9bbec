// Worker 0 lets lines and files out in the order of text and counters, each once everything before it has succeeded.
//
// One exception keeps a long run from losing its output. If a loop goes on producing output for a second while that is
// held back, the loop overtakes the statements before it: from then on its output waits only for what is inside it.
// Lines keep their order among themselves, and a file that the loop has not made is still replaced only at its turn.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "runtime/output/filing.hpp"
#include "runtime/output/lines.hpp"
#include "runtime/output/roll_call.hpp"
#include "runtime/output/series.hpp"
#include "runtime/output/wind_down.hpp"
#include "support/checkpoint_folder.hpp"

namespace frag::rt {

/// On any other than worker 0 it only files drafts and answers roll calls.
class Sequencer final : public Service {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::files, ServiceId::roll_calls, ServiceId::faults};

  Sequencer(Worker& worker, Drafts& drafts);

  void receive(MessagePtr message) override;
  /// A fragment with effects, whose code has just returned. Only worker 0 prints, and it opens every region that does.
  void take(NodeState& fragment) override;
  void tick(Int work) override {
    if ((until_attention_ -= work) < 0) attend();
  }
  void while_idle(Int nanoseconds) override;
  void settle() override;

  /// Needs no lock.
  [[nodiscard]] Drafts& drafts() const { return filing_.drafts; }

  /// For a run that has stalled because something before these files waits for one of them.
  void release_files_up_to(const Path& path);
  /// For a run that cannot succeed, and should not finish the statements before its loops of output. Returns whether
  /// any has begun to overtake.
  bool let_loops_overtake();
  /// Those that an overtaking loop has had to leave behind do not count.
  [[nodiscard]] bool has_files_before(const Path& path) const;

  /// Writes the lines up to `path` that come before any fault or file. For the end of the run.
  void write_lines_up_to(const Path& path);

  // For checkpoints. A resumed run does not come to the statements that `is_skipped`.
  using Skips = std::function<bool(const Path&)>;
  /// Lets their files out, and those before them. Returns whether there are any.
  bool release_files(const Skips& is_skipped);
  /// Throws if the rows that have come out cannot be put on the disk.
  void sync_series() { series_.sync(); }
  checkpoint::Output output(const Skips& is_skipped);
  /// Before the run: what has come out is not to come again.
  void resume(const checkpoint::Output& earlier);

 private:
  struct File {
    std::string target;
    int worker;
    FileMade made;
    Int arrival;
    bool is_released = false;  ///< It goes out wherever the frontier is.
    bool is_withheld = false;  ///< Its loop has gone on without it.
  };
  using Files = std::map<std::pair<Path, Int>, File>;  ///< By path and ticket.

  struct Overtaker {
    Path frontier;                  ///< Inside the loop.
    std::pair<Path, Int> withheld;  ///< The last of its files that has to wait for its turn.
    std::unordered_map<std::string, std::pair<Path, Int>> last_saves;  ///< Of those files, by target.
  };

  /// The work for which long paths have to wait between two looks at them, since a look costs their length.
  [[nodiscard]] Int delay_for_depth() const;
  [[nodiscard]] bool is_held_up(Int time) const;
  void note_arrival(const Path& path, Int time);
  void add_overtaker(const Path& loop);
  void add_file(const FileMade& made, const Message& message);
  /// Throws RunError when the run is to end for a fault.
  void attend();

  void advance();
  bool take_answers();
  void check_logs(const std::string& logs);
  void release_in_order();
  void release_overtakers();
  Files::iterator next_file_of(const Path& loop, Overtaker& overtaker);
  void write_lines(const Path& up_to, const Path& before);
  /// Returns whether it has worked. Otherwise the `append` at that path has failed.
  bool try_series(const Path& statement, const std::function<void()>& action);
  void publish(Files::iterator file);
  void dismiss(Files::iterator file, bool is_discarded);
  bool ask_in_order();
  bool ask_for_overtakers();
  [[nodiscard]] Path next_in_order();
  [[nodiscard]] Path first_line(const Path& from = {});
  [[nodiscard]] Path first_file() const;
  [[nodiscard]] const Path& end_of_output() const { return wind_down_.fault().path; }

  Unfolder& unfolder_;
  Mailbox& mailbox_;
  Int until_attention_ = 0;
  bool has_noted_a_line_ = false;  ///< Since the last attention.
  Filing filing_;
  RollCall in_order_;
  RollCall overtaking_;
  WindDown wind_down_;

  Lines lines_;
  SeriesFiles series_;
  Path lines_out_;  ///< Those before it have been written, perhaps by an earlier run.
  bool resumes_ = false;
  Files files_;
  std::size_t depth_ = 0;  ///< The longest path among them, since both were last empty.
  Path frontier_;          ///< Everything before it has succeeded.
  Path shared_from_;       ///< The open question says nothing of the program from here on.
  int files_under_way_ = 0;
  Int next_question_ = 0;  ///< A time, which keeps the cost of comparing logs small.

  std::map<Path, Overtaker> overtakers_;  ///< By the loop's path.
  /// The targets that this run has written, each with the path of its save. An earlier save that comes later is
  /// dropped.
  std::unordered_map<std::string, Path> written_;
};

inline Sequencer& sequencer_of(Worker& worker) { return *worker.services().find<Sequencer>(); }

}  // namespace frag::rt
