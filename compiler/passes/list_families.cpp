#include "compiler/passes/list_families.hpp"

#include <algorithm>

#include "compiler/graph/components.hpp"

namespace frag::compiler {
namespace {

/// Those that some statement writes at `t + 1`, or the like.
ByName<bool> find_names_with_steps(const Graph& graph) {
  std::vector<NameId> names;
  for (const Node& node : graph.nodes) {
    for (const Access& output : node.outputs) {
      const Offset step = output.indices.empty() ? Offset{kNone, 0} : graph.expressions.split_offset(output.indices[0]);
      if (step.base != kNone && step.amount != 0) names.push_back(output.name);
    }
  }
  return reachable(links_through_calls(graph, Towards::both), names);
}

class FamilyFinder {
 public:
  explicit FamilyFinder(const Graph& graph)
      : graph_(graph), e_(graph.expressions), has_steps_(find_names_with_steps(graph)) {}

  [[nodiscard]] std::vector<ListFamily> run() const {
    std::vector<ListFamily> families;
    for (const NodeId id : graph_.nodes.ids()) {
      const Node& gate = graph_.nodes[id];
      for (std::size_t k = 0; gate.kind == NodeKind::gate && k < gate.inputs.size(); ++k) {
        ListFamily family{id, k, nest_of(id, gate.inputs[k])};
        if (!family.nest.empty() && hides_reader(gate, gate.inputs[k], family.picked))
          families.push_back(std::move(family));
      }
    }
    return families;
  }

 private:
  /// Up to the last loop whose counter the input uses. Empty unless the loops form a box that is read whole.
  [[nodiscard]] std::vector<NodeId> nest_of(NodeId id, const Access& input) const {
    const auto is_known = [&](ExprId index) { return is_computable(e_, index); };
    if (input.variable == kNone || input.when != kNone || !std::ranges::all_of(input.indices, is_known)) return {};
    const auto uses = [&](const Pattern& ids, VariableId variable) {
      return std::ranges::any_of(ids, [&](ExprId used) { return e_.uses_variable(used, variable); });
    };
    Pattern bounds;
    const auto is_used = [&](const Access& bound) {
      return uses(input.indices, bound.variable) || uses(bounds, bound.variable);
    };
    std::vector<NodeId> nest;
    bool varies = false;
    while (graph_.nodes[id].block != graph_.names[input.name].block) {
      const Node& owner = graph_.nodes[id = graph_.owner_of(id)];
      if (owner.condition != kNone || std::ranges::any_of(owner.inputs, is_used)) break;
      if (!owner.is_loop()) continue;
      const bool is_indexed = uses(input.indices, graph_.counter_of(owner));
      if (!is_inspectable(graph_, owner) || uses(bounds, graph_.counter_of(owner)) || (varies && !is_indexed)) break;
      varies |= is_indexed;
      nest.push_back(id);
      bounds.insert(bounds.end(), {owner.bounds.first, owner.bounds.last});
    }
    return varies ? nest : std::vector<NodeId>();
  }

  /// Whether something at or under the node reads an element at the value of `list`, and no other index gives the
  /// iteration away, as `j` does in `message[k][j] for k in sources[j]`.
  bool hides_reader(const Node& node, const Access& list, std::vector<NameId>& picked) const {
    const auto uses_list = [&](ExprId id) {
      return id != kNone && e_.uses_variable(id, list.variable) && is_computable(e_, id);
    };
    bool hides = node.kind == NodeKind::call && std::ranges::any_of(node.operands, uses_list);
    for (const Access& access : node.kind == NodeKind::call ? node.outputs : node.inputs) {
      const auto is_shown = [&](ExprId own) {
        return e_.variables_in(own).empty() || std::ranges::count(access.indices, own) > 0;
      };
      if (std::ranges::none_of(access.indices, uses_list) || std::ranges::all_of(list.indices, is_shown)) continue;
      hides = true;
      if (has_steps_[access.name] && uses_list(access.indices[0])) picked.push_back(access.name);
    }
    if (!node.owns_body()) return hides;
    for (const NodeId inner : graph_.blocks[node.body].nodes) hides |= hides_reader(graph_.nodes[inner], list, picked);
    return hides;
  }

  const Graph& graph_;
  const Expressions& e_;
  const ByName<bool> has_steps_;
};

}  // namespace

std::vector<ListFamily> find_list_families(const Graph& graph) { return FamilyFinder(graph).run(); }

}  // namespace frag::compiler
