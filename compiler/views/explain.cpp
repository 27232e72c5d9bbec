// What the passes decided, for the author of the program.
#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/graph/expression_text.hpp"
#include "compiler/views/name_flow.hpp"
#include "compiler/views/node_text.hpp"
#include "compiler/views/views.hpp"

namespace frag::compiler {
namespace {

class Explainer {
 public:
  Explainer(const Graph& graph, const lang::Sources& sources) : graph_(graph), sources_(sources), flow_(graph) {}

  std::string run() {
    for (const SubId sub : graph_.callees_first) {
      if (has_member(graph_.subs[sub].body)) subs_with_members_.insert(sub);
    }
    for (const SubId sub : graph_.subs.ids()) explain_sub(sub);
    explain_functions();
    return text_ + path_totals(graph_);
  }

  std::vector<lang::Note> remarks() && {
    run();
    return std::move(remarks_);
  }

 private:
  void heading(Span span, const std::string& title) {
    text_ += fmt::format("  {}: {}\n", place(span), title);
    remarks_.push_back({span});
  }
  void fact(std::string_view topic, const std::string& words) {
    const std::string line = fmt::format("{:<12}{}\n", topic, words);
    text_ += "    " + line;
    remarks_.back().message += line;
  }
  [[nodiscard]] std::string place(Span span) const { return line_text(sources_, span); }

  void explain_sub(SubId sub) {
    const std::size_t start = text_.size();
    std::vector<NameId> names;
    explain_loops(graph_.subs[sub].body, names);
    for (const NameId name : names) explain_name(name);
    if (text_.size() == start) return;
    text_.insert(start, fmt::format("{}: sub {}\n", place(graph_.subs[sub].span), graph_.subs[sub].spelling));
    text_ += '\n';
  }

  /// Also collects the names that the blocks declare.
  void explain_loops(BlockId block, std::vector<NameId>& names) {
    names.insert(names.end(), graph_.blocks[block].names.begin(), graph_.blocks[block].names.end());
    for (const NodeId id : graph_.blocks[block].nodes) {
      const Node& node = graph_.nodes[id];
      if (node.is_loop() && node.role != LoopRole::ranks) explain_loop(node);
      if (node.map != kNone) {
        heading(node.span, node_text(graph_, node));
        fact("effect:", "spread loops inside it whose counters stay in this range follow it, instead of blocks");
      }
      if (node.owns_body()) explain_loops(node.body, names);
    }
  }

  void explain_loop(const Node& loop) {
    heading(loop.span, node_text(graph_, loop));
    fact("placed:", loop.spread == Spread::none ? whole_placement(loop) : spread_placement(loop));
    fact("because:", reason(loop));
    if (loop.spread != Spread::none && has_member(loop.body))
      fact("ensemble:", "its iterations are members, which idle workers may borrow before they begin");
    if (loop.descending) fact("order:", "from the last iteration to the first, since each needs a later one");
    const bool general = flow_.uses_general_path(loop);
    fact("arcs:", general ? "some on the general path" : "all on the fast path");
    if (loop.time_loop) fact("recorded:", recording(loop, *loop.time_loop));
    if (loop.cut.is_cut && !graph_.why_uncut)
      fact("checkpoint:", "cut between its iterations, " + cut_text(graph_, loop));
  }

  [[nodiscard]] std::string recording(const Node& loop, const TimeLoop& facts) const {
    if (!facts.is_recorded()) return fmt::format("no: at {}, {}", place(facts.span), facts.obstacle);
    std::string words = "yes";
    if (facts.has_cycles) words += fmt::format(", if it repeats within {} iterations", rt::kLongestPeriod);
    if (facts.has_occasions) words += ", but for the iterations in which it has output or other irregular statements";
    if (loop.runs_ahead != kNone) words += "; it may run ahead of its test";
    return words;
  }

  /// Of an ensemble, other than in a loop of its own.
  [[nodiscard]] bool has_member(BlockId block) const {
    return std::ranges::any_of(graph_.blocks[block].nodes, [&](NodeId id) {
      const Node& node = graph_.nodes[id];
      if (node.kind == NodeKind::gate) return node.movable || has_member(node.body);
      return node.kind == NodeKind::call && !node.recursive && (node.movable || subs_with_members_.contains(node.sub));
    });
  }

  [[nodiscard]] std::string of_rank(const Node& node) const {
    return node.locator == kNone ? "" : " of rank " + expression_text(graph_, node.locator);
  }

  [[nodiscard]] std::string spread_placement(const Node& loop) const {
    std::string words =
        fmt::format("spread over the workers{} in blocks of {}", of_rank(loop), bounds_text(graph_, loop.spread_over));
    if (loop.is_axis) words += ", or in boxes with the other loops of its nest";
    if (loop.spread == Spread::subteams) words += "; spare workers share the loops inside";
    if (loop.adds_io())
      words += fmt::format("; worker 0 also visits every iteration, to {}", loop.prints ? "print" : "call on rank 0");
    if (loop.spread == Spread::anchors) {
      words += fmt::format("; each worker still visits every iteration, since the loop {}",
                           loop.prints ? "prints" : "has fragments that are tied to ranks");
    }
    return words;
  }

  [[nodiscard]] std::string whole_placement(const Node& loop) const {
    if (loop.share == Share::first_worker) return "on the worker of rank 0 that prints";
    if (loop.share == Share::anchor) return "on one worker" + of_rank(loop);
    if (loop.share == Share::printing) return "on one worker, with its lines printed by rank 0";
    return fmt::format("the workers{} go through its iterations together, and share the work inside", of_rank(loop));
  }

  [[nodiscard]] std::string reason(const Node& loop) const {
    if (loop.links_levels) return "each level is called by the one before";
    if (loop.carried_name != kNone) {
      return fmt::format("its iterations wait for each other through {}{}", name_text(graph_, loop.carried_name),
                         loop.spread == Spread::none ? "" : ", but nothing inside it can be spread");
    }
    if (loop.kind == NodeKind::while_loop) return "each iteration waits for the test of the one before";
    if (loop.spread == Spread::none)
      return loop.share == Share::first_worker ? "it only prints"
                                               : "it is too short to spread, and has loops inside that are";
    return loop.role != LoopRole::reduction ? "its iterations do not form a chain"
                                            : "its terms are combined in a fixed tree";
  }

  void explain_name(NameId id) {
    const Name& name = graph_.names[id];
    const NameUse& use = graph_.uses[id];
    if (!is_explained(graph_, id)) return;
    heading(name.span, name.spelling.empty() ? "the partial results of a reduction" : "df " + name.spelling);
    const std::vector<NameFlow::Arc> arcs = flow_.arcs_of(id);
    fact("made:", name.written ? "where its writers run" + spreading_loops(arcs) : "nowhere: nothing writes it");
    explain_freeing(name, use, arcs);
    if (name.rivalry.check != WriteCheck::none) fact("checked:", "at run time, since " + doubt(name.rivalry));
    for (const NameFlow::Arc& arc : arcs) explain_arc(*arc.access);
  }

  [[nodiscard]] std::string doubt(const Rivalry& rivalry) const {
    const std::string write = place(rivalry.write);
    if (rivalry.check == WriteCheck::members) return fmt::format("the set at {} may have an element twice", write);
    if (!rivalry.other) return fmt::format("it is too costly to compare the write at {} with the others", write);
    const std::string other = place(*rivalry.other);
    return other == write ? fmt::format("two writes at {} may be of one element", write)
                          : fmt::format("the writes at {} and {} may be of one element", other, write);
  }

  [[nodiscard]] std::string spreading_loops(const std::vector<NameFlow::Arc>& arcs) const {
    std::set<NodeId> loops;
    for (const NameFlow::Arc& arc : arcs) {
      if (!arc.writes) continue;
      for (NodeId owner = graph_.blocks[arc.node->block].owner; owner != kNone; owner = graph_.owner_of(owner)) {
        if (graph_.nodes[owner].spread != Spread::none) loops.insert(owner);
      }
    }
    if (loops.empty()) return "";
    return fmt::format(", spread by the loop{} at {}", loops.size() == 1 ? "" : "s", places(loops));
  }

  [[nodiscard]] std::string places(const std::set<NodeId>& nodes) const {
    std::vector<std::string> lines;
    for (const NodeId node : nodes) {
      std::string line = place(graph_.nodes[node].span);
      if (std::ranges::find(lines, line) == lines.end()) lines.push_back(std::move(line));
    }
    return fmt::to_string(fmt::join(lines, ", "));
  }

  [[nodiscard]] std::string end_of(BlockId block) const {
    const NodeId owner = graph_.blocks[block].owner;
    if (owner == kNone) return fmt::format("when the call of {} ends", graph_.subs[graph_.blocks[block].sub].spelling);
    const Node& node = graph_.nodes[owner];
    if (node.kind == NodeKind::test) return end_of(node.block);
    return node.is_loop() ? "at the end of each iteration of the loop at " + place(node.span)
                          : fmt::format("when the statement at {} ends", place(node.span));
  }

  [[nodiscard]] std::string end_in_store(const Name& name, const std::vector<NameFlow::Arc>& arcs) const {
    std::set<std::string> ends;
    for (const NameFlow::Arc& arc : arcs) {
      if (arc.access->why_stored.empty()) continue;
      const BlockId block = arc.access->kept_in;
      if (block == kNone || block == name.block) return "when the block that declares it ends";
      ends.insert(end_of(block));
    }
    return fmt::to_string(fmt::join(ends, ", and "));
  }

  void explain_freeing(const Name& name, const NameUse& use, const std::vector<NameFlow::Arc>& arcs) {
    if (use.stored) {
      fact("sent:", "to a store, in which readers on the general path look it up");
      fact("freed:", end_in_store(name, arcs));
    } else if (name.read) {
      fact("sent:", "straight to its readers");
      fact("freed:", "by its last reader");
    } else {
      fact("freed:", "at once: nothing reads it");
    }
    if (!use.held_by.empty()) {
      fact("held:", "while a loop that reads it again and again lasts: " + places(use.held_by));
    }
    if (!use.undecided_at.empty()) {
      fact("kept:", "until a statement has read the data that say which value it needs: " + places(use.undecided_at));
    }
  }

  void explain_arc(const Access& access) {
    const std::string subject = graph_.names[access.name].spelling.empty() ? "its tree" : access_text(graph_, access);
    if (!access.why_stored.empty()) {
      fact("not proved:", fmt::format("{} at {}: {}", subject, place(access.span), access.why_stored));
    }
    if (is_cut_at_reader(graph_, access)) {
      fact("sliced:", fmt::format("{} at {}: only the reader knows the bounds, so the whole block travels", subject,
                                  place(access.span)));
    }
  }

  void explain_functions() {
    std::set<FunctionId> tied;
    for (const Node& node : graph_.nodes) {
      if (node.function != kNone && !graph_.functions[node.function].is_pure) tied.insert(node.function);
    }
    if (tied.empty()) return;
    text_ += "Functions that run on rank 0 unless a locator says otherwise\n";
    for (const FunctionId id : tied) {
      const Function& function = graph_.functions[id];
      heading(function.declaration.span, function.declaration.spelling);
      fact("because:", !function.is_plain ? "it is registered with FRAG_REGISTER_IMPURE"
                                          : "it is not registered with FRAG_REGISTER, so it may use globals or files");
      if (function.is_plain && function.takes(lang::Passing::output))
        fact("hint:", "if it uses neither, --distribute lets it run anywhere");
    }
    text_ += '\n';
  }

  const Graph& graph_;
  const lang::Sources& sources_;
  NameFlow flow_;
  std::set<SubId> subs_with_members_;
  std::string text_;
  std::vector<lang::Note> remarks_;
};

}  // namespace

std::string explain(const Graph& graph, const lang::Sources& sources) { return Explainer(graph, sources).run(); }

std::vector<lang::Note> remarks(const Graph& graph, const lang::Sources& sources) {
  return Explainer(graph, sources).remarks();
}

}  // namespace frag::compiler
