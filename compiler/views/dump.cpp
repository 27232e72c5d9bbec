// The graph form for those who work on the compiler. `n3`, `b3` and `r3` are a node, a block and a route.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/graph/enum_names.hpp"
#include "compiler/graph/expression_text.hpp"
#include "compiler/views/node_text.hpp"
#include "compiler/views/views.hpp"

namespace frag::compiler {
namespace {

using Notes = std::vector<std::string>;

class Dumper {
 public:
  Dumper(const Graph& graph, const lang::Sources& sources) : graph_(graph), sources_(sources) {}

  std::string run() {
    add_declarations();
    for (const Sub& sub : graph_.subs) {
      add(0, "sub " + signature_text(graph_, sub), {fmt::format("b{}", sub.body), line_text(sources_, sub.span)});
      add_block(sub.body, 1);
    }
    Notes order;
    for (const SubId sub : graph_.callees_first) order.push_back(graph_.subs[sub].spelling);
    if (!order.empty()) add(0, fmt::format("callees first: {}", fmt::join(order, ", ")));
    for (const RouteId id : graph_.routes.ids()) {
      const Route& route = graph_.routes[id];
      add(0, fmt::format("r{}: {} in b{}", id, name_text(graph_, route.name), route.block));
      if (route.given) add(1, "given " + indices_text(graph_, *route.given));
      for (const Route::Step& step : route.steps) add_step(step);
    }
    if (graph_.changes_inputs) add(0, "some function may change its inputs");
    return text_;
  }

 private:
  void add_recording(const TimeLoop& loop, Notes& notes) const {
    notes.push_back(fmt::format("recorded to depth {} with shape {}", loop.depth, expression_text(graph_, loop.shape)));
    for (const auto& [name, steps] : loop.written) {
      notes.push_back(fmt::format("{} leaves {}", name_text(graph_, name),
                                  steps == rt::kEveryStep ? "every step" : std::to_string(steps)));
    }
  }

  void add(int depth, const std::string& line, const Notes& notes = {}) {
    text_ += fmt::format("{:{}}{}{}{}\n", "", 2 * depth, line, notes.empty() ? "" : "  // ", fmt::join(notes, "; "));
  }

  void add_declarations() {
    for (const Parameter& parameter : graph_.parameters) {
      std::string line =
          fmt::format("param {} {}", word_for(parameter.declaration.type), parameter.declaration.spelling);
      if (parameter.default_value != kNone) line += " = " + expression_text(graph_, parameter.default_value);
      if (parameter.range) line += " in " + bounds_text(graph_, *parameter.range);
      add(0, line);
    }
    for (const Requirement& requirement : graph_.requirements) {
      add(0, "require " + expression_text(graph_, requirement.condition));
    }
    for (const Function& function : graph_.functions) {
      add(0, fmt::format("{} function {}", word_for(function), function.declaration.spelling));
    }
  }

  void add_block(BlockId block, int depth) {
    for (const NameId name : graph_.blocks[block].names) {
      add(depth, (graph_.names[name].parameter == kNone ? "df " : "name ") + name_text(graph_, name), name_notes(name));
    }
    for (const NodeId id : graph_.blocks[block].nodes) {
      const Node& node = graph_.nodes[id];
      add(depth, fmt::format("n{} {}: {}", id, word_for(node.kind), node_text(graph_, node)), node_notes(node));
      for (const Access& input : node.inputs) add_access(depth + 1, "<-", input);
      for (const Access& output : node.outputs)
        add_access(depth + 1, node.kind == NodeKind::call ? "<>" : "->", output);
      for (const Hint& hint : node.hints) add_access(depth + 1, hint.readers == kNone ? "free" : "count", hint.target);
      if (node.owns_body()) add_block(node.body, depth + 1);
    }
  }

  [[nodiscard]] Notes name_notes(NameId id) const {
    const Name& name = graph_.names[id];
    Notes notes;
    if (name.written) notes.emplace_back("written");
    if (name.read) notes.emplace_back(name.read_in_parts ? "read in parts" : "read");
    if (graph_.uses.empty()) return notes;
    const NameUse& use = graph_.uses[id];
    if (use.route != kNone) notes.push_back(fmt::format("r{}", use.route));
    if (use.stored) notes.emplace_back("stored");
    if (!use.held_by.empty()) notes.push_back(fmt::format("held by n{}", fmt::join(use.held_by, ", n")));
    if (!use.undecided_at.empty()) notes.push_back(fmt::format("undecided at n{}", fmt::join(use.undecided_at, ", n")));
    return notes;
  }

  [[nodiscard]] Notes node_notes(const Node& node) const {
    Notes notes = {fmt::format("line {}", sources_.position(node.span).line)};
    if (!node.is_fragment()) notes.push_back(fmt::format("opens b{}", node.body));
    if (node.role != LoopRole::plain) notes.emplace_back(name_of(node.role));
    if (node.refuses_nan) notes.emplace_back("refuses NaN");
    if (node.recursive) notes.emplace_back("recursive");
    if (node.carried_name != kNone) notes.push_back("carries " + name_text(graph_, node.carried_name));
    if (node.descending) notes.emplace_back("descending");
    if (node.has_effects) notes.emplace_back("has effects");
    if (node.is_watched) notes.emplace_back("watched");
    if (node.is_over_space) notes.emplace_back("over space");
    if (node.is_paced) notes.emplace_back("paced");
    if (node.time_loop && node.time_loop->is_recorded()) add_recording(*node.time_loop, notes);
    if (node.varies) notes.emplace_back("varies");
    if (node.has_narrow_window) notes.emplace_back("narrow window");
    if (node.prints) notes.emplace_back("prints");
    if (node.aligned) notes.push_back("aligned with " + bounds_text(graph_, *node.aligned));
    for (const Axis& axis : node.grid) {
      notes.push_back(fmt::format("axis {} at depth {}{}", bounds_text(graph_, axis.over), axis.depth,
                                  axis.has_neighbours ? " with neighbours" : ""));
    }
    if (node.locator != kNone) notes.push_back("locator " + expression_text(graph_, node.locator));
    if (node.share != Share::team) notes.push_back(fmt::format("share {}", name_of(node.share)));
    if (node.spread != Spread::none) {
      notes.push_back(fmt::format("spread {} over {}", name_of(node.spread), bounds_text(graph_, node.spread_over)));
    }
    if (node.adds_io())
      notes.push_back("adds the I/O worker; effects if " + expression_text(graph_, node.may_have_effects));
    if (node.home != kNone) {
      notes.push_back(fmt::format("with iteration {} of {}", expression_text(graph_, node.home),
                                  bounds_text(graph_, node.spread_over)));
    }
    return notes;
  }

  void add_access(int depth, std::string_view arrow, const Access& access) {
    Notes notes;
    if (access.in_place) notes.emplace_back("in place");
    if (access.is_list) notes.emplace_back("list");
    if (access.is_indirect) notes.emplace_back("indirect");
    if (access.cut != kNone) notes.push_back(fmt::format("cut {}", access.cut));
    if (!access.why_stored.empty()) notes.push_back("stored: " + access.why_stored);
    if (access.kept_in != kNone) notes.push_back(fmt::format("kept in b{}", access.kept_in));
    add(depth, fmt::format("{} {}", arrow, access_text(graph_, access)), notes);
  }

  void add_step(const Route::Step& step) {
    std::string line(name_of(step.kind));
    if (step.kind == Route::Step::Kind::cut) {
      line += fmt::format(" {} {{{}}}", step.cut, bounds_text(graph_, graph_.cuts[step.cut]));
    } else if (step.node != kNone) {
      line += fmt::format(" n{}", step.node) + (step.access == kNone ? "" : fmt::format(".{}", step.access));
    }
    if (step.route != kNone) line += fmt::format(", then r{}", step.route);
    if (step.is_final) line += ", then return";
    Notes patterns;
    for (const Pattern& pattern : step.patterns) {
      if (!pattern.empty()) patterns.push_back(indices_text(graph_, pattern));
    }
    if (!step.inspections.empty()) patterns.emplace_back("inspected");
    add(1, line, patterns);
  }

  const Graph& graph_;
  const lang::Sources& sources_;
  std::string text_;
};

}  // namespace

std::string dump(const Graph& graph, const lang::Sources& sources) { return Dumper(graph, sources).run(); }

}  // namespace frag::compiler
