// What the anchor of a time loop's team decides: which iterations are observed, which are replayed and how many at
// once, and how far a `while` runs ahead of its test.
#pragma once

#include <array>
#include <optional>
#include <random>

#include "runtime/dataflow/unfolder.hpp"
#include "runtime/records/protocol.hpp"

namespace frag::rt {

/// All that the graph of a loop's iterations depends on, but for their shape and for what gates inside them read.
class Conditions {
 public:
  explicit Conditions(const Loop& loop);
  friend bool operator==(const Conditions& a, const Conditions& b);

 private:
  std::vector<Int> numbers_;
  std::vector<Value> values_;
};

/// What the anchor knows of a record.
struct Profile {
  Conditions conditions;
  std::vector<Int> shapes;  ///< Of the iterations of one period.
  int band = 1;
  Int columns = 0;      ///< Of the anchor.
  Int replayed = 0;     ///< Iterations.
  Int last_length = 0;  ///< Of the last replay that it has finished,
  Int last_time = 0;    ///< and its nanoseconds.
};

/// One worker's, for the loops of one statement.
class Director {
 public:
  struct Horizon {
    Int position;
    Next next;
    int period = 1;
  };
  struct Stretch {
    Int length;  ///< 0 if the iterations had better be ordinary ones.
    bool runs_ahead;
  };

  Director(const Unfolder& unfolder, const NodePlan& loop, bool moves_columns);

  [[nodiscard]] std::vector<Int> shapes_at(const Loop& loop, Int position, int count) const;
  /// Where the ordinary iterations that begin at `from` end. `known` is of a record for the loop's conditions, or null.
  Horizon find_horizon(const Loop& loop, Int from, const Profile* known);
  /// For a loop whose team is ready to replay. `forecast` is that of its last replay.
  Stretch choose_stretch(const Loop& loop, const Profile& profile, const Vote& vote, std::optional<int> forecast);

  /// A record could not be made, or was hardly used. It waits longer before the next.
  void note_vain_record();
  void note_replay(Int useful, Int wasted, bool has_run_ahead, Int nanoseconds);
  void note_count(Int iterations) { counts_ = {iterations, counts_[0]}; }

 private:
  /// `kIrregular` also if it fails.
  [[nodiscard]] Int shape_at(const Loop& loop, Int position) const;
  [[nodiscard]] Int stretch_at(const Loop& loop, Int position, std::span<const Int> shapes, Int most) const;
  [[nodiscard]] std::vector<Int> find_period(const Loop& loop, Int position) const;
  bool should_rest(const Loop& loop, const Profile& profile, const Vote& vote);
  [[nodiscard]] Int longest_replay(const Profile& profile) const;
  bool does_running_ahead_pay();
  [[nodiscard]] Int guess(Int done, std::optional<int> forecast) const;

  const Unfolder& unfolder_;
  const Tuning& tuning_;
  const TimeLoopInfo& info_;
  const bool moves_columns_;
  const bool shuffles_;
  bool may_run_ahead_ = false;
  std::minstd_rand dice_;
  Int patience_ = 0;  ///< In iterations.

  Int duration_;         ///< Of a replay, in nanoseconds.
  Int uneven_time_ = 0;  ///< Of the last replays, if all had an uneven load. None counts for more than a survey.
  Int rest_;  ///< The nanoseconds for which an uneven load is next left to the balancing of ordinary iterations,
  Int rests_until_ = 0;  ///< and the end of that time.
  Int iteration_time_ = 0;

  std::array<Int, 2> counts_{};  ///< Of the last two `while`s that have ended.
  Int useful_ = 0;               ///< Iterations,
  Int wasted_ = 0;               ///< and those of wrong guesses.
  std::array<Int, 2> paces_{};   ///< The nanoseconds of a useful iteration: without running ahead, and with it.
  Int replays_ahead_ = 0;
  Int choices_ = 0;
};

}  // namespace frag::rt
