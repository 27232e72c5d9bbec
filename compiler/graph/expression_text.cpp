#include "compiler/graph/expression_text.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/graph/enum_names.hpp"

namespace frag::compiler {
namespace {

/// From loosest to tightest. Every level groups to the left.
enum class Precedence : std::uint8_t {
  conditional,
  logical_or,
  logical_and,
  bit_or,
  bit_xor,
  bit_and,
  comparison,
  shift,
  sum,
  product,
  prefix,
  atom,
};

Precedence tighter(Precedence level) { return static_cast<Precedence>(static_cast<int>(level) + 1); }

/// An operation at `Precedence::atom` is written as a call.
struct Syntax {
  std::string_view spelling;
  Precedence level;
};

Syntax syntax_of(Op op) {
  switch (op) {
    // clang-format off
    case Op::negate:        return {"-", Precedence::prefix};
    case Op::logical_not:   return {"!", Precedence::prefix};
    case Op::multiply:      return {"*", Precedence::product};
    case Op::divide:        return {"/", Precedence::product};
    case Op::remainder:     return {"%", Precedence::product};
    case Op::add:           return {"+", Precedence::sum};
    case Op::subtract:      return {"-", Precedence::sum};
    case Op::shift_left:    return {"<<", Precedence::shift};
    case Op::shift_right:   return {">>", Precedence::shift};
    case Op::bit_and:       return {"&", Precedence::bit_and};
    case Op::bit_xor:       return {"^", Precedence::bit_xor};
    case Op::bit_or:        return {"|", Precedence::bit_or};
    case Op::less:          return {"<", Precedence::comparison};
    case Op::less_equal:    return {"<=", Precedence::comparison};
    case Op::greater:       return {">", Precedence::comparison};
    case Op::greater_equal: return {">=", Precedence::comparison};
    case Op::equal:         return {"==", Precedence::comparison};
    case Op::not_equal:     return {"!=", Precedence::comparison};
    case Op::logical_and:   return {"&&", Precedence::logical_and};
    case Op::logical_or:    return {"||", Precedence::logical_or};
    case Op::conditional:   return {"?", Precedence::conditional};
    case Op::list_size:     return {"size", Precedence::atom};
    case Op::list_at:       return {"at", Precedence::atom};
    case Op::to_real:       return {"real", Precedence::atom};
    case Op::to_string:     return {"string", Precedence::atom};
    default:                return {lang::converts_to_integer(op) ? "int" : name_of(op), Precedence::atom};
      // clang-format on
  }
}

struct Phrase {
  std::string text;
  Precedence level = Precedence::atom;
};

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (letter == '\n') {
      literal += "\\n";
    } else if (letter == '\t') {
      literal += "\\t";
    } else {
      if (letter == '"' || letter == '\\') literal += '\\';
      literal += letter;
    }
  }
  return literal + '"';
}

Phrase constant_phrase(const Expr& expr) {
  if (const auto* text = std::get_if<std::string>(&expr.constant)) return {string_literal(*text)};
  std::string digits;
  if (const auto* real = std::get_if<double>(&expr.constant)) {
    digits = fmt::to_string(*real);
    if (digits.find_first_not_of("-0123456789") == std::string::npos) digits += ".0";
  } else {
    digits = fmt::to_string(std::get<std::int64_t>(expr.constant));
  }
  return {digits, digits.starts_with('-') ? Precedence::prefix : Precedence::atom};
}

const Access* input_that_binds(const Graph& graph, VariableId id) {
  const Variable& variable = graph.variables[id];
  if (variable.block == kNone) return nullptr;
  const std::vector<NodeId>& nodes = graph.blocks[variable.block].nodes;
  const auto next =
      std::ranges::upper_bound(nodes, variable.slot, {}, [&](NodeId node) { return graph.nodes[node].first_slot; });
  if (next == nodes.begin()) return nullptr;
  const std::vector<Access>& inputs = graph.nodes[*std::prev(next)].inputs;
  const auto input = std::ranges::find(inputs, id, &Access::variable);
  return input == inputs.end() ? nullptr : &*input;
}

Phrase phrase(const Graph& graph, ExprId id);

/// For a place that takes nothing looser than `level`.
std::string operand_text(const Graph& graph, ExprId id, Precedence level) {
  const Phrase operand = phrase(graph, id);
  return operand.level < level ? fmt::format("({})", operand.text) : operand.text;
}

Phrase operation_phrase(const Graph& graph, const Expr& expr) {
  if (expr.op == Op::as_integer) return phrase(graph, expr.operands[0]);  // The user never wrote it.
  if (expr.op == Op::value_at)
    return {expression_text(graph, expr.operands[0]) + indices_text(graph, {expr.operands[1]})};
  const auto [spelling, level] = syntax_of(expr.op);
  const auto operand = [&](int position, Precedence least) {
    return operand_text(graph, expr.operands[position], least);
  };
  if (level == Precedence::atom) {
    std::vector<std::string> arguments;
    for (const ExprId argument : expr.operands) arguments.push_back(expression_text(graph, argument));
    return {fmt::format("{}({})", spelling, fmt::join(arguments, ", "))};
  }
  if (level == Precedence::prefix) {
    // `--x` would read as a decrement.
    const bool doubles_sign = expr.op == Op::negate && expression_text(graph, expr.operands[0]).starts_with('-');
    return {fmt::format("{}{}", spelling, operand(0, doubles_sign ? Precedence::atom : level)), level};
  }
  if (level == Precedence::conditional) {
    // .fa groups these to the left and C to the right, so a nested one always gets parentheses.
    const Precedence least = tighter(level);
    return {fmt::format("{} ? {} : {}", operand(0, least), operand(1, least), operand(2, least)), level};
  }
  return {fmt::format("{} {} {}", operand(0, level), spelling, operand(1, tighter(level))), level};
}

Phrase phrase(const Graph& graph, ExprId id) {
  const Expr& expr = graph.expressions[id];
  switch (expr.kind) {
    case Expr::Kind::constant:
      return constant_phrase(expr);
    case Expr::Kind::variable:
      return {variable_text(graph, expr.variable())};
    case Expr::Kind::parameter:
      return {graph.parameters[expr.id].declaration.spelling};
    case Expr::Kind::fact:
      return {std::string(name_of(static_cast<lang::Fact>(expr.id)))};
    case Expr::Kind::read:
      return {(expr.name() == kNone ? "unknown" : name_text(graph, expr.name())) + indices_text(graph, expr.operands)};
    case Expr::Kind::any:
      return {"any(" + bounds_text(graph, {expr.operands[0], expr.operands[1]}) + ")"};
    case Expr::Kind::operation:
      break;
  }
  return operation_phrase(graph, expr);
}

}  // namespace

std::string expression_text(const Graph& graph, ExprId id) { return phrase(graph, id).text; }

std::string bounds_text(const Graph& graph, Bounds bounds) {
  return expression_text(graph, bounds.first) + ".." + expression_text(graph, bounds.last);
}

std::string indices_text(const Graph& graph, const std::vector<ExprId>& indices) {
  std::string text;
  for (const ExprId index : indices) text += fmt::format("[{}]", index == kNone ? "_" : expression_text(graph, index));
  return text;
}

std::string name_text(const Graph& graph, NameId name) {
  const std::string& spelling = graph.names[name].spelling;
  return spelling.empty() ? fmt::format("${}", name) : spelling;
}

std::string variable_text(const Graph& graph, VariableId variable) {
  const Access* input = input_that_binds(graph, variable);
  const std::string& spelling = graph.variables[variable].spelling;
  // A set that the compiler has joined goes by the name of its members.
  if (input == nullptr || (graph.names[input->name].spelling.empty() && !spelling.empty())) return spelling;
  return name_text(graph, input->name) + indices_text(graph, input->indices);
}

}  // namespace frag::compiler
