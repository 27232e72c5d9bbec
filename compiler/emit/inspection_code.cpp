// The loops that fill an inspection's table.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/emit/expression_writer.hpp"
#include "compiler/emit/parts.hpp"
#include "compiler/graph/patterns.hpp"

namespace frag::compiler {

std::string find_readers_call(const Graph& graph, const Inspection& inspection, BlockId block,
                              const std::vector<std::string>& indices) {
  const Expressions& e = graph.expressions;
  ExpressionWriter writer(graph, block);
  std::string loops;
  const auto add_loop = [&](const std::string& counter, ExprId first, ExprId last) {
    loops +=
        fmt::format("for (const Int {} : Counters{{{}, {}}}) ", counter, writer.lenient(first), writer.lenient(last));
  };
  std::string counter = "0";
  std::string counters = "0, 0";
  if (inspection.counter != kNone) {
    counter = writer.bound_local(inspection.counter);
    counters = fmt::format("{}, {}", writer.lenient(inspection.bounds.first), writer.lenient(inspection.bounds.last));
    add_loop(counter, inspection.bounds.first, inspection.bounds.last);
  }
  std::set<ExprId> anys;  // One that bounds another was made before it.
  std::vector<std::string> keys;
  for (const ExprId key : inspection.keys) {
    if (key == kNone) continue;
    anys.merge(anys_in(e, key));
    keys.push_back(writer.lenient(key));
  }
  for (const ExprId any : anys) add_loop(any_local(e[any]), e[any].operands[0], e[any].operands[1]);

  std::vector<std::string> constants;
  for (const VariableId id : inspection.constants) {
    const bool is_value = graph.variables[id].type == Type::dynamic;
    constants.push_back(fmt::format(fmt::runtime(is_value ? "identity_of({})" : "{}"), writer.local(id)));
  }
  return fmt::format(
      "{{ {}find_readers(c, {}slots[{}], {{{}}}, {{{}}}, {}, key_of_indices({}), k, [&](ReaderTable& table) {{\n"
      "      {}add_reader(table, key_of_indices({}), {});\n    }}); }}",
      writer.declarations(" "), region_of(graph, block, inspection.block), inspection.slot, fmt::join(constants, ", "),
      counters, inspection.is_shared, fmt::join(indices, ", "), loops, fmt::join(keys, ", "), counter);
}

}  // namespace frag::compiler
