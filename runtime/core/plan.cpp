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

}  // namespace

Plan::Plan(const Program& program) : blocks_(program.blocks.count), nodes_(program.nodes.count) {
  for (int id = 0; id < program.blocks.count; ++id) {
    const BlockInfo& info = program.blocks[id];
    BlockPlan& block = blocks_[id];
    block = {info, sizeof(Region) + info.slot_count * sizeof(Value) + info.name_count * sizeof(NameBinding),
             nodes_.data() + info.first_node, false};
    for (int number = 0; number < info.node_count; ++number) {
      const int statement = info.first_node + number;
      const NodeInfo& source = program.nodes[statement];
      const AccessInfo* inputs = program.accesses.items + source.first_access;
      NodePlan& node = nodes_[statement];
      node = {source,
              statement,
              number,
              block.bytes,
              source.body < 0 ? nullptr : &blocks_[source.body],
              inputs,
              !any_flag(inputs, source.input_count, AccessInfo::kSet | AccessInfo::kOptional | AccessInfo::kStored),
              any_flag(inputs, source.input_count, AccessInfo::kParameter),
              any_flag(inputs, source.input_count, AccessInfo::kInPlace),
              any_flag(inputs + source.input_count, source.output_count, AccessInfo::kSet)};
      block.bytes += state_bytes(node);
      block.has_control |= !node.is_fragment();
    }
  }
}

}  // namespace frag::rt
