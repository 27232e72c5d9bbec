#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "compiler/graph/patterns.hpp"
#include "compiler/passes/exit_reads.hpp"
#include "compiler/passes/levels.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

using Step = Route::Step;

class ArcChooser {
 public:
  explicit ArcChooser(Graph& graph)
      : graph_(graph), e_(graph.expressions), exits_(graph), computed_(graph), summaries_(graph.names.size()) {}

  void run() {
    graph_.uses.resize(graph_.names.size());
    for (const SubId sub : graph_.callees_first) {
      choose_in_block(graph_.subs[sub].body);
      for (const NameId parameter : graph_.subs[sub].name_parameters) {
        for (auto& [cut, patterns] : summaries_[parameter]) widen(e_, patterns);
      }
    }
    for (const auto& [call, k] : postponed_) choose_argument(call, k);
    for (const RouteId route : graph_.routes.ids()) {
      for (const auto& [key, patterns] : steps_[route]) {
        const auto& [node, kind, access, cut, next, through] = key;
        graph_.routes[route].steps.push_back(
            {kind, node, access, next, cut, {patterns.begin(), patterns.end()}, through});
      }
    }
    inherit_uses();
    // All the team learns which element such a gate or call chooses, so that the others need not be sent to it.
    for (const NodeId id : choosers_) {
      Node& node = graph_.nodes[id];
      const bool is_branch = node.kind == NodeKind::gate || node.kind == NodeKind::call;
      if (is_branch && !node.movable && !node.recursive && node.share != Share::located_rank) node.share = Share::team;
    }
  }

 private:
  /// Readers of a slice, and readers behind an ExitRead, have routes of their own.
  RouteId route_for(BlockId block, NameId name, CutId cut, const ExitRead& exit) {
    RouteId& route = routes_[{block, name, cut, exit.through, exit.pattern}];
    if (route == kNone) route = graph_.routes.add({block, name});
    return route;
  }

  /// Steps that differ only in their patterns become one.
  void add_step(RouteId route, const Step& step, const Patterns& patterns) {
    steps_[route][{step.node, step.kind, step.access, step.cut, step.route, step.through}].insert(patterns.begin(),
                                                                                                  patterns.end());
  }

  void choose_in_block(BlockId block) {
    for (const NodeId id : graph_.blocks[block].nodes) {
      Node& node = graph_.nodes[id];
      for (int k = 0; k < static_cast<int>(node.inputs.size()); ++k) choose_input(id, k);
      if (node.kind == NodeKind::call) {
        for (int k = 0; k < static_cast<int>(node.outputs.size()); ++k) {
          if (node.recursive && graph_.names[node.outputs[k].name].parameter == kNone) {
            postponed_.emplace_back(id, k);
          } else {
            choose_argument(id, k);
          }
        }
      } else if (!node.is_fragment()) {
        choose_in_block(node.body);
      }
    }
  }

  CutId cut_for(const Access& input) {
    const auto is_known = [&](ExprId id) { return is_computable(e_, id) && !e_.uses_variable(id, input.counter); };
    const std::optional<Bounds>& slice = input.slice;
    if (!slice || !is_known(slice->first) || !is_known(slice->last)) return kNone;
    const auto known = std::ranges::find(graph_.cuts, *slice);
    return known != graph_.cuts.end() ? CutId(known - graph_.cuts.begin()) : graph_.cuts.add(*slice);
  }

  [[nodiscard]] bool all_computable(std::vector<ExprId> ids, const Access& access) const {
    ids.insert(ids.end(), {access.members.first, access.members.last});
    return std::ranges::all_of(ids, [&](ExprId id) { return id == kNone || is_computable(e_, id); });
  }

  void choose_input(NodeId node, int k) {
    Access& input = graph_.nodes[node].inputs[k];
    input.cut = cut_for(input);
    if (!all_computable(input.indices, input)) input.why_stored = "its index is not integer arithmetic";
    const std::vector<Level> levels = climb(node, input, {pattern_of(graph_, input, Anys::numbered)});
    input.why_stored.empty() ? add_routes(input.name, input.cut, levels, Step::Kind::feed, k, kNone)
                             : store(input, levels);
  }

  void choose_argument(NodeId node, int k) {
    const Node& call = graph_.nodes[node];
    Access& argument = graph_.nodes[node].outputs[k];
    const NameId parameter = argument.parameter;
    if (!graph_.names[parameter].read) return;
    arguments_.push_back(&argument);
    const bool is_handed_down = call.recursive && graph_.names[argument.name].parameter != kNone;
    const std::map<CutId, Patterns> summary =
        is_handed_down ? std::map<CutId, Patterns>{{kNone, {Pattern{}}}} : summaries_[parameter];
    const auto has_too_many = [](const auto& entry) { return entry.second.size() > kMaxPatterns; };
    if (is_handed_down && graph_.names[parameter].read_in_parts) {
      argument.why_stored = "it is handed down a recursion, and indexed or sliced there";
    } else if (std::ranges::any_of(summary, has_too_many)) {
      argument.why_stored = fmt::format("`{}` reads it in more than {} ways", call.label, kMaxPatterns);
    }
    if (!argument.why_stored.empty()) return store(argument, {});
    if (!all_computable(argument.indices, argument)) argument.why_stored = "its index is not integer arithmetic";

    std::map<CutId, std::vector<Level>> levels;
    Patterns all;
    for (const auto& [cut, inner] : summary) {
      Patterns patterns;
      for (const Pattern& pattern : inner) patterns.insert(lift_through_call(graph_, pattern, call, argument));
      all.insert(patterns.begin(), patterns.end());
      levels[cut] = climb(node, argument, std::move(patterns));
    }
    if (!argument.why_stored.empty()) return store(argument, climb(node, argument, std::move(all)));
    for (const auto& [cut, path] : levels) {
      add_routes(argument.name, cut, path, Step::Kind::enter, k, route_for(call.body, parameter, cut, {}));
    }
  }

  /// The reader's levels from its own block up to the one that declares the name. Says in `access` if it must be
  /// stored.
  std::vector<Level> climb(NodeId node, Access& access, Patterns patterns) {
    std::vector<Level> levels{{node, std::move(patterns)}};
    const Node* repeating_loop = nullptr;  // One that would offer every element to every iteration.
    while (graph_.nodes[levels.back().node].block != graph_.names[access.name].block) {
      Level above{graph_.owner_of(levels.back().node)};
      const Node& owner = graph_.nodes[above.node];
      for (const Pattern& pattern : levels.back().patterns) {
        if (owner.is_loop() && access.why_stored.empty()) {
          access.why_stored = why_unsolved(graph_, pattern, owner);
          if (repeats(graph_, pattern, owner) && has_data_index(pattern)) repeating_loop = &owner;
        }
        above.patterns.insert(lift(graph_, pattern, owner, Anys::numbered));
      }
      levels.push_back(std::move(above));
    }
    if (!access.why_stored.empty() || find_exit_read(levels)) return levels;
    if (repeating_loop != nullptr) {
      access.why_stored = why_read_from_data(graph_, graph_.counter_of(*repeating_loop));
    } else if (needs_hints(access.name, levels)) {
      access.why_stored = "its index is computed from the result of a `while`, so only hints can free other versions";
    }
    return levels;
  }

  [[nodiscard]] bool needs_hints(NameId name, const std::vector<Level>& levels) const {
    return std::ranges::any_of(levels.back().patterns,
                               [&](const Pattern& pattern) { return computed_.needs_hints(name, pattern); });
  }

  /// With no `levels`, any element may be read.
  void store(Access& access, std::vector<Level> levels) {
    NameUse& use = graph_.uses[access.name];
    use.stored = true;
    const std::size_t level = levels.empty() ? 0 : level_to_keep_at(graph_, levels);
    const bool is_at_top = level + 1 >= levels.size();
    // Only in the scope that declares a name can hints find its values.
    if (levels.empty() || (is_at_top && computed_.has_hints(access.name)) || needs_hints(access.name, levels)) {
      use.stored_in_scope = true;
      return;
    }
    access.kept_in = graph_.nodes[levels[level].node].block;
    graph_.blocks[access.kept_in].keeps_values = true;
    const auto [entry, is_new] = keepings_.try_emplace({access.kept_in, access.name}, graph_.keepings.size());
    if (is_new) graph_.keepings.push_back({access.kept_in, !is_at_top});
    access.keeping = entry->second;
    if (level > 0)
      find_columns(graph_, graph_.nodes[levels[level].node], levels[level - 1], graph_.keepings[access.keeping]);
    levels.erase(levels.begin(), levels.begin() + static_cast<std::ptrdiff_t>(level));
    // Callers must see that the index is unknown, which an `any` in it would hide.
    const ExprId unknown = e_.read(kNone, {});
    for (Pattern pattern : std::exchange(levels.back().patterns, {})) {
      const auto is_hidden = [&](ExprId index) { return is_opaque(e_, index) && !is_data_index(e_, index); };
      std::ranges::replace_if(pattern, is_hidden, unknown);
      levels.back().patterns.insert(std::move(pattern));
    }
    add_routes(access.name, kNone, levels, Step::Kind::keep, access.keeping, kNone);
  }

  [[nodiscard]] bool has_data_index(const Pattern& pattern) const {
    return std::ranges::any_of(pattern, [&](ExprId index) { return is_data_index(e_, index); });
  }

  /// With the level whose block leads to the loop.
  std::optional<std::pair<std::size_t, ExitRead>> find_exit_read(const std::vector<Level>& levels) {
    for (std::size_t k = 0; k < levels.size(); ++k) {
      if (std::ranges::none_of(levels[k].patterns, [&](const Pattern& pattern) { return has_data_index(pattern); }))
        continue;
      if (auto exit = exits_.find(levels[k].node, levels[k].patterns)) return std::pair(k, *std::move(exit));
    }
    return std::nullopt;
  }

  /// A slice is cut as early as its bounds are known: above a block of a name parameter only if they are global.
  bool must_cut_in(BlockId block, NameId name, CutId cut) {
    const Pattern bounds{graph_.cuts[cut].first, graph_.cuts[cut].last};
    const NodeId owner = graph_.blocks[block].owner;
    if (block != graph_.names[name].block) return lift(graph_, bounds, graph_.nodes[owner]) != bounds;
    const auto is_local = [&](ExprId id) { return !e_.variables_in(id).empty(); };
    return graph_.names[name].parameter == kNone || std::ranges::any_of(bounds, is_local);
  }

  void add_routes(NameId name, CutId cut, const std::vector<Level>& levels, Step::Kind kind, int access, RouteId next) {
    const auto exit = find_exit_read(levels);
    ExitRead behind = exit ? exit->second : ExitRead{};
    NameUse& use = graph_.uses[name];
    for (std::size_t k = 0; k < levels.size(); ++k) {
      const Node& node = graph_.nodes[levels[k].node];
      const RouteId route = route_for(node.block, name, cut, behind);
      if (k == 0) {
        add_step(route, {kind, kind == Step::Kind::keep ? NodeId(kNone) : levels[k].node, access, next},
                 levels[k].patterns);
      } else if (node.is_loop()) {
        const Patterns& inside = levels[k - 1].patterns;
        add_step(route, {Step::Kind::offer, levels[k].node, kNone, next}, inside);
        if (std::ranges::any_of(inside, [&](const Pattern& pattern) { return repeats(graph_, pattern, node); })) {
          use.held_by.insert(levels[k].node);
        }
      } else {
        add_step(route, {Step::Kind::enter, levels[k].node, kNone, next}, levels[k].patterns);
        const auto undecided = [&](const Pattern& pattern) { return has_data_index(pattern); };
        if (!exit && !node.inputs.empty() && std::ranges::any_of(levels[k].patterns, undecided)) {
          use.undecided_at.insert(levels[k].node);
        }
      }
      if (!exit &&
          std::ranges::any_of(levels[k].patterns, [&](const Pattern& pattern) { return has_data_index(pattern); }))
        choosers_.insert(levels[k].node);
      next = route;
      if (cut != kNone && must_cut_in(node.block, name, cut)) {
        const RouteId uncut = route_for(node.block, name, kNone, behind);
        add_step(uncut,
                 {.kind = Step::Kind::cut, .route = std::exchange(next, uncut), .cut = std::exchange(cut, kNone)},
                 levels[k].patterns);
      }
      if (exit && k == exit->first) {
        const RouteId before = route_for(node.block, name, cut, {});
        add_step(before,
                 {Step::Kind::at_exit, behind.loop, kNone, std::exchange(next, before), kNone, {}, behind.through},
                 {behind.pattern});
        behind = {};
      }
    }
    if (graph_.names[name].parameter == kNone) {
      use.route = next;
    } else {
      summaries_[name][cut].insert(levels.back().patterns.begin(), levels.back().patterns.end());
    }
  }

  /// What happens to a name parameter happens to every name that is passed for it.
  void inherit_uses() {
    const auto merge = [](std::set<NodeId>& nodes, std::set<NodeId> more) {
      constexpr std::size_t kMaxListed = 16;
      nodes.merge(more);
      while (nodes.size() > kMaxListed) nodes.erase(*nodes.rbegin());
    };
    for (NameUse& use : graph_.uses) {
      merge(use.held_by, {});
      merge(use.undecided_at, {});
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const Access* argument : arguments_) {
        NameUse& outer = graph_.uses[argument->name];
        const NameUse& inner = graph_.uses[argument->parameter];
        changed |= (inner.stored && !outer.stored) || (inner.stored_in_scope && !outer.stored_in_scope);
        outer.stored |= inner.stored;
        outer.stored_in_scope |= inner.stored_in_scope;
        if (!argument->why_stored.empty()) continue;
        merge(outer.held_by, inner.held_by);
        merge(outer.undecided_at, inner.undecided_at);
      }
    }
  }

  Graph& graph_;
  Expressions& e_;
  ExitFinder exits_;
  ComputedResults computed_;
  ByName<std::map<CutId, Patterns>> summaries_;  // Of a name parameter's pushed readers, by cut.
  std::map<std::tuple<BlockId, NameId, CutId, std::vector<NodeId>, Pattern>, RouteId> routes_;
  std::map<RouteId, std::map<std::tuple<NodeId, Step::Kind, int, CutId, RouteId, std::vector<NodeId>>, Patterns>>
      steps_;
  std::map<std::pair<BlockId, NameId>, int> keepings_;
  std::set<NodeId> choosers_;             // Those on the way to a reader whose index comes from data under them.
  std::vector<const Access*> arguments_;  // Those that their subs read.
  // A sub's own names in its recursive calls, by node and position. They need every summary, and add to none.
  std::vector<std::pair<NodeId, int>> postponed_;
};

}  // namespace

void choose_arcs(Graph& graph) { ArcChooser(graph).run(); }

}  // namespace frag::compiler
