// Records the graph of a time loop's iteration once, and replays it in the place of later ones.
//
// A loop opens ordinary iterations up to its horizon. There its team does what the anchor has decided:
//
// 1. It observes: one period runs in the ordinary way, and each worker makes a record of its share (builder.hpp).
// 2. It gathers. The values that wait for the next iterations stay where they are, and previews of them go down their
//    routes into the record's regions. A worker that has all that it needs says so, up the team's tree.
// 3. The anchor lets all replay some iterations (replay.hpp), and names the next horizon.
//
// Until a replay begins, nothing has been used up. So if a loop that waits at its horizon is in the way of a stalled
// run, the horizon just moves on, and ordinary iterations show what is missing. To all that looks at a run from
// outside, the iterations of a replay are not open yet. Later activations of the loop use the same record, if it fits
// them.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "runtime/dataflow/replayer.hpp"
#include "runtime/records/builder.hpp"
#include "runtime/records/director.hpp"
#include "runtime/records/replay.hpp"

namespace frag::rt {

/// A record, with what its team knows of it.
struct Recording {
  Int id;  ///< The same on all workers.
  int statement;
  Team team;
  std::shared_ptr<Record> record;
  std::optional<Profile> profile;  ///< At the anchor, until the record is outdated.
  Vote last_replay{};              ///< This worker's part.
  bool is_busy = false;
  std::deque<Activation*> queued;  ///< Those that are to replay it next.
  std::vector<Activation*> gathering;
};

/// One loop that has come to a horizon, here or on another worker of its team.
struct Activation {
  /// A decision for no replay ends each stage before `queued`, and so does a stall.
  enum class Stage : std::uint8_t {
    before_horizon,  ///< Ordinary iterations open, or have yet to finish. Then it does what `decision.next` says.
    undecided,       ///< It waits for the anchor, also after a veto of its own.
    observing,       ///< Until those iterations are finished.
    linking,         ///< Until its questions are answered. Then it is before the next horizon.
    gathering,       ///< Until its imports are there.
    voted,           ///< Until the decision for a replay.
    queued,          ///< Until the record is free.
    replaying,
  };

  Int key;
  Loop* loop = nullptr;
  Stage stage = Stage::before_horizon;
  Int round = 0;
  Int regions_before = 0;                ///< That the worker had opened when the loop came to its first horizon.
  Int skipped = 0;                       ///< Iterations that have been replayed.
  Decision decision{};                   ///< The latest.
  std::shared_ptr<Recording> recording;  ///< That it is about.

  // Others may be ahead. What they say about the next horizon waits until the replay is over here.
  std::vector<std::pair<Decision, std::shared_ptr<Recording>>> postponed;
  std::optional<Veto> postponed_veto;

  // While it makes a record.
  std::vector<std::unique_ptr<Frames>> observed;  ///< By phase. They come in that order.
  std::set<int> writers;
  std::unique_ptr<RecordBuilder> builder;
  std::vector<MessagePtr> questions;  ///< That have come before the builder.
  int answers_due = 0;

  // While it gathers.
  std::vector<MessagePtr> waiting;  ///< Taken from the loop.
  std::size_t previewed = 0;
  std::vector<Value> imports;
  int imports_due = 0;
  int due_at_stall = 0;
  Vote tally{};
  int votes = 0;

  std::unique_ptr<Replay> replay;
  std::vector<MessagePtr> early_transfers;
  Int replay_start = 0;  ///< By `now_in_nanoseconds`.
  std::optional<int> forecast;
};

class TimeLoops final : public Replayer {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::records};

  /// After the balancing services.
  explicit TimeLoops(Worker& worker);
  static bool is_of_use(const Unfolder& unfolder);

  [[nodiscard]] Int first_horizon(const Loop& loop) const override;
  void reach_horizon(Loop& loop) override;
  void end(Loop& loop) override;
  void keep(Loop& loop, Int position, MessagePtr message) override;
  void feed(const NodeState& reader, int input, Int member, const RoutedValue& routed) override;
  void hear_from(int worker) override;
  void adopt(Loop& loop, Region& iteration) override;
  void replay(bool helper) override;
  bool allow_copies() override;
  bool wind_down() override;
  bool has_gathered_more(int statement) override;
  [[nodiscard]] bool is_hopeless(int statement) const override;
  void give_way(int statement, bool for_good) override;

  void receive(MessagePtr message) override;
  void find_work() override;

 private:
  using Stage = Activation::Stage;

  /// Of the loops of one statement.
  struct Statement {
    Director director;
    std::vector<Activation*> undecided;  ///< At the anchor: they wait for another's record.
    int times_in_the_way = 0;
    bool is_given_up = false;
    bool has_long_loop_inside = false;  ///< A record would hold all the iterations of that, which has its own.
  };

  // time_loops.cpp: what each member does.
  Activation& activation_of(Int key);
  Statement& statement_of(const NodePlan& loop);
  Statement& statement_of(const Loop& loop) { return statement_of(*loop.plan); }
  void note_length(const Loop& loop);
  [[nodiscard]] bool is_too_large(const Activation& activation);
  void obey(const Decision& decision);
  void obey_postponed(Activation& activation);
  void stop_preparing(Activation& activation);
  void go_on(Activation& activation);
  void observe(Activation& activation);
  void answer(Activation& activation, MessagePtr questions);
  void finish_record(Activation& activation);
  void publish(const std::shared_ptr<Recording>& recording);
  void veto(Activation& activation, bool is_outdated);
  void gather(Activation& activation);
  void preview(Activation& activation);
  void count_vote(Activation& activation, const Vote& vote);
  void pass_over(Loop& loop, Int position, MessagePtr message);
  void begin_replay(Activation& activation);
  void transfer(MessagePtr message);
  void finish_replay(Activation& activation);

  // deciding.cpp: what the anchor does.
  void decide_horizon(Activation& activation);
  void decide_replay(Activation& activation, const Vote& vote);
  void hear_veto(const Veto& veto);
  void announce(const Activation& activation, Decision decision, Director::Horizon horizon);
  void decide_others(Statement& statement);

  Worker& worker_;
  Unfolder& unfolder_;
  Mailbox& mailbox_;
  std::unordered_map<Int, Activation> activations_;
  std::map<int, Statement> statements_;
  std::vector<std::shared_ptr<Recording>> recordings_;  ///< The latest of each statement and team.
  std::vector<Activation*> observing_;                  ///< With other workers.
  std::vector<Activation*> replaying_;
  Int private_loops_ = 0;
  bool winds_down_ = false;

  /// While previews are on their way.
  struct Preview {
    enum class Flaw : std::uint8_t { none, failure, outdated_record };

    Activation* activation;
    int iteration;
    Flaw flaw;
  } preview_{};
};

}  // namespace frag::rt
