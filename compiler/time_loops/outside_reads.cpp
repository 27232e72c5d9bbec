#include "compiler/time_loops/outside_reads.hpp"

#include <algorithm>

#include "compiler/time_loops/inlining.hpp"

namespace frag::compiler {
namespace {

/// Adds the declared names that it may stand for. Returns false if a recursion passes it on.
bool find_origins(const Graph& graph, NameId name, std::set<NameId>& seen, std::set<NameId>& origins) {
  if (!seen.insert(name).second) return true;
  if (graph.names[name].parameter == kNone) return origins.insert(name), true;
  return std::ranges::all_of(graph.nodes, [&](const Node& call) {
    return std::ranges::all_of(call.outputs, [&](const Access& argument) {
      return argument.parameter != name || (!call.recursive && find_origins(graph, argument.name, seen, origins));
    });
  });
}

/// Walks the scope of one declared name.
class ReadFinder {
 public:
  ReadFinder(Graph& graph, NodeId loop, NameId name, NameId origin, const std::set<NameId>& written)
      : graph_(graph), e_(graph.expressions), loop_(loop), name_(name), origin_(origin), written_(written) {
    walk(graph.names[origin].block, Inlining(graph));
  }

  /// Negative for every step.
  std::int64_t steps(const TimeIndex& index) {
    if (has_given_up_ || activations_.size() > 1) return rt::kEveryStep;
    if (activations_.empty()) return 0;
    const auto& [inlining, counters, conditions] = activations_.front();
    const Element common = inlining.element(name_, index.common);
    const auto tells_apart = [&](VariableId counter) {
      return std::ranges::count(common.indices, e_.variable(counter)) > 0;
    };
    if (!std::ranges::all_of(counters, tells_apart)) return rt::kEveryStep;

    const std::size_t position = common.indices.size() - index.common.size() + index.position;
    std::int64_t most = 0;
    for (const Read& read : reads_) {
      if (read.indices.size() <= position || are_apart(read.indices, common.indices) ||
          exclude_each_other(read.conditions, conditions))
        continue;
      // The counters in which the read may be for another activation than the one beside it.
      std::vector<VariableId> apart = counters;
      for (std::size_t k = 0; k < std::min(read.indices.size(), common.indices.size()); ++k) {
        if (read.indices[k] == common.indices[k]) std::erase(apart, e_[read.indices[k]].variable());
      }
      const std::optional<std::int64_t> steps = steps_for(read, read.indices[position], index, inlining, apart);
      if (!steps) return rt::kEveryStep;
      most = std::max(most, *steps);
    }
    return most;
  }

 private:
  struct Activation {
    Inlining inlining;
    std::vector<VariableId> counters;  ///< Of the loops between the name's block and this one.
    std::vector<ExprId> conditions;    ///< Of the gates there, if they use only parameters.
  };

  struct Read {
    Pattern indices;
    std::map<VariableId, Bounds> ranges;  ///< Of the counters around it.
    std::vector<ExprId> conditions;
  };

  [[nodiscard]] bool exclude_each_other(const std::vector<ExprId>& these, const std::vector<ExprId>& those) const {
    const auto denies = [&](ExprId a, ExprId b) { return e_[a].is(Op::logical_not) && e_[a].operands[0] == b; };
    return std::ranges::any_of(these, [&](ExprId a) {
      return std::ranges::any_of(those, [&](ExprId b) { return denies(a, b) || denies(b, a); });
    });
  }

  [[nodiscard]] bool are_apart(const Pattern& read, const Pattern& common) const {
    for (std::size_t k = 0; k < std::min(read.size(), common.size()); ++k) {
      if (common[k] != kNone && read[k] != common[k] && e_.as_constant(read[k]) && e_.as_constant(common[k]))
        return true;
    }
    return false;
  }

  Offset offset_of(ExprId id) {
    constexpr std::int64_t kLargest = std::int64_t{1} << 60;
    const Offset offset = e_.split_offset(e_.rewrite(id, [&](const Expr& expr) {
      const bool converts = expr.kind == Expr::Kind::operation && lang::converts_to_integer(expr.op);
      return converts && e_[expr.operands[0]].kind == Expr::Kind::read ? expr.operands[0] : ExprId(kNone);
    }));
    return offset.amount > -kLargest && offset.amount < kLargest ? offset : Offset{id, 0};
  }

  /// `step` is the reader's index of time.
  std::optional<std::int64_t> steps_for(const Read& reader, ExprId step, const TimeIndex& index,
                                        const Inlining& inlining, const std::vector<VariableId>& counters) {
    const Node& loop = graph_.nodes[loop_];
    const auto is_in_step = [&](ExprId id) {
      return id != kNone &&
             std::ranges::any_of(counters, [&](VariableId counter) { return e_.uses_variable(id, counter); });
    };
    Offset lowest = offset_of(step);
    Offset highest = lowest;
    if (const auto range = lowest.base == kNone ? reader.ranges.end() : reader.ranges.find(e_[lowest.base].variable());
        range != reader.ranges.end() && !is_in_step(lowest.base)) {
      const Offset first = offset_of(range->second.first);
      const Offset last = offset_of(range->second.last);
      highest = {last.base, last.amount + lowest.amount};
      lowest = {first.base, first.amount + lowest.amount};
    }
    if (is_in_step(lowest.base) || is_in_step(highest.base)) return std::nullopt;
    if (const Offset first = offset_of(inlining(loop.bounds.first));
        first.base == highest.base && highest.amount < first.amount + index.first_offset)
      return 0;
    Offset end{kNone, 0};
    if (loop.kind == NodeKind::while_loop) {
      const Element count = inlining(loop.outputs[0]);
      end.base = e_.read(count.name, count.indices);
    } else {
      end = offset_of(inlining(loop.bounds.last));
      ++end.amount;
    }
    if (end.base != lowest.base) return std::nullopt;
    return index.last_offset + end.amount - lowest.amount;
  }

  /// Indices that tell this region of a block from its others, and from those on other ways through the calls.
  Pattern new_instance() {
    Pattern indices{e_.integer(++instances_)};
    for (const VariableId counter : counters_) indices.push_back(e_.variable(counter));
    return indices;
  }

  void walk(BlockId block, Inlining inlining) {
    const Pattern instance = new_instance();
    for (const NameId name : graph_.blocks[block].names) {
      if (graph_.names[name].parameter == kNone && name != origin_) inlining.bind(name, {name, instance});
    }
    for (const NodeId id : graph_.blocks[block].nodes) {
      has_given_up_ |= ++visits_ > kMostInlinedNodes;
      if (has_given_up_) return;
      visit(id, inlining);
    }
  }

  void visit(NodeId id, const Inlining& inlining) {
    const Node& node = graph_.nodes[id];
    for (const Access& input : node.inputs) {
      if (Element element = inlining(input); element.name == origin_)
        reads_.push_back({std::move(element.indices), ranges_, conditions_});
    }
    if (node.kind == NodeKind::call) return visit_call(node, inlining);
    if (node.is_fragment()) return;

    Inlining inner = inlining;
    for (const Access& input : node.inputs) {
      const Element element = inlining(input);
      const bool is_whole = input.counter == kNone && !input.slice && element.name != kNone;
      if (input.variable != kNone)
        inner.bind(input.variable,
                   is_whole ? e_.read(element.name, element.indices) : e_.read(input.name, new_instance()));
    }
    if (id == loop_) {
      for (const NameId name : written_) {
        if (inlining.element(name).name == origin_) activations_.push_back({inlining, counters_, conditions_});
        inner.bind(name, {kNone});
      }
      // Another of its names stands for this one.
      has_given_up_ |= inlining.element(name_).name != origin_ && !activations_.empty();
    }
    if (node.is_loop()) return walk_loop(node, inner);
    const ExprId condition = inner(node.condition);
    const bool is_fixed = condition != kNone && e_.is_exact(condition) && e_.variables_in(condition).empty();
    if (is_fixed) conditions_.push_back(condition);
    walk(node.body, inner);
    if (is_fixed) conditions_.pop_back();
  }

  void walk_loop(const Node& loop, const Inlining& inlining) {
    const VariableId counter = counters_.emplace_back(graph_.counter_of(loop));
    ranges_[counter] = {inlining(loop.bounds.first), inlining(loop.bounds.last)};
    walk(loop.body, inlining);
    ranges_.erase(counter);
    counters_.pop_back();
  }

  void visit_call(const Node& call, const Inlining& inlining) {
    const auto passes_it = [&](const Access& argument) { return inlining.element(argument.name).name == origin_; };
    if (std::ranges::none_of(call.outputs, passes_it)) return;
    const auto is_large = [&](ExprId operand) { return e_.size(inlining(operand)) > kLargestInlinedExpression; };
    has_given_up_ |= call.recursive || std::ranges::any_of(call.operands, is_large);
    if (!has_given_up_) walk(call.body, inlining.inside(call));
  }

  Graph& graph_;
  Expressions& e_;
  const NodeId loop_;
  const NameId name_;
  const NameId origin_;
  const std::set<NameId>& written_;
  std::vector<Read> reads_;
  std::vector<Activation> activations_;
  std::vector<VariableId> counters_;
  std::map<VariableId, Bounds> ranges_;
  std::vector<ExprId> conditions_;
  int visits_ = 0;
  int instances_ = 0;
  bool has_given_up_ = false;
};

}  // namespace

int steps_read_outside(Graph& graph, NodeId loop, NameId name, const TimeIndex& index,
                       const std::set<NameId>& written) {
  std::set<NameId> seen;
  std::set<NameId> origins;
  if (!find_origins(graph, name, seen, origins)) return rt::kEveryStep;
  std::int64_t most = 0;
  for (const NameId origin : origins) {
    const std::int64_t steps = ReadFinder(graph, loop, name, origin, written).steps(index);
    if (steps == rt::kEveryStep || steps > rt::kMostStepsBack) return rt::kEveryStep;
    most = std::max(most, steps);
  }
  return static_cast<int>(most);
}

}  // namespace frag::compiler
