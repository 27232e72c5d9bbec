#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "compiler/passes/passes.hpp"
#include "compiler/patterns.hpp"

namespace frag::compiler {
namespace {

using Step = Route::Step;
using Patterns = std::set<Pattern>;

/// A reader as one block sees it: the node of that block that leads to it, and what it asks for.
struct Level {
  int node;
  Patterns patterns;
};

/// A reader that wants only the element at which a `while` ends.
struct ExitRead {
  std::size_t level;  ///< Whose block holds the loop.
  int loop;
  Pattern pattern;  ///< In terms of the loop's counter.
};

class ArcChooser {
 public:
  explicit ArcChooser(Graph& graph) : graph_(graph), e_(graph.expressions), summaries_(graph.names.size()) {}

  void run() {
    graph_.uses.resize(graph_.names.size());
    for (const int sub : graph_.callees_first) choose_in_block(graph_.subs[sub].body);
    for (std::size_t route = 0; route < steps_.size(); ++route) {
      for (auto& [key, patterns] : steps_[route]) {
        const auto [node, kind, access, next] = key;
        graph_.routes[route].steps.push_back({kind, node, access, next, {patterns.begin(), patterns.end()}});
      }
    }
    inherit_uses();
  }

 private:
  /// Readers of a slice, and readers behind an ExitRead, have routes of their own.
  int route_for(int block, int name, int cut, const Pattern& exit) {
    const auto [entry, added] = routes_.try_emplace({block, name, cut, exit}, graph_.routes.size());
    if (added) {
      graph_.routes.push_back({block, name});
      steps_.emplace_back();
    }
    return entry->second;
  }

  void add_step(int route, Step::Kind kind, int node, int access, int next, const Patterns& patterns) {
    steps_[route][{node, kind, access, next}].insert(patterns.begin(), patterns.end());
  }

  void choose_in_block(int block) {
    for (const int id : graph_.blocks[block].nodes) {
      Node& node = graph_.nodes[id];
      for (int k = 0; k < static_cast<int>(node.inputs.size()); ++k) choose_input(id, k);
      if (node.kind == NodeKind::call) {
        for (int k = 0; k < static_cast<int>(node.outputs.size()); ++k) choose_argument(id, k);
      } else if (!node.is_fragment()) {
        choose_in_block(node.body);
      }
    }
  }

  int cut_for(const std::optional<Bounds>& slice) {
    const auto is_global = [&](ExprId id) {
      return is_computable(e_, id) && !e_.contains(id, [](const Expr& e) { return e.kind == Expr::Kind::variable; });
    };
    if (!slice || !is_global(slice->first) || !is_global(slice->last)) return kNone;
    const auto known = std::ranges::find(graph_.cuts, *slice);
    if (known != graph_.cuts.end()) return static_cast<int>(known - graph_.cuts.begin());
    graph_.cuts.push_back(*slice);
    return static_cast<int>(graph_.cuts.size()) - 1;
  }

  [[nodiscard]] bool all_computable(std::vector<ExprId> ids, const Access& access) const {
    ids.insert(ids.end(), {access.members.first, access.members.last});
    return std::ranges::all_of(ids, [&](ExprId id) { return id == kNone || is_computable(e_, id); });
  }

  /// Empty if a route can find the values of `counter` that ask for an element.
  [[nodiscard]] std::string why_unsolved(const Pattern& pattern, int counter) const {
    const auto varies = [&](ExprId index) { return e_.uses_variable(index, counter); };
    const auto is_data = [&](ExprId index) {
      return varies(index) && e_.contains(index, [](const Expr& e) { return e.kind == Expr::Kind::read; });
    };
    if (std::ranges::none_of(pattern, varies) ||
        std::ranges::any_of(pattern, [&](ExprId index) { return is_invertible(e_, index, counter); })) {
      return {};
    }
    return fmt::format(
        fmt::runtime(std::ranges::any_of(pattern, is_data) ? "its index is read from data inside the loop over `{}`"
                                                           : "its index cannot be solved for `{}`"),
        graph_.variables[counter].spelling);
  }

  void choose_input(int node, int k) {
    Access& input = graph_.nodes[node].inputs[k];
    input.cut = cut_for(input.slice);
    if (!all_computable(input.indices, input)) {
      input.why_stored = "its index is not integer arithmetic";
    } else if (input.counter != kNone) {
      input.why_stored = why_unsolved(input.indices, input.counter);
    }
    const std::vector<Level> levels = climb(node, input, {pattern_of(graph_, input)});
    if (input.why_stored.empty()) add_routes(input.name, input.cut, levels, Step::Kind::feed, k, kNone);
    graph_.uses[input.name].stored |= !input.why_stored.empty();
  }

  void choose_argument(int node, int k) {
    const Node& call = graph_.nodes[node];
    Access& argument = graph_.nodes[node].outputs[k];
    const int parameter = graph_.subs[call.sub].name_parameters[k];
    if (!graph_.names[parameter].read) return;
    passed_to_.emplace_back(&argument, parameter);
    const std::map<int, Patterns> summary =
        call.recursive ? std::map<int, Patterns>{{kNone, {Pattern{}}}} : summaries_[parameter];
    if (call.recursive && graph_.names[parameter].read_in_parts) {
      argument.why_stored = "it is indexed or sliced inside a recursion";
    } else if (!all_computable(argument.indices, argument)) {
      argument.why_stored = "its index is not integer arithmetic";
    }

    std::map<int, std::vector<Level>> levels;
    for (const auto& [cut, inner] : summary) {
      if (inner.size() > kMaxPatterns) {
        argument.why_stored = fmt::format("`{}` reads it in more than {} ways", call.label, kMaxPatterns);
        break;
      }
      Patterns patterns;
      for (const Pattern& pattern : inner) patterns.insert(lift_through_call(graph_, pattern, call, argument));
      levels[cut] = climb(node, argument, std::move(patterns));
    }
    if (!argument.why_stored.empty()) {
      graph_.uses[argument.name].stored = true;
      return;
    }
    for (const auto& [cut, path] : levels) {
      add_routes(argument.name, cut, path, Step::Kind::enter, k, route_for(call.body, parameter, cut, {}));
    }
  }

  /// The reader's levels from its own block up to the one that declares the name. Says in `access` if it must be
  /// stored.
  std::vector<Level> climb(int node, Access& access, Patterns patterns) {
    std::vector<Level> levels{{node, std::move(patterns)}};
    const Node* repeating_loop = nullptr;  // One that would offer every element to every iteration.
    while (access.why_stored.empty() && graph_.nodes[levels.back().node].block != graph_.names[access.name].block) {
      Level above{graph_.blocks[graph_.nodes[levels.back().node].block].owner};
      const Node& owner = graph_.nodes[above.node];
      for (const Pattern& pattern : levels.back().patterns) {
        if (owner.is_loop() && access.why_stored.empty()) {
          access.why_stored = why_unsolved(pattern, counter_of(graph_, owner));
          if (repeats(pattern, owner) && has_read(pattern)) repeating_loop = &owner;
        }
        above.patterns.insert(lift(graph_, pattern, owner));
      }
      levels.push_back(std::move(above));
    }
    if (access.why_stored.empty() && repeating_loop != nullptr && !find_exit_read(levels)) {
      access.why_stored = fmt::format("its index is read from data inside the loop over `{}`",
                                      graph_.variables[counter_of(graph_, *repeating_loop)].spelling);
    }
    return levels;
  }

  [[nodiscard]] bool repeats(const Pattern& pattern, const Node& loop) const {
    return std::ranges::none_of(pattern,
                                [&](ExprId index) { return e_.uses_variable(index, counter_of(graph_, loop)); });
  }

  /// Whether some index is a data fragment's value, as opposed to a counter with such a bound.
  [[nodiscard]] bool has_read(const std::vector<ExprId>& ids) const {
    return std::ranges::any_of(ids, [&](ExprId id) {
      const Expr& expr = e_[id];
      const auto is_counter = [](const Expr& part) { return part.kind == Expr::Kind::any; };
      return !e_.is_exact(id) && expr.kind != Expr::Kind::any && !e_.contains(id, is_counter);
    });
  }

  /// The pattern with only the index that is the loop's result plus a constant, or empty.
  Pattern exit_pattern(const Pattern& pattern, const Node& loop) {
    for (std::size_t k = 0; k < pattern.size(); ++k) {
      const Offset offset = e_.split_offset(pattern[k]);
      if (offset.base == kNone) continue;
      const Expr& base = e_[offset.base];
      if (base.kind != Expr::Kind::operation || (base.op != Op::as_integer && base.op != Op::to_integer)) continue;
      const Expr& read = e_[base.operands[0]];
      const Access& out = loop.outputs[0];
      if (read.kind != Expr::Kind::read || read.id != out.name || read.operands != out.indices) continue;
      Pattern result(pattern.size(), e_.any(e_.integer(INT64_MIN), e_.integer(INT64_MAX)));
      result[k] = e_.apply(Op::add, {e_.variable(counter_of(graph_, loop), Type::integer), e_.integer(offset.amount)});
      return result;
    }
    return {};
  }

  std::optional<ExitRead> find_exit_read(const std::vector<Level>& levels) {
    for (std::size_t k = 1; k < levels.size(); ++k) {
      if (std::ranges::none_of(levels[k].patterns, [&](const Pattern& pattern) { return has_read(pattern); })) continue;
      for (const int loop : graph_.blocks[graph_.nodes[levels[k].node].block].nodes) {
        if (graph_.nodes[loop].kind != NodeKind::while_loop || loop == levels[k].node) continue;
        Patterns found;
        for (const Pattern& pattern : levels[k].patterns) found.insert(exit_pattern(pattern, graph_.nodes[loop]));
        if (found.size() == 1 && !found.begin()->empty()) return ExitRead{k, loop, *found.begin()};
      }
    }
    return std::nullopt;
  }

  void add_routes(int name, int cut, const std::vector<Level>& levels, Step::Kind kind, int access, int next) {
    const std::optional<ExitRead> exit = find_exit_read(levels);
    NameUse& use = graph_.uses[name];
    for (std::size_t k = 0; k < levels.size(); ++k) {
      const Node& node = graph_.nodes[levels[k].node];
      const int route = route_for(node.block, name, cut, exit && k <= exit->level ? exit->pattern : Pattern{});
      if (k == 0) {
        add_step(route, kind, levels[k].node, access, next, levels[k].patterns);
      } else if (node.is_loop()) {
        const Patterns& inside = levels[k - 1].patterns;
        add_step(route, Step::Kind::offer, levels[k].node, kNone, next, inside);
        if (std::ranges::any_of(inside, [&](const Pattern& pattern) { return repeats(pattern, node); })) {
          use.held_by.push_back(levels[k].node);
        }
      } else {
        add_step(route, Step::Kind::enter, levels[k].node, kNone, next, levels[k].patterns);
        const auto undecided = [&](const Pattern& pattern) { return has_read(pattern); };
        if (!exit && !node.inputs.empty() && std::ranges::any_of(levels[k].patterns, undecided)) {
          use.undecided_at.push_back(levels[k].node);
        }
      }
      next = route;
      if (exit && k == exit->level) {
        next = route_for(node.block, name, cut, {});
        add_step(next, Step::Kind::at_exit, exit->loop, kNone, route, {exit->pattern});
      }
    }

    const Patterns& outermost = levels.back().patterns;
    if (graph_.names[name].parameter != kNone) {
      summaries_[name][cut].insert(outermost.begin(), outermost.end());
      return;
    }
    use.route = route_for(graph_.names[name].block, name, kNone, {});
    if (cut != kNone) add_step(use.route, Step::Kind::cut, kNone, cut, next, outermost);
  }

  /// What happens to a name parameter happens to every name that is passed for it.
  void inherit_uses() {
    const auto merge = [](std::vector<int>& nodes, std::vector<int> more) {
      constexpr std::size_t kMaxListed = 16;
      nodes.insert(nodes.end(), more.begin(), more.end());
      std::ranges::sort(nodes);
      nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
      nodes.resize(std::min(nodes.size(), kMaxListed));
    };
    for (NameUse& use : graph_.uses) {
      merge(use.held_by, {});
      merge(use.undecided_at, {});
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const auto& [argument, parameter] : passed_to_) {
        NameUse& outer = graph_.uses[argument->name];
        const NameUse& inner = graph_.uses[parameter];
        changed |= inner.stored && !outer.stored;
        outer.stored |= inner.stored;
        if (!argument->why_stored.empty()) continue;
        merge(outer.held_by, inner.held_by);
        merge(outer.undecided_at, inner.undecided_at);
      }
    }
  }

  Graph& graph_;
  Expressions& e_;
  std::vector<std::map<int, Patterns>> summaries_;  // Of a name parameter's pushed readers, by cut.
  std::map<std::tuple<int, int, int, Pattern>, int> routes_;
  std::vector<std::map<std::tuple<int, Step::Kind, int, int>, Patterns>> steps_;  // By route.
  std::vector<std::pair<const Access*, int>> passed_to_;
};

}  // namespace

void choose_arcs(Graph& graph) { ArcChooser(graph).run(); }

}  // namespace frag::compiler
