#include "compiler/time_loops/cycles.hpp"

#include <frag/detail/decisions.hpp>

namespace frag::compiler {

/// Of a sum of the counter, the counters of inner loops and terms that the loop does not change. Otherwise kNone.
ExprId Cycles::least(ExprId id) const {
  const Expr& expr = e_[id];
  if (expr.is(counter_) || (is_known_outside_(id) && !has_time(id))) return id;
  if (const auto start = starts_.find(expr.variable()); start != starts_.end())
    return has_time(start->second) ? kNone : least(start->second);
  const bool subtracts = expr.is(Op::subtract) && is_known_outside_(expr.operands[1]) && !has_time(expr.operands[1]);
  if (!expr.is(Op::add) && !subtracts) return kNone;
  const ExprId left = least(expr.operands[0]);
  const ExprId right = least(expr.operands[1]);
  return left == kNone || right == kNone ? kNone : e_.apply(expr.op, {left, right});
}

std::optional<Cycle> Cycles::of(ExprId id) const {
  const Expr& expr = e_[id];
  if (!expr.is(Op::remainder) || !has_time(expr.operands[0])) return std::nullopt;
  const ExprId modulus = expr.operands[1];
  if (has_time(modulus) || !is_known_outside_(modulus) || e_.as_constant(modulus) > rt::kLongestPeriod)
    return std::nullopt;
  if (is_known_outside_(id)) return Cycle{id, modulus};
  const ExprId least_dividend = least(expr.operands[0]);
  if (least_dividend == kNone) return std::nullopt;
  return Cycle{e_.apply(Op::remainder, {e_.variable(counter_), modulus}), modulus, least_dividend};
}

}  // namespace frag::compiler
