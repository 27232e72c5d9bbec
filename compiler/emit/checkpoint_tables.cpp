// What a control program tells the runtime for checkpoints.
#include <fmt/format.h>

#include "compiler/emit/parts.hpp"
#include "compiler/graph/expression_text.hpp"
#include "support/checksum.hpp"

namespace frag::compiler {

std::string cut_info(const Node& loop, SourceFile& file) {
  std::vector<std::string> growing;
  for (const auto& [parameter, least] : loop.cut.growing)
    growing.push_back(fmt::format("{{{}, {}}}", parameter, std::max(least, -INT64_MAX)));
  const std::string row = named_row({{"nests", loop.cut.nests},
                                     {"is_ensemble", loop.cut.is_ensemble},
                                     {"growing", file.table("GrowingEnd", growing)}});
  return fmt::format("Table<CutInfo>{}.items", file.table("CutInfo", {row}));
}

std::string growth_table(const Graph& graph, SourceFile& file) {
  const auto numbers = [&](const Statements& statements) {
    std::vector<std::string> rows;
    for (const int number : statements) rows.push_back(fmt::to_string(number));
    return file.table("int", rows);
  };
  std::vector<std::string> growths;
  for (const auto& [parameter, end] : graph.growing_ends) {
    std::vector<std::string> loops;
    for (const Statements& loop : end.loops) loops.push_back(numbers(loop));
    std::vector<std::string> followers;
    for (const auto& [statements, least] : end.followers)
      followers.push_back(fmt::format("{{{}, {}}}", numbers(statements), least));
    growths.push_back(named_row({{"parameter", parameter},
                                 {"loops", file.table("Table<int>", loops)},
                                 {"followers", file.table("Growth::Follower", followers)}}));
  }
  return file.table("Growth", growths);
}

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
      add(static_cast<int>(node.kind), node.body, static_cast<int>(node.combiner), node.cut.is_cut, node.inputs.size());
      if (node.function != kNone) {
        const Function& function = graph.functions[node.function];
        add(function.declaration.spelling, function.is_pure, function.reads_files);
      }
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
