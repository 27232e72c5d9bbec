#include "compiler/passes/passes.hpp"
#include "compiler/time_loops/regularity.hpp"

namespace frag::compiler {
namespace {

bool nests(const Graph& graph, const Node& node) {
  return graph.any_inside(node, [&](const Node& inner) {
    return inner.is_loop() || inner.kind == NodeKind::call || (!inner.is_fragment() && nests(graph, inner));
  });
}

bool sets_priorities(const Graph& graph, const Node& node) {
  return graph.any_inside(node, [&](const Node& inner) {
    return inner.kind == NodeKind::gate && (inner.priority != kNone || sets_priorities(graph, inner));
  });
}

bool is_time_loop(const Node& loop) {
  return (loop.kind == NodeKind::while_loop || loop.carried_name != kNone) && loop.spread == Spread::none &&
         loop.role == LoopRole::plain && !loop.descending && !loop.links_levels;
}

}  // namespace

void classify_loops(Graph& graph) {
  const auto urgent = std::ranges::find_if(graph.nodes, [](const Node& node) { return node.priority != kNone; });
  for (const NodeId id : graph.nodes.ids()) {
    Node& loop = graph.nodes[id];
    if (!loop.is_loop()) continue;
    if (is_time_loop(loop))
      loop.time_loop = urgent == graph.nodes.end()
                           ? analyse_time_loop(graph, id)
                           : TimeLoop{"the program has a priority, which a replay would not heed", urgent->span};
    const bool is_over_time = loop.carried_name != kNone || loop.spread == Spread::none;
    loop.is_paced = is_over_time && (loop.has_effects || loop.is_watched);
    if (!nests(graph, loop)) continue;
    // Priorities can choose only among the iterations that are open.
    loop.has_narrow_window =
        loop.kind != NodeKind::for_loop || loop.carried_name != kNone || !sets_priorities(graph, loop);
  }
}

}  // namespace frag::compiler
