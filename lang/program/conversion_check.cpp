#include "lang/program/conversion_check.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "lang/program/typing.hpp"

namespace frag::lang {
namespace {

/// The operands whose fractions, had they any, would show in the result.
std::span<const Expr> carried_operands(const Expr& expr) {
  if (expr.kind != Expr::Kind::operation || expr.is_int_cast) return {};
  if (expr.op == Op::conditional) return std::span(expr.operands).subspan(1);
  return expr.op <= Op::abs ? std::span(expr.operands) : std::span<const Expr>();
}

/// Visits `expr` and what it carries, as far as that is, or may be, an integer. Reals have been judged before.
template <class Visit>
void visit_integer_parts(const Expr& expr, const Visit& visit) {
  if (expr.type == Type::real || expr.type == Type::string) return;
  visit(expr);
  for (const Expr& operand : carried_operands(expr)) visit_integer_parts(operand, visit);
}

bool is_surely_real(const Expr& expr) {
  if (expr.type != Type::dynamic) return expr.type == Type::real;
  return std::ranges::any_of(carried_operands(expr), is_surely_real);
}

std::vector<int> names_in(const Expr& expr) {
  std::vector<int> names;
  visit_integer_parts(expr, [&](const Expr& part) {
    if (part.kind == Expr::Kind::read) names.push_back(part.id);
  });
  return names;
}

std::optional<std::int64_t> integer_literal(const Expr& expr) {
  if (expr.kind != Expr::Kind::constant || expr.type != Type::integer) return std::nullopt;
  return std::get<std::int64_t>(expr.constant);
}

/// If its data fragments hold integers.
bool may_drop_remainder(const Expr& expr) {
  if (expr.kind != Expr::Kind::operation || expr.op != Op::divide || is_surely_real(expr) || expr.is_int_cast)
    return false;
  const auto dividend = integer_literal(expr.operands[0]);
  const auto divisor = integer_literal(expr.operands[1]);
  if (dividend == 0 || divisor == 0 || divisor == 1 || divisor == -1) return false;
  return !dividend || !divisor || *dividend % *divisor != 0;
}

/// Such as `4 / 3`.
bool is_literal_fraction(const Expr& expr) {
  return may_drop_remainder(expr) && integer_literal(expr.operands[0]) && integer_literal(expr.operands[1]);
}

/// Such as `1 / n` and `2 / 3`, which nobody writes in order to get an integer.
bool is_below_one(const Expr& expr) {
  if (expr.type != Type::integer || !may_drop_remainder(expr)) return false;
  const std::int64_t dividend = integer_literal(expr.operands[0]).value_or(0);
  const auto divisor = integer_literal(expr.operands[1]);
  return dividend != 0 && (divisor ? dividend / *divisor == 0 : std::abs(dividend) == 1);
}

/// Whether a number has no fraction, if its data fragments have none: `2 * 1e6`.
bool is_negated(const Expr& expr) {
  if (const auto* const real = std::get_if<double>(&expr.constant); expr.kind == Expr::Kind::constant)
    return real != nullptr ? *real < 0 : expr.constant < decltype(expr.constant){std::int64_t{0}};
  return expr.kind == Expr::Kind::operation &&
         (expr.op == Op::negate || (expr.op == Op::to_real && is_negated(expr.operands[0])));
}

bool is_whole(const Expr& expr) {
  if (expr.type == Type::integer || expr.kind == Expr::Kind::read) return true;
  if (expr.kind == Expr::Kind::constant) {
    const auto* real = std::get_if<double>(&expr.constant);
    return real != nullptr && std::trunc(*real) == *real;
  }
  if (expr.kind != Expr::Kind::operation) return false;
  if (expr.op == Op::to_real) return expr.operands[0].type == Type::integer;
  if (expr.op == Op::pow) return std::ranges::all_of(expr.operands, is_whole) && !is_negated(expr.operands[1]);
  if (is_real_function(expr.op)) return expr.op == Op::floor || expr.op == Op::ceil;
  return expr.type == Type::real && expr.op != Op::divide && std::ranges::all_of(carried_operands(expr), is_whole);
}

}  // namespace

void ConversionCheck::operation(Op op, std::span<const Expr> operands) {
  if (op == Op::conditional) operands = operands.subspan(1);
  const auto has = [&](Type type) { return std::ranges::find(operands, type, &Expr::type) != operands.end(); };
  const bool unifies = op <= Op::abs || is_comparison(op) || op == Op::conditional;
  if (op == Op::to_real || (is_real_function(op) && op != Op::floor) ||
      (unifies && !has(Type::string) && std::ranges::any_of(operands, is_surely_real))) {
    for (const Expr& operand : operands) as_real(operand);
  } else if (is_comparison(op) && has(Type::dynamic)) {
    for (const Expr& operand : operands) as_value(operand);
  }
}

void ConversionCheck::as_integer(const Expr& expr) {
  if (!is_surely_real(expr) || is_whole(expr)) return;
  diagnostics_.warning(
      Diag::truncated_real, expr.span,
      "an integer is needed here, so this real loses its fraction; if that is meant, write `int(...)`");
}

void ConversionCheck::as_real(const Expr& expr) {
  visit_integer_parts(expr, [&](const Expr& part) {
    if (part.kind == Expr::Kind::read) read_as_real_.insert(part.id);
    note_quotient(part, std::nullopt);
  });
}

// Only the run knows whether a data fragment is a real, so only the quotients that make no sense otherwise are
// reported.
void ConversionCheck::as_value(const Expr& expr) {
  visit_integer_parts(expr, [&](const Expr& part) {
    if (is_below_one(part)) report_division(part.span);
    if (part.kind != Expr::Kind::operation || part.op != Op::multiply || part.type != Type::dynamic) return;
    for (const Expr& factor : part.operands) {
      if (is_literal_fraction(factor)) report_division(factor.span);
    }
  });
}

void ConversionCheck::assigned(int name, const Expr& expr) {
  visit_integer_parts(expr, [&](const Expr& part) { note_quotient(part, name); });
  if (is_surely_real(expr) || expr.type == Type::string) return;
  --unknown_writes_[name];
  for (const int operand : names_in(expr)) computed_from_[operand].push_back(name);
}

void ConversionCheck::note_quotient(const Expr& expr, std::optional<int> holder) {
  if (may_drop_remainder(expr)) quotients_.push_back({expr.span, names_in(expr), holder});
}

void ConversionCheck::finish() {
  std::unordered_set<int> integers;
  for (const auto& [name, count] : unknown_writes_) {
    if (count == 0) integers.insert(name);
  }
  std::vector<int> others;
  for (const auto& [name, results] : computed_from_) {
    if (!integers.contains(name)) others.push_back(name);
  }
  for (std::size_t k = 0; k < others.size(); ++k) {
    for (const int result : computed_from_[others[k]]) {
      if (integers.erase(result) > 0) others.push_back(result);
    }
  }
  for (const auto& [span, operands, holder] : quotients_) {
    if ((!holder || read_as_real_.contains(*holder)) &&
        std::ranges::all_of(operands, [&](int name) { return integers.contains(name); }))
      report_division(span);
  }
}

void ConversionCheck::report_division(Span span) {
  diagnostics_.warning(Diag::integer_division, span,
                       "this divides integers, so it drops the fraction; write `real(a) / b` to keep it, or "
                       "`int(a / b)` if that is meant");
}

}  // namespace frag::lang
