#include "compiler/passes/hoister.hpp"

#include <utility>

namespace frag::compiler {
namespace {

class Hoister {
 public:
  Hoister(Graph& graph, std::map<NodeId, Demands> sizes, std::map<VariableId, Member> members)
      : graph_(graph), sizes_(std::move(sizes)), members_(std::move(members)) {}

  bool run() {
    if (sizes_.empty()) return false;
    nodes_ = std::exchange(graph_.nodes, {});
    blocks_ = std::exchange(graph_.blocks, {});
    for (Sub& sub : graph_.subs) sub.body = copy_block(sub.body, kNone);
    for (Node& node : graph_.nodes) {
      if (node.kind == NodeKind::call) node.body = graph_.subs[node.sub].body;
    }
    return has_added_;
  }

 private:
  void rename(ExprId& id) {
    if (id == kNone) return;
    id = graph_.expressions.substitute(id, [&](VariableId variable) {
      const auto outer = renamed_.find(variable);
      return outer == renamed_.end() ? kNone : outer->second;
    });
  }

  ExprId value_of(Member member, NameId name) {
    const VariableId set = bound_.at({member.set});
    graph_.variables[set].spelling = graph_.names[name].spelling;
    rename(member.position);
    return graph_.expressions.make({.kind = Expr::Kind::operation,
                                    .type = Type::dynamic,
                                    .op = Op::value_at,
                                    .operands = {graph_.expressions.variable(set, Type::dynamic), member.position}});
  }

  /// The slot of an input that goes stays behind, unused.
  void reuse_bound_values(Node& node) {
    for (Access& input : node.inputs) {
      for (ExprId& index : input.indices) rename(index);
      const auto outer = bound_.find({input.name, input.indices});
      if (input.variable != kNone && outer != bound_.end()) {
        renamed_[input.variable] = graph_.expressions.variable(outer->second, Type::dynamic);
      } else if (const auto member = members_.find(input.variable); member != members_.end()) {
        renamed_[input.variable] = value_of(member->second, input.name);
      }
    }
    std::erase_if(node.inputs, [&](const Access& input) { return renamed_.contains(input.variable); });
    for (ExprId* id : expressions_of(node)) rename(*id);
  }

  BlockId new_block(Block block) {
    const BlockId id(graph_.blocks.size());
    block.slot_count = static_cast<int>(block.variables.size());
    for (const VariableId variable : block.variables) graph_.variables[variable].block = id;
    for (const NameId name : block.names) graph_.names[name].block = id;
    if (block.owner != kNone) graph_.nodes[block.owner].body = id;
    return graph_.blocks.add(std::move(block));
  }

  BlockId copy_block(BlockId old, NodeId owner) {
    const Block& source = blocks_[old];
    const BlockId block = new_block({source.sub, owner, source.variables, source.names});
    for (const NodeId node : source.nodes) copy_with_sizes(node, block);
    return block;
  }

  /// Calls `fill` with the new node's id, while the values of its inputs are bound.
  template <class Fill>
  void open(Node node, BlockId block, const Fill& fill) {
    const std::vector<Access> inputs = node.inputs;
    for (const Access& input : inputs) bound_[{input.name, input.indices}] = input.variable;
    fill(graph_.add_node(std::move(node), block));
    for (const Access& input : inputs) bound_.erase({input.name, input.indices});
  }

  [[nodiscard]] bool is_needless_gate(const Node& node) const {
    return node.kind == NodeKind::gate && node.inputs.empty() && node.outputs.empty() && node.hints.empty() &&
           node.condition == kNone && node.locator == kNone && node.priority == kNone && node.map == kNone &&
           blocks_[node.body].names.empty();
  }

  void copy_node(NodeId old, BlockId block) {
    Node node = std::move(nodes_[old]);
    reuse_bound_values(node);
    const BlockId body = node.body;
    if (node.is_fragment() || node.kind == NodeKind::call) {
      graph_.add_node(std::move(node), block);
    } else if (is_needless_gate(node)) {
      for (const NodeId inner : blocks_[body].nodes) copy_with_sizes(inner, block);
    } else {
      open(std::move(node), block, [&](NodeId id) { copy_block(body, id); });
    }
  }

  /// Puts a gate around the node if it has sizes that are not bound yet.
  void copy_with_sizes(NodeId old, BlockId block) {
    Node gate{.kind = NodeKind::gate, .span = nodes_[old].span, .label = nodes_[old].label};
    for (const auto& demand : sizes_[old]) {
      Element size = demand.first;
      for (ExprId& index : size.indices) rename(index);
      if (bound_.contains(size)) continue;
      const VariableId value =
          graph_.variables.add({.spelling = graph_.names[size.name].spelling, .type = Type::dynamic});
      gate.inputs.push_back({size.name, size.indices, gate.span, gate.slot_count++, value});
      rename(gate.inputs.back().when = demand.second);
      has_added_ = true;
    }
    if (gate.inputs.empty()) {
      copy_node(old, block);
      return;
    }
    open(std::move(gate), block, [&](NodeId id) { copy_node(old, new_block({graph_.blocks[block].sub, id})); });
  }

  Graph& graph_;
  std::map<NodeId, Demands> sizes_;
  std::map<VariableId, Member> members_;
  bool has_added_ = false;
  IdVector<NodeId, Node> nodes_;  // As they were.
  IdVector<BlockId, Block> blocks_;
  std::map<Element, VariableId> bound_;   // The variables of the gates around the node being copied.
  std::map<VariableId, ExprId> renamed_;  // From the variable of an input that has gone to what takes its place.
};

}  // namespace

bool hoist(Graph& graph, std::map<NodeId, Demands> sizes, std::map<VariableId, Member> members) {
  return Hoister(graph, std::move(sizes), std::move(members)).run();
}

}  // namespace frag::compiler
