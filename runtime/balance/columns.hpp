// Moves the columns of an iterative program between workers, by their measured cost.
//
// A column is one counter value of the loops that are spread over all workers. A survey goes out from worker 0 and is
// answered up a tree. While the load is even, an answer is two numbers and surveys grow rare. When several in
// a row find it uneven, worker 0 cuts the columns anew and all freeze a loop around them, such as the one over time.
// The new map holds from the first iteration that nobody has opened. So nothing that is open ever moves, and the
// values follow by their ordinary routes.
#pragma once

#include <map>
#include <vector>

#include "runtime/schedule/worker.hpp"

namespace frag::rt {

class Columns final : public Service {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::columns};

  explicit Columns(Worker& worker);

  /// Also for a fragment of this worker's that has run away from it.
  void has_timed(const NodeState& fragment, Int nanoseconds, Int estimate) override;
  /// A loop of several workers that has just started.
  void take(NodeState& node) override;
  void receive(MessagePtr message) override;

 private:
  /// Of the answers of a worker and those below it.
  struct Answer {
    int count = 0;
    Int sum = 0;
    Int most = 0;  ///< The largest cost of a worker; or for a freeze, the furthest cursor.
    std::vector<Int> buckets;
  };

  [[nodiscard]] bool has_columns(const Loop& loop) const;
  [[nodiscard]] Int bucket_width() const;
  void lead(Loop& loop);
  void freeze_around(const Loop& spread);
  void tell_all(MessagePtr message);
  void answer_survey(Blocks columns, bool is_detailed);
  void add_answer(Int sum, Int most, std::span<const Int> buckets);
  void judge(const Answer& answer);
  void thaw(Loop& loop, Int from, std::span<const Int> cuts);

  Worker& worker_;
  Unfolder& unfolder_;
  const Tuning& tuning_;
  const Team team_;
  int surveys_ = 0;
  Blocks watched_{};
  bool is_detailed_ = false;
  Int cost_ = 0;                ///< Since the last survey,
  std::map<Int, Int> buckets_;  ///< and likewise for each bucket.
  Answer answer_;

  // Of worker 0.
  enum class Stage : std::uint8_t { measuring, surveying, choosing, freezing } stage_ = Stage::measuring;
  Blocks costliest_{};  ///< By a running majority vote,
  Int lead_of_costliest_ = 0;
  bool has_worked_ = false;
  int loops_started_ = 0;  ///< Since the last survey.
  int uneven_surveys_ = 0;
  int alert_surveys_ = 0;
  Int period_;              ///< In nanoseconds.
  Int last_survey_;         ///< By `now_in_nanoseconds`.
  std::vector<Int> costs_;  ///< Of each bucket, while choosing.
  Int largest_cost_ = 0;    ///< Of a worker, likewise.
  Path frozen_;
  std::vector<Int> cuts_;  ///< Each worker's first column, while freezing.
};

}  // namespace frag::rt
