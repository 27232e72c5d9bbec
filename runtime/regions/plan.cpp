#include "runtime/regions/plan.hpp"

#include <algorithm>
#include <utility>

#include "runtime/regions/region.hpp"

namespace frag::rt {
namespace {

bool any_flag(const AccessPlan* first, const AccessPlan* end, int flags) {
  return std::any_of(first, end, [&](const AccessPlan& access) { return (access.flags & flags) != 0; });
}

std::size_t state_bytes(const NodePlan& node) {
  if (node.is_fragment()) return sizeof(NodeState);
  return node.is_loop() ? sizeof(Loop) : sizeof(Branch);
}

template <class Head, class State>
std::size_t offset_of() {
  const State state{};
  const Head& head = state;
  return reinterpret_cast<const std::byte*>(&head) - reinterpret_cast<const std::byte*>(&state);
}

/// Whether each region of the block comes to an effect, with no gate or call on the way.
bool shows_effect(const BlockPlan& block) {
  return std::any_of(block.nodes, block.nodes + block.node_count, [](const NodePlan& node) {
    return (node.flags & NodeInfo::kEffects) != 0 && (node.is_fragment() || node.kind == NodeKind::recursive_call ||
                                                      (node.is_loop() && shows_effect(*node.body_plan)));
  });
}

bool do_nothing(const Context& /*context*/, const Frame& /*region*/, Value* /*out*/) { return true; }

NamePlan plan_name(const Program& program, int id, const RunOptions& options) {
  const NameInfo& name = program.names[id];
  const bool general_path = options.general_path;
  const bool stored = name.stored || general_path;
  return {id, stored, name.check, stored || name.check == WriteCheck::elements || options.checkpoints != nullptr,
          name.route < 0 || general_path ? nullptr : program.routes[name.route]};
}

}  // namespace

void Plan::plan_node(NodePlan& node, const RunOptions& options) {
  if (node.evaluate == nullptr) node.evaluate = do_nothing;
  node.body_plan = node.body < 0 ? nullptr : &blocks_[node.body];
  node.accesses = accesses_.data() + node.first_access;
  for (int k = 0; k < node.input_count + node.output_count + node.hint_count; ++k)
    accesses_[node.first_access + k].number = k;
  node.outputs = node.accesses + node.input_count;
  node.outputs_end = node.outputs + node.output_count;
  node.has_stored_inputs = any_flag(node.accesses, node.outputs, AccessInfo::kStored);
  node.takes_over = any_flag(node.accesses, node.outputs, AccessInfo::kInPlace);
  node.writes_sets = any_flag(node.outputs, node.outputs_end, AccessInfo::kSet);
  const bool saves = options.checkpoints != nullptr;
  node.is_not_repeated =
      saves && node.function != nullptr && (node.has(NodeInfo::kEffects) || node.function->reads_files);
  node.has_one_output = node.output_count == 1 && !node.writes_sets && node.hint_count == 0 && !node.is_not_repeated &&
                        !(saves && node.has(NodeInfo::kAccumulates));
  node.is_plain_fragment = node.is_fragment() && node.kind != NodeKind::instance && !node.takes_over &&
                           !node.writes_sets && node.host == nullptr && !has_priorities && options.shuffle == 0 &&
                           options.memory_limit == 0 && !saves;
}

Plan::Plan(const Program& tables, const RunOptions& options)
    : program(tables),
      has_priorities(std::ranges::any_of(program.nodes, [](const NodeInfo& node) { return node.priority != nullptr; })),
      has_hints(std::ranges::any_of(program.nodes, [](const NodeInfo& node) { return node.hint_count != 0; })),
      blocks_(program.blocks.count),
      nodes_(program.nodes.count),
      heads_(program.nodes.count) {
  names_.reserve(program.names.count);
  for (int id = 0; id < program.names.count; ++id) names_.push_back(plan_name(program, id, options));
  accesses_.reserve(program.accesses.count);
  for (const AccessInfo& info : program.accesses) {
    AccessPlan& access = accesses_.emplace_back(AccessPlan{info});
    if (options.general_path) {
      access.flags |= AccessInfo::kStored;
      access.kept_up = 0;
    }
    if ((info.flags & AccessInfo::kParameter) == 0) access.target = names_[info.name];
  }
  for (int id = 0; id < program.blocks.count; ++id) {
    const BlockInfo& info = program.blocks[id];
    BlockPlan& block = blocks_[id] = {info, id};
    block.bytes = sizeof(Region) + info.slot_count * sizeof(Value) + info.name_count * sizeof(NameBinding);
    block.nodes = nodes_.data() + info.first_node;
    block.is_easy_to_blank = true;
    block.is_stored_scope = options.general_path ? info.declares_names : info.keeps_stored_values;
    block.heads = heads_.data() + info.first_node;
    for (int number = 0; number < info.node_count; ++number) {
      NodePlan& node = nodes_[info.first_node + number] = {program.nodes[info.first_node + number],
                                                           info.first_node + number, number, block.bytes};
      plan_node(node, options);
      heads_[node.statement] =
          node.offset + (node.is_loop() ? offset_of<Iterations, Loop>() : offset_of<Reader, NodeState>());
      block.bytes += state_bytes(node);
      block.is_easy_to_blank &=
          !node.is_loop() && node.map == nullptr && (node.kind != NodeKind::gate || node.output_count == 0);
      block.has_control |= !node.is_fragment();
      block.has_sources |= node.input_count == 0;
      block.has_stored_inputs |= node.has_stored_inputs;
    }
  }
  blocks_[program.main].is_sub = true;
  for (const NodePlan& node : nodes_) {
    if (node.is_call()) blocks_[node.body].is_sub = true;
    if (node.is_call() || !node.is_member()) continue;
    for_each_outer_access(node, [&](const AccessPlan& access, int /*up*/) {
      accesses_[&access - accesses_.data()].target.needs_put = true;
    });
  }
  for (BlockPlan& block : blocks_) block.is_flat = !block.has_control && !block.is_sub && block.node_count > 0;
  for (NodePlan& node : nodes_) {
    if (node.has(NodeInfo::kPaced))
      blocks_[node.body].is_flat = false;  // Simple spares open without a look at the pace.
    if (node.is_fragment() || (node.is_loop() && !node.has(NodeInfo::kPaced))) continue;
    node.pauses_paced_loops = (node.flags & NodeInfo::kWatched) != 0 ||
                              ((node.flags & NodeInfo::kEffects) != 0 && shows_effect(*node.body_plan));
  }
}

}  // namespace frag::rt
