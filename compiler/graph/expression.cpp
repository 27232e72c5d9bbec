#include "compiler/graph/expression.hpp"

#include <algorithm>
#include <utility>

namespace frag::compiler {
namespace {

std::size_t hash_of(const Expr& expr) {
  constexpr std::size_t kMultiplier = 1099511628211U;
  std::size_t hash = std::hash<decltype(expr.constant)>{}(expr.constant);
  for (const int part : {static_cast<int>(expr.kind), static_cast<int>(expr.op), expr.id}) {
    hash = (hash ^ static_cast<std::size_t>(part)) * kMultiplier;
  }
  for (const ExprId operand : expr.operands) hash = (hash ^ std::hash<ExprId>{}(operand)) * kMultiplier;
  return hash;
}

/// Empty on overflow, which the run reports if it gets there.
std::optional<std::int64_t> fold(Op op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  const bool folded = (op == Op::add && !__builtin_add_overflow(a, b, &result)) ||
                      (op == Op::subtract && !__builtin_sub_overflow(a, b, &result)) ||
                      (op == Op::multiply && !__builtin_mul_overflow(a, b, &result));
  return folded ? std::optional(result) : std::nullopt;
}

}  // namespace

ExprId Expressions::make(Expr expr) {
  if (expr.kind == Expr::Kind::operation && expr.type == Type::integer) {
    const auto a = as_constant(expr.operands.front());
    const auto b = as_constant(expr.operands.back());
    if (a && b) {
      if (const auto folded = expr.op == Op::negate ? fold(Op::subtract, 0, *a) : fold(expr.op, *a, *b)) {
        return integer(*folded);
      }
    }
    if (b == 0 && (expr.op == Op::add || expr.op == Op::subtract)) return expr.operands.front();
  }

  const std::size_t hash = hash_of(expr);
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    if ((*this)[entry->second] == expr) return entry->second;
  }
  constexpr int kHuge = 1 << 24;
  int size = 1;
  bool exact = expr.kind != Expr::Kind::read && expr.kind != Expr::Kind::any;
  for (const ExprId operand : expr.operands) {
    size = std::min(kHuge, size + this->size(operand));
    exact = exact && is_exact(operand);
  }
  const ExprId id(entries_.size());
  entries_.push_back({std::move(expr), size, exact});
  by_hash_.emplace(hash, id);
  return id;
}

ExprId Expressions::integer(std::int64_t value) { return make({.constant = value}); }

ExprId Expressions::variable(VariableId id, Type type) {
  return make({.kind = Expr::Kind::variable, .type = type, .id = id.number()});
}

ExprId Expressions::read(NameId name, std::vector<ExprId> indices) {
  return make({.kind = Expr::Kind::read, .type = Type::dynamic, .id = name.number(), .operands = std::move(indices)});
}

ExprId Expressions::apply(Op op, std::vector<ExprId> operands) {
  return make({.kind = Expr::Kind::operation, .op = op, .operands = std::move(operands)});
}

ExprId Expressions::any(ExprId first, ExprId last, int id) {
  return make({.kind = Expr::Kind::any, .id = id, .operands = {first, last}});
}

std::optional<std::int64_t> Expressions::as_constant(ExprId id) const {
  const Expr& expr = (*this)[id];
  if (expr.kind != Expr::Kind::constant || expr.type != Type::integer) return std::nullopt;
  return std::get<std::int64_t>(expr.constant);
}

Offset Expressions::split_offset(ExprId id) const {
  if (const auto value = as_constant(id)) return {kNone, *value};
  const Expr& expr = (*this)[id];
  if (!expr.is(Op::add) && !expr.is(Op::subtract)) return {id, 0};
  const bool constant_first = expr.op == Op::add && as_constant(expr.operands[0]);
  const auto amount = as_constant(expr.operands[constant_first ? 0 : 1]);
  if (!amount) return {id, 0};
  const Offset rest = split_offset(expr.operands[constant_first ? 1 : 0]);
  const auto total = fold(expr.op, rest.amount, *amount);
  constexpr std::int64_t kLargest = std::int64_t{1} << 60;  // Callers add and subtract offsets freely.
  return total && -kLargest < *total && *total < kLargest ? Offset{rest.base, *total} : Offset{id, 0};
}

bool Expressions::contains(ExprId id, const std::function<bool(const Expr&)>& wanted) const {
  const Expr& expr = (*this)[id];
  return wanted(expr) || std::ranges::any_of(expr.operands, [&](ExprId operand) { return contains(operand, wanted); });
}

bool Expressions::uses_variable(ExprId id, VariableId variable) const {
  return contains(id, [&](const Expr& expr) { return expr.is(variable); });
}

std::set<VariableId> Expressions::variables_in(ExprId id) const {
  std::set<VariableId> variables;
  if ((*this)[id].kind == Expr::Kind::variable) variables.insert((*this)[id].variable());
  for (const ExprId operand : (*this)[id].operands) variables.merge(variables_in(operand));
  return variables;
}

std::set<VariableId> Expressions::list_variables() const {
  std::set<VariableId> variables;
  for (const Entry& entry : entries_) {
    if (entry.expr.kind != Expr::Kind::operation || !lang::is_list_operation(entry.expr.op)) continue;
    if (const Expr& list = (*this)[entry.expr.operands[0]]; list.kind == Expr::Kind::variable)
      variables.insert(list.variable());
  }
  return variables;
}

ExprId Expressions::rewrite(ExprId id, const std::function<ExprId(const Expr&)>& replacement) {
  if (!(*this)[id].operands.empty()) {
    Expr copy = (*this)[id];
    for (ExprId& operand : copy.operands) operand = rewrite(operand, replacement);
    if (copy.operands != (*this)[id].operands) id = make(std::move(copy));
  }
  const ExprId replaced = replacement((*this)[id]);
  return replaced == kNone ? id : replaced;
}

ExprId Expressions::substitute(ExprId id, const std::function<ExprId(VariableId variable)>& replacement) {
  return rewrite(
      id, [&](const Expr& expr) { return expr.kind == Expr::Kind::variable ? replacement(expr.variable()) : kNone; });
}

}  // namespace frag::compiler
