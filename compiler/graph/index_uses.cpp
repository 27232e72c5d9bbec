#include "compiler/graph/index_uses.hpp"

namespace frag::compiler {
namespace {

void add_access(const Graph& graph, const Access& access, IndexUses& uses) {
  for (std::size_t k = 0; k < std::min(access.indices.size(), kMostPositions); ++k) {
    for (const VariableId variable : graph.expressions.variables_in(access.indices[k]))
      uses[{variable, access.name}] |= Positions{1} << k;
  }
}

/// What the sub does with its parameters, the call does with its arguments.
void add_call(const Graph& graph, const Node& call, IndexUses& uses) {
  for (std::size_t value = 0; value < call.operands.size(); ++value) {
    for (const Access& argument : call.outputs) {
      const auto inner = uses.find({graph.blocks[call.body].variables[value], argument.parameter});
      if (inner == uses.end()) continue;
      for (const VariableId variable : graph.expressions.variables_in(call.operands[value]))
        uses[{variable, argument.name}] |= after_prefix(inner->second, argument);
    }
  }
}

}  // namespace

IndexUses find_index_uses(const Graph& graph, bool of_writes) {
  IdVector<SubId, std::vector<const Node*>> calls(graph.subs.size());
  IndexUses uses;
  for (const Node& node : graph.nodes) {
    if (node.kind != NodeKind::call) {
      for (const Access& access : of_writes ? node.outputs : node.inputs) add_access(graph, access, uses);
      continue;
    }
    calls[graph.blocks[node.block].sub].push_back(&node);
    for (const Access& argument : node.outputs) {
      const Name& parameter = graph.names[argument.parameter];
      if (of_writes ? parameter.written : parameter.read) add_access(graph, argument, uses);
    }
  }
  for (const SubId sub : graph.callees_first) {
    for (const Node* call : calls[sub]) add_call(graph, *call, uses);
  }
  return uses;
}

}  // namespace frag::compiler
