// Follows the routes of each name that a time loop advances, to a place where the values of all steps pile up.
#include <cmath>

#include "compiler/costs/costs.hpp"
#include "compiler/costs/flows.hpp"
#include "compiler/graph/index_uses.hpp"
#include "compiler/graph/patterns.hpp"
#include "compiler/views/name_flow.hpp"

namespace frag::compiler {
namespace {

using Step = Route::Step;

/// A name that a loop both writes and reads, with its counter at this position.
struct State {
  NameId name;
  std::size_t position;
  NodeId loop;
};

std::vector<State> find_states(const Graph& graph) {
  const IndexUses reads = find_index_uses(graph, /*of_writes=*/false);
  const IndexUses writes = find_index_uses(graph, /*of_writes=*/true);
  ByName<std::vector<const Access*>> arguments(graph.names.size());
  std::vector<State> open;
  for (const NodeId id : graph.nodes.ids()) {
    const Node& node = graph.nodes[id];
    for (const Access& output : node.outputs) {
      if (output.parameter != kNone && !node.recursive) arguments[output.parameter].push_back(&output);
    }
    if (!node.is_loop() || node.carried_name == kNone) continue;
    for_each_use(graph, writes, node, [&](NameId name, Positions written) {
      const auto read = reads.find({graph.counter_of(node), name});
      if (read != reads.end() && (read->second & written) != 0)
        open.push_back({name, static_cast<std::size_t>(std::countr_zero(read->second & written)), id});
    });
  }
  std::set<std::pair<NameId, std::size_t>> known;
  std::vector<State> declared;
  for (std::size_t k = 0; k < open.size(); ++k) {
    const State state = open[k];
    if (!known.emplace(state.name, state.position).second) continue;
    if (graph.names[state.name].parameter == kNone) declared.push_back(state);
    for (const Access* argument : arguments[state.name])
      open.push_back({argument->name, argument->indices.size() + state.position, state.loop});
  }
  return declared;
}

/// How far apart the values of an index may lie. It is infinite if the sizes or data decide that.
double width_of(const Expressions& e, ExprId index) {
  if (is_computable(e, index)) return 0;
  const Expr& expr = e[index];
  if (expr.kind == Expr::Kind::any) {
    const Offset first = e.split_offset(expr.operands[0]);
    const Offset last = e.split_offset(expr.operands[1]);
    if (first.base != last.base) return HUGE_VAL;
    const double count = std::abs(static_cast<double>(last.amount) - static_cast<double>(first.amount));
    return count + (first.base == kNone ? 0 : width_of(e, first.base));
  }
  if (expr.kind != Expr::Kind::operation) return HUGE_VAL;
  double sum = 0;
  for (const ExprId operand : expr.operands) sum += width_of(e, operand);
  if (!expr.is(Op::multiply)) return sum;
  const auto factor = e.as_constant(expr.operands[is_computable(e, expr.operands[0]) ? 0 : 1]);
  return factor ? sum * std::abs(static_cast<double>(*factor)) : HUGE_VAL;
}

/// Whether it is a known offset plus a multiple of a known stride, so that a route lets no step in between pass.
bool is_strided(const Expressions& e, ExprId index) {
  const Expr& expr = e[index];
  if (!expr.is(Op::add) && !expr.is(Op::subtract) && !expr.is(Op::multiply)) return false;
  const int known = is_computable(e, expr.operands[0]) ? 0 : 1;
  if (!is_computable(e, expr.operands[known])) return false;
  return (expr.is(Op::multiply) && e.as_constant(expr.operands[known]) != 1) || is_strided(e, expr.operands[1 - known]);
}

class KeptSteps {
 public:
  KeptSteps(const Graph& graph, lang::Diagnostics& diagnostics)
      : graph_(graph), e_(graph.expressions), diagnostics_(diagnostics), flow_(graph) {}

  void run() {
    const ByName<bool> hinted = find_hinted(graph_);
    for (const State& state : find_states(graph_)) {
      if (hinted[state.name] || graph_.names[state.name].spelling.empty()) continue;
      state_ = state;
      visited_.clear();
      const NameUse& use = graph_.uses[state.name];
      if (use.stored_in_scope) {
        warn_of_store([](const Access& read) { return read.kept_in == kNone; });
      } else if (use.route != kNone) {
        follow(use.route, state.position);
      }
    }
  }

 private:
  /// `position` is that of the step among the indices that are left. Returns whether it has warned.
  bool follow(RouteId route, std::size_t position) {
    if (!visited_.emplace(route, position).second) return false;
    return std::ranges::any_of(graph_.routes[route].steps, [&](const Step& step) { return take(step, position); });
  }

  bool take(const Step& step, std::size_t position) {
    const auto asks_for = [&](const auto& holds) {
      return std::ranges::any_of(step.patterns, [&](const Pattern& pattern) {
        return position >= pattern.size() || holds(pattern[position]);
      });
    };
    if (step.kind == Step::Kind::feed || step.kind == Step::Kind::at_exit) return false;
    if (step.kind == Step::Kind::cut) return follow(step.route, position);
    if (!asks_for([&](ExprId index) { return !e_.is_exact(index) || step.kind == Step::Kind::offer; })) return false;
    if (step.kind == Step::Kind::keep)
      return warn_of_store([&](const Access& read) { return read.keeping == step.access; });

    const Node& node = graph_.nodes[step.node];
    if (node.is_loop()) {
      return asks_for([&](ExprId index) { return !e_.uses_variable(index, graph_.counter_of(node)); }) &&
             follow(step.route, position);
    }
    const std::size_t matched = step.access == kNone ? 0 : node.outputs[step.access].indices.size();
    return matched <= position && (warn_of_gate(step, position) || follow(step.route, position - matched));
  }

  lang::Diagnostic& warn(Span span, const std::string& cause, std::string_view remedy) {
    return diagnostics_
        .warning(lang::Diag::all_steps_kept, span, "`{}` is kept for all steps, since {}; {}",
                 graph_.names[state_.name].spelling, cause, remedy)
        .note(graph_.nodes[state_.loop].span, "this loop makes the steps");
  }

  bool warn_of_store(const std::function<bool(const Access&)>& is_culprit) {
    const std::vector<NameFlow::Arc> arcs = flow_.arcs_of(state_.name);
    const auto read = std::ranges::find_if(
        arcs, [&](const NameFlow::Arc& arc) { return !arc.access->why_stored.empty() && is_culprit(*arc.access); });
    if (read == arcs.end()) return false;
    warn(read->access->span, read->access->why_stored,
         "index the step by a counter plus a constant, or pick it with an `if` inside the loop");
    return true;
  }

  bool warn_of_gate(const Step& step, std::size_t position) {
    const Node& gate = graph_.nodes[step.node];
    for (const Access& input : gate.inputs) {
      const auto is_input = [&](const Expr& part) { return part.name() == input.name; };
      for (const Pattern& pattern : step.patterns) {
        if (position >= pattern.size()) continue;
        // An element of an array may well come in the step that it concerns.
        const bool is_in_index = e_.contains(pattern[position], is_input);
        const bool picks_one = is_in_index && is_data_index(e_, pattern[position]);
        if (!picks_one && !((is_in_index || input.indices.empty()) && admits_a_stretch(step, pattern, position)))
          continue;
        if ((picks_one ? is_one_number() : !is_array_of_blocks()) || holds_loop(step.node) || !is_late(input.name))
          continue;
        warn(input.span,
             fmt::format("`{}` says only after the loop which {} read", graph_.names[input.name].spelling,
                         picks_one ? "one is" : "ones are"),
             picks_one ? "read the last step at a `while`'s result plus a constant, or pick it with an `if` inside "
                         "the loop"
                       : "move these reads into the loop");
        return true;
      }
    }
    return false;
  }

  /// Whether many steps in a row wait at the gate, be they read or not.
  [[nodiscard]] bool admits_a_stretch(const Step& step, const Pattern& pattern, std::size_t position) const {
    constexpr double kFewSteps = 16;
    const auto table = step.inspections.find(pattern);
    if (table != step.inspections.end() && table->second.keys[position] != kNone) return false;
    const ExprId index = pattern[position];
    return !anys_in(e_, index).empty() && !is_strided(e_, index) && width_of(e_, index) > kFewSteps;
  }

  // A series of numbers waits in little more than its own size.
  [[nodiscard]] bool is_one_number() const {
    return std::ranges::all_of(flow_.arcs_of(state_.name), [](const NameFlow::Arc& arc) {
      return !arc.writes || arc.node->kind == NodeKind::call ||
             (arc.node->kind == NodeKind::assign && !arc.node->operands.empty() && arc.access->indices.size() <= 1);
    });
  }
  [[nodiscard]] bool is_array_of_blocks() const {
    return std::ranges::any_of(flow_.arcs_of(state_.name), [](const NameFlow::Arc& arc) {
      return arc.access->in_place || arc.access->slice ||
             (arc.writes && arc.node->kind == NodeKind::code && arc.access->indices.size() > 1);
    });
  }

  [[nodiscard]] bool holds_loop(NodeId gate) const {
    bool holds = false;
    std::set<SubId> called;
    for (std::vector<NodeId> open{gate}; !open.empty() && !holds;) {
      const NodeId next = open.back();
      open.pop_back();
      for_each_within(graph_, next, [&](NodeId id) {
        const Node& node = graph_.nodes[id];
        holds |= id == state_.loop;
        if (node.kind == NodeKind::call && called.insert(node.sub).second)
          std::ranges::copy(graph_.blocks[node.body].nodes, std::back_inserter(open));
      });
    }
    return holds;
  }

  /// Whether it is computed from what the loop writes. Values first leave subs and then enter others, so that one call
  /// of a sub is not taken for another.
  [[nodiscard]] bool is_late(NameId name) const {
    std::vector<NameId> late;
    for_each_within(graph_, state_.loop, [&](NodeId id) {
      std::ranges::copy(names_written_by(graph_, graph_.nodes[id]), std::back_inserter(late));
    });
    for (const Towards direction : {Towards::arguments, Towards::parameters}) {
      NameLinks links = links_through_calls(graph_, direction);
      for (const NodeId node : graph_.nodes.ids()) add_flows(graph_, node, links);
      const ByName<bool> reached = reachable(links, std::exchange(late, graph_.names.ids()));
      std::erase_if(late, [&](NameId other) { return !reached[other]; });
    }
    return std::ranges::binary_search(late, name);
  }

  const Graph& graph_;
  const Expressions& e_;
  lang::Diagnostics& diagnostics_;
  NameFlow flow_;
  State state_{};
  std::set<std::pair<RouteId, std::size_t>> visited_;
};

}  // namespace

void warn_of_kept_steps(const Graph& graph, lang::Diagnostics& diagnostics) { KeptSteps(graph, diagnostics).run(); }

}  // namespace frag::compiler
