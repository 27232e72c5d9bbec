#include <cstdlib>
#include <map>
#include <tuple>

#include "compiler/graph/assignments.hpp"
#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

/// A sub's parameter stands for its argument, and an assigned name for its value. Where that is several things, they
/// count as one, and so do all counters. So equal meanings only suggest equal values, which is enough for placement.
class Meanings {
 public:
  explicit Meanings(const Graph& graph) : e_(graph.expressions) {
    IdVector<SubId, std::vector<const Node*>> nodes(graph.subs.size());
    for (const Node& node : graph.nodes) nodes[graph.blocks[node.block].sub].push_back(&node);
    for (std::size_t k = graph.callees_first.size(); k-- > 0;) {
      for (const Node* node : nodes[graph.callees_first[k]]) note(graph, *node);
    }
  }

  /// The base of the result is good only for comparing with others.
  Offset of(ExprId id) {
    constexpr std::int64_t kSmall = 16;  // As a number, it would be taken for its neighbours.
    const ExprId meaning = expanded(id);
    const Offset offset = e_.split_offset(meaning);
    if (offset.base != kNone) return {representative(offset.base), offset.amount};
    return offset.amount < kSmall || merged_.contains(meaning) ? Offset{representative(meaning), 0} : offset;
  }

 private:
  void note(const Graph& graph, const Node& node) {
    if (node.is_loop()) values_[e_.variable(graph.counter_of(node))] = e_.read(kNone, {});
    for (const Access& input : node.inputs) {
      if (input.variable != kNone) values_[e_.variable(input.variable)] = element(input);
      if (is_copied(node, input) && node.outputs[0].indices.empty()) merge(element(node.outputs[0]), element(input));
    }
    for (const Access& output : node.outputs) {
      const ExprId value = output.indices.empty() ? assigned_operand(graph, node, output) : kNone;
      if (value != kNone) merge(element(output), expanded(value));
      if (output.parameter != kNone) pass(e_.read(output.parameter, {}), element(output));
    }
    for (std::size_t k = 0; node.kind == NodeKind::call && k < node.operands.size(); ++k)
      pass(e_.variable(graph.blocks[node.body].variables[k]), expanded(node.operands[k]));
  }

  ExprId expanded(ExprId id) {
    return e_.rewrite(id, [&](Expr part) -> ExprId {
      if (const auto value = values_.find(e_.variable(part.variable())); value != values_.end()) return value->second;
      if (part.kind != Expr::Kind::operation) return kNone;
      if (lang::converts_to_integer(part.op)) return part.operands[0];
      if (part.is(Op::add) || part.is(Op::multiply) || part.is(Op::min) || part.is(Op::max))
        std::ranges::sort(part.operands);
      return e_.apply(part.op, std::move(part.operands));
    });
  }

  // One index at a time, so that it is the same whether or not a call has passed a prefix.
  ExprId element(const Access& access) {
    ExprId result = e_.read(access.name, {});
    if (values_.contains(result)) result = values_[result];
    for (const ExprId index : access.indices) result = e_.apply(Op::list_at, {result, expanded(index)});
    return result;
  }

  void pass(ExprId parameter, ExprId argument) {
    constexpr int kLargestValue = 120;  // A chain of calls could double it at each.
    const auto base = [&](ExprId id) { return e_.as_constant(id) ? id : e_.split_offset(id).base; };
    if (e_.size(argument) > kLargestValue) return;
    const ExprId first = values_.try_emplace(parameter, argument).first->second;
    if (base(first) != base(argument)) merge(base(first), base(argument));
  }

  void merge(ExprId a, ExprId b) {
    a = representative(a);
    b = representative(b);
    merged_[a] = merged_[b] = std::min(a, b);
  }

  ExprId representative(ExprId meaning) {
    return e_.rewrite(meaning, [&](const Expr& part) {
      ExprId id = e_.make(part);
      while (merged_.contains(id) && merged_[id] != id) id = merged_[id];
      return id;
    });
  }

  Expressions e_;                    // A copy of the graph's.
  std::map<ExprId, ExprId> values_;  // Of variables and name parameters, in terms that every sub shares.
  std::map<ExprId, ExprId> merged_;  // A forest of the meanings that count as one. A root leads to itself.
};

/// The constants of `first..base + last`.
using Ends = std::pair<std::int64_t, std::int64_t>;

/// With the meaning of the base.
std::optional<std::pair<ExprId, Ends>> shape_of(const Expressions& e, Meanings& meanings, const Node& loop) {
  constexpr std::int64_t kLargestEnd = std::int64_t{1} << 60;
  constexpr std::int64_t kShortest = 8;  // Shorter constant ranges differ too much to share their blocks.
  if (loop.kind != NodeKind::for_loop) return std::nullopt;
  const auto first = e.as_constant(loop.bounds.first);
  const Offset written = e.split_offset(loop.bounds.last);
  const auto is_modest = [](std::int64_t end) { return end > -kLargestEnd && end < kLargestEnd; };
  const Offset base = written.base == kNone ? Offset{} : meanings.of(written.base);
  if (!first || !is_modest(*first) || !is_modest(written.amount) || !is_modest(base.amount)) return std::nullopt;
  const Ends ends{*first, written.amount + base.amount};
  if (base.base == kNone && ends.second - ends.first < kShortest) return std::nullopt;
  return std::pair{base.base, ends};
}

/// Among the ranges of independent loops, each with the number of those, the best that is near `own`.
std::optional<Ends> common_range(Ends own, const std::map<Ends, int>& ranges) {
  constexpr std::int64_t kSlack = 2;
  std::optional<Ends> best;
  std::tuple<bool, int, std::int64_t> best_score;
  for (const auto& [ends, uses] : ranges) {
    if (std::abs(ends.first - own.first) > kSlack || std::abs(ends.second - own.second) > kSlack) continue;
    // A loop of exactly `m` iterations is the one whose balance the user had in mind.
    const std::tuple score{ends.second + 1 == ends.first, uses, ends.second - ends.first};
    if (!best || score > best_score) std::tie(best, best_score) = std::pair(ends, score);
  }
  return best;
}

}  // namespace

void align_loops(Graph& graph) {
  Expressions& e = graph.expressions;
  Meanings meanings(graph);
  std::map<ExprId, std::map<Ends, int>> ranges;
  for (const Node& loop : graph.nodes) {
    if (const auto shape = shape_of(e, meanings, loop); shape && loop.carried_name == kNone)
      ++ranges[shape->first][shape->second];
  }
  std::map<std::tuple<ExprId, ExprId, std::optional<Ends>>, int> numbers;
  const auto number_of = [&](ExprId first, ExprId last, std::optional<Ends> ends) {
    return numbers.try_emplace({first, last, ends}, numbers.size()).first->second;
  };
  for (Node& loop : graph.nodes) {
    // A sender finds an instance's worker from the number of instances alone, and a host its blocks from theirs.
    if (loop.kind != NodeKind::for_loop || loop.role == LoopRole::instances || loop.role == LoopRole::host) continue;
    const auto shape = shape_of(e, meanings, loop);
    const std::optional<Ends> best = shape ? common_range(shape->second, ranges[shape->first]) : std::nullopt;
    loop.range = best ? number_of(kNone, shape->first, best) : number_of(loop.bounds.first, loop.bounds.last, best);
    if (!best) continue;
    loop.aligned = loop.bounds;
    if (*best == shape->second) continue;
    const auto [base, written] = e.split_offset(loop.bounds.last);
    const std::int64_t amount = written + best->second - shape->second.second;
    const Op op = amount < 0 ? Op::subtract : Op::add;
    loop.aligned = {e.integer(best->first),
                    base == kNone ? e.integer(amount) : e.apply(op, {base, e.integer(std::abs(amount))})};
  }
}

}  // namespace frag::compiler
