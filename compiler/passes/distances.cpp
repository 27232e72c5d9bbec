#include "compiler/passes/distances.hpp"

#include <algorithm>
#include <cmath>
#include <map>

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

/// Equal but for the numbers of their `any`s, which depend on the other indices.
bool are_alike(const Expressions& expressions, ExprId a, ExprId b) {
  if (a == b || a == kNone || b == kNone || expressions.is_exact(a)) return a == b;
  const Expr& x = expressions[a];
  const Expr& y = expressions[b];
  return x.kind == y.kind && x.op == y.op && (x.id == y.id || x.kind == Expr::Kind::any) &&
         std::ranges::equal(x.operands, y.operands, [&](ExprId p, ExprId q) { return are_alike(expressions, p, q); });
}

/// Judges each index by itself, which takes no more than that it rises or falls with the counter.
Distance compare_offsets(const Expressions& expressions, const Elements& write, const Elements& read,
                         VariableId counter) {
  const std::size_t common = std::min(write.pattern.size(), read.pattern.size());
  Distance result = Distance::unknown;
  bool same_inner_range = false;  // As in `i * n + j`; but `k + 1 .. n` overlaps itself from one `k` to the next.
  bool wraps = false;
  for (std::size_t k = 0; k < common; ++k) {
    const Offset w = expressions.split_offset(write.pattern[k]);
    const Offset r = expressions.split_offset(read.pattern[k]);
    if (!are_alike(expressions, w.base, r.base)) {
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

/// Linear equations for how far the loop's counter, and those inside it, advance from a write to a read. Outer counters
/// stand still. A flattened index such as `i * n + j` gives an equation for each stride, as `[i][j]` would.
class DistanceEquations {
 public:
  DistanceEquations(const Graph& graph, VariableId counter) : graph_(graph), counter_(counter) {}

  /// Adds nothing unless both are linear in the counters, with the same coefficients.
  void add_index(ExprId write, ExprId read) {
    is_linear_ = true;
    Polynomial difference = expand(write);
    std::map<Product, Equation> by_stride{{{}, {}}};
    for (const auto& [product, coefficient] : difference) {
      if (product.size() > 1 && product[1] < 0) return;
      for (std::size_t k = 0; k < product.size(); ++k) {
        Product stride = product;
        stride.erase(stride.begin() + static_cast<std::ptrdiff_t>(k));
        if (product[k] < 0) by_stride[stride][product[k]] = coefficient;
        if (product[0] >= 0 && is_outer_counter(ExprId(product[k]))) by_stride.try_emplace(stride);
      }
    }
    add_multiple(difference, -1, expand(read));
    const auto is_stride = [&](const auto& term) { return by_stride.contains(term.first); };
    if (!is_linear_ || !std::ranges::all_of(difference, is_stride)) return;
    may_change_rows_ |= by_stride.size() > 1 && !difference.empty();
    for (const auto& [stride, amount] : difference) by_stride[stride][kRightSide] = amount;
    for (const auto& [stride, equation] : by_stride) eliminate(equation);
  }

  /// Empty if the equations leave it open.
  [[nodiscard]] std::optional<Distance> solve() const {
    if (by_first_unknown_.contains(kRightSide)) return Distance::never;
    if (!by_first_unknown_.contains(kCounter)) return std::nullopt;
    const Equation& last = by_first_unknown_.at(kCounter);
    if (!last.contains(kRightSide)) return may_change_rows_ ? std::nullopt : std::optional(Distance::same);
    const double steps = last.at(kRightSide) / last.at(kCounter);
    if (steps != std::floor(steps)) return Distance::never;
    return steps > 0 ? Distance::later : Distance::earlier;
  }

 private:
  // A factor is the number of an expression that stands still, or an unknown: `kCounter - k` is `any` number `k`.
  static constexpr int kCounter = -1;
  static constexpr int kRightSide = 0;
  using Product = std::vector<int>;              // Sorted.
  using Polynomial = std::map<Product, double>;  // Whole numbers, in a type that cannot overflow.
  using Equation = std::map<int, double>;

  template <class Terms>
  static void add_multiple(Terms& sum, double factor, const Terms& terms) {
    for (const auto& [key, coefficient] : terms) {
      if ((sum[key] += factor * coefficient) == 0) sum.erase(key);
    }
  }

  [[nodiscard]] bool is_outer_counter(ExprId id) const {
    const VariableId variable = graph_.expressions[id].variable();
    const NodeId owner = variable == kNone ? kNone : graph_.blocks[graph_.variables[variable].block].owner;
    return owner != kNone && graph_.nodes[owner].is_loop();
  }

  int factor_of(ExprId id) {
    const Expressions& e = graph_.expressions;
    if (e[id].is(counter_)) return kCounter;
    if (e[id].kind == Expr::Kind::any && e[id].id != 0) return kCounter - e[id].id;
    is_linear_ &= e.is_exact(id) && !e.uses_variable(id, counter_);
    return static_cast<int>(id.number());
  }

  Polynomial expand(ExprId id) {
    constexpr std::int64_t kLeastStride = 16;  // From here on, a constant counts as a size like `n`.
    constexpr std::size_t kMostTerms = 16;
    const Expr& expr = graph_.expressions[id];
    Polynomial result;
    if (const auto value = graph_.expressions.as_constant(id); value && *value < kLeastStride) {
      add_multiple(result, static_cast<double>(*value), {{{}, 1}});
    } else if (expr.is(Op::add) || expr.is(Op::subtract) || expr.is(Op::negate)) {
      if (!expr.is(Op::negate)) result = expand(expr.operands[0]);
      add_multiple(result, expr.is(Op::add) ? 1 : -1, expand(expr.operands.back()));
    } else if (expr.is(Op::multiply)) {
      const Polynomial right = expand(expr.operands[1]);
      for (const auto& [a, x] : expand(expr.operands[0])) {
        for (const auto& [b, y] : right) {
          Product product;
          std::ranges::merge(a, b, std::back_inserter(product));
          add_multiple(result, x, {{product, y}});
        }
      }
    } else {
      result[{factor_of(id)}] = 1;
    }
    is_linear_ &= result.size() <= kMostTerms;
    return is_linear_ ? result : Polynomial{};
  }

  /// A step of Gaussian elimination, in which the inner counters go first.
  void eliminate(Equation equation) {
    while (!equation.empty()) {
      const auto [unknown, coefficient] = *equation.begin();
      const auto [pivot, is_new] = by_first_unknown_.try_emplace(unknown, equation);
      if (is_new) return;
      for (auto& term : equation) term.second *= pivot->second.at(unknown);
      add_multiple(equation, -coefficient, pivot->second);
      equation.erase(unknown);
    }
  }

  const Graph& graph_;
  VariableId counter_;
  std::map<int, Equation> by_first_unknown_;
  bool is_linear_ = true;         // Of the index at hand.
  bool may_change_rows_ = false;  // Where `j` is 0, `i * n + j - 1` is the end of the row before.
};

}  // namespace

Distance distance(const Graph& graph, const Elements& write, const Elements& read, VariableId counter) {
  const std::size_t common = std::min(write.pattern.size(), read.pattern.size());
  if ((!write.open_ended && read.pattern.size() > common) || (!read.open_ended && write.pattern.size() > common)) {
    return Distance::never;
  }
  const Distance guess = compare_offsets(graph.expressions, write, read, counter);
  if (guess == Distance::never) return guess;
  DistanceEquations equations(graph, counter);
  for (std::size_t k = 0; k < common; ++k) equations.add_index(write.pattern[k], read.pattern[k]);
  return equations.solve().value_or(guess);
}

Stepping stepping(const Graph& graph, const Elements& write, const Elements& read, VariableId counter) {
  if (write.chain == kNone || write.chain != read.chain || write.from_step != read.from_step) return Stepping::none;
  const auto step = write.pattern.end() - static_cast<std::ptrdiff_t>(write.from_step);
  const Offset w = graph.expressions.split_offset(*step);
  const Offset r = graph.expressions.split_offset(read.pattern[read.pattern.size() - read.from_step]);
  const auto has_counter = [&](ExprId index) { return graph.expressions.uses_variable(index, counter); };
  if (!are_alike(graph.expressions, w.base, r.base)) return Stepping::none;
  if (has_counter(*step)) return Stepping::none;  // `3 * t + stage` is one chain through both.
  if (std::any_of(write.pattern.begin(), step, has_counter)) return Stepping::in_step;
  const bool is_later = graph.nodes[write.chain].descending ? w.amount < r.amount : w.amount > r.amount;
  return is_later ? Stepping::later_step : Stepping::step_first;
}

}  // namespace frag::compiler
