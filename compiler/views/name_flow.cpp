#include "compiler/views/name_flow.hpp"

#include <algorithm>

#include "compiler/views/node_text.hpp"

namespace frag::compiler {

NameFlow::NameFlow(const Graph& graph)
    : graph_(graph),
      arcs_(graph.names.size()),
      passed_to_(graph.names.size()),
      reads_stored_(graph.names.size()),
      writes_stored_(graph.names.size()),
      general_subs_(graph.subs.size()) {
  std::vector<int> stored_parameters;
  for (const Node& node : graph.nodes) {
    for (const Access& input : node.inputs) arcs_[input.name].push_back({&node, &input, false});
    for (std::size_t k = 0; k < node.outputs.size(); ++k) {
      const Access& output = node.outputs[k];
      arcs_[output.name].push_back({&node, &output, node.kind != NodeKind::call});
      if (node.kind != NodeKind::call) continue;
      passed_to_[output.name].push_back(parameter_for(graph, node, k));
      if (!output.why_stored.empty()) stored_parameters.push_back(passed_to_[output.name].back());
    }
  }
  for (const int parameter : stored_parameters) mark_reached(parameter, reads_stored_);
  for (int name = 0; name < std::ssize(graph.names); ++name) {
    if (graph.uses[name].stored) mark_reached(name, writes_stored_);
  }
  // Recursive subs learn of each other only in a later round.
  for (bool changed = true; changed;) {
    changed = false;
    for (const int sub : graph.callees_first) {
      if (general_subs_[sub] || !has_general(graph.subs[sub].body, false)) continue;
      general_subs_[sub] = changed = true;
    }
  }
}

void NameFlow::mark_reached(int name, std::vector<bool>& marks) const {
  if (marks[name]) return;
  marks[name] = true;
  for (const int parameter : passed_to_[name]) mark_reached(parameter, marks);
}

std::vector<NameFlow::Arc> NameFlow::arcs_of(int name) const {
  std::vector<bool> reached(graph_.names.size());
  mark_reached(name, reached);
  std::vector<Arc> arcs;
  for (std::size_t alias = 0; alias < reached.size(); ++alias) {
    if (reached[alias]) arcs.insert(arcs.end(), arcs_[alias].begin(), arcs_[alias].end());
  }
  return arcs;
}

bool NameFlow::has_general(int block, bool in_any_call) const {
  return std::ranges::any_of(graph_.blocks[block].nodes,
                             [&](int node) { return is_general(graph_.nodes[node], in_any_call); });
}

bool NameFlow::is_general(const Node& node, bool in_any_call) const {
  const auto is_stored_read = [&](const Access& access) {
    return !access.why_stored.empty() || (in_any_call && reads_stored_[access.name]);
  };
  const auto is_stored_write = [&](const Access& access) {
    return in_any_call ? writes_stored_[access.name] : graph_.uses[access.name].stored;
  };
  if (node.kind != NodeKind::call) {
    return std::ranges::any_of(node.inputs, is_stored_read) || std::ranges::any_of(node.outputs, is_stored_write) ||
           (owns_body(node) && has_general(node.body, in_any_call));
  }
  for (std::size_t k = 0; k < node.outputs.size(); ++k) {
    const Name& parameter = graph_.names[parameter_for(graph_, node, k)];
    if (parameter.read && is_stored_read(node.outputs[k])) return true;
    if (parameter.written && is_stored_write(node.outputs[k])) return true;
  }
  return general_subs_[node.sub];
}

}  // namespace frag::compiler
