#include "compiler/graph/patterns.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace frag::compiler {
namespace {

/// An index of which nothing is known but the variables that it depends on, which are those of `sources`.
ExprId unknown(Expressions& expressions, const std::set<ExprId>& sources) {
  std::set<ExprId> variables;
  for (const ExprId source : sources) {
    for (const VariableId variable : expressions.variables_in(source)) variables.insert(expressions.variable(variable));
  }
  return expressions.make({.kind = Expr::Kind::read, .id = kNone, .operands = {variables.begin(), variables.end()}});
}

/// Substitution through nested subs can grow an index exponentially. Past a size, only its variables are kept.
ExprId limit_size(Expressions& expressions, ExprId id) {
  constexpr int kMaxSize = 120;
  return expressions.size(id) <= kMaxSize ? id : unknown(expressions, {id});
}

Pattern substitute(Expressions& expressions, Pattern pattern, const std::function<ExprId(VariableId)>& replacement) {
  for (ExprId& index : pattern) index = limit_size(expressions, expressions.substitute(index, replacement));
  return pattern;
}

/// What to put for each of some indices.
using Merger = std::map<ExprId, ExprId> (*)(Expressions&, const std::set<ExprId>& indices, int any_id);

/// `j - 1`, `j` and `j + 2` become any of `j - 1..j + 2`.
std::map<ExprId, ExprId> merge_offsets(Expressions& expressions, const std::set<ExprId>& indices, int any_id) {
  std::map<ExprId, std::map<std::int64_t, ExprId>> by_base;
  for (const ExprId index : indices) {
    const Offset offset = expressions.split_offset(index);
    by_base[offset.base][offset.amount] = index;
  }
  std::map<ExprId, ExprId> merged;
  for (const ExprId index : indices) {
    const auto& group = by_base[expressions.split_offset(index).base];
    const ExprId first = group.begin()->second;
    merged[index] = group.size() == 1 ? first : expressions.any(first, group.rbegin()->second, any_id);
  }
  return merged;
}

std::map<ExprId, ExprId> merge_all(Expressions& expressions, const std::set<ExprId>& indices, int /*any_id*/) {
  const ExprId common = indices.size() == 1 ? *indices.begin() : unknown(expressions, indices);
  std::map<ExprId, ExprId> merged;
  for (const ExprId index : indices) merged[index] = common;
  return merged;
}

/// The variable of the gate around `block` that reads the element, or kNone.
VariableId bound_variable(const Graph& graph, BlockId block, const Expr& read) {
  for (NodeId owner = graph.blocks[block].owner; owner != kNone; owner = graph.owner_of(owner)) {
    for (const Access& input : graph.nodes[owner].inputs) {
      if (input.name == read.name() && input.indices == read.operands) return input.variable;
    }
  }
  return kNone;
}

bool is_bound_value(const Expr& expr) { return expr.kind == Expr::Kind::variable && expr.type == Type::dynamic; }

/// The next after all those of its `any`s, so that nests of one shape give equal patterns.
int unused_id(const Expressions& expressions, const Pattern& pattern) {
  int highest = 0;
  for (const ExprId index : pattern) {
    for (const ExprId any : anys_in(expressions, index)) highest = std::max(highest, expressions[any].id);
  }
  return highest + 1;
}

/// Whether it is integer arithmetic on what a route knows, and on the `any`s that are `allowed`.
template <class Allowed>
bool is_arithmetic(const Expressions& expressions, ExprId id, const Allowed& allowed) {
  const Expr& expr = expressions[id];
  if (expr.kind == Expr::Kind::any) return allowed(expr);
  if (expr.type != Type::integer || expr.kind == Expr::Kind::read) return false;
  const bool takes_value =
      expr.kind == Expr::Kind::operation && (lang::converts_to_integer(expr.op) || lang::is_list_operation(expr.op));
  if (takes_value) {
    const Expr& value = expressions[expr.operands[0]];
    const bool is_member = value.is(Op::value_at) && is_bound_value(expressions[value.operands[0]]) &&
                           is_arithmetic(expressions, value.operands[1], allowed);
    if (!is_member && !is_bound_value(value)) return false;
  }
  return std::all_of(expr.operands.begin() + (takes_value ? 1 : 0), expr.operands.end(),
                     [&](ExprId operand) { return is_arithmetic(expressions, operand, allowed); });
}

/// Whether the counter appears only in dividends of `%`, so that a longer loop gives no more values.
bool is_periodic(const Expressions& expressions, ExprId id, VariableId counter) {
  const Expr& expr = expressions[id];
  if (expr.kind == Expr::Kind::variable) return !expr.is(counter);
  if (expr.is(Op::remainder)) {
    return !expressions.uses_variable(expr.operands[1], counter);
  }
  return std::ranges::all_of(expr.operands, [&](ExprId operand) { return is_periodic(expressions, operand, counter); });
}

}  // namespace

void widen(Expressions& expressions, Patterns& patterns) {
  std::size_t longest = 0;
  for (const Pattern& pattern : patterns) longest = std::max(longest, pattern.size());
  for (const Merger merge : {merge_offsets, merge_all}) {
    for (std::size_t k = longest; k-- > 0 && patterns.size() > kMaxPatterns;) {
      std::set<ExprId> indices;
      int any_id = 0;
      for (const Pattern& pattern : patterns) {
        any_id = std::max(any_id, unused_id(expressions, pattern));
        if (k < pattern.size()) indices.insert(pattern[k]);
      }
      const std::map<ExprId, ExprId> merged = merge(expressions, indices, any_id);
      for (Pattern pattern : std::exchange(patterns, {})) {
        if (k < pattern.size()) pattern[k] = merged.at(pattern[k]);
        patterns.insert(std::move(pattern));
      }
    }
  }
}

Pattern pattern_of(Graph& graph, const Access& access, Anys anys) {
  if (access.counter == kNone) return access.indices;
  const ExprId any = graph.expressions.any(access.members.first, access.members.last, anys == Anys::numbered ? 1 : 0);
  return substitute(graph.expressions, access.indices,
                    [&](VariableId variable) { return variable == access.counter ? any : kNone; });
}

Pattern lift(Graph& graph, Pattern pattern, const Node& owner, Anys anys) {
  Expressions& expressions = graph.expressions;
  const int id = anys == Anys::numbered && owner.kind == NodeKind::for_loop ? unused_id(expressions, pattern) : 0;
  return substitute(expressions, std::move(pattern), [&](VariableId variable) -> ExprId {
    if (owner.is_loop()) {
      return variable == graph.counter_of(owner) ? expressions.any(owner.bounds.first, owner.bounds.last, id) : kNone;
    }
    const auto input = std::ranges::find(owner.inputs, variable, &Access::variable);
    if (input == owner.inputs.end()) return kNone;
    return expressions.read(input->name, input->indices);
  });
}

Pattern lift_through_call(Graph& graph, const Pattern& pattern, const Node& call, const Access& argument) {
  const Pattern suffix = substitute(graph.expressions, pattern, [&](VariableId variable) {
    const Variable& parameter = graph.variables[variable];
    return parameter.block == call.body ? call.operands[parameter.slot] : kNone;
  });
  Pattern whole = argument.indices;
  for (const ExprId index : suffix) {
    whole.push_back(graph.expressions.rewrite(index, [&](const Expr& expr) -> ExprId {
      if (expr.name() == kNone) return kNone;
      const Name& name = graph.names[expr.name()];
      if (name.block != call.body || name.parameter == kNone) return kNone;
      const Access& passed = call.outputs[name.parameter];
      Expr read = expr;
      read.id = passed.name.number();
      read.operands.insert(read.operands.begin(), passed.indices.begin(), passed.indices.end());
      const VariableId bound = bound_variable(graph, call.block, read);
      return bound == kNone ? graph.expressions.make(std::move(read))
                            : graph.expressions.variable(bound, Type::dynamic);
    }));
  }
  return whole;
}

std::optional<Element> lift_element(Graph& graph, const Element& element, const Node& owner) {
  const Name& name = graph.names[element.name];
  if (name.block == owner.body && name.parameter == kNone) return std::nullopt;
  const Access* const argument = owner.kind == NodeKind::call ? &owner.outputs[name.parameter] : nullptr;
  Element outer = argument != nullptr
                      ? Element{argument->name, lift_through_call(graph, element.indices, owner, *argument)}
                      : Element{element.name, lift(graph, element.indices, owner)};
  // Equal expressions stand for equal values only if they are exact.
  const auto is_exact = [&](ExprId index) { return graph.expressions.is_exact(index); };
  return std::ranges::all_of(outer.indices, is_exact) ? std::optional(std::move(outer)) : std::nullopt;
}

bool has_read(const Expressions& expressions, ExprId id) {
  return expressions.contains(id, [](const Expr& expr) { return expr.kind == Expr::Kind::read; });
}

std::set<ExprId> anys_in(const Expressions& expressions, ExprId id) {
  std::set<ExprId> anys;
  if (expressions.is_exact(id)) return anys;
  if (expressions[id].kind == Expr::Kind::any) anys.insert(id);
  for (const ExprId operand : expressions[id].operands) anys.merge(anys_in(expressions, operand));
  return anys;
}

bool is_opaque(const Expressions& expressions, ExprId id) {
  return !is_arithmetic(expressions, id, [](const Expr& /*any*/) { return true; });
}

bool is_data_index(const Expressions& expressions, ExprId id) {
  return !expressions.is_exact(id) &&
         !expressions.contains(id, [](const Expr& part) { return part.kind == Expr::Kind::any; });
}

bool is_computable(const Expressions& expressions, ExprId id) {
  return expressions.is_exact(id) && !is_opaque(expressions, id);
}

bool is_inspectable(const Expressions& expressions, ExprId id) {
  return is_arithmetic(expressions, id, [&](const Expr& any) {
    return any.id != 0 && is_inspectable(expressions, any.operands[0]) && is_inspectable(expressions, any.operands[1]);
  });
}

bool is_inspectable(const Graph& graph, const Node& node) {
  return node.kind == NodeKind::for_loop && is_computable(graph.expressions, node.bounds.first) &&
         is_computable(graph.expressions, node.bounds.last);
}

int operand_towards(const Expressions& expressions, ExprId id, VariableId counter) {
  const Expr& expr = expressions[id];
  const auto invertible = [&](int k) { return is_invertible(expressions, expr.operands[k], counter); };
  const auto varies = [&](int k) { return expressions.uses_variable(expr.operands[k], counter); };
  const auto known = [&](int k) { return !varies(k) && is_computable(expressions, expr.operands[k]); };
  // An addend need only be bounded, which lets `i * n + j` be split back into its loops, and solves `r / n * n + r %
  // n`.
  const auto bounded = [&](int k) {
    const ExprId addend = expr.operands[k];
    if (!expressions.is_exact(addend)) return !has_read(expressions, addend);
    return is_computable(expressions, addend) && is_periodic(expressions, addend, counter);
  };
  const auto either = [&](const auto& other_is) -> int {
    if (other_is(1) && invertible(0)) return 0;
    return other_is(0) && invertible(1) ? 1 : kNone;
  };

  if (expr.kind == Expr::Kind::any) return either([](int) { return true; });
  if (expr.kind != Expr::Kind::operation || expr.type != Type::integer) return kNone;
  switch (expr.op) {
    case Op::negate:
      return invertible(0) ? 0 : kNone;
    case Op::add:
    case Op::subtract:
      return either(bounded);
    case Op::multiply:
    case Op::bit_xor:
    case Op::min:
    case Op::max:
      return either(known);
    case Op::divide:
    case Op::remainder:
    case Op::shift_left:
    case Op::shift_right:
      return known(1) && invertible(0) ? 0 : kNone;
    case Op::conditional:
      if (invertible(1)) return known(2) || invertible(2) ? 1 : kNone;
      return known(1) && invertible(2) ? 2 : kNone;
    default:
      return kNone;
  }
}

bool is_invertible(const Expressions& expressions, ExprId id, VariableId counter) {
  const Expr& expr = expressions[id];
  if (expr.kind == Expr::Kind::variable) return expr.is(counter);
  return operand_towards(expressions, id, counter) != kNone;
}

}  // namespace frag::compiler
