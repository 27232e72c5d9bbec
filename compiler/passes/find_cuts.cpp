#include <algorithm>

#include "compiler/passes/passes.hpp"
#include "compiler/time_loops/growth.hpp"

namespace frag::compiler {
namespace {

using Sharing = lang::SharedStep::Kind;

/// Whether some node under a block has a property, looking through calls.
class Search {
 public:
  Search(const Graph& graph, const std::function<bool(const Node&)>& has) : holds_(graph.blocks.size()) {
    // A recursive sub learns of itself only in a later round.
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const SubId sub : graph.callees_first) has_changed |= update(graph, graph.subs[sub].body, has);
    }
  }

  [[nodiscard]] bool inside(const Node& node) const { return !node.is_fragment() && holds_[node.body]; }

 private:
  bool update(const Graph& graph, BlockId block, const std::function<bool(const Node&)>& has) {
    bool has_changed = false;
    for (const NodeId id : graph.blocks[block].nodes) {
      const Node& node = graph.nodes[id];
      if (node.owns_body()) has_changed |= update(graph, node.body, has);
      if (holds_[block] || !(has(node) || inside(node))) continue;
      holds_[block] = has_changed = true;
    }
    return has_changed;
  }

  IdVector<BlockId, bool> holds_;
};

bool runs_forwards(const Node& node) { return node.is_loop() && node.role == LoopRole::plain && !node.descending; }
bool is_chain(const Node& node) {
  return runs_forwards(node) && (node.kind == NodeKind::while_loop || node.carried_name != kNone);
}

class Cutter {
 public:
  explicit Cutter(Graph& graph)
      : graph_(graph),
        chains_(graph, is_chain),
        members_(
            graph,
            [](const Node& node) { return node.movable && !node.is_fragment() && !node.is_loop() && !node.recursive; }),
        changes_(graph, [&](const Node& node) { return graph.accumulates(node); }),
        moving_changes_(graph, [&](const Node& node) { return node.movable && changes_.inside(node); }) {}

  void run() {
    const BlockId main = graph_.subs[graph_.main].body;
    // A chain that is spread is most often one over space, such as a scan. But it may be all that the program has.
    if (!mark(main, {}) && !mark(main, {.takes_spread_chains = true}))
      return refuse({}, "it has no loop over time steps, other than in a recursion or under a `place`");
    mark(main, {.takes_readers = true});
    for (const Node& node : graph_.nodes) {
      if (graph_.is_instance(node)) refuse(node.span, "its instances keep their state in C++");
    }
  }

 private:
  struct Choice {
    bool takes_spread_chains = false;
    bool takes_readers = false;  ///< Later loops over the steps, so that what they have read need not be kept.

    auto operator<=>(const Choice&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  void refuse(std::optional<Span> span, std::string why) {
    if (!graph_.why_uncut) graph_.why_uncut = Obstacle{std::move(why), span};
  }

  /// Returns whether the block has a cut loop.
  bool mark(BlockId block, Choice choice) {
    const auto [known, is_new] = marked_.try_emplace({block, choice}, false);
    if (!is_new) return known->second;
    for (const NodeId id : graph_.blocks[block].nodes) {
      Node& node = graph_.nodes[id];
      if (node.is_fragment() || node.recursive || node.map != kNone || (node.movable && !node.is_loop())) continue;
      if (!(node.is_loop() ? mark_loop(node, choice) : mark(node.body, choice))) continue;
      known->second = true;
      if (!choice.takes_readers) mark_variable(block, node);
    }
    return known->second;
  }

  void note_time_loop(const Node& loop) {
    carried_.insert(loop.carried_name);
    (void)graph_.expressions.contains(loop.bounds.last, [&](const Expr& part) {
      if (part.kind == Expr::Kind::parameter || part.kind == Expr::Kind::variable) ends_.emplace(part.kind, part.id);
      return false;
    });
  }

  /// A cut would keep the end of a reduction from growing. So that is left whole if its terms are a mere history.
  [[nodiscard]] bool reads_steps(const Node& loop) const {
    const bool ends_alike = graph_.expressions.contains(loop.bounds.last, [&](const Expr& part) {
      return ends_.contains({part.kind, part.id});
    });
    if (loop.role == LoopRole::reduction) {
      return ends_alike && graph_.any_inside(loop, [&](const Node& fold) {
        return fold.kind == NodeKind::fold && carried_.contains(fold.inputs.front().name);
      });
    }
    return runs_forwards(loop) && (ends_alike || (loop.has_effects && loop.spread <= Spread::anchors));
  }

  bool mark_loop(Node& loop, Choice choice) {
    CutFacts& cut = loop.cut;
    if (cut.is_cut && !cut.is_ensemble && choice.takes_readers) note_time_loop(loop);
    if (!cut.is_cut && choice.takes_readers)
      return cut.is_cut = reads_steps(loop) && !changes_.inside(loop) && !members_.inside(loop);
    if (cut.is_cut || !runs_forwards(loop)) return cut.is_cut;
    const bool is_spread = loop.spread != Spread::none;
    cut.is_ensemble = is_spread && !is_chain(loop) && members_.inside(loop) && !is_inside_cut_;
    if (!cut.is_ensemble && (!is_spread || is_chain(loop)) && chains_.inside(loop)) {
      const bool was_inside = std::exchange(is_inside_cut_, true);
      cut.nests = mark(loop.body, {.takes_spread_chains = is_spread && loop.spread == Spread::workers});
      is_inside_cut_ = was_inside;
    }
    cut.is_cut = cut.is_ensemble || cut.nests || (is_chain(loop) && (!is_spread || choice.takes_spread_chains));
    return cut.is_cut;
  }

  /// For a statement with a cut loop, which may be the body of a shared variable.
  void mark_variable(BlockId block, const Node& body) {
    for (const NodeId id : graph_.blocks[block].nodes) {
      Node& node = graph_.nodes[id];
      const lang::SharedStep* const step = graph_.shared_step(node);
      if (step == nullptr || (step->kind != Sharing::create && step->kind != Sharing::await_ranks)) continue;
      node.is_around_cut = true;
      if (step->variable != lang::Passing::accumulator && step->variable != lang::Passing::monotonic)
        refuse(node.span, "a `state` or a `table` around its time loop depends on the ranks");
      if (has_moving_changes(body.body))
        refuse(node.span, "a recursion or an ensemble in its time loop changes this variable");
    }
  }

  /// In a cut loop, other than an ensemble's own members.
  [[nodiscard]] bool has_moving_changes(BlockId block) const {
    return std::ranges::any_of(graph_.blocks[block].nodes, [&](NodeId id) {
      const Node& node = graph_.nodes[id];
      if (node.is_loop()) return node.cut.is_cut && !node.cut.is_ensemble && moving_changes_.inside(node);
      return !node.recursive && moving_changes_.inside(node) && has_moving_changes(node.body);
    });
  }

  Graph& graph_;
  const Search chains_;
  const Search members_;
  const Search changes_;
  const Search moving_changes_;
  std::map<std::pair<BlockId, Choice>, bool> marked_;
  std::set<std::pair<Expr::Kind, int>> ends_;  ///< The parameters and variables in the ends of the time loops so far,
  std::set<NameId> carried_;                   ///< and what those carry.
  bool is_inside_cut_ = false;
};

}  // namespace

void find_cuts(Graph& graph) {
  Cutter(graph).run();
  if (graph.why_uncut) return;
  find_growing_ends(graph);
  const Search growing(graph, [](const Node& node) { return !node.cut.growing.empty(); });
  for (Node& node : graph.nodes) node.cut.is_around_growing = growing.inside(node);
}

}  // namespace frag::compiler
