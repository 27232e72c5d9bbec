#include <algorithm>
#include <utility>

#include "compiler/graph/components.hpp"
#include "compiler/graph/patterns.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

/// Whether a name is stored, or is a parameter for which some call passes a stored one.
ByName<bool> find_possibly_stored(const Graph& graph) {
  std::vector<NameId> stored;
  for (const NameId name : graph.names.ids()) {
    if (graph.uses[name].stored_in_scope) stored.push_back(name);
  }
  return reachable(links_through_calls(graph, Towards::parameters), stored);
}

/// A hint must never be the reason that a run fails.
bool is_computable(const Expressions& e, const Hint& hint) {
  return (hint.readers == kNone || is_computable(e, hint.readers)) &&
         std::ranges::all_of(hint.target.indices, [&](ExprId index) { return is_computable(e, index); });
}

/// The outermost loop around `node` in whose every iteration the hint names the same element, or `node`. The other
/// iterations are likely to read that element too.
NodeId owner_for(Graph& graph, NodeId node, const Hint& hint) {
  NodeId chosen = node;
  for (BlockId block = graph.nodes[node].block;
       hint.readers == kNone && block != graph.names[hint.target.name].block;) {
    const NodeId id = graph.blocks[block].owner;
    const Node& owner = graph.nodes[id];
    const bool is_choice = owner.kind == NodeKind::gate && owner.condition != kNone;
    if (is_choice || lift(graph, hint.target.indices, owner) != hint.target.indices) break;
    if (owner.is_loop()) chosen = id;
    block = owner.block;
  }
  return chosen;
}

}  // namespace

void place_hints(Graph& graph) {
  const ByName<bool> stored = find_possibly_stored(graph);
  for (const NodeId node : graph.nodes.ids()) {
    for (Hint& hint : std::exchange(graph.nodes[node].hints, {})) {
      if (!stored[hint.target.name] || !is_computable(graph.expressions, hint)) continue;
      graph.nodes[owner_for(graph, node, hint)].hints.push_back(std::move(hint));
    }
  }
}

}  // namespace frag::compiler
