// Decides which calls and fragments go to a worker that has run out of work.
//
// A worker's neighbours are those whose number differs from its own in one bit. An idle worker asks each of them once,
// and the request stands until it is met or taken back. So there is no master and no polling, and a run in which all
// are idle is silent. These are the lifelines of Saraswat and others (PPoPP 2011).
//
// Nobody asks a neighbour that has not said that it has work worth moving, so most regular programs send nothing.
//
// A member of an ensemble does not divide further, so a worker that has borrowed one refers those who ask to its
// lender.
//
// With priorities, a thief gets the most urgent work. That alone would leave a busy worker with its own, however
// unimportant. So each now and then tells a neighbour the priority that it has reached, and gets a share of any better.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "runtime/balance/lender.hpp"

namespace frag::rt {

/// Its masks have a bit for each neighbour: that in which the two numbers differ.
class Balancer final : public Service {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::balancer};

  Balancer(Worker& worker, Migration& migration);

  /// For an idle worker: sends a steal request to those of its rank, and with `abroad` to all.
  void ask(bool abroad);
  void received_from(int home, const NodeState& task);
  // For members of ensembles.
  void has_finished_borrowed();
  void has_got_back(int thief) { lender_.take_back(thief); }

  /// Costly fragments are often hidden behind cheap ones and unopened iterations. So while another rank is asking, they
  /// are kept in a backlog and the worker goes on with the rest.
  bool before_fragment(NodeState& next) override {
    return ((asked_ | hungry_) != 0 || !backlog_.empty() || compares_ || !referred_.empty() || lender_.is_pausing()) &&
           share(next);
  }
  /// Divides what it has kept between those who ask and this worker's ready stack.
  void find_work() override;
  void has_timed(const NodeState& fragment, Int nanoseconds, Int estimate) override;
  void while_idle(Int nanoseconds) override;
  void settle() override { ask(/*abroad=*/true); }
  void receive(MessagePtr message) override;

 private:
  struct Weight {
    Int last = 0;       ///< In nanoseconds.
    Int new_bytes = 0;  ///< Of its outputs, unless it works in place.
    bool is_worth_moving = false;
  };

  template <class Body>
  void tell(std::uint32_t neighbours, const Body& body, const Value& value = {});
  bool share(NodeState& next);
  void lend_members();
  void divide_backlog();
  [[nodiscard]] bool may_give(const NodeState& fragment) const;
  bool may_keep(const NodeState& fragment);
  bool give_call(int thief);
  bool try_to_give(Control& node, int thief);
  void share_by_priority(const NodeState& next);
  bool give_from_agenda(int thief, double limit, bool gives_first);

  Worker& worker_;
  Unfolder& unfolder_;
  WorkQueues& queues_;
  const Tuning& tuning_;
  Migration& migration_;
  Lender lender_;
  bool has_ensembles_;
  std::vector<Weight> weights_;  ///< By statement.
  std::uint32_t neighbours_ = 0;
  std::uint32_t abroad_ = 0;     ///< Those on other ranks.
  std::uint32_t with_work_ = 0;  ///< Those that are worth asking.
  std::uint32_t asked_ = 0;
  std::uint32_t hungry_ = 0;
  int creditor_ = -1;                 ///< Whose member it is running,
  std::uint32_t referred_there_ = 0;  ///< and the hungry that this one has heard of.
  std::set<int> referred_;            ///< To this worker.
  bool has_announced_work_ = false;
  bool compares_ = false;  ///< It has priorities and neighbours.
  std::uint32_t last_compared_ = 0;
  Int next_comparison_ = 0;  ///< By `now_in_nanoseconds`.
  std::vector<NodeState*> backlog_;
  int ticks_with_backlog_ = 0;
  std::size_t passes_ = 0;  ///< Fragments that must run before another is kept, since nothing came of keeping them.
  Int last_gift_;           ///< By `now_in_nanoseconds`.
};

}  // namespace frag::rt
