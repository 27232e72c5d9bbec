#include "compiler/passes/exit_reads.hpp"

#include <algorithm>

namespace frag::compiler {

const std::vector<ExitFinder::Result>& ExitFinder::results_in(int block) {
  constexpr std::size_t kDeepest = 32;
  if (const auto known = results_.find(block); known != results_.end()) return known->second;
  std::vector<Result> results;
  for (const int id : graph_.blocks[block].nodes) {
    const Node& node = graph_.nodes[id];
    if (node.kind == NodeKind::while_loop) results.push_back({id, {}, node.outputs[0].name, node.outputs[0].indices});
    const bool is_call = node.kind == NodeKind::call && !node.recursive;
    if (node.kind != NodeKind::gate && !(is_call && !node.outputs.empty())) continue;
    for (Result inner : results_in(node.body)) {
      const Name& name = graph_.names[inner.name];
      const bool is_local = name.block == node.body && name.parameter == kNone;
      if (is_local || results.size() >= kMaxPatterns || inner.through.size() >= kDeepest) continue;
      inner.through.insert(inner.through.begin(), id);
      if (is_call) {
        inner.name = node.outputs[name.parameter].name;
        inner.indices = lift_through_call(graph_, inner.indices, node, node.outputs[name.parameter]);
      } else {
        inner.indices = lift(graph_, inner.indices, node);
      }
      // Equal expressions stand for equal values only if they are exact.
      if (std::ranges::all_of(inner.indices, [&](ExprId index) { return graph_.expressions.is_exact(index); })) {
        results.push_back(std::move(inner));
      }
    }
  }
  return results_[block] = std::move(results);
}

// Empty if no index is the loop's result plus a constant.
Pattern ExitFinder::in_terms_of_counter(const Pattern& pattern, const Result& result) {
  Expressions& e = graph_.expressions;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    const Offset offset = e.split_offset(pattern[k]);
    if (offset.base == kNone) continue;
    const Expr& base = e[offset.base];
    if (base.kind != Expr::Kind::operation || (base.op != Op::as_integer && base.op != Op::to_integer)) continue;
    const Expr& read = e[base.operands[0]];
    if (read.kind != Expr::Kind::read || read.id != result.name || read.operands != result.indices) continue;
    Pattern found(pattern.size(), e.any(e.integer(INT64_MIN), e.integer(INT64_MAX)));
    const ExprId counter = e.variable(counter_of(graph_, graph_.nodes[result.loop]), Type::integer);
    found[k] = e.apply(Op::add, {counter, e.integer(offset.amount)});
    return found;
  }
  return {};
}

std::optional<ExitRead> ExitFinder::find(int node, const Patterns& patterns) {
  for (const Result& result : results_in(graph_.nodes[node].block)) {
    // A reader under the same node as the loop was dealt with there, if it can be.
    if ((result.through.empty() ? result.loop : result.through.front()) == node) continue;
    Patterns found;
    for (const Pattern& pattern : patterns) found.insert(in_terms_of_counter(pattern, result));
    if (found.size() == 1 && !found.begin()->empty()) return ExitRead{result.loop, result.through, *found.begin()};
  }
  return std::nullopt;
}

}  // namespace frag::compiler
