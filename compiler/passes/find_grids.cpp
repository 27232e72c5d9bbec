// Nests that share data must deal it alike, or it would travel between them in every step. So the nests that names
// connect are a family, and a family has one grid: the loops that all of its work has around it. Where some of the work
// is in a time loop, only that work counts. A fragment for a whole row thus keeps the rows whole.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "compiler/graph/patterns.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

/// What the indices of accesses, also in the subs that are called, say about the variables in them.
class Indexing {
 public:
  explicit Indexing(const Graph& graph) : graph_(graph) {
    for (const SubId sub : graph.callees_first) note_block(graph.subs[sub].body);
  }

  /// Whether some index is computed from it, as a neighbour's is.
  [[nodiscard]] bool is_shifted(VariableId variable) const { return shifted_.contains(variable); }
  /// Whether its index comes first wherever an access has both.
  [[nodiscard]] bool precedes(VariableId a, VariableId b) const {
    return in_order_.contains({a, b}) && !in_order_.contains({b, a});
  }

 private:
  void note_index(ExprId index, bool is_shifted) {
    const std::set<VariableId> variables = graph_.expressions.variables_in(index);
    used_.insert(variables.begin(), variables.end());
    if (is_shifted || graph_.expressions[index].variable() == kNone)
      shifted_.insert(variables.begin(), variables.end());
  }

  void note_order(ExprId earlier, ExprId later) {
    for (const VariableId a : graph_.expressions.variables_in(earlier)) {
      for (const VariableId b : graph_.expressions.variables_in(later)) in_order_.insert({a, b});
    }
  }

  /// A counter that runs from `i - 1` to `i + 1` names neighbours too.
  void note_range(Bounds range) {
    for (const ExprId end : {range.first, range.last}) note_index(end, /*is_shifted=*/true);
  }

  void note_access(const Access& access) {
    if (access.counter != kNone) note_range(access.members);
    for (std::size_t k = 0; k < access.indices.size(); ++k) {
      note_index(access.indices[k], /*is_shifted=*/false);
      for (std::size_t earlier = 0; earlier < k; ++earlier) note_order(access.indices[earlier], access.indices[k]);
    }
  }

  void note_operands(const Node& call) {
    const std::vector<VariableId>& parameters = graph_.blocks[call.body].variables;
    for (std::size_t a = 0; a < parameters.size(); ++a) {
      if (!used_.contains(parameters[a])) continue;
      note_index(call.operands[a], is_shifted(parameters[a]));
      for (std::size_t b = 0; b < parameters.size(); ++b) {
        if (in_order_.contains({parameters[a], parameters[b]})) note_order(call.operands[a], call.operands[b]);
      }
    }
  }

  void note_block(BlockId block) {
    for (const NodeId id : graph_.blocks[block].nodes) {
      const Node& node = graph_.nodes[id];
      for (const Access& input : node.inputs) note_access(input);
      for (const Access& output : node.outputs) note_access(output);
      if (node.kind == NodeKind::call) note_operands(node);
      if (node.is_loop()) note_range(node.bounds);
      if (node.owns_body()) note_block(node.body);
    }
  }

  const Graph& graph_;
  std::set<VariableId> used_;
  std::set<VariableId> shifted_;
  std::set<std::pair<VariableId, VariableId>> in_order_;
};

/// The loops over one range at one depth of a nest.
struct NestLevel {
  Bounds over;
  std::set<NodeId> loops;
};

/// The independent loops under a node, outermost first, as far as their bounds are known outside it.
struct Nest {
  static constexpr std::size_t kNoWork = SIZE_MAX;

  std::vector<NestLevel> levels;
  std::size_t around_work = kNoWork;  ///< How many of them all its work has around it.

  [[nodiscard]] bool has_work() const { return around_work != kNoWork; }
  void cut_to(std::size_t size) {
    levels.resize(std::min(levels.size(), size));
    if (has_work()) around_work = std::min(around_work, size);
  }
};

class GridFinder {
 public:
  GridFinder(Graph& graph, const Indexing& indexing, bool takes_short_loops)
      : graph_(graph),
        indexing_(indexing),
        takes_short_loops_(takes_short_loops),
        sub_nests_(graph.subs.size()),
        sub_settings_(graph.subs.size(), Setting{.is_nested = true}),
        relatives_(graph.names.size() + graph.nodes.size()) {
    std::iota(relatives_.begin(), relatives_.end(), 0);
  }

  void run() {
    for (const SubId sub : graph_.callees_first) sub_nests_[sub] = nest_of(graph_.subs[sub].body);
    sub_settings_[graph_.main] = {};
    std::for_each(graph_.callees_first.rbegin(), graph_.callees_first.rend(),
                  [&](SubId sub) { find_families(graph_.subs[sub].body, sub_settings_[sub], kNone); });

    std::map<std::size_t, std::vector<const Nest*>> deciding;
    for (const std::vector<NodeId>* roots : {&repeated_roots_, &other_roots_}) {
      std::map<std::size_t, std::vector<const Nest*>> found;
      for (const NodeId root : *roots) found[family_of(member(root))].push_back(&nests_[root]);
      deciding.merge(found);
    }
    std::map<std::size_t, Grid> grids;
    for (const auto& [family, nests] : deciding) grids[family] = common_grid(nests);
    for (const auto& [loop, nest] : nests_) adopt(graph_.nodes[loop], nest, grids[family_of(member(loop))]);
  }

 private:
  /// Of a block.
  struct Setting {
    bool is_nested = false;    ///< In a level of a nest.
    bool is_repeated = false;  ///< By a time loop.
  };
  struct Grid {
    std::vector<int> ranges;  ///< By axis.
    std::size_t free_axes = 0;
  };

  static bool is_independent(const Node& node) {
    return node.kind == NodeKind::for_loop && node.carried_name == kNone &&
           (node.role == LoopRole::plain || node.role == LoopRole::reduction);
  }
  [[nodiscard]] bool is_level(const Node& node, const Nest& inside) const {
    return is_independent(node) && (takes_short_loops_ || !is_short(graph_, node) || inside.levels.empty());
  }
  [[nodiscard]] const Node& loop_of(const NestLevel& level) const { return graph_.nodes[*level.loops.begin()]; }

  void merge(Nest& nest, Nest other) const {
    if (std::pair(other.has_work(), other.levels.size()) > std::pair(nest.has_work(), nest.levels.size()))
      std::swap(nest, other);
    std::size_t common = 0;
    for (; common < std::min(nest.levels.size(), other.levels.size()) &&
           loop_of(nest.levels[common]).range == loop_of(other.levels[common]).range;
         ++common)
      nest.levels[common].loops.merge(other.levels[common].loops);
    if (other.has_work()) nest.around_work = std::min({nest.around_work, other.around_work, common});
  }

  Nest nest_of(BlockId block) {
    Nest nest;
    for (const NodeId id : graph_.blocks[block].nodes) merge(nest, nest_of(id));
    return nest;
  }

  Nest nest_of(NodeId id) {
    const Node& node = graph_.nodes[id];
    const bool computes = node.kind == NodeKind::assign && !node.inputs.empty() && !node.operands.empty();
    if (node.kind == NodeKind::code || computes || node.recursive) return {.around_work = 0};
    if (node.is_fragment()) return {};

    Nest nest = node.owns_body() ? nest_of(node.body) : sub_nests_[node.sub];
    if (node.is_loop() && !is_independent(node)) nest.cut_to(0);
    const bool adds_level = is_level(node, nest);
    for (std::size_t k = 0; k < nest.levels.size(); ++k) {
      Bounds& over = nest.levels[k].over;
      const Pattern ends = node.owns_body() ? lift(graph_, {over.first, over.last}, node)
                                            : lift_through_call(graph_, {over.first, over.last}, node, {});
      over = {ends[0], ends[1]};
      if (!is_known(over)) nest.cut_to(k);
    }
    if (!adds_level) return nest;
    nest.levels.insert(nest.levels.begin(), {node.aligned.value_or(node.bounds), {id}});
    if (nest.has_work()) ++nest.around_work;
    nest.cut_to(is_known(nest.levels[0].over) ? rt::kMostAxes : 0);
    return nests_[id] = nest;
  }

  [[nodiscard]] bool is_known(Bounds bounds) const {
    return is_computable(graph_.expressions, bounds.first) && is_computable(graph_.expressions, bounds.last);
  }

  static std::size_t member(NameId name) { return name.number(); }
  [[nodiscard]] std::size_t member(NodeId loop) const { return graph_.names.size() + loop.number(); }
  std::size_t family_of(std::size_t one) {
    while (relatives_[one] != one) one = relatives_[one] = relatives_[relatives_[one]];
    return one;
  }
  void relate(std::size_t a, std::size_t b) { relatives_[family_of(a)] = family_of(b); }

  /// `around` is the innermost level around the block in its sub, or kNone.
  void find_families(BlockId block, Setting setting, NodeId around) {
    for (const NodeId id : graph_.blocks[block].nodes) {
      const Node& node = graph_.nodes[id];
      for (const auto* accesses : {&node.inputs, &node.outputs}) {
        for (const Access& access : *accesses) {
          if (access.parameter != kNone) relate(member(access.name), member(access.parameter));
          if (around != kNone && (!access.indices.empty() || access.parameter != kNone))
            relate(member(access.name), member(around));
        }
      }
      if (nests_.contains(id)) {
        if (around != kNone) relate(member(id), member(around));
        if (!setting.is_nested && nests_[id].has_work())
          (setting.is_repeated ? repeated_roots_ : other_roots_).push_back(id);
        find_families(node.body, {.is_nested = true, .is_repeated = setting.is_repeated}, id);
      } else if (node.owns_body()) {
        const bool repeats = node.kind == NodeKind::while_loop || node.carried_name != kNone;
        find_families(node.body, repeats ? Setting{.is_repeated = true} : setting, around);
      } else if (node.kind == NodeKind::call && !setting.is_nested) {
        Setting& callee = sub_settings_[node.sub];
        callee = {.is_repeated = callee.is_repeated || setting.is_repeated};
      }
    }
  }

  /// The depths of the nest's first levels, in the order in which the arrays have their counters.
  [[nodiscard]] std::vector<int> depths_by_axis(const Nest& nest, std::size_t count) const {
    const auto counter = [&](int depth) { return graph_.counter_of(loop_of(nest.levels[depth])); };
    std::vector<int> depths;
    for (int depth = 0; depth < static_cast<int>(count); ++depth) {
      const auto is_later = [&](int other) { return indexing_.precedes(counter(depth), counter(other)); };
      depths.insert(std::ranges::find_if(depths, is_later), depth);
    }
    return depths;
  }

  [[nodiscard]] std::vector<int> ranges_by_axis(const Nest& nest, std::size_t count) const {
    std::vector<int> ranges;
    for (const int depth : depths_by_axis(nest, count)) ranges.push_back(loop_of(nest.levels[depth]).range);
    return ranges;
  }

  /// The first axes, as far as no values seem to pass along them, as between the members of an ensemble. Species and
  /// other short or later axes tend to be read as sets, which no index shows.
  [[nodiscard]] std::size_t count_free_axes(const Nest& nest, std::size_t count) const {
    const auto passes_values = [&](NodeId id) {
      return is_short(graph_, graph_.nodes[id]) || indexing_.is_shifted(graph_.counter_of(graph_.nodes[id]));
    };
    const std::vector<int> depths = depths_by_axis(nest, count);
    const auto is_bound = [&](int depth) { return std::ranges::any_of(nest.levels[depth].loops, passes_values); };
    return std::ranges::find_if(depths, is_bound) - depths.begin();
  }

  [[nodiscard]] Grid common_grid(const std::vector<const Nest*>& nests) const {
    for (std::size_t count = std::ranges::min(nests, {}, &Nest::around_work)->around_work; count > 1; --count) {
      Grid grid{ranges_by_axis(*nests[0], count), count};
      if (std::ranges::any_of(nests, [&](const Nest* nest) { return ranges_by_axis(*nest, count) != grid.ranges; }))
        continue;
      for (const Nest* nest : nests) grid.free_axes = std::min(grid.free_axes, count_free_axes(*nest, count));
      return grid;
    }
    return {};
  }

  void adopt(Node& loop, const Nest& nest, const Grid& grid) {
    const std::size_t count = grid.ranges.size();
    if (loop.is_axis && !takes_short_loops_) return;
    if (nest.levels.size() < count || ranges_by_axis(nest, count) != grid.ranges) return;
    for (const int depth : depths_by_axis(nest, count)) {
      loop.grid.push_back({nest.levels[depth].over, depth, loop.grid.size() >= grid.free_axes});
      for (const NodeId inner : nest.levels[depth].loops) graph_.nodes[inner].is_axis = true;
    }
  }

  Graph& graph_;
  const Indexing& indexing_;
  const bool takes_short_loops_;
  std::map<NodeId, Nest> nests_;  // From each loop that is a level.
  IdVector<SubId, Nest> sub_nests_;
  IdVector<SubId, Setting> sub_settings_;
  std::vector<std::size_t> relatives_;  // A forest of names and loops, with a tree for each family.
  std::vector<NodeId> repeated_roots_;  // The outermost loops of the nests that have work.
  std::vector<NodeId> other_roots_;
};

}  // namespace

bool is_short(const Graph& graph, const Node& loop) {
  const auto first = graph.expressions.as_constant(loop.bounds.first);
  const auto last = graph.expressions.as_constant(loop.bounds.last);
  return first && last && *first >= -1 && *last < 8;
}

void find_grids(Graph& graph) {
  const Indexing indexing(graph);
  // A short loop is an axis if all nests agree on it. If they do not, they may still agree on the others.
  for (const bool takes_short_loops : {true, false}) GridFinder(graph, indexing, takes_short_loops).run();
}

}  // namespace frag::compiler
