#include "compiler/costs/flows.hpp"

namespace frag::compiler {

void for_each_within(const Graph& graph, NodeId node, const std::function<void(NodeId)>& visit) {
  visit(node);
  if (!graph.nodes[node].owns_body()) return;
  for (const NodeId inner : graph.blocks[graph.nodes[node].body].nodes) for_each_within(graph, inner, visit);
}

std::vector<NameId> names_read_by(const Graph& graph, const Node& node) {
  std::vector<NameId> names;
  names.reserve(node.inputs.size());
  for (const Access& input : node.inputs) names.push_back(input.name);
  for (const Access& output : node.outputs) {
    if (output.parameter != kNone && graph.names[output.parameter].read) names.push_back(output.name);
  }
  return names;
}

std::vector<NameId> names_written_by(const Graph& graph, const Node& node) {
  std::vector<NameId> names;
  for (const Access& output : node.outputs) {
    if (output.parameter == kNone || graph.names[output.parameter].written) names.push_back(output.name);
  }
  return names;
}

void add_flows(const Graph& graph, NodeId node, NameLinks& links) {
  const std::vector<NameId> sources = names_read_by(graph, graph.nodes[node]);
  if (sources.empty()) return;
  for_each_within(graph, node, [&](NodeId inner) {
    for (const NameId target : names_written_by(graph, graph.nodes[inner])) {
      for (const NameId source : sources) links[source].push_back(target);
    }
  });
}

ByName<bool> find_hinted(const Graph& graph) {
  std::vector<NameId> hinted;
  for (const Node& node : graph.nodes) {
    for (const Hint& hint : node.hints) hinted.push_back(hint.target.name);
  }
  return reachable(links_through_calls(graph, Towards::both), hinted);
}

}  // namespace frag::compiler
