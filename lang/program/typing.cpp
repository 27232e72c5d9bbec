#include "lang/program/typing.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

namespace frag::lang {
namespace {

Expr node(Op op, Type type, Span span, std::vector<Expr> operands) {
  return {.kind = Expr::Kind::operation, .type = type, .span = span, .op = op, .operands = std::move(operands)};
}

Expr wrap(Op op, Type type, Expr operand) {
  Expr result = node(op, type, operand.span, {});
  result.operands.push_back(std::move(operand));
  return result;
}

bool has_type(std::span<const Expr> operands, Type type) {
  return std::ranges::find(operands, type, &Expr::type) != operands.end();
}

/// Brings `operands` to one type and returns it. Beside a dynamic operand the others stay as they are.
Type unify(std::span<Expr> operands) {
  if (has_type(operands, Type::dynamic)) return Type::dynamic;
  if (!has_type(operands, Type::real)) return operands.front().type;
  for (Expr& operand : operands) operand = convert(std::move(operand), Type::real);
  return Type::real;
}

Expr truth(Expr expr) {
  if (expr.type == Type::integer) return expr;
  const Span span = expr.span;
  Expr test = wrap(Op::not_equal, Type::integer, std::move(expr));
  test.operands.push_back(make_constant(std::int64_t{0}, span));
  unify(test.operands);
  return test;
}

Expr negated(Expr constant, Span span) {
  if (constant.type == Type::real) return make_constant(-std::get<double>(constant.constant), span);
  return make_constant(-std::get<std::int64_t>(constant.constant), span);
}

/// Whether `expr` is an integer provided that its reads are.
bool is_integer_arithmetic(const Expr& expr) {
  if (expr.type != Type::dynamic) return expr.type == Type::integer;
  return expr.kind != Expr::Kind::operation || std::ranges::all_of(expr.operands, is_integer_arithmetic);
}

/// Wraps the reads of `expr`, which is integer arithmetic, in `as_integer`.
void assume_integer_reads(Expr& expr) {
  if (expr.kind != Expr::Kind::operation) {
    if (expr.type == Type::dynamic) expr = wrap(Op::as_integer, Type::integer, std::move(expr));
    return;
  }
  if (is_list_operation(expr.op) || (converts_to_integer(expr.op) && expr.op != Op::as_integer)) return;
  if (!std::ranges::all_of(expr.operands, is_integer_arithmetic)) return;
  // Two data fragments that are compared may well be reals: `x[a < b]`.
  if (is_comparison(expr.op) && !has_type(expr.operands, Type::integer)) return;
  for (Expr& operand : expr.operands) assume_integer_reads(operand);
  expr.type = Type::integer;
  if (expr.op == Op::as_integer) expr = Expr(std::move(expr.operands.front()));
}

}  // namespace

std::string_view describe(Type type) {
  if (type == Type::dynamic) return "a data fragment";
  return type == Type::integer ? "an integer" : type == Type::real ? "a real" : "a string";
}

bool takes_integers_only(Op op) { return op >= Op::remainder && op <= Op::bit_width; }

bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }

Expr make_constant(Literal value, Span span) {
  const Type type = std::holds_alternative<std::int64_t>(value) ? Type::integer
                    : std::holds_alternative<double>(value)     ? Type::real
                                                                : Type::string;
  return {.kind = Expr::Kind::constant, .type = type, .span = span, .constant = std::move(value)};
}

Expr read_of(Reference reference) {
  return {.kind = Expr::Kind::read,
          .type = Type::dynamic,
          .span = reference.span,
          .id = reference.name,
          .operands = std::move(reference.indices)};
}

Expr convert(Expr expr, Type type) {
  if (expr.type == type) return expr;
  if (expr.kind == Expr::Kind::constant && expr.type == Type::integer && type == Type::real) {
    return make_constant(static_cast<double>(std::get<std::int64_t>(expr.constant)), expr.span);
  }
  if (expr.kind == Expr::Kind::constant && expr.type == Type::real && type == Type::integer) {
    const double value = std::get<double>(expr.constant);
    if (std::abs(value) < 0x1p63) return make_constant(static_cast<std::int64_t>(value), expr.span);
  }
  const Op op = type == Type::integer ? Op::to_integer : type == Type::real ? Op::to_real : Op::to_string;
  return wrap(op, type, std::move(expr));
}

Expr make_operation(Op op, Span span, std::vector<Expr> operands) {
  if (op == Op::to_integer || op == Op::to_real || op == Op::to_string) {
    const Type type = op == Op::to_integer ? Type::integer : op == Op::to_real ? Type::real : Type::string;
    Expr result = convert(std::move(operands[0]), type);
    result.span = span;
    result.is_int_cast = op == Op::to_integer;
    return result;
  }
  // The constant -0.0 would compare equal to 0.0, and later stages share equal constants.
  if (op == Op::negate && operands[0].kind == Expr::Kind::constant && operands[0].constant != Literal(0.0)) {
    return negated(std::move(operands[0]), span);
  }

  Type type = Type::integer;
  if (is_list_operation(op) || op == Op::check_series) return node(op, type, span, std::move(operands));
  if (is_real_function(op)) {
    type = Type::real;
    for (Expr& operand : operands) operand = convert(std::move(operand), type);
  } else if (op == Op::format) {
    type = Type::string;
    operands[1] = convert(std::move(operands[1]), type);
  } else if (op == Op::no_term || op == Op::term_or) {
    type = Type::dynamic;
  } else if (op == Op::logical_not || op == Op::logical_and || op == Op::logical_or) {
    for (Expr& operand : operands) operand = truth(std::move(operand));
  } else if (op == Op::conditional) {
    operands[0] = truth(std::move(operands[0]));
    type = unify(std::span(operands).subspan(1));
  } else if (takes_integers_only(op)) {
    for (Expr& operand : operands) {
      if (operand.type == Type::dynamic) operand = wrap(Op::as_integer, Type::integer, std::move(operand));
    }
  } else if (is_comparison(op)) {
    unify(operands);
  } else if (op == Op::add && has_type(operands, Type::string)) {
    type = Type::string;
    for (Expr& operand : operands) operand = convert(std::move(operand), type);
  } else {
    type = unify(operands);
  }
  return node(op, type, span, std::move(operands));
}

Expr make_integer(Expr expr, Op checked) {
  if (expr.type == Type::dynamic && is_integer_arithmetic(expr)) return wrap(checked, Type::integer, std::move(expr));
  return convert(std::move(expr), Type::integer);
}

Expr make_index(Expr expr) {
  if (!is_integer_arithmetic(expr)) return convert(std::move(expr), Type::integer);
  assume_integer_reads(expr);
  return expr;
}

}  // namespace frag::lang
