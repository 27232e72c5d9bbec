#include "compiler/passes/levels.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "compiler/graph/solver.hpp"

namespace frag::compiler {
namespace {

/// Whether a route that takes values from `above` to `below` brings the end of their scope nearer. Going into an
/// iteration of a space loop would only send them to a worker that may not need them.
bool picks_step(const Graph& graph, const Level& above, const Level& below) {
  const Node& node = graph.nodes[above.node];
  const auto has_first = [](const Level& level, const auto& holds) {
    return std::ranges::all_of(level.patterns,
                               [&](const Pattern& pattern) { return !pattern.empty() && holds(pattern[0]); });
  };
  if (!node.is_loop()) {
    const auto is_data = [&](ExprId index) { return is_opaque(graph.expressions, index); };
    return has_first(above, is_data) && has_first(below, std::not_fn(is_data));
  }
  return node.spread == Spread::none || node.spread == Spread::anchors ||
         has_first(below, [&](ExprId index) { return graph.expressions.uses_variable(index, graph.counter_of(node)); });
}

}  // namespace

bool repeats(const Graph& graph, const Pattern& pattern, const Node& loop) {
  return std::ranges::none_of(
      pattern, [&](ExprId index) { return graph.expressions.uses_variable(index, graph.counter_of(loop)); });
}

std::string why_read_from_data(const Graph& graph, VariableId counter) {
  return fmt::format("its index is read from data inside the loop over `{}`", graph.variables[counter].spelling);
}

std::string why_unsolved(const Graph& graph, const Pattern& pattern, const Node& loop) {
  const VariableId counter = graph.counter_of(loop);
  Pattern varying = pattern;
  std::erase_if(varying, [&](ExprId index) { return !graph.expressions.uses_variable(index, counter); });
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(varying, [&](ExprId index) { return holds(index); });
  };
  const bool can_list = is_inspectable(graph, loop);
  const bool is_narrowed = any([&](ExprId index) {
    return is_invertible(graph.expressions, index, counter) || (can_list && is_inspectable(graph.expressions, index));
  });
  // `x[j % 2][next[j]]` would go to half of all iterations. Those of a loop over time are few at any moment.
  const bool is_hidden = any([&](ExprId index) { return is_opaque(graph.expressions, index); }) &&
                         loop.carried_name == kNone && !Solver(graph, counter, loop.bounds).solve(pattern).is_point;
  if (varying.empty() || (is_narrowed && !is_hidden)) return {};
  if (any([&](ExprId index) { return has_read(graph.expressions, index); })) return why_read_from_data(graph, counter);
  return fmt::format("its index cannot be solved for `{}`", graph.variables[counter].spelling);
}

std::size_t level_to_keep_at(const Graph& graph, const std::vector<Level>& levels) {
  std::size_t chosen = levels.size() - 1;
  for (std::size_t k = chosen; k > 0; --k) {
    const Node& node = graph.nodes[levels[k].node];
    const auto is_solved = [&](const Pattern& pattern) {
      return !repeats(graph, pattern, node) && why_unsolved(graph, pattern, node).empty();
    };
    if (node.is_loop() && !std::ranges::all_of(levels[k - 1].patterns, is_solved)) break;
    // A step that does not read them, as with `if t % 100 == 0`, need not keep them.
    const bool is_next_gate = !node.is_loop() && node.share == Share::team && chosen == k && k + 1 < levels.size();
    if (picks_step(graph, levels[k], levels[k - 1]) || is_next_gate) chosen = k - 1;
  }
  return chosen;
}

void find_columns(const Graph& graph, const Node& loop, const Level& inside, Keeping& keeping) {
  if (keeping.position != kNone || loop.spread == Spread::none || inside.patterns.empty()) return;
  const Pattern& pattern = *inside.patterns.begin();
  const auto column = std::ranges::find_if(
      pattern, [&](ExprId index) { return graph.expressions.uses_variable(index, graph.counter_of(loop)); });
  const Bounds& range = loop.spread_over;
  if (column == pattern.end() || !is_computable(graph.expressions, range.first) ||
      !is_computable(graph.expressions, range.last))
    return;
  keeping.position = static_cast<int>(column - pattern.begin());
  keeping.columns = range;
}

}  // namespace frag::compiler
