#include "compiler/passes/distances.hpp"

#include <algorithm>

#include "compiler/graph/patterns.hpp"

namespace frag::compiler {
namespace {

bool falls_with(const Expressions& expressions, ExprId id, VariableId counter) {
  const Expr& expr = expressions[id];
  const int operand = operand_towards(expressions, id, counter);
  if (operand == kNone) return false;
  const bool flips = expr.is(Op::negate) || (expr.is(Op::subtract) && operand == 1);
  return flips != falls_with(expressions, expr.operands[operand], counter);
}

/// A number that divides every value of the expression.
std::int64_t stride_of(const Expressions& expressions, ExprId id) {
  const Expr& expr = expressions[id];
  if (!expr.is(Op::multiply)) return 1;
  const auto factor = [&](int k) { return expressions.as_constant(expr.operands[k]).value_or(1); };
  return std::max({factor(0), factor(1), std::int64_t{1}});
}

bool wraps_around(const Expressions& expressions, ExprId id, VariableId counter) {
  return expressions[id].is(Op::remainder) && expressions.uses_variable(expressions[id].operands[0], counter);
}

}  // namespace

Distance distance(const Expressions& expressions, const Elements& write, const Elements& read, VariableId counter) {
  const std::size_t common = std::min(write.pattern.size(), read.pattern.size());
  if ((!write.open_ended && read.pattern.size() > common) || (!read.open_ended && write.pattern.size() > common)) {
    return Distance::never;
  }
  Distance result = Distance::unknown;
  bool same_inner_range = false;  // As in `i * n + j`; but `k + 1 .. n` overlaps itself from one `k` to the next.
  bool wraps = false;
  for (std::size_t k = 0; k < common; ++k) {
    const Offset w = expressions.split_offset(write.pattern[k]);
    const Offset r = expressions.split_offset(read.pattern[k]);
    if (w.base != r.base) {
      wraps |=
          wraps_around(expressions, write.pattern[k], counter) || wraps_around(expressions, read.pattern[k], counter);
      continue;
    }
    const bool varies = w.base != kNone && expressions.uses_variable(w.base, counter);
    if (w.base != kNone && (w.amount - r.amount) % stride_of(expressions, w.base) != 0) return Distance::never;
    if (w.base != kNone && !expressions.is_exact(w.base)) {
      same_inner_range |= varies && w.amount == r.amount;
    } else if (w.amount == r.amount) {
      if (varies) result = Distance::same;
    } else if (!varies) {
      return Distance::never;
    } else if (result == Distance::unknown) {
      result = (w.amount > r.amount) != falls_with(expressions, w.base, counter) ? Distance::later : Distance::earlier;
    }
  }
  if (result != Distance::unknown) return result;
  if (same_inner_range) return Distance::same;
  return wraps ? Distance::around : Distance::unknown;
}

Stepping stepping(const Graph& graph, const Elements& write, const Elements& read, VariableId counter) {
  if (write.chain == kNone || write.chain != read.chain || write.from_step != read.from_step) return Stepping::none;
  const auto step = write.pattern.end() - static_cast<std::ptrdiff_t>(write.from_step);
  const Offset w = graph.expressions.split_offset(*step);
  const Offset r = graph.expressions.split_offset(read.pattern[read.pattern.size() - read.from_step]);
  const auto has_counter = [&](ExprId index) { return graph.expressions.uses_variable(index, counter); };
  if (w.base != r.base || has_counter(*step)) return Stepping::none;  // `3 * t + stage` is one chain through both.
  if (std::any_of(write.pattern.begin(), step, has_counter)) return Stepping::in_step;
  const bool is_later = graph.nodes[write.chain].descending ? w.amount < r.amount : w.amount > r.amount;
  return is_later ? Stepping::later_step : Stepping::step_first;
}

}  // namespace frag::compiler
