#include <numeric>

#include "compiler/passes/passes.hpp"

namespace frag::compiler {

void find_roles(Graph& graph) {
  std::vector<std::vector<const Access*>> arguments(graph.names.size());  // Of each name parameter.
  for (const Node& node : graph.nodes) {
    for (const Access& input : node.inputs) {
      graph.names[input.name].read = true;
      graph.names[input.name].read_in_parts |= !input.indices.empty() || input.slice;
    }
    for (std::size_t k = 0; k < node.outputs.size(); ++k) {
      if (node.kind == NodeKind::call) {
        arguments[graph.subs[node.sub].name_parameters[k]].push_back(&node.outputs[k]);
      } else {
        graph.names[node.outputs[k].name].written = true;
      }
    }
  }

  std::vector<int> changed(graph.names.size());
  std::iota(changed.begin(), changed.end(), 0);
  while (!changed.empty()) {
    const int parameter = changed.back();
    changed.pop_back();
    const Name& inner = graph.names[parameter];
    for (const Access* argument : arguments[parameter]) {
      Name& outer = graph.names[argument->name];
      const bool in_parts = inner.read_in_parts || (inner.read && !argument->indices.empty());
      if ((inner.read && !outer.read) || (inner.written && !outer.written) || (in_parts && !outer.read_in_parts)) {
        changed.push_back(argument->name);
      }
      outer.read |= inner.read;
      outer.written |= inner.written;
      outer.read_in_parts |= in_parts;
    }
  }
}

}  // namespace frag::compiler
