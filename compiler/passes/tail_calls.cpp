#include "compiler/passes/tail_calls.hpp"

#include <array>

#include "compiler/graph/patterns.hpp"

namespace frag::compiler {
namespace {

constexpr std::size_t kMostEntrances = 16;

/// `left op right`, where a constant `right` has become the `limit`, and any other stands for 0.
struct Comparison {
  ExprId left;
  ExprId right;
  Op op;
  double limit = 0;

  [[nodiscard]] bool holds_for(double value) const {
    if (op == Op::equal || op == Op::not_equal) return (value == limit) == (op == Op::equal);
    if (value == limit) return op == Op::less_equal || op == Op::greater_equal;
    return op == Op::less || op == Op::less_equal ? value < limit : value > limit;
  }
};

std::optional<Comparison> as_comparison(const Expressions& e, ExprId condition) {
  const Expr& expr = e[condition];
  if (expr.kind != Expr::Kind::operation || expr.op < Op::less || expr.op > Op::not_equal) return std::nullopt;
  const std::optional<std::int64_t> limit = e.as_constant(expr.operands[1]);
  if (!limit || *limit != static_cast<int>(*limit)) return Comparison{expr.operands[0], expr.operands[1], expr.op};
  return Comparison{expr.operands[0], kNone, expr.op, static_cast<double>(*limit)};
}

/// True only if they cannot both hold.
bool exclude_each_other(const Expressions& e, ExprId a, ExprId b) {
  for (const auto& [one, other] : {std::pair(a, b), std::pair(b, a)}) {
    const auto excludes_other = [&, against = other](ExprId term) { return exclude_each_other(e, term, against); };
    if (e[one].is(Op::logical_not) && e[one].operands[0] == other) return true;
    if (e[one].is(Op::logical_and)) return std::ranges::any_of(e[one].operands, excludes_other);
    if (e[one].is(Op::logical_or)) return std::ranges::all_of(e[one].operands, excludes_other);
  }
  const std::optional<Comparison> first = as_comparison(e, a);
  const std::optional<Comparison> second = as_comparison(e, b);
  if (!first || !second || first->left != second->left || first->right != second->right) return false;
  const double gap = e[first->left].type == Type::integer ? 1 : 0.5;
  const auto share = [&](double value) { return first->holds_for(value) && second->holds_for(value); };
  return std::ranges::none_of(std::array{first->limit, second->limit},
                              [&](double limit) { return share(limit - gap) || share(limit) || share(limit + gap); });
}

bool are_alternatives(Graph& graph, const Node& a, const Node& b) {
  if (a.kind != NodeKind::gate || b.kind != NodeKind::gate || a.condition == kNone || b.condition == kNone)
    return false;
  return exclude_each_other(graph.expressions, lift(graph, {a.condition}, a).front(),
                            lift(graph, {b.condition}, b).front());
}

bool passes_plain_names(const Graph& graph, const Node& call) {
  return std::ranges::all_of(call.outputs, [&](const Access& argument) {
    const auto is_fixed = [&](ExprId index) { return graph.expressions.variables_in(index).empty(); };
    const bool is_result = graph.names[argument.name].parameter == kNone && graph.names[argument.parameter].written;
    return !is_result && std::ranges::all_of(argument.indices, is_fixed);
  });
}

/// Collects the recursive calls in the block. False if one of them is no tail call.
bool find_tail_calls(Graph& graph, BlockId block, std::vector<NodeId>& calls) {
  const std::vector<NodeId>& nodes = graph.blocks[block].nodes;
  for (auto id = nodes.begin(); id != nodes.end(); ++id) {
    const Node& node = graph.nodes[*id];
    if (!recurses(graph, node)) continue;
    const auto is_alternative = [&](NodeId later) { return are_alternatives(graph, node, graph.nodes[later]); };
    if (node.locator != kNone || !std::all_of(id + 1, nodes.end(), is_alternative)) return false;
    if (node.recursive) {
      calls.push_back(*id);
      return passes_plain_names(graph, node);
    }
    const bool is_plain =
        node.kind == NodeKind::gate && node.outputs.empty() && node.priority == kNone && node.map == kNone;
    if (!is_plain || !find_tail_calls(graph, node.body, calls)) return false;
  }
  return true;
}

std::optional<std::int64_t> step_of(const Graph& graph, const Node& call, std::size_t position) {
  const std::vector<VariableId>& own = graph.blocks[graph.subs[graph.blocks[call.block].sub].body].variables;
  if (position >= own.size() || position >= call.operands.size()) return std::nullopt;
  const Expressions& e = graph.expressions;
  if (e[call.operands[position]].is(own[position])) return 0;
  const Offset offset = e.split_offset(call.operands[position]);
  const bool counts = offset.base != kNone && e[offset.base].is(own[position]) && e[offset.base].type == Type::integer;
  return counts ? std::optional(offset.amount) : std::nullopt;
}

void find_steps(const Graph& graph, TailRecursion& recursion) {
  std::vector<const Node*> calls;
  for (const auto& [sub, own] : recursion.calls) {
    for (const NodeId call : own) calls.push_back(&graph.nodes[call]);
    recursion.steps.resize(std::max(recursion.steps.size(), graph.blocks[graph.subs[sub].body].variables.size()));
  }
  for (std::size_t position = 0; position < recursion.steps.size(); ++position) {
    const std::optional<std::int64_t> step = step_of(graph, *calls.front(), position);
    if (std::ranges::all_of(calls, [&](const Node* call) { return step_of(graph, *call, position) == step; }))
      recursion.steps[position] = step;
  }
}

Origin origin_of(const Graph& graph, const Access& argument, const Entrance& caller) {
  const int parameter = graph.names[argument.name].parameter;
  if (parameter == kNone) return {argument.name, 1, argument.indices};
  Origin origin = caller.names[parameter];
  origin.age += origin.age > 0 ? 1 : 0;
  origin.indices.insert(origin.indices.end(), argument.indices.begin(), argument.indices.end());
  return origin;
}

/// Empty if they are too many, as when a level's own name is handed down for good.
std::vector<Entrance> find_entrances(const Graph& graph, const TailRecursion& recursion, SubId first) {
  std::vector<Entrance> entrances{{kNone, first}};
  for (const NameId parameter : graph.subs[first].name_parameters) entrances.front().names.push_back({parameter});
  for (std::size_t k = 0; k < entrances.size(); ++k) {
    if (entrances.size() > kMostEntrances) return {};
    for (const NodeId call : recursion.calls.at(entrances[k].sub)) {
      Entrance next{call, graph.nodes[call].sub};
      for (const Access& argument : graph.nodes[call].outputs)
        next.names.push_back(origin_of(graph, argument, entrances[k]));
      const auto known = std::ranges::find_if(
          entrances, [&](const Entrance& other) { return other.call == call && other.names == next.names; });
      entrances[k].successors.push_back(static_cast<int>(known - entrances.begin()));
      if (known == entrances.end()) entrances.push_back(std::move(next));
    }
  }
  return entrances;
}

/// One that cannot end stays a recursion, which the run reports when it has grown too deep.
bool can_end(const Graph& graph, const TailRecursion& recursion) {
  for (const auto& [sub, calls] : recursion.calls) {
    for (NodeId node : calls) {
      while (node != kNone && graph.nodes[node].condition == kNone) node = graph.owner_of(node);
      if (node != kNone) return true;
    }
  }
  return false;
}

/// Adds the sub, and all that its recursive calls lead to.
bool add_sub(Graph& graph, SubId sub, TailRecursion& recursion) {
  const auto [entry, is_new] = recursion.calls.try_emplace(sub);
  if (!is_new) return true;
  return sub != graph.main && find_tail_calls(graph, graph.subs[sub].body, entry->second) &&
         std::ranges::all_of(entry->second,
                             [&](NodeId call) { return add_sub(graph, graph.nodes[call].sub, recursion); });
}

}  // namespace

bool recurses(const Graph& graph, const Node& node) {
  return node.recursive ||
         (node.owns_body() && graph.any_inside(node, [&](const Node& inner) { return recurses(graph, inner); }));
}

std::vector<TailRecursion> find_tail_recursions(Graph& graph) {
  std::set<SubId> recursive;
  std::set<SubId> called_from_outside;
  for (const Node& node : graph.nodes) {
    if (node.kind == NodeKind::call) (node.recursive ? recursive : called_from_outside).insert(node.sub);
  }
  std::vector<TailRecursion> found;
  while (!recursive.empty()) {
    TailRecursion recursion;
    bool is_loop = add_sub(graph, *recursive.begin(), recursion) && can_end(graph, recursion);
    for (const auto& [sub, calls] : recursion.calls) {
      recursive.erase(sub);
      if (!is_loop || !called_from_outside.contains(sub)) continue;
      is_loop = !(recursion.entrances[sub] = find_entrances(graph, recursion, sub)).empty();
    }
    if (!is_loop) continue;
    find_steps(graph, recursion);
    found.push_back(std::move(recursion));
  }
  return found;
}

}  // namespace frag::compiler
