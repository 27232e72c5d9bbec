#include "compiler/patterns.hpp"

#include <algorithm>
#include <set>

namespace frag::compiler {
namespace {

/// Substitution through nested subs can grow an index exponentially. Past a size, only its variables are kept.
ExprId limit_size(Expressions& expressions, ExprId id) {
  constexpr int kMaxSize = 120;
  if (expressions.size(id) <= kMaxSize) return id;
  std::set<ExprId> variables;
  expressions.substitute(id, [&](int variable) {
    variables.insert(expressions.variable(variable, Type::integer));
    return kNone;
  });
  return expressions.make({.kind = Expr::Kind::read, .id = kNone, .operands = {variables.begin(), variables.end()}});
}

Pattern substitute(Expressions& expressions, Pattern pattern, const std::function<ExprId(int)>& replacement) {
  for (ExprId& index : pattern) index = limit_size(expressions, expressions.substitute(index, replacement));
  return pattern;
}

}  // namespace

int counter_of(const Graph& graph, const Node& loop) { return graph.blocks[loop.body].variables.front(); }

Pattern pattern_of(Graph& graph, const Access& access) {
  if (access.counter == kNone) return access.indices;
  const ExprId any = graph.expressions.any(access.members.first, access.members.last);
  return substitute(graph.expressions, access.indices,
                    [&](int variable) { return variable == access.counter ? any : kNone; });
}

Pattern lift(Graph& graph, Pattern pattern, const Node& owner) {
  Expressions& expressions = graph.expressions;
  return substitute(expressions, std::move(pattern), [&](int variable) {
    if (owner.is_loop()) {
      return variable == counter_of(graph, owner) ? expressions.any(owner.bounds.first, owner.bounds.last) : kNone;
    }
    const auto input = std::ranges::find(owner.inputs, variable, &Access::variable);
    if (input == owner.inputs.end()) return kNone;
    return expressions.make(
        {.kind = Expr::Kind::read, .type = Type::dynamic, .id = input->name, .operands = input->indices});
  });
}

Pattern lift_through_call(Graph& graph, const Pattern& pattern, const Node& call, const Access& argument) {
  const Pattern suffix = substitute(graph.expressions, pattern, [&](int variable) {
    const Variable& parameter = graph.variables[variable];
    return parameter.block == call.body ? call.operands[parameter.slot] : kNone;
  });
  Pattern whole = argument.indices;
  for (const ExprId index : suffix) {
    whole.push_back(graph.expressions.rewrite(index, [&](const Expr& expr) {
      const bool reads_parameter = expr.kind == Expr::Kind::read && expr.id != kNone &&
                                   graph.names[expr.id].block == call.body && graph.names[expr.id].parameter != kNone;
      if (!reads_parameter) return kNone;
      const Access& passed = call.outputs[graph.names[expr.id].parameter];
      Expr read = expr;
      read.id = passed.name;
      read.operands.insert(read.operands.begin(), passed.indices.begin(), passed.indices.end());
      return graph.expressions.make(std::move(read));
    }));
  }
  return whole;
}

bool has_read(const Expressions& expressions, ExprId id) {
  return expressions.contains(id, [](const Expr& expr) { return expr.kind == Expr::Kind::read; });
}

bool is_computable(const Expressions& expressions, ExprId id) {
  const Expr& expr = expressions[id];
  if (!expressions.is_exact(id) || expr.type != Type::integer) return false;
  if (expr.kind == Expr::Kind::operation && (expr.op == Op::as_integer || expr.op == Op::to_integer)) {
    const Expr& operand = expressions[expr.operands[0]];
    return operand.kind == Expr::Kind::variable && operand.type == Type::dynamic;
  }
  return std::ranges::all_of(expr.operands, [&](ExprId operand) { return is_computable(expressions, operand); });
}

int operand_towards(const Expressions& expressions, ExprId id, int counter) {
  const Expr& expr = expressions[id];
  const auto invertible = [&](int k) { return is_invertible(expressions, expr.operands[k], counter); };
  const auto varies = [&](int k) { return expressions.uses_variable(expr.operands[k], counter); };
  const auto known = [&](int k) { return !varies(k) && is_computable(expressions, expr.operands[k]); };
  // An addend need only be bounded, which lets `i * n + j` be split back into its loops.
  const auto bounded = [&](int k) {
    return known(k) || (!expressions.is_exact(expr.operands[k]) && !has_read(expressions, expr.operands[k]));
  };
  const auto either = [&](const auto& other_is) {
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

bool is_invertible(const Expressions& expressions, ExprId id, int counter) {
  const Expr& expr = expressions[id];
  if (expr.kind == Expr::Kind::variable) return expr.id == counter;
  return operand_towards(expressions, id, counter) != kNone;
}

}  // namespace frag::compiler
