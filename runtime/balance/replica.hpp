// A node's surroundings, rebuilt on another worker.
//
// A replica is the chain of regions from the root down to one node, with their variables and names, and with nothing
// else in them. So the node's expressions, its messages and its place in a trace are what they would have been at home.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/dataflow/unfolder.hpp"

namespace frag::rt {

/// Bounds what a replica costs. The large pieces of a recursion are near its top.
inline constexpr int kDeepestReplica = 1024;

/// Whether the node is near enough to the root, no locator around it holds it to its rank, and no gate around it has a
/// long set of joined lists.
bool may_be_replicated(const NodeState& node);

/// A set of the values that the node and its regions need, for a replica along `path_of(node)`.
Value surroundings_of(const NodeState& node);

class Replica {
 public:
  /// Empties the members of `surroundings`.
  Replica(Unfolder& unfolder, std::span<const Int> path, const Value& surroundings);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;
  ~Replica() = default;

  /// It has its inputs, and has not begun.
  [[nodiscard]] NodeState& node() const { return *node_; }
  /// Sends what is written to the names of its regions to the node's home. `holder` is the sub's region whose name
  /// parameters lead to those.
  void lead_home(int home, NodeState* node_at_home, Region& holder);

 private:
  struct Destroy {
    void operator()(Region* region) const { destroy(region); }
  };

  std::vector<std::unique_ptr<Region, Destroy>> regions_;  ///< None knows the next as its child.
  NodeState* node_ = nullptr;
  std::vector<WayHome> ways_;    ///< By region.
  std::vector<NamePlan> names_;  ///< By name parameter.
};

}  // namespace frag::rt
