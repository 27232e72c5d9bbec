#include "runtime/core/plan.hpp"

#include <algorithm>

#include "runtime/core/region.hpp"

namespace frag::rt {
namespace {

bool any_flag(const AccessInfo* first, int count, int flags) {
  return std::any_of(first, first + count, [&](const AccessInfo& access) { return (access.flags & flags) != 0; });
}

std::size_t state_bytes(const NodePlan& node) {
  if (node.is_fragment()) return sizeof(NodeState);
  return node.is_loop() ? sizeof(Loop) : sizeof(Branch);
}

bool do_nothing(const Context& /*context*/, const Frame& /*region*/, Value* /*out*/) { return true; }

NodePlan plan_of(const Program& program, int statement) {
  NodePlan node{program.nodes[statement]};
  node.statement = statement;
  if (node.evaluate == nullptr) node.evaluate = do_nothing;
  node.accesses = program.accesses.items + node.first_access;
  node.access_count = node.input_count + node.output_count;
  node.has_plain_inputs =
      !any_flag(node.accesses, node.input_count, AccessInfo::kSet | AccessInfo::kOptional | AccessInfo::kStored);
  node.takes_over = any_flag(node.accesses, node.input_count, AccessInfo::kInPlace);
  node.writes_sets = any_flag(node.accesses + node.input_count, node.output_count, AccessInfo::kSet);
  node.is_plain_fragment = node.is_fragment() && !node.takes_over && !node.writes_sets;
  return node;
}

}  // namespace

Plan::Plan(const Program& program) : blocks_(program.blocks.count), nodes_(program.nodes.count) {
  for (int id = 0; id < program.blocks.count; ++id) {
    const BlockInfo& info = program.blocks[id];
    BlockPlan& block = blocks_[id];
    static_cast<BlockInfo&>(block) = info;
    block.bytes = sizeof(Region) + info.slot_count * sizeof(Value) + info.name_count * sizeof(NameBinding);
    block.nodes = nodes_.data() + info.first_node;
    block.id = id;
    block.has_plain_inputs = true;
    for (int number = 0; number < info.node_count; ++number) {
      NodePlan& node = nodes_[info.first_node + number] = plan_of(program, info.first_node + number);
      node.number = number;
      node.offset = block.bytes;
      node.body_plan = node.body < 0 ? nullptr : &blocks_[node.body];
      block.bytes += state_bytes(node);
      block.has_control |= !node.is_fragment();
      block.has_plain_inputs &= node.has_plain_inputs;
    }
  }
}

}  // namespace frag::rt
