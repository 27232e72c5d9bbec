#include <algorithm>
#include <map>
#include <tuple>

#include "compiler/graph/patterns.hpp"
#include "compiler/graph/solver.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

using Step = Route::Step;

class InspectionPlanner {
 public:
  explicit InspectionPlanner(Graph& graph) : graph_(graph), e_(graph.expressions) {}

  void run() {
    for (Route& route : graph_.routes) {
      for (Step& step : route.steps) {
        if (step.kind == Step::Kind::feed) {
          plan_feed(step);
        } else if (step.kind == Step::Kind::offer || step.kind == Step::Kind::enter) {
          for (const Pattern& pattern : step.patterns) plan(step, pattern);
        }
      }
    }
  }

 private:
  [[nodiscard]] bool has_any(ExprId id) const { return !anys_in(e_, id).empty(); }

  [[nodiscard]] bool has_long_any(ExprId id) const {
    return std::ranges::any_of(anys_in(e_, id), [&](ExprId any) {
      return !e_.as_constant(e_[any].operands[0]) || !e_.as_constant(e_[any].operands[1]);
    });
  }

  /// Whether the values of the index may lie far apart in a way that `Solver` cannot follow, as those of `1 << s` do.
  [[nodiscard]] bool is_sparse(ExprId id) const {
    const Expr& expr = e_[id];
    if (expr.kind != Expr::Kind::operation || !has_any(id)) return false;
    if (expr.is(Op::remainder) && !has_any(expr.operands[1])) return false;
    const bool is_scaling =
        expr.is(Op::multiply) && !std::ranges::all_of(expr.operands, [&](ExprId operand) { return has_any(operand); });
    constexpr Op kFollowed[] = {Op::negate, Op::add, Op::subtract, Op::divide, Op::min, Op::max, Op::abs};
    return (!is_scaling && std::ranges::count(kFollowed, expr.op) == 0) ||
           std::ranges::any_of(expr.operands, [&](ExprId operand) { return is_sparse(operand); });
  }

  /// The indices that use the counter, and those that tell which of their `any`s is meant.
  [[nodiscard]] Pattern keys_for(const Pattern& pattern, VariableId counter) const {
    Pattern keys(pattern.size(), kNone);
    std::set<ExprId> anys;
    for (std::size_t k = 0; k < pattern.size(); ++k) {
      if (!e_.uses_variable(pattern[k], counter) || !is_inspectable(e_, pattern[k])) continue;
      keys[k] = pattern[k];
      anys.merge(anys_in(e_, pattern[k]));
    }
    for (std::size_t k = 0; k < pattern.size(); ++k) {
      const std::set<ExprId> own = anys_in(e_, pattern[k]);
      if (!own.empty() && std::ranges::includes(anys, own) && is_inspectable(e_, pattern[k])) keys[k] = pattern[k];
    }
    return keys;
  }

  static bool is_empty(const Pattern& keys) { return std::ranges::count(keys, kNone) == std::ssize(keys); }

  void plan_feed(Step& step) {
    const Node& node = graph_.nodes[step.node];
    const Access& input = node.inputs[step.access];
    if (input.counter == kNone || Solver(graph_, input.counter, input.members).is_exact(input.indices)) return;
    constexpr int kMostTried = 16;  // Comparing so many members costs less than a table.
    add(step, input.indices, {input.counter, input.members, keys_for(input.indices, input.counter), kMostTried});
  }

  void plan(Step& step, const Pattern& pattern) {
    const Node& node = graph_.nodes[step.node];
    const VariableId counter = node.is_loop() ? graph_.counter_of(node) : kNone;
    const Solver solver(graph_, counter, node.bounds);
    if (is_inspectable(graph_, node) && !solver.is_exact(pattern)) {
      // Over time, a table would grow with the number of steps, where a few offers too many do no harm.
      const bool is_over_time = node.carried_name != kNone;
      const Pattern keys = keys_for(pattern, counter);
      const auto spans_space = [&](ExprId key) { return key != kNone && has_long_any(key); };
      if (!is_over_time || solver.solve(pattern).is_all() || std::ranges::none_of(keys, spans_space))
        return add(step, pattern, {counter, node.bounds, keys, is_over_time ? 16 : 1});
    }
    if (!may_keep_waiting(graph_, node, pattern)) return;
    Pattern keys = pattern;
    const auto is_left_out = [&](ExprId index) {
      return (counter != kNone && e_.uses_variable(index, counter)) || !is_inspectable(e_, index) || !is_sparse(index);
    };
    std::ranges::replace_if(keys, is_left_out, kNone);
    add(step, pattern, {.keys = keys});
  }

  /// The table goes into the outermost block that has all its constants, which is where it lasts longest.
  void add(Step& step, const Pattern& pattern, Inspection inspection) {
    if (is_empty(inspection.keys)) return;
    Pattern used = inspection.keys;
    used.insert(used.end(), {inspection.bounds.first, inspection.bounds.last});
    std::erase(used, kNone);
    for (const ExprId id : used) inspection.constants.merge(e_.variables_in(id));
    inspection.constants.erase(inspection.counter);

    const auto is_held_in = [&](BlockId block) {
      return std::ranges::any_of(inspection.constants,
                                 [&](VariableId id) { return graph_.variables[id].block == block; });
    };
    BlockId block = graph_.nodes[step.node].block;
    while (!is_held_in(block) && graph_.blocks[block].owner != kNone)
      block = graph_.nodes[graph_.blocks[block].owner].block;
    // Inside a space loop, or for one reader's set, each region has constants of its own.
    inspection.is_shared = inspection.constants.empty() || (step.kind != Step::Kind::feed && !is_in_space_loop(block));
    inspection.block = block;
    const auto [entry, is_new] = slots_.try_emplace({block, inspection.counter, used}, graph_.blocks[block].slot_count);
    inspection.slot = entry->second;
    if (is_new) {
      ++graph_.blocks[block].slot_count;
      ++graph_.blocks[block].table_count;
    }
    step.inspections.emplace(pattern, std::move(inspection));
  }

  [[nodiscard]] bool is_in_space_loop(BlockId block) const {
    const NodeId owner = graph_.blocks[block].owner;
    return owner != kNone &&
           (graph_.nodes[owner].spread >= Spread::workers || is_in_space_loop(graph_.nodes[owner].block));
  }

  Graph& graph_;
  const Expressions& e_;
  std::map<std::tuple<BlockId, VariableId, Pattern>, int> slots_;  // Names that are read alike share a table.
};

}  // namespace

void plan_inspections(Graph& graph) { InspectionPlanner(graph).run(); }

}  // namespace frag::compiler
