#include "compiler/emit/expression_writer.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "compiler/graph/enum_names.hpp"
#include "compiler/graph/expression_text.hpp"
#include "lang/program/typing.hpp"

namespace frag::compiler {
namespace {

/// Formats for the operands, by their type. Null where the type has no such operation.
struct Spelling {
  Op op;
  const char* integers;
  const char* lenient;  ///< Null if `integers` cannot fail.
  const char* reals;
  const char* values;
};

constexpr Spelling kSpellings[] = {
    {Op::negate, "rt::negate({})", "(-{})", "(-{})", "rt::negate({})"},
    {Op::add, "rt::add({}, {})", "({} + {})", "({} + {})", "rt::add({}, {})"},
    {Op::subtract, "rt::subtract({}, {})", "({} - {})", "({} - {})", "rt::subtract({}, {})"},
    {Op::multiply, "rt::multiply({}, {})", "({} * {})", "({} * {})", "rt::multiply({}, {})"},
    {Op::divide, "rt::divide({}, {})", "lenient::divide({}, {})", "({} / {})", "rt::divide({}, {})"},
    {Op::min, "rt::min({}, {})", nullptr, "rt::min({}, {})", "rt::min({}, {})"},
    {Op::max, "rt::max({}, {})", nullptr, "rt::max({}, {})", "rt::max({}, {})"},
    {Op::abs, "rt::abs({})", "lenient::abs({})", "__builtin_fabs({})", "rt::abs({})"},
    {Op::remainder, "rt::remainder({}, {})", "lenient::remainder({}, {})", nullptr, nullptr},
    {Op::shift_left, "rt::shift_left({}, {})", "lenient::shift_left({}, {})", nullptr, nullptr},
    {Op::shift_right, "rt::shift_right({}, {})", "lenient::shift_right({}, {})", nullptr, nullptr},
    {Op::bit_and, "({} & {})", nullptr, nullptr, nullptr},
    {Op::bit_or, "({} | {})", nullptr, nullptr, nullptr},
    {Op::bit_xor, "({} ^ {})", nullptr, nullptr, nullptr},
    {Op::bit_width, "rt::bit_width({})", nullptr, nullptr, nullptr},
    {Op::less, "Int({} < {})", nullptr, "Int({} < {})", "Int(rt::less({}, {}))"},
    {Op::less_equal, "Int({} <= {})", nullptr, "Int({} <= {})", "Int(rt::less_equal({}, {}))"},
    {Op::greater, "Int({} > {})", nullptr, "Int({} > {})", "Int(rt::less({1}, {0}))"},
    {Op::greater_equal, "Int({} >= {})", nullptr, "Int({} >= {})", "Int(rt::less_equal({1}, {0}))"},
    {Op::equal, "Int({} == {})", nullptr, "Int({} == {})", "Int(rt::equal({}, {}))"},
    {Op::not_equal, "Int({} != {})", nullptr, "Int({} != {})", "Int(!rt::equal({}, {}))"},
    {Op::logical_not, "Int(!{})", nullptr, nullptr, nullptr},
    {Op::logical_and, "Int({} && {})", nullptr, nullptr, nullptr},
    {Op::logical_or, "Int({} || {})", nullptr, nullptr, nullptr},
    {Op::conditional, "({} ? {} : {})", nullptr, "({} ? {} : {})", "({} ? {} : {})"},
    {Op::to_integer, "{}", "lenient::to_integer({})", "rt::to_integer({})", "rt::to_integer({})"},
    {Op::to_real, "double({})", nullptr, "{}", "rt::to_real({})"},
    {Op::to_string, "rt::to_string(Value({}))", nullptr, "rt::to_string(Value({}))", "rt::to_string({})"},
    {Op::as_integer, "{}", "lenient::to_integer({})", nullptr, "rt::as_integer({})"},
    {Op::to_whole, "{}", "lenient::to_integer({})", nullptr, "rt::to_whole({})"},
    {Op::to_condition, "{}", "lenient::to_integer({})", nullptr, "rt::to_condition({})"},
    {Op::list_size, "rt::list_size({})", "lenient::list_size({})", nullptr, nullptr},
    {Op::list_at, "rt::list_at({}, {})", "lenient::list_at({}, {})", nullptr, nullptr},
    {Op::value_at, "rt::value_at({}, {})", nullptr, nullptr, nullptr},
    {Op::format, nullptr, nullptr, nullptr, "rt::format_number({}, {})"},
    {Op::no_term, "rt::no_term()", nullptr, nullptr, nullptr},
    {Op::term_or, nullptr, nullptr, nullptr, "rt::term_or({}, {})"},
    {Op::check_series, nullptr, nullptr, nullptr, "rt::check_series({})"},
};

const Spelling& spelling_of(Op op) { return *std::ranges::find(kSpellings, op, &Spelling::op); }

std::string fill(const char* format, const std::array<std::string, 3>& operands) {
  if (format == nullptr) throw std::logic_error("an operation has operands of a type that it does not take");
  return fmt::format(fmt::runtime(format), operands[0], operands[1], operands[2]);
}

std::string real_function(Op op, const std::array<std::string, 3>& operands) {
  return fmt::format("__builtin_{}({}{}{})", name_of(op), operands[0], operands[1].empty() ? "" : ", ", operands[1]);
}

bool is_boxed(Type type) { return type == Type::string || type == Type::dynamic; }

std::string_view unboxing(Type type) {
  if (is_boxed(type)) return "";
  return type == Type::integer ? ".integer()" : ".real()";
}

}  // namespace

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    result += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return result + '"';
}

std::string any_local(const Expr& any) { return fmt::format("any{}", any.id); }

std::string lenient_operation(Op op, const std::array<std::string, 3>& operands) {
  if (lang::is_real_function(op)) return real_function(op, operands);
  const Spelling& spelling = spelling_of(op);
  return fill(spelling.lenient != nullptr ? spelling.lenient : spelling.integers, operands);
}

int levels_between(const Graph& graph, BlockId block, BlockId outer) {
  int levels = 0;
  for (; block != outer; ++levels) block = graph.nodes[graph.blocks[block].owner].block;
  return levels;
}

std::string region_of(const Graph& graph, BlockId block, BlockId outer) {
  std::string region = "r.";
  for (int up = levels_between(graph, block, outer); up > 0; --up) region += "parent->";
  return region;
}

const std::string& ExpressionWriter::local(VariableId variable) {
  if (const auto known = locals_.find(variable); known != locals_.end()) return known->second;
  // A leading underscore could make one of the compiler's own names.
  const std::string& spelling = graph_.variables[variable].spelling;
  std::string name = (spelling.starts_with('_') ? "v" : "") + spelling + '_';
  std::ranges::replace(name, '.', '_');
  while (std::ranges::any_of(locals_, [&](const auto& other) { return other.second == name; })) name += "2_";
  return locals_[variable] = name;
}

std::string ExpressionWriter::declarations(std::string_view separator) const {
  std::string code;
  for (const auto& [id, name] : locals_) {
    const Variable& variable = graph_.variables[id];
    if (variable.block == kNone || id == bound_) continue;
    const std::string region = region_of(graph_, block_, variable.block);
    code += fmt::format("const {} {} = {}slots[{}]{};{}", is_boxed(variable.type) ? "Value&" : "auto", name, region,
                        variable.slot, unboxing(variable.type), separator);
  }
  return code;
}

std::string ExpressionWriter::leaf(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::variable:
      return local(expr.variable());
    case Expr::Kind::parameter:
      return fmt::format("c.parameters[{}]{}", expr.id, unboxing(expr.type));
    case Expr::Kind::fact:
      return fmt::format("c.{}", name_of(static_cast<lang::Fact>(expr.id)));
    case Expr::Kind::any:
      return any_local(expr);
    case Expr::Kind::constant:
      break;
    default:
      throw std::logic_error("a pattern's unknown has reached a control program");
  }
  if (const auto* text = std::get_if<std::string>(&expr.constant)) {
    return fmt::format("Value::string({}, {})", quoted(*text), text->size());
  }
  if (const auto* real = std::get_if<double>(&expr.constant)) return fmt::format("({:a})", *real);
  const std::int64_t integer = std::get<std::int64_t>(expr.constant);
  if (integer == INT64_MIN) return "INT64_MIN";
  return integer < 0 ? fmt::format("({}L)", integer) : fmt::format("{}L", integer);
}

void ExpressionWriter::refuse_nan(const Node& node) {
  refuses_nan_ = true;
  find_self_compared(node.condition);
  for (const ExprId operand : node.operands) find_self_compared(operand);
}

void ExpressionWriter::find_self_compared(ExprId id) {
  if (id == kNone) return;
  const Expr& expr = graph_.expressions[id];
  if (expr.kind == Expr::Kind::operation && lang::is_comparison(expr.op) && expr.operands[0] == expr.operands[1])
    self_compared_.insert(expr.operands[0]);
  for (const ExprId operand : expr.operands) find_self_compared(operand);
}

bool ExpressionWriter::must_not_be_nan(ExprId compared) const {
  const Expr& expr = graph_.expressions[compared];
  if (!refuses_nan_ || expr.kind == Expr::Kind::constant || expr.type == Type::integer || expr.type == Type::string)
    return false;
  return std::ranges::none_of(self_compared_, [&](ExprId tested) {
    return graph_.expressions.contains(compared, [&](const Expr& part) { return part == graph_.expressions[tested]; });
  });
}

std::string ExpressionWriter::checked(ExprId id) {
  const Expr& expr = graph_.expressions[id];
  if (expr.kind != Expr::Kind::operation) return leaf(expr);
  const std::size_t first_typed =
      expr.op == Op::conditional || expr.op == Op::value_at || lang::is_list_operation(expr.op) ? 1 : 0;
  Type type = Type::integer;
  for (std::size_t k = first_typed; k < expr.operands.size(); ++k) {
    type = std::max(type, graph_.expressions[expr.operands[k]].type);
  }
  std::array<std::string, 3> operands;
  for (std::size_t k = 0; k < expr.operands.size(); ++k) {
    const ExprId operand = expr.operands[k];
    operands.at(k) = is_boxed(type) && k >= first_typed ? value(operand) : checked(operand);
    if (lang::is_comparison(expr.op) && must_not_be_nan(operand))
      operands.at(k) = fmt::format("rt::not_nan({}, {})", operands.at(k), quoted(expression_text(graph_, operand)));
  }
  if (lang::is_real_function(expr.op)) return real_function(expr.op, operands);
  const Spelling& spelling = spelling_of(expr.op);
  if (is_boxed(type)) return fill(spelling.values, operands);
  return fill(type == Type::integer ? spelling.integers : spelling.reals, operands);
}

std::string ExpressionWriter::value(ExprId id) {
  return is_boxed(graph_.expressions[id].type) ? checked(id) : fmt::format("Value({})", checked(id));
}

std::string ExpressionWriter::lenient(ExprId id) {
  const Expr& expr = graph_.expressions[id];
  if (expr.kind != Expr::Kind::operation) return leaf(expr);
  std::array<std::string, 3> operands;
  for (std::size_t k = 0; k < expr.operands.size(); ++k) operands.at(k) = lenient(expr.operands[k]);
  return lenient_operation(expr.op, operands);
}

}  // namespace frag::compiler
