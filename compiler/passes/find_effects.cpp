#include <algorithm>
#include <utility>

#include "compiler/graph/index_uses.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

/// A plain function with outputs is taken to be there for those.
bool is_effect(const Graph& graph, const Node& fragment) {
  if (fragment.kind != NodeKind::code) return fragment.kind == NodeKind::print;
  const Function& function = graph.functions[fragment.function];
  if (function.is_pure || !function.declaration.is_users_code()) return false;
  return !function.is_plain || std::ranges::all_of(fragment.outputs, [&](const Access& output) {
    return output.slot >= std::ssize(fragment.operands);  // A signal.
  });
}

void mark_effects(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
      if (node->has_effects) continue;
      node->has_effects = node->is_fragment() ? is_effect(graph, *node) : graph.any_inside(*node, &Node::has_effects);
      changed |= node->has_effects;
    }
  }
}

/// Returns whether any is new.
bool add(Positions& known, Positions more) { return (more & ~std::exchange(known, known | more)) != 0; }

/// For each name, the positions along which the `chosen` loops use it.
ByName<Positions> find_positions(const Graph& graph, const IndexUses& uses, bool (*chosen)(const Node&)) {
  ByName<Positions> found(graph.names.size());
  for (const Node& loop : graph.nodes) {
    if (loop.is_loop() && chosen(loop))
      for_each_use(graph, uses, loop, [&](NameId name, Positions positions) { found[name] |= positions; });
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Node& call : graph.nodes) {
      for (const Access& argument : call.outputs) {
        if (argument.parameter == kNone) continue;
        Positions& outer = found[argument.name];
        Positions& inner = found[argument.parameter];
        changed |= add(outer, after_prefix(inner, argument));
        changed |= add(inner, outer >> std::min(argument.indices.size(), kMostPositions - 1));
      }
    }
  }
  return found;
}

bool is_over_space(const Graph& graph, const IndexUses& reads, const ByName<Positions>& times, const Node& loop) {
  bool goes_across = false;
  bool follows_time = false;
  for_each_use(graph, reads, loop, [&](NameId name, Positions positions) {
    goes_across |= times[name] != 0;
    follows_time |= (times[name] & positions) != 0;
  });
  return goes_across && !follows_time;
}

}  // namespace

void find_effects(Graph& graph) {
  mark_effects(graph);
  const IndexUses reads = find_index_uses(graph, /*of_writes=*/false);
  const IndexUses writes = find_index_uses(graph, /*of_writes=*/true);
  const auto watched = find_positions(graph, reads, [](const Node& loop) { return loop.has_effects; });
  const auto times = find_positions(graph, writes, [](const Node& loop) { return loop.carried_name != kNone; });
  for (Node& loop : graph.nodes) {
    loop.is_over_space = loop.is_loop() && loop.has_effects && is_over_space(graph, reads, times, loop);
    if (!loop.is_loop() || loop.has_effects || loop.carried_name == kNone) continue;
    for_each_use(graph, writes, loop,
                 [&](NameId name, Positions positions) { loop.is_watched |= (positions & watched[name]) != 0; });
  }
}

}  // namespace frag::compiler
