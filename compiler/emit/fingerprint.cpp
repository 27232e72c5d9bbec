#include <fmt/format.h>

#include "compiler/emit/parts.hpp"
#include "compiler/graph/expression_text.hpp"
#include "support/checksum.hpp"

namespace frag::compiler {

std::uint64_t fingerprint_of(const Graph& graph) {
  Checksum checksum;
  const auto add = [&](const auto&... items) {
    for (const std::string& text : {fmt::to_string(items)...}) checksum.add(text.c_str(), text.size() + 1);
  };
  std::map<ExprId, std::string> texts{{kNone, ""}};
  const auto add_expressions = [&](const std::vector<ExprId>& ids) {
    for (const ExprId id : ids) add(texts.contains(id) ? texts[id] : texts[id] = expression_text(graph, id));
    add(";");
  };
  for (const Parameter& parameter : graph.parameters)
    add(parameter.declaration.spelling, static_cast<int>(parameter.declaration.type));
  for (const Block& block : graph.blocks) {
    add("block");
    for (const NodeId id : block.nodes) {
      const Node& node = graph.nodes[id];
      add(static_cast<int>(node.kind), node.body, static_cast<int>(node.combiner), node.cut.is_cut, node.inputs.size(),
          node.function == kNone ? "" : graph.functions[node.function].declaration.spelling);
      add_expressions({node.condition, node.bounds.first, node.bounds.last});
      add_expressions(node.operands);
      for (const auto* const accesses : {&node.inputs, &node.outputs}) {
        for (const Access& access : *accesses) {
          const Bounds slice = access.slice.value_or(Bounds{});
          add(access.name, access.slot);
          add_expressions(access.indices);
          add_expressions({access.members.first, access.members.last, access.when, slice.first, slice.last});
        }
      }
    }
  }
  return checksum.take();
}

}  // namespace frag::compiler
