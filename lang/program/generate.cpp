#include "lang/program/generate.hpp"

#include <algorithm>
#include <utility>

#include "lang/program/typing.hpp"

namespace frag::lang {

bool is_literal(const Expr& expr, std::int64_t value) {
  return expr.kind == Expr::Kind::constant && std::get<std::int64_t>(expr.constant) == value;
}

Expr integer(std::int64_t value, Span span) { return make_constant(value, span); }

Expr apply(Op op, Expr left, Expr right) {
  const bool is_sum = op == Op::add || op == Op::subtract;
  if (is_literal(right, is_sum ? 0 : 1) && (is_sum || op == Op::multiply || op == Op::divide || op == Op::logical_and))
    return left;
  if ((op == Op::add && is_literal(left, 0)) || ((op == Op::multiply || op == Op::logical_and) && is_literal(left, 1)))
    return right;
  const Span span = left.span;
  std::vector<Expr> operands;  // A braced list would copy them.
  operands.push_back(std::move(left));
  operands.push_back(std::move(right));
  return make_operation(op, span, std::move(operands));
}

bool uses_variables(const Expr& expr, int first, int last) {
  return (expr.kind == Expr::Kind::variable && first <= expr.id && expr.id <= last) ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return uses_variables(operand, first, last); });
}

Reference add_local(Program& program, Block& block, std::string spelling, Span span) {
  block.names.push_back(static_cast<int>(program.names.size()));
  program.names.push_back({std::move(spelling), span});
  return {block.names.back(), {}, span};
}

Expr add_counter(Program& program, std::string spelling, Span span) {
  program.variables.push_back({std::move(spelling), Type::integer, span});
  return {.kind = Expr::Kind::variable, .span = span, .id = static_cast<int>(program.variables.size()) - 1};
}

Statement loop(const Expr& counter, Expr count, Statement body, LoopRole role) {
  const Span span = body.span;
  For form{counter.id, {integer(0, span), std::move(count) - integer(1)}, {}, role};
  form.body.statements.push_back(std::move(body));
  return {.span = span, .form = std::move(form)};
}

}  // namespace frag::lang
