// Migrated tasks: calls and fragments that run away from their home worker.
//
// At home the node stays, in `Phase::away`. Its thief makes a replica of its surroundings, and runs it there. A
// fragment takes its inputs along and sends its outputs back. A call has all its traffic with the outside go through
// its home: values that enter it follow it, and what it writes outside itself is written at home. So no other
// worker need know that it has moved. The messages between two workers keep their order, so a call's end comes last.
// A gate that is a member of an ensemble moves as a call does.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "runtime/balance/replica.hpp"
#include "runtime/schedule/worker.hpp"

namespace frag::rt {

/// Adds the services of this folder, as far as the run has a use for them.
void add_balancing(Worker& worker);

/// The regions of the calls that the worker runs for others.
std::vector<Region*> migrated_regions(Worker& worker);

/// Whether a migrated task, at either end, may be under the region or around it.
bool may_have_migrations_near(Unfolder& unfolder, const Region& region);

/// For an unopened call or gate: whether nothing holds it to its worker.
bool may_migrate(const Branch& branch);

class Migration final : public Service {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::migration};

  explicit Migration(Worker& worker) : worker_(worker), unfolder_(worker.unfolder()), mailbox_(worker.mailbox()) {}

  /// In nanoseconds, for the values that an unopened call has so far.
  [[nodiscard]] Int cost_of_sending(const Branch& call, int thief) const;
  /// For an unopened call, or a ready fragment that has left the ready stack.
  void send_away(NodeState& node, int thief);
  /// A call that is away, and has values waiting; or a replica's call, whose region has finished.
  void take(NodeState& node) override;
  void receive(MessagePtr message) override;

  [[nodiscard]] std::vector<Region*> regions() const;

 private:
  struct Task {
    Task(Unfolder& unfolder, const Message& arrival, NodeState* at_home)
        : home(arrival.sender), node(at_home), replica(unfolder, arrival.path(), arrival.value) {}

    const int home;
    NodeState* const node;  ///< Its address there.
    Replica replica;
  };

  void admit(std::unique_ptr<Task> task);
  void run_fragment();
  void take_back(NodeState& node, Int cost, const Value& outputs);

  Worker& worker_;
  Unfolder& unfolder_;
  Mailbox& mailbox_;
  std::deque<std::unique_ptr<Task>> fragments_;
  std::map<std::pair<int, NodeState*>, std::unique_ptr<Task>> calls_;  ///< By home and node.
  std::map<const NodeState*, const Task*> by_replica_;                 ///< The same.
};

}  // namespace frag::rt
