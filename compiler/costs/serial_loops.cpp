// Finds a loop that stays on one worker only for its form, or for a little arithmetic beside the real work.
#include "compiler/costs/costs.hpp"
#include "compiler/costs/flows.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

class SerialLoops {
 public:
  SerialLoops(const Graph& graph, lang::Diagnostics& diagnostics)
      : graph_(graph), diagnostics_(diagnostics), has_code_(graph.subs.size()), is_one_of_many_(graph.subs.size()) {}

  void run() {
    for (const SubId sub : graph_.callees_first) {
      for (const NodeId top : graph_.blocks[graph_.subs[sub].body].nodes) {
        for_each_within(graph_, top,
                        [&](NodeId node) { has_code_[sub] = has_code_[sub] || is_work(graph_.nodes[node]); });
      }
    }
    for (const Node& node : graph_.nodes) {
      if (node.recursive) is_one_of_many_[node.sub] = true;
    }
    for (const SubId sub : std::vector(graph_.callees_first.rbegin(), graph_.callees_first.rend()))
      visit(graph_.subs[sub].body, is_one_of_many_[sub]);
  }

 private:
  [[nodiscard]] bool is_work(const Node& node) const {
    return node.kind == NodeKind::call ? has_code_[node.sub] : node.is_fragment() && node.movable;
  }

  /// `is_one_of_many` if the workers have other work beside the block, or the user has placed it.
  void visit(BlockId block, bool is_one_of_many) {
    for (const NodeId id : graph_.blocks[block].nodes) {
      const Node& node = graph_.nodes[id];
      if (node.kind == NodeKind::call && is_one_of_many) is_one_of_many_[node.sub] = true;
      if (node.is_loop() && !is_one_of_many) check(id);
      if (node.owns_body()) visit(node.body, is_one_of_many || node.spread != Spread::none || node.locator != kNone);
    }
  }

  /// The names that depend on the iteration before.
  [[nodiscard]] ByName<bool> find_chained(NodeId loop) const {
    NameLinks links(graph_.names.size());
    std::set<NameId> written;
    for_each_within(graph_, loop, [&](NodeId id) {
      add_flows(graph_, id, links);
      for (const NameId name : names_written_by(graph_, graph_.nodes[id])) written.insert(name);
    });
    std::vector<NameId> on_cycles(written.begin(), written.end());
    std::erase_if(on_cycles, [&](NameId name) { return !reachable(links, links[name])[name]; });
    return reachable(links, on_cycles);
  }

  void check(NodeId id) {
    const Node& loop = graph_.nodes[id];
    const bool is_on_one_worker = loop.spread == Spread::none && loop.locator == kNone &&
                                  (loop.share == Share::anchor || loop.share == Share::printing);
    if (!is_on_one_worker || loop.role != LoopRole::plain || loop.links_levels || loop.movable) return;
    if (loop.kind == NodeKind::for_loop && is_short(graph_, loop)) return;
    const ByName<bool> chained = find_chained(id);
    const Node* work = nullptr;
    bool is_all_free = true;
    for_each_within(graph_, id, [&](NodeId inner) {
      const Node& node = graph_.nodes[inner];
      const bool decides = node.kind == NodeKind::test || (node.kind == NodeKind::gate && !node.inputs.empty());
      if (!is_work(node) && !decides) return;
      const auto is_chained = [&](NameId name) { return chained[name]; };
      is_all_free &= std::ranges::none_of(names_read_by(graph_, node), is_chained);
      if (work == nullptr && !decides) work = &node;
    });
    if (work == nullptr || !is_all_free) return;
    if (loop.carried_name == kNone) {
      diagnostics_.warning(
          lang::Diag::serial_loop, loop.span,
          "a `while` runs on one worker, though these calls of `{}` do not need each other; write a `for`",
          work->label);
    } else {
      diagnostics_.warning(lang::Diag::serial_loop, loop.span,
                           "this loop runs on one worker, since its iterations wait for each other through `{}`; call "
                           "`{}` in a loop of its own, and combine the results after it, as with `sum(...)`",
                           graph_.names[loop.carried_name].spelling, work->label);
    }
  }

  const Graph& graph_;
  lang::Diagnostics& diagnostics_;
  IdVector<SubId, bool> has_code_;
  IdVector<SubId, bool> is_one_of_many_;
};

}  // namespace

void warn_of_serial_loops(const Graph& graph, lang::Diagnostics& diagnostics) { SerialLoops(graph, diagnostics).run(); }

}  // namespace frag::compiler
