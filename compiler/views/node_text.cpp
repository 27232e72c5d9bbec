#include "compiler/views/node_text.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/graph/enum_names.hpp"
#include "compiler/graph/expression_text.hpp"

namespace frag::compiler {
namespace {

std::vector<std::string> texts_of(const Graph& graph, const std::vector<ExprId>& ids) {
  std::vector<std::string> texts;
  texts.reserve(ids.size());
  for (const ExprId id : ids) texts.push_back(expression_text(graph, id));
  return texts;
}

/// What fills a slot of a fragment: an expression, an input, an output, or an input taken over as an output.
std::string slot_text(const Graph& graph, const Node& node, int slot, bool with_output) {
  if (slot < std::ssize(node.operands) && node.operands[slot] != kNone) {
    return expression_text(graph, node.operands[slot]);
  }
  std::vector<std::string> parts;
  const auto add_from = [&](const std::vector<Access>& accesses) {
    const auto access = std::ranges::find(accesses, slot, &Access::slot);
    if (access != accesses.end()) parts.push_back(access_text(graph, *access));
  };
  add_from(node.inputs);
  if (with_output) add_from(node.outputs);
  return fmt::to_string(fmt::join(parts, " -> "));
}

std::string call_text(const Node& node, const std::vector<std::string>& arguments) {
  return fmt::format("{}({})", node.label, fmt::join(arguments, ", "));
}

std::string code_text(const Graph& graph, const Node& node) {
  std::vector<std::string> arguments;
  for (int slot = 0; slot < std::ssize(node.operands); ++slot) arguments.push_back(slot_text(graph, node, slot, true));
  std::vector<std::string> signals;
  for (const Access& output : node.outputs) {
    if (output.slot >= std::ssize(node.operands)) signals.push_back(access_text(graph, output));
  }
  return call_text(node, arguments) + (signals.empty() ? "" : fmt::format(" >> ({})", fmt::join(signals, ", ")));
}

std::string gate_text(const Graph& graph, const Node& gate) {
  if (gate.condition != kNone) return "if " + expression_text(graph, gate.condition);
  if (gate.map != kNone) {
    return fmt::format("place {} = {} on {}", variable_text(graph, gate.map_counter), bounds_text(graph, gate.bounds),
                       expression_text(graph, gate.map));
  }
  if (gate.priority != kNone) return "priority " + expression_text(graph, gate.priority);
  std::vector<std::string> inputs;
  for (const Access& input : gate.inputs) inputs.push_back(access_text(graph, input));
  return inputs.empty() ? "block" : fmt::format("await {}", fmt::join(inputs, ", "));
}

/// Gates that read the indices in its condition may lie between a `while` and its test.
const Node& test_of(const Graph& graph, const Node& loop) {
  const Node* node = &loop;
  while (node->kind != NodeKind::test) node = &graph.nodes[graph.blocks[node->body].nodes.front()];
  return *node;
}

std::string loop_text(const Graph& graph, const Node& loop) {
  const std::string counter = variable_text(graph, graph.counter_of(loop));
  if (loop.links_levels) return fmt::format("the tail recursion of {}", loop.label);
  if (loop.kind == NodeKind::while_loop) {
    return fmt::format("while {}, {} = {}..out {}", expression_text(graph, test_of(graph, loop).condition), counter,
                       expression_text(graph, loop.bounds.first), access_text(graph, loop.outputs.front()));
  }
  const std::string head = fmt::format("for {} = {}", counter, bounds_text(graph, loop.bounds));
  return loop.role != LoopRole::reduction ? head : fmt::format("{}(... {})", loop.label, head);
}

}  // namespace

std::string_view word_for(NodeKind kind) { return name_of(kind).substr(0, name_of(kind).find("_loop")); }

std::string_view word_for(const Function& function) {
  if (function.is_plain) return function.is_pure ? "distributed" : "plain";
  return function.is_pure ? "pure" : "impure";
}
std::string_view word_for(Type type) {
  return type == Type::integer ? "int" : type == Type::dynamic ? "value" : name_of(type);
}

std::string selection_text(const Graph& graph, const Access& access) {
  std::string text = indices_text(graph, access.indices);
  if (const auto& slice = access.slice) {
    const bool single = slice->first == slice->last;
    text += fmt::format("{{{}}}", single ? expression_text(graph, slice->first) : bounds_text(graph, *slice));
  }
  if (access.when != kNone) text += " if " + expression_text(graph, access.when);
  if (access.counter != kNone) {
    text += fmt::format(" for {} = {}", variable_text(graph, access.counter), bounds_text(graph, access.members));
  }
  return text;
}

std::string access_text(const Graph& graph, const Access& access) {
  return name_text(graph, access.name) + selection_text(graph, access);
}

std::string node_text(const Graph& graph, const Node& node) {
  switch (node.kind) {
    case NodeKind::code:
      return code_text(graph, node);
    case NodeKind::assign:
      return access_text(graph, node.outputs.front()) + " = " + slot_text(graph, node, 0, false);
    case NodeKind::fold:
      return call_text(node, {"...", slot_text(graph, node, 0, false)});
    case NodeKind::print:
      return call_text(node, texts_of(graph, node.operands));
    case NodeKind::require:
      return "require " + expression_text(graph, node.condition);
    case NodeKind::gate:
    case NodeKind::test:
      return gate_text(graph, node);
    case NodeKind::for_loop:
    case NodeKind::while_loop:
      return loop_text(graph, node);
    case NodeKind::call:
      break;
  }
  std::vector<std::string> arguments = texts_of(graph, node.operands);
  for (const Access& name : node.outputs) arguments.push_back(access_text(graph, name));
  return call_text(node, arguments);
}

std::string signature_text(const Graph& graph, const Sub& sub) {
  std::vector<std::string> parameters;
  for (const VariableId id : graph.blocks[sub.body].variables) {
    parameters.push_back(fmt::format("{} {}", word_for(graph.variables[id].type), graph.variables[id].spelling));
  }
  for (const NameId name : sub.name_parameters) parameters.push_back("name " + name_text(graph, name));
  return fmt::format("{}({})", sub.spelling, fmt::join(parameters, ", "));
}

std::string line_text(const lang::Sources& sources, Span span) {
  const lang::Position position = sources.position(span);
  return fmt::format("{}:{}", position.path, position.line);
}

}  // namespace frag::compiler
