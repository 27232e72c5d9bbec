// The program's tables with the layout of each region. A rank's workers share them, and nobody changes them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <frag/detail/control.hpp>

#include "runtime/settings/settings.hpp"

namespace frag::rt {

struct BlockPlan;

/// Where the values of a name go.
struct NamePlan {
  int id;  ///< Into `Program::names`.
  bool stored;
  WriteCheck check;
  bool needs_put;  ///< It is stored, its elements are recorded or saved, or its scope may be a replica.
  Route route;     ///< Null if no arc is pushed.
};

struct AccessPlan : AccessInfo {
  int number;       ///< Within its node.
  NamePlan target;  ///< Unless the name is a parameter.
};

struct NodePlan : NodeInfo {
  int statement;       ///< Its position in the program,
  int number;          ///< and in its block.
  std::size_t offset;  ///< Of its state, from the start of the region.
  const BlockPlan* body_plan;
  const AccessPlan* accesses;
  const AccessPlan* outputs;
  const AccessPlan* outputs_end;  ///< The hints start here.
  bool has_stored_inputs;
  bool is_plain_fragment;   ///< It needs nothing of `Worker::prepare`.
  bool pauses_paced_loops;  ///< A region that it opens holds an effect, or is watched.
  bool has_one_output;      ///< Which is no set; and it has no hint.
  bool takes_over;
  bool writes_sets;
  bool is_not_repeated;  ///< A call that a checkpoint takes note of, in a run that makes them.

  [[nodiscard]] bool has(int flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is_loop() const { return kind >= NodeKind::for_loop; }
  [[nodiscard]] bool is_fragment() const { return kind <= NodeKind::print; }
  [[nodiscard]] bool is_call() const { return kind == NodeKind::call || kind == NodeKind::recursive_call; }
  /// Of an ensemble: see limits/ensembles.hpp.
  [[nodiscard]] bool is_member() const { return has(kMovable) && (kind == NodeKind::call || kind == NodeKind::gate); }
};

struct BlockPlan : BlockInfo {
  int id;
  std::size_t bytes;
  const NodePlan* nodes;
  const std::size_t* heads;  ///< For `Frame`.
  bool has_stored_inputs;    ///< Some node has.
  bool has_control;          ///< Some node is not a fragment.
  bool has_sources;          ///< Some node has no input.
  bool is_sub;               ///< It is the body of one.
  bool is_flat;              ///< It has no control, is no sub's, and is not empty. Its spares are simple regions.
  bool is_easy_to_blank;     ///< It has no loop, no map, and no gate with outputs.
  bool is_stored_scope;      ///< Its regions may keep stored values, or logs of writes.
};

/// Calls `visit(access, up)` for the accesses by which a call or gate, or what is inside the gate, reaches the names
/// outside it. `up` counts the levels from its own region to their holder.
template <class Visitor>
void for_each_outer_access(const NodePlan& node, const Visitor& visit, int depth = 0) {
  for (const AccessPlan& access : std::span(node.accesses, node.outputs_end + node.hint_count)) {
    if (access.up >= depth) visit(access, access.up - depth);
  }
  if (node.is_fragment() || node.is_call()) return;
  for (const NodePlan& inner : std::span(node.body_plan->nodes, node.body_plan->node_count))
    for_each_outer_access(inner, visit, depth + 1);
}

class Plan {
 public:
  Plan(const Program& tables, const RunOptions& options);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  [[nodiscard]] const BlockPlan& block(int id) const { return blocks_[id]; }
  [[nodiscard]] std::span<const BlockPlan> blocks() const { return blocks_; }
  [[nodiscard]] std::span<const NodePlan> nodes() const { return nodes_; }

  [[nodiscard]] const NamePlan& name(int id) const { return names_[id]; }

  const Program& program;
  const bool has_priorities;
  const bool has_hints;

 private:
  void plan_node(NodePlan& node, const RunOptions& options);

  std::vector<NamePlan> names_;
  std::vector<BlockPlan> blocks_;
  std::vector<NodePlan> nodes_;
  std::vector<std::size_t> heads_;
  std::vector<AccessPlan> accesses_;
};

}  // namespace frag::rt
