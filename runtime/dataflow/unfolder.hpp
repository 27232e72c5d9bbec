// One worker's tree of regions: it opens them, moves values through them, and closes them when their counts run out.
#pragma once

#include <map>
#include <vector>

#include "runtime/dataflow/checkpointer.hpp"
#include "runtime/dataflow/faults.hpp"
#include "runtime/dataflow/protocols.hpp"
#include "runtime/dataflow/replayer.hpp"
#include "runtime/dataflow/store.hpp"
#include "runtime/limits/limits.hpp"
#include "runtime/regions/reader_tables.hpp"

namespace frag::rt {

/// Where the names of a replica's region really are.
struct WayHome {
  int worker;
  NodeState* node;  ///< The address there of the call or gate that has migrated,
  int levels;       ///< and how far the region is above that one's.
};

/// It is the `Context` of the worker's routes. Under the worker's lock. The members that fast_paths.hpp defines are
/// for the folders of a fragment's path.
class Unfolder : public Context {
 public:
  Unfolder(const Context& facts, const Plan& shared, SharedTables& of_rank, Int start, Mailbox& mailbox,
           const Services& services, const Timings& timings, RankStats& stats);
  Unfolder(const Unfolder&) = delete;
  Unfolder& operator=(const Unfolder&) = delete;
  ~Unfolder();

  const Plan& plan;
  const Program& program;
  SharedTables& tables;
  const Settings& settings;
  const int id;  ///< The worker's.
  Replayer* replayer = nullptr;
  Checkpointer* checkpointer = nullptr;
  bool is_observing = false;  ///< The `replayer` wants to know where values come from.

  [[nodiscard]] Team everyone() const { return {0, static_cast<int>(ranks * workers), 0}; }
  [[nodiscard]] Tree tree_over(int first, int size, int root) const {
    return {first, size, root, settings.tuning.tree_radix};
  }
  /// Its root is the anchor.
  [[nodiscard]] Tree tree_over(Team team) const {
    return {team.first, team.size, team.anchor, settings.tuning.tree_radix, team.adds_io};
  }
  /// Null until the worker has begun.
  [[nodiscard]] Region* root() const { return root_; }
  [[nodiscard]] Int regions_opened() const { return opened_; }
  [[nodiscard]] Int open_regions() const { return opened_ - retired_; }
  /// A locator has put an effect on another rank. For any thread.
  [[nodiscard]] bool has_effects_abroad() const { return has_effects_abroad_; }

  /// For evaluating arguments alone.
  [[nodiscard]] Context stopping() const {
    Context context = *this;
    context.stops_before_call = true;
    return context;
  }

  WorkQueues& queues() { return queues_; }
  Limits& limits() { return limits_; }
  Faults& faults() { return faults_; }
  Store& store() { return store_; }
  WriteLog& write_log() { return write_log_; }

  // The steps of a worker. `retire_finished` follows each.
  void open_root();
  /// For `ServiceId::routes`, `store` and `stored_arcs`.
  void receive(MessagePtr message);
  [[nodiscard]] bool can_unfold() const { return !queues_.unfoldable.empty() && limits_.lookahead.may_unfold(); }
  /// Opens one more region, if it can.
  void unfold_one();
  void open_call(Branch& call);
  /// For a `while` on the ready stack, where it goes when its test fails.
  void end_while(Loop& loop);
  /// For a fragment whose code has run: writes its outputs, and finishes it. It fails instead if one is missing.
  /// It `is_repeatable` if it has worked on a draft, which a resumed run must make again.
  void complete(NodeState& fragment, bool is_repeatable = false);
  inline void complete_inline(NodeState& fragment);
  /// Closes the regions that have nothing pending, and then those that this finishes.
  inline void retire_finished();

  /// In a traced run: the offers from now on are for the outputs of this statement, unless it is negative. Returns
  /// the one before.
  int charge_offers_to(int statement);

  // For services.
  void finish(NodeState& node, Phase phase = Phase::done) {
    node.phase = phase;
    release(*node.region);
  }
  /// For a gate, call or loop whose regions are all finished.
  void finish_control(Control& node) {
    if (node.plan->hint_count != 0) send_hints(node);
    finish(node);
  }
  /// Makes the call's region, and does not start it. Returns false if the call has failed.
  bool prepare_call(Branch& call);
  void start_region(Region& region);
  void decide_gate(Branch& gate);
  /// A blank region that waits for nothing, and that the caller destroys.
  Region& new_replica(const BlockPlan& block, Control* owner);
  /// For a node that has just been given its plan.
  void attach_body(Control& node) {
    node.body = node.plan->body_plan;
    node.spares = &spares_[node.plan->body];
  }
  /// Whether an iteration could open, if the window had room.
  static bool has_next(const Loop& loop) { return loop.cursor < loop.allowed; }
  static bool can_open_next(const Loop& loop) { return has_next(loop) && Windows::has_room(loop); }
  /// For a loop that is unfoldable.
  void advance_cursor(Loop& loop);

  // For the `replayer`, in replaying.cpp.
  /// Of a loop with no unfinished iteration: frees those that it has kept, and goes on at the position.
  void skip_to(Loop& loop, Int position);
  /// The next iteration, whose regions go to the `replayer` when it is finished.
  void open_observed(Loop& loop);
  /// Takes a copy of a value that waits at a loop through the regions of a record.
  void preview(Region& iteration, const Message& message);
  void leave_waiting(Loop& loop, Int position, MessagePtr message);
  void pass_test(Loop& loop, Int position);
  /// The test at the position has failed. The loop is left for `finish_loop`.
  void end_replayed_while(Loop& loop, Int position);
  inline void finish_loop(Loop& loop);
  /// Fails if one is unset.
  void check_outputs(const NodeState& fragment);
  void publish_recorded(NodeState& writer, const AccessPlan& output, Int member, const Value& value);
  /// To the other members.
  inline void multicast(MessagePtr message, Team team);

  // For the `checkpointer`, in resuming.cpp.
  /// Routes a saved element, as if that statement had just written it.
  void restore(const Element& element, const Value& value, int statement);
  /// Finishes a ready fragment that is not to run.
  void skip(NodeState& fragment);
  void probe(const Element& element, const Value& value);
  // The steps of a probe.
  void probe(Branch& branch, int route, int matched, RoutedValue routed);
  void probe(Loop& loop, int route, Range counters, const RoutedValue& routed);
  void probe_exit(Region& region, std::span<const int> nodes, int route, Int counter, const RoutedValue& routed);
  /// Gives up one count of `Region::pending`. The region stays valid until `retire_finished`, since a route or a
  /// fragment may still be passing through it.
  void release(Region& region) {
    if (--region.pending == 0) region.next = std::exchange(finished_, &region);
  }

  // The steps of routes: see <frag/detail/routes.hpp>.
  void feed(NodeState& reader, int input, Int member, const RoutedValue& routed);
  void enter(Branch& branch, int route, int matched, const RoutedValue& routed);
  Region* open_or_offer(Loop& loop, int route, Int counter, const RoutedValue& routed);
  /// Changes `counters`.
  void offer(Loop& loop, int route, Range& counters, const RoutedValue& routed);
  void offer_at_exit(Region& region, std::span<const int> nodes, int route, Int counter, const RoutedValue& routed);
  void keep(const Keeper& keeper, const RoutedValue& routed);
  Value cut_slice(const Value& block, Range bounds);
  /// Needs no lock.
  void unshare(Value& value) const;

 private:
  // unfolding.cpp: regions, gates and calls.
  Region& new_region(const BlockPlan& block, Control* owner, Team team);
  void start_again(Region& region);
  inline void start_node(NodeState& node);
  void await_inputs(NodeState& node);
  void activate(NodeState& node);
  void unfold_call(Branch& call);
  void retire_branch(Branch& branch);
  void pass_signal(const Signal& signal, const Message& message);
  void count_signal(Branch& gate);

  // loops.cpp: iterations open in order, when a value arrives for one or when the worker has nothing else to do.
  void start_loop(Loop& loop);
  void open_up_to(Loop& loop, Int position);
  void open_next(Loop& loop);
  void open_iteration(Loop& loop, bool is_observed = false);
  void record_test(const Branch& test, bool passes);
  void retire_observed(Loop& loop, Region& iteration);

  // resuming.cpp
  void resume_loop(Loop& loop);
  void skip_iteration(Loop& loop);

  // fast_paths.hpp
  inline Region& take_spare(Control& owner);
  inline void start_spare(Region& spare);
  inline void open_spares(Loop& loop, Int needed);
  inline void retire_iteration(Loop& loop, Region& iteration);
  inline void count_finished(Loop& loop);
  inline bool publish(NodeState& writer, const AccessPlan& output, Int member, const Value& value);

  // outputs.cpp
  bool publish_all(NodeState& fragment);
  bool publish_set(NodeState& fragment, const AccessPlan& output);
  void publish_control(Control& writer, const AccessPlan& output, const Value& value);

  // routing.cpp: a value goes down the writer's own regions for as long as the writer has them. Where a region is not
  // open yet it waits there; where the writer is not in the team it is sent to that team, and each member takes it on.
  void fill(NodeState& reader, int input, Int member, Value value);
  Region* child_of(Branch& branch);
  Loop* find_while(Region& region, std::span<const int> nodes);
  Region* open_spares_or_offer(Loop& loop, int route, Int counter, const RoutedValue& routed, Int position);
  void offer_to_closed(Loop& loop, int route, Int counter, const RoutedValue& routed);
  void offer_range(Loop& loop, int route, const Range& counters, const RoutedValue& routed);
  void offer_here(Loop& loop, int route, const Range& counters, Range& positions, const RoutedValue& routed);
  void hand_over(const Loop& loop, Team team, int route, Int counter, const RoutedValue& routed);
  template <class Step>
  void forward(const NodeState& node, Team team, const Step& step, const RoutedValue& routed);

  // delivery.cpp: values that have been sent, or have waited.
  template <class Step>
  MessagePtr waiting(const Step& step, const RoutedValue& routed);
  [[gnu::always_inline]] void keep_for_child(Branch& branch, MessagePtr message) const {
    branch.waiting.push(std::move(message));
    branch.waiting.bundle_beyond(settings.tuning.unbundled_at_a_gate);
  }
  void keep_for_iteration(Loop& loop, Int position, MessagePtr message);
  Region* follow_path(Region* region, MessagePtr& message);
  void deliver(Region& start, MessagePtr message);
  inline void take_step(Region& region, const Message& message, const RoutedValue& routed);
  void resume_waiting(Branch& branch);
  void resume_series(Branch& branch);
  void resume_waiting(Loop& loop, Int position);
  void resume_exits(Loop& loop);
  void write_at_home(const WriteHome& write, const RoutedValue& routed);

  // stored_arcs.cpp: the writers' and readers' side of the general path.
  bool put(NodeState& writer, const AccessPlan& output, Int member, const Value& value);
  void write_home(const WayHome& way, int name, WriteSite site, const RoutedValue& routed);
  [[nodiscard]] bool counts_readers(const Keeper& keeper) const { return keeper.is_declared() && plan.has_hints; }
  [[nodiscard]] int home_of(const Region& scope, ElementKey key) const;
  void serve_waiters(StoreScope& scope, HeldElement& held);
  void fetch_inputs(NodeState& reader);
  void fetch(const Keeper& keeper, ElementKey key, const Waiter& wish);
  void send_hints(NodeState& node);
  void accept_stored(const Waiter& waiter, Value value, bool is_cut);
  void accept_fetched(const Fetched& fetched, Message& message);
  void hear_store(Message& message);

  // scopes.cpp
  [[nodiscard]] bool has_left(const Region& scope) const;
  [[nodiscard]] bool has_left(std::span<const Int> path) const;
  StoreScope* scope_of(Region& region);
  void serve_store(MessagePtr request);
  void leave_scope(Region& scope);
  void count_leaver(const ScopeLeft& left, const Message& message);
  bool end_shared_scope(std::span<const Int> scope);

  Mailbox& mailbox_;
  const Services& services_;
  RankStats& stats_;
  WorkQueues queues_;
  Region* finished_ = nullptr;  ///< Regions with nothing pending, which `retire_finished` has yet to see.
  Int opened_ = 0;
  Int retired_ = 0;
  Limits limits_;
  Region* root_ = nullptr;
  std::vector<Spares> spares_;  ///< By block.
  Faults faults_;
  Store store_;
  WriteLog write_log_;
  std::map<Path, int> signals_;  ///< By gate: how many have come from this worker and from its children in the tree.
  int offering_statement_ = 0;
  std::uint64_t offers_charged_ = 0;
  Int readers_started_ = 0;  ///< Of those whose inputs may be stored.
  Int private_scopes_ = 0;
  std::atomic<bool> has_effects_abroad_{false};
};

}  // namespace frag::rt
