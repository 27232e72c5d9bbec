#include "compiler/lower/builder.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace frag::compiler {

void Steering::add(const lang::Bounds& bounds) {
  add(bounds.first);
  add(bounds.last);
}

void Steering::add(const lang::Reference& reference) {
  for (const lang::Expr& index : reference.indices) add(index);
}

void Steering::add(const lang::Argument& argument) {
  if (argument.expr) add_indices_in(*argument.expr);
  if (argument.input) add(*argument.input);
  if (argument.output) add(*argument.output);
  if (argument.slice) add(*argument.slice);
  if (argument.when) add(*argument.when);
  if (argument.each) add(argument.each->bounds);
}

void Steering::add_indices_in(const lang::Expr& expr) {
  for (const lang::Expr& operand : expr.operands) {
    if (expr.kind == lang::Expr::Kind::read) {
      add(operand);
    } else {
      add_indices_in(operand);
    }
  }
}

Builder::Builder(const lang::Program& program, Graph& graph)
    : program_(program),
      graph_(graph),
      names_(program.names.size(), kNone),
      variables_(program.variables.size(), kNone) {}

void Builder::hold_in_block(VariableId variable) {
  Block& block = graph_.blocks[block_];
  graph_.variables[variable].block = block_;
  graph_.variables[variable].slot = block.slot_count++;
  block.variables.push_back(variable);
}

void Builder::begin_sub(SubId sub, const lang::Sub& source) {
  block_ = graph_.blocks.add({.sub = sub});
  graph_.subs[sub].body = block_;
  for (const lang::Sub::Parameter& parameter : source.parameters) {
    if (parameter.is_name) {
      declare_names({&parameter.id, 1});
      graph_.names.back().parameter = static_cast<int>(graph_.subs[sub].name_parameters.size());
      graph_.subs[sub].name_parameters.push_back(names_[parameter.id]);
    } else {
      hold_in_block(declare_counter(parameter.id));
    }
  }
}

void Builder::declare_names(std::span<const int> source_names) {
  for (const int source : source_names) {
    names_[source] = declare_hidden_name(program_.names[source].span);
    graph_.names.back().spelling = program_.names[source].spelling;
  }
}

NameId Builder::declare_hidden_name(Span span) {
  const NameId name = graph_.names.add({.span = span, .block = block_});
  graph_.blocks[block_].names.push_back(name);
  return name;
}

VariableId Builder::declare_counter(int source_variable) {
  const lang::Variable& source = program_.variables[source_variable];
  return variables_[source_variable] =
             graph_.variables.add({.spelling = source.spelling, .type = source.type, .is_hidden = source.is_handle});
}

VariableId Builder::declare_hidden_counter(std::string spelling) {
  return graph_.variables.add({.spelling = std::move(spelling)});
}

void Builder::open(Node node, VariableId counter) {
  for (const Access& input : node.inputs) bound_.push_back({input.name, input.indices, input.variable});
  const NodeId id = add(std::move(node));
  block_ = graph_.blocks.add({.sub = graph_.blocks[block_].sub, .owner = id});
  graph_.nodes[id].body = block_;
  if (counter != kNone) hold_in_block(counter);
}

// Makes inputs of `gate` from the unbound reads whose own indices are bound. Returns whether `expr` had any unbound.
bool Builder::bind_innermost_reads(const lang::Expr& expr, Node& gate) {
  bool unbound = false;
  for (const lang::Expr& operand : expr.operands) unbound = bind_innermost_reads(operand, gate) || unbound;
  if (unbound || expr.kind != lang::Expr::Kind::read) return unbound;
  if (find_binding(access_of_read(expr, kNone), nullptr) != kNone) return false;
  expression(expr, &gate);
  return true;
}

void Builder::bind(const Steering& steering, Span span, const std::string& label) {
  for (;;) {
    Node gate = start_node(NodeKind::gate, span, label);
    for (const lang::Expr* expr : steering.expressions()) bind_innermost_reads(*expr, gate);
    if (gate.inputs.empty()) return;
    open(std::move(gate));
  }
}

bool Builder::is_bound(const lang::Expr& expr) {
  return std::ranges::all_of(expr.operands, [&](const lang::Expr& operand) { return is_bound(operand); }) &&
         (expr.kind != lang::Expr::Kind::read || find_binding(access_of_read(expr, kNone), nullptr) != kNone);
}

VariableId Builder::find_binding(const Access& access, const Node* reader) const {
  for (const Binding& binding : bound_) {
    if (binding.name == access.name && binding.indices == access.indices) return binding.variable;
  }
  if (reader == nullptr) return kNone;
  for (const Access& input : reader->inputs) {
    if (input.variable != kNone && input.name == access.name && input.indices == access.indices) return input.variable;
  }
  return kNone;
}

ExprId Builder::expression(const lang::Expr& expr, Node* reader) {
  Expressions& expressions = graph_.expressions;
  switch (expr.kind) {
    case lang::Expr::Kind::constant:
      return expressions.make({.type = expr.type, .constant = expr.constant});
    case lang::Expr::Kind::variable:
      return expressions.variable(variables_[expr.id], expr.type);
    case lang::Expr::Kind::parameter:
      return expressions.make({.kind = Expr::Kind::parameter, .type = expr.type, .id = expr.id});
    case lang::Expr::Kind::fact:
      return expressions.make({.kind = Expr::Kind::fact, .id = expr.id});
    case lang::Expr::Kind::operation: {
      Expr operation{.kind = Expr::Kind::operation, .type = expr.type, .op = expr.op};
      for (const lang::Expr& operand : expr.operands) operation.operands.push_back(expression(operand, reader));
      return expressions.make(std::move(operation));
    }
    case lang::Expr::Kind::read:
      break;
  }
  Access input = access_of_read(expr, kNone);
  VariableId variable = find_binding(input, reader);
  if (variable == kNone) {
    if (reader == nullptr) throw std::logic_error("a steering expression reads a data fragment that no gate binds");
    input.slot = reader->slot_count++;
    variable = input.variable = graph_.variables.add({graph_.names[input.name].spelling, Type::dynamic});
    reader->inputs.push_back(std::move(input));
  }
  return expressions.variable(variable, Type::dynamic);
}

Bounds Builder::bounds(const lang::Bounds& source) { return {expression(source.first), expression(source.last)}; }

Access Builder::access(const lang::Reference& reference, int slot) {
  Access result{.name = names_[reference.name], .span = reference.span, .slot = slot};
  for (const lang::Expr& index : reference.indices) result.indices.push_back(expression(index));
  return result;
}

Access Builder::access_of_read(const lang::Expr& read, int slot) {
  return access({.name = read.id, .indices = read.operands, .span = read.span}, slot);
}

}  // namespace frag::compiler
