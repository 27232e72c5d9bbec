#include "compiler/passes/demands.hpp"

#include <algorithm>

namespace frag::compiler {
namespace {

class DemandFinder {
 public:
  explicit DemandFinder(Graph& graph) : graph_(graph), e_(graph.expressions), subs_(graph.subs.size()) {}

  std::map<NodeId, Demands> run() && {
    for (const SubId sub : graph_.callees_first) subs_[sub] = of_block(graph_.subs[sub].body);
    return std::move(loops_);
  }

 private:
  /// Those that every node has.
  Demands of_block(BlockId block) {
    std::optional<Demands> common;
    for (const NodeId id : graph_.blocks[block].nodes) {
      Demands own = of_node(id);
      if (common) {
        std::erase_if(own, [&](const auto& demand) { return !common->contains(demand.first); });
        for (auto& [element, when] : own) when = either(when, common->at(element));
      }
      common = std::move(own);
    }
    return common.value_or(Demands{});
  }

  ExprId either(ExprId a, ExprId b) {
    if (a == kNone || b == kNone) return kNone;
    return a == b ? a : e_.apply(Op::logical_or, {a, b});
  }

  Demands of_node(NodeId id) {
    const Node& node = graph_.nodes[id];
    if (node.is_fragment()) return {};
    Demands demands;
    const Demands inner = node.kind == NodeKind::call ? subs_[node.sub] : of_block(node.body);
    // A gate's signal, or a `while`'s result, may be wanted sooner.
    const bool has_result = node.kind != NodeKind::call && !node.outputs.empty();
    if (!has_result && !node.recursive && node.condition == kNone) {
      for (const auto& [element, when] : inner) add_lifted(node, element, when, demands);
    }
    if (node.kind == NodeKind::for_loop && !demands.empty()) loops_[id] = demands;
    for (const Access& input : node.inputs) {
      if (node.kind == NodeKind::gate && input.variable != kNone) demands[{input.name, input.indices}] = input.when;
    }
    return demands;
  }

  void add_lifted(const Node& owner, const Element& element, ExprId when, Demands& demands) {
    constexpr std::size_t kMostDemands = 16;
    const std::optional<Element> outer = lift_element(graph_, element, owner);
    if (!outer || demands.size() == kMostDemands) return;
    if (when != kNone) {
      when = (owner.kind == NodeKind::call ? lift_through_call(graph_, {when}, owner, owner.outputs[0])
                                           : lift(graph_, {when}, owner))
                 .back();
    }
    if (owner.is_loop()) {
      const ExprId has_iterations = e_.apply(Op::less_equal, {owner.bounds.first, owner.bounds.last});
      when = when == kNone ? has_iterations : e_.apply(Op::logical_and, {has_iterations, when});
    }
    const auto is_known = [&](ExprId id) { return id == kNone || is_computable(e_, id); };
    if (is_known(when) && std::ranges::all_of(outer->indices, is_known)) demands.emplace(*outer, when);
  }

  Graph& graph_;
  Expressions& e_;
  IdVector<SubId, Demands> subs_;
  std::map<NodeId, Demands> loops_;
};

}  // namespace

std::map<NodeId, Demands> find_demands(Graph& graph) { return DemandFinder(graph).run(); }

}  // namespace frag::compiler
