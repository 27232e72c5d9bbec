// Where each part of a region lies in its one allocation.
#pragma once

#include <cstddef>
#include <vector>

#include <frag/detail/control.hpp>

namespace frag::rt {

struct BlockPlan;

struct NodePlan : NodeInfo {
  int statement;       ///< Its position in the program,
  int number;          ///< and in its block.
  std::size_t offset;  ///< Of its state, from the start of the region.
  const BlockPlan* body_plan;
  const AccessInfo* accesses;
  int access_count;
  bool has_plain_inputs;   ///< None is a set, optional or stored.
  bool is_plain_fragment;  ///< It takes nothing over and writes no set.
  bool takes_over;
  bool writes_sets;

  [[nodiscard]] bool is_loop() const { return kind >= NodeKind::for_loop; }
  [[nodiscard]] bool is_fragment() const { return kind <= NodeKind::print; }
};

struct BlockPlan : BlockInfo {
  std::size_t bytes;
  const NodePlan* nodes;
  int id;

  bool has_plain_inputs;  ///< Every node has.
  bool has_control;
};

class Plan {
 public:
  explicit Plan(const Program& program);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  [[nodiscard]] const BlockPlan& block(int id) const { return blocks_[id]; }

 private:
  std::vector<BlockPlan> blocks_;
  std::vector<NodePlan> nodes_;
};

}  // namespace frag::rt
