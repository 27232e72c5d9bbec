#include "compiler/graph/patterns.hpp"
#include "compiler/graph/solver.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

/// What a loop's step has compared or solved for, the route inside need not look at again.
void find_given(Graph& graph) {
  std::set<RouteId> reached;
  const auto add = [&](RouteId route, const std::optional<Pattern>& more) {
    std::optional<Pattern>& given = graph.routes[route].given;
    if (reached.insert(route).second) given = more;
    if (!given || !more || given->size() != more->size()) return given.reset();
    std::ranges::transform(*given, *more, given->begin(), [](ExprId a, ExprId b) { return a == b ? a : kNone; });
  };
  for (const Route& route : graph.routes) {
    for (const Route::Step& step : route.steps) {
      if (step.kind == Route::Step::Kind::offer) {
        const Solver solver(graph, graph.counter_of(graph.nodes[step.node]), graph.nodes[step.node].bounds);
        for (const Pattern& pattern : step.patterns) add(step.route, solver.certain_part(pattern));
      } else if (step.route != kNone) {
        add(step.route, std::nullopt);
      }
    }
  }
}

void find_final_steps(const Graph& graph, Route& route) {
  constexpr std::size_t kMostCompared = 32;
  const Expressions& e = graph.expressions;
  const auto may_be_equal = [&](ExprId a, ExprId b) {
    const Offset left = e.split_offset(a);
    const Offset right = e.split_offset(b);
    return left.base != right.base || left.amount == right.amount || !is_computable(e, a);
  };
  std::vector<const Access*> later;
  for (auto step = route.steps.rbegin(); step != route.steps.rend() && later.size() < kMostCompared; ++step) {
    if (step->kind != Route::Step::Kind::feed) return;
    const Access& input = graph.nodes[step->node].inputs[step->access];
    if (input.counter != kNone) return;
    step->is_final = std::ranges::none_of(
        later, [&](const Access* other) { return std::ranges::equal(input.indices, other->indices, may_be_equal); });
    later.push_back(&input);
  }
}

}  // namespace

void shorten_routes(Graph& graph) {
  find_given(graph);
  for (Route& route : graph.routes) find_final_steps(graph, route);
}

}  // namespace frag::compiler
