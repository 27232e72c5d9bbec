#include <algorithm>
#include <set>

#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

/// What the fragments under a node ask of the workers. Merging only ever adds to it.
struct Needs {
  bool free_code = false;     ///< Some code may run on any rank.
  bool moves_values = false;  ///< Built-in fragments, which go wherever the rest goes.
  bool prints = false;
  bool has_loop = false;
  bool spreads = false;
  bool recurses = false;
  ExprId rank = kNone;     ///< The constant locator of some code.
  bool scattered = false;  ///< Locators that vary or differ.
  bool ties_work = false;  ///< Something is located that is no effect on rank 0.

  void locate(const Expressions& expressions, ExprId locator) {
    scattered |= !expressions.as_constant(locator) || (rank != kNone && rank != locator);
    if (rank == kNone) rank = locator;
  }

  void merge(const Expressions& expressions, const Needs& other) {
    free_code |= other.free_code;
    moves_values |= other.moves_values;
    prints |= other.prints;
    has_loop |= other.has_loop;
    spreads |= other.spreads;
    recurses |= other.recurses;
    scattered |= other.scattered;
    ties_work |= other.ties_work;
    if (other.rank != kNone) locate(expressions, other.rank);
  }

  [[nodiscard]] bool only_prints() const { return prints && !free_code && !moves_values && rank == kNone; }
  /// Whether its fragments could not all follow the node to one worker, or to one worker of their rank.
  [[nodiscard]] bool is_mixed() const { return prints || scattered || (rank != kNone && free_code); }

  friend bool operator==(const Needs&, const Needs&) = default;
};

/// What a condition asks of the variables that are not of the `inner` blocks, and then `rest`.
ExprId outer_terms(Graph& graph, ExprId condition, const std::set<BlockId>& inner, ExprId rest) {
  Expressions& e = graph.expressions;
  if (const Expr& expr = e[condition]; expr.is(Op::logical_and))
    return outer_terms(graph, expr.operands[0], inner, outer_terms(graph, expr.operands[1], inner, rest));
  const auto is_inner = [&](VariableId variable) { return inner.contains(graph.variables[variable].block); };
  if (std::ranges::any_of(e.variables_in(condition), is_inner)) return rest;
  return rest == e.integer(1) ? condition : e.apply(Op::logical_and, {condition, rest});
}

/// A condition on what is known outside the node and the `inner` blocks. It holds if the node comes to an effect.
ExprId may_have_effects(Graph& graph, const Node& node, std::set<BlockId> inner = {}) {
  const ExprId always = graph.expressions.integer(1);
  if (!node.owns_body()) return always;
  inner.insert(node.body);
  ExprId any = kNone;
  for (const NodeId id : graph.blocks[node.body].nodes) {
    if (!graph.nodes[id].has_effects || any == always) continue;
    const ExprId one = may_have_effects(graph, graph.nodes[id], inner);
    any = any == kNone || one == always ? one : graph.expressions.apply(Op::logical_or, {any, one});
  }
  return node.condition == kNone ? any : outer_terms(graph, node.condition, inner, any);
}

class Placer {
 public:
  explicit Placer(Graph& graph) : graph_(graph), subs_(graph.subs.size()) {
    for (const Node& node : graph.nodes) written_locators_.push_back(node.locator);
  }

  void run() {
    // Recursive subs see each other's needs only in a later round.
    for (bool changed = true; changed;) {
      changed = false;
      for (const SubId sub : graph_.callees_first) {
        Needs needs = subs_[sub];
        needs.merge(graph_.expressions, place_block(graph_.subs[sub].body));
        changed |= needs != subs_[sub];
        subs_[sub] = needs;
      }
    }
  }

 private:
  Needs place_block(BlockId block) {
    Needs needs;
    for (const NodeId node : graph_.blocks[block].nodes) {
      graph_.nodes[node].locator = written_locators_[node];
      Node& placed = graph_.nodes[node];
      needs.merge(graph_.expressions, placed.is_fragment() ? place_fragment(placed) : place_control(placed));
    }
    return needs;
  }

  Needs place_fragment(Node& node) {
    Needs needs;
    node.share = Share::anchor;
    if (node.kind == NodeKind::print) {
      node.share = Share::first_worker;
      node.locator = kNone;
      node.prints = needs.prints = true;
      return needs;
    }
    if (node.locator == kNone && node.function != kNone && !graph_.functions[node.function].is_pure) {
      node.locator = graph_.expressions.integer(0);
    }
    if (node.locator != kNone) {
      needs.locate(graph_.expressions, node.locator);
      needs.ties_work = !node.has_effects || node.locator != graph_.expressions.integer(0);
    } else {
      const bool is_built_in = node.function == kNone || graph_.shared_step(node) != nullptr;
      (is_built_in ? needs.moves_values : needs.free_code) = true;
      node.movable = node.kind == NodeKind::code && graph_.functions[node.function].declaration.is_users_code();
    }
    return needs;
  }

  /// Whether the loop touches other names besides the one that chains its iterations.
  [[nodiscard]] bool touches_more_than_its_chain(const Node& loop) const {
    const auto is_other = [&](const Access& access) {
      return access.name != loop.carried_name && !access.indices.empty();
    };
    return graph_.any_inside(loop, [&](const Node& node) {
      return std::ranges::any_of(node.inputs, is_other) || std::ranges::any_of(node.outputs, is_other);
    });
  }

  void spread_loop(Node& loop, const Needs& body) {
    // A chain is spread only if nothing inside it can be: as the outermost of a nest of chains, or to stay beside
    // the arrays that it walks along.
    const bool spread = loop.carried_name == kNone ||
                        (!body.spreads && (body.has_loop || (loop.aligned && touches_more_than_its_chain(loop))));
    loop.spread = Spread::none;
    loop.may_have_effects = kNone;
    if (!spread || body.only_prints() || (body.spreads && !loop.is_axis && is_short(graph_, loop))) return;
    loop.spread_over = loop.aligned.value_or(loop.bounds);
    // A loop of output over steps or cases leaves the workers to the loops inside, which then stay with their data.
    if (body.is_mixed() && (body.ties_work || (body.spreads && !loop.is_over_space))) {
      loop.spread = Spread::anchors;
      return;
    }
    loop.spread = body.spreads ? Spread::subteams : Spread::workers;
    if (body.is_mixed()) loop.may_have_effects = may_have_effects(graph_, loop);
  }

  Needs place_control(Node& node) {
    Needs needs = node.kind == NodeKind::call ? subs_[node.sub] : place_block(node.body);
    const bool is_users_loop = node.is_loop() && node.role != LoopRole::ranks;  // Such steps travel by themselves.
    if (node.kind == NodeKind::for_loop && is_users_loop) spread_loop(node, needs);
    needs.has_loop |= is_users_loop;
    needs.spreads |= node.spread != Spread::none;
    needs.recurses |= node.recursive;
    node.prints = needs.prints;
    node.movable = needs.recurses && (node.recursive || node.is_loop()) && !needs.prints && needs.rank == kNone;
    if (node.kind == NodeKind::test) {  // Every worker that runs the loop must learn where it ends.
      node.share = Share::team;
      return needs;
    }

    bool located_here = false;
    if (node.locator != kNone) {
      located_here = needs.rank == kNone && !needs.prints;
      needs.free_code = false;
      needs.ties_work = true;
      needs.locate(graph_.expressions, node.locator);
    }
    if (located_here || !needs.is_mixed()) {
      node.locator = located_here ? node.locator : needs.rank;
      if (!needs.spreads) {
        node.share = Share::anchor;
      } else {
        node.share = node.locator == kNone ? Share::team : Share::located_rank;
      }
    } else if (needs.only_prints()) {
      node.share = Share::first_worker;
    } else {
      node.share = needs.rank == kNone && !needs.spreads ? Share::printing : Share::team;
    }
    return needs;
  }

  Graph& graph_;
  IdVector<SubId, Needs> subs_;
  IdVector<NodeId, ExprId> written_locators_;
};

/// A gate between a `while` and its test decides for the whole loop too.
void widen_gates_around_tests(Graph& graph) {
  for (const Node& test : graph.nodes) {
    if (test.kind != NodeKind::test) continue;
    for (Node* gate = &graph.nodes[graph.blocks[test.block].owner]; !gate->is_loop();
         gate = &graph.nodes[graph.blocks[gate->block].owner]) {
      gate->share = Share::team;
      gate->locator = kNone;
    }
  }
}

}  // namespace

void place(Graph& graph) {
  Placer(graph).run();
  widen_gates_around_tests(graph);
}

}  // namespace frag::compiler
