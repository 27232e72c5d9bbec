#include "compiler/graph/solver.hpp"

#include <algorithm>

#include "compiler/graph/patterns.hpp"
#include "lang/program/typing.hpp"

namespace frag::compiler {
namespace {

using SetKind = IntegerSet::Kind;

IntegerSet point(SetKind kind, std::size_t number = 0) { return {.kind = kind, .number = number, .is_point = true}; }

IntegerSet intersect(const IntegerSet& a, const IntegerSet& b) {
  return a.is_all() ? b : IntegerSet{SetKind::intersect, {a, b}};
}

IntegerSet forwards(Op op, const IntegerSet& a, const IntegerSet& b) {
  return {.kind = SetKind::forwards, .operands = {a, b}, .op = op, .is_point = a.is_point && b.is_point};
}

IntegerSet negated(const IntegerSet& set) { return forwards(Op::subtract, point(SetKind::zero), set); }

}  // namespace

Solver Solver::given(const Pattern& pattern, bool with_shifts) const {
  Solver solver = *this;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    const Expr& index = e_[pattern[k]];
    if (index.kind == Expr::Kind::any || with_shifts) solver.learn(pattern[k], point(SetKind::index, k));
  }
  return solver;
}

void Solver::learn(ExprId id, const IntegerSet& value) {
  const Expr& expr = e_[id];
  if (expr.kind == Expr::Kind::any && expr.id != 0) given_.emplace(id, value);
  if (!expr.is(Op::add) && !expr.is(Op::subtract)) return;
  for (const int operand : {0, 1}) {
    if (is_known(expr.operands[1 - operand])) learn(expr.operands[operand], operand_values(expr, operand, value));
  }
}

bool Solver::is_known(ExprId id) const { return is_computable(e_, id) && !e_.uses_variable(id, counter_); }

IntegerSet Solver::values_of(ExprId id) const {
  if (is_known(id)) return {.kind = SetKind::value, .known = id, .is_point = true};
  if (given_.contains(id)) return given_.at(id);
  const Expr& expr = e_[id];
  const auto operand = [&](int k) { return values_of(expr.operands[k]); };
  if (expr.is(counter_)) return {SetKind::between, {values_of(bounds_.first), values_of(bounds_.last)}};
  if (expr.kind == Expr::Kind::any) return {SetKind::between, {operand(0), operand(1)}};
  if (expr.kind != Expr::Kind::operation || expr.type != Type::integer) return {};
  if (expr.is(Op::negate)) return negated(operand(0));
  if (expr.is(Op::abs)) return {.kind = SetKind::forwards, .operands = {operand(0)}, .op = Op::abs};
  if (expr.is(Op::conditional)) return {SetKind::hull, {operand(1), operand(2)}};
  const bool is_sum = expr.is(Op::add) || expr.is(Op::subtract);
  const bool divides = expr.is(Op::divide) || expr.is(Op::remainder);
  if (!is_sum && !divides && !expr.is(Op::multiply) && !expr.is(Op::min) && !expr.is(Op::max)) return {};
  const IntegerSet a = operand(0);
  const IntegerSet b = operand(1);
  const bool spreads = is_sum || (expr.is(Op::multiply) && !a.is_point && !b.is_point);
  return spreads && (a.is_all() || b.is_all()) ? IntegerSet{} : forwards(expr.op, a, b);
}

IntegerSet Solver::operand_values(const Expr& sum, int operand, const IntegerSet& target) const {
  const IntegerSet other = values_of(sum.operands[1 - operand]);
  if (sum.op == Op::add) return forwards(Op::subtract, target, other);
  return operand == 0 ? forwards(Op::add, target, other) : forwards(Op::subtract, other, target);
}

IntegerSet Solver::invert_any(const Expr& any, const IntegerSet& target) const {
  IntegerSet result;
  for (const int end : {0, 1}) {
    if (!is_invertible(e_, any.operands[end], counter_)) continue;
    const IntegerSet reaching{end == 0 ? SetKind::at_most : SetKind::at_least, {target}};
    result = intersect(result, invert(any.operands[end], reaching));
  }
  return result;
}

IntegerSet Solver::invert_arm(const Expr& conditional, int arm, const IntegerSet& target) const {
  if (!is_known(conditional.operands[arm])) return invert(conditional.operands[arm], target);
  IntegerSet choosing;
  const Expr& test = e_[conditional.operands[0]];
  if (test.kind == Expr::Kind::operation && lang::is_comparison(test.op) &&
      is_invertible(e_, test.operands[0], counter_) && is_known(test.operands[1])) {
    const IntegerSet bound = values_of(test.operands[1]);
    const bool is_less = test.is(Op::less) || test.is(Op::less_equal);
    if (test.is(arm == 1 ? Op::equal : Op::not_equal)) {
      choosing = invert(test.operands[0], bound);
    } else if (is_less || test.is(Op::greater) || test.is(Op::greater_equal)) {
      choosing = invert(test.operands[0], {is_less == (arm == 1) ? SetKind::at_most : SetKind::at_least, {bound}});
    }
  }
  return {.kind = SetKind::provided, .operands = {target, choosing}, .known = conditional.operands[arm]};
}

IntegerSet Solver::invert(ExprId id, const IntegerSet& target) const {
  const Expr& expr = e_[id];
  if (expr.kind == Expr::Kind::variable) return target;
  if (expr.kind == Expr::Kind::any) return invert_any(expr, target);
  if (expr.op == Op::conditional) return {SetKind::hull, {invert_arm(expr, 1, target), invert_arm(expr, 2, target)}};
  const int operand = operand_towards(e_, id, counter_);
  const ExprId inner = expr.operands[operand];
  if (expr.op == Op::negate) return invert(inner, negated(target));
  const ExprId other = expr.operands[1 - operand];
  if (expr.op == Op::add || expr.op == Op::subtract) {
    IntegerSet solved = invert(inner, operand_values(expr, operand, target));
    if (solved.is_point || !is_invertible(e_, other, counter_)) return solved;
    const IntegerSet also = invert(other, operand_values(expr, 1 - operand, target));
    return also.is_point ? also : intersect(solved, also);
  }
  if (expr.op == Op::bit_xor && target.is_point) return invert(inner, forwards(Op::bit_xor, target, values_of(other)));
  const IntegerSet before{SetKind::backwards, {target}, expr.op, other};
  // Undoing a product or a quotient would fill the gaps of the endless progression that a remainder comes from.
  const auto scales = [&](const Expr& part) {
    return (part.is(Op::multiply) || part.is(Op::divide)) &&
           !(is_fixed(part.operands[0]) && is_fixed(part.operands[1]));
  };
  const bool must_bound = expr.op == Op::remainder && e_.contains(inner, scales);
  return invert(inner, must_bound ? intersect(before, values_of(inner)) : before);
}

IntegerSet Solver::solve(const Pattern& pattern) const {
  IntegerSet result;
  for (std::size_t k = 0; k < pattern.size() && !result.is_point; ++k) {
    if (!is_invertible(e_, pattern[k], counter_)) continue;
    const IntegerSet solved = given(pattern, /*with_shifts=*/true).invert(pattern[k], point(SetKind::index, k));
    result = solved.is_point ? solved : intersect(result, solved);
  }
  return result;
}

/// Whether `values_of` gives no more than its values.
bool Solver::is_evenly_spaced(ExprId id) const {
  const Expr& expr = e_[id];
  if (is_known(id) || expr.kind == Expr::Kind::any) return !e_.uses_variable(id, counter_);
  if (expr.is(Op::negate)) return is_evenly_spaced(expr.operands[0]);
  return (expr.is(Op::add) || expr.is(Op::subtract) || expr.is(Op::multiply)) &&
         std::ranges::any_of(expr.operands, [&](ExprId operand) { return is_known(operand); }) &&
         std::ranges::all_of(expr.operands, [&](ExprId operand) { return is_evenly_spaced(operand); });
}

/// Undoing a remainder, a bit operation or a scaling is exact only `from_point`, and not from several values.
bool Solver::inverts_exactly(ExprId id, bool from_point) const {
  const Expr& expr = e_[id];
  if (expr.kind == Expr::Kind::variable) return true;
  if (expr.kind == Expr::Kind::any) {
    return std::ranges::all_of(expr.operands, [&](ExprId end) {
      return !e_.uses_variable(end, counter_) || e_[e_.split_offset(end).base].is(counter_);
    });
  }
  const int operand = operand_towards(e_, id, counter_);
  if (operand == kNone || expr.is(Op::conditional)) return false;
  const ExprId inner = expr.operands[operand];
  if (expr.is(Op::negate)) return inverts_exactly(inner, from_point);
  const ExprId other = expr.operands[1 - operand];
  if (expr.is(Op::add) || expr.is(Op::subtract)) {
    if (is_fixed(other)) return inverts_exactly(inner, from_point);
    // As in `i * n + j`, a range can be undone through a product, though a progression cannot.
    const ExprId base = e_.split_offset(other).base;
    const bool is_row = e_[base].kind == Expr::Kind::any && e_[inner].is(Op::multiply);
    const ExprId rest = is_row ? e_[inner].operands[operand_towards(e_, inner, counter_)] : inner;
    return from_point && is_evenly_spaced(other) && inverts_exactly(rest, /*from_point=*/false);
  }
  const bool keeps_point = expr.is(Op::multiply) || expr.is(Op::shift_left) || expr.is(Op::bit_xor);
  return from_point && inverts_exactly(inner, keeps_point);
}

bool Solver::is_exact(const Pattern& pattern) const {
  if (solve(pattern).is_point) return true;
  Pattern varying = pattern;
  std::erase_if(varying, [&](ExprId index) { return !e_.uses_variable(index, counter_); });
  if (varying.size() != 1) return varying.empty();
  const Solver solver = given(pattern);
  std::set<ExprId> anys = anys_in(e_, varying[0]);
  std::erase_if(anys, [&](ExprId any) { return solver.is_fixed(any); });
  const auto shares_any = [&](ExprId index) {
    return index != varying[0] &&
           std::ranges::any_of(anys_in(e_, index), [&](ExprId any) { return anys.contains(any); });
  };
  return solver.inverts_exactly(varying[0], /*from_point=*/true) && std::ranges::none_of(pattern, shares_any);
}

std::vector<IntegerSet> Solver::filter(const Pattern& pattern, bool tight) const {
  std::vector<IntegerSet> sets;
  for (const ExprId index : pattern) {
    const bool is_tested =
        is_known(index) || (tight && !is_invertible(e_, index, counter_) && !e_[index].is(Op::remainder));
    const Solver solver = e_[index].kind == Expr::Kind::any ? *this : given(pattern);
    sets.push_back(is_tested ? solver.values_of(index) : IntegerSet{});
  }
  return sets;
}

Pattern Solver::certain_part(Pattern pattern) const {
  const IntegerSet solved = solve(pattern);
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (is_known(pattern[k])) continue;
    const bool is_shifted_counter = e_[e_.split_offset(pattern[k]).base].is(counter_);
    if (!is_shifted_counter || invert(pattern[k], point(SetKind::index, k)) != solved) pattern[k] = kNone;
  }
  return pattern;
}

// An iteration that reads many steps stays open for all of them, and keeps later ones closed.
bool may_keep_waiting(const Graph& graph, const Node& node, const Pattern& pattern) {
  if (!node.is_loop()) return node.kind != NodeKind::call && !node.inputs.empty();
  const Expressions& e = graph.expressions;
  const VariableId counter = graph.counter_of(node);
  return (!pattern.empty() && !anys_in(e, pattern[0]).empty()) ||
         !Solver(graph, counter, node.bounds).solve(pattern).is_point;
}

}  // namespace frag::compiler
