// From statements to nodes.
#include <algorithm>
#include <utility>

#include "compiler/lower/builder.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/lower/reduction.hpp"

namespace frag::compiler {
namespace {

class Lowering {
 public:
  Lowering(const lang::Program& program, Graph& graph)
      : program_(program), graph_(graph), builder_(program, graph), subs_(program.subs.size(), kNone) {}

  void run() {
    lower_declarations();
    graph_.main = reach(program_.main);
    for (std::size_t sub = 0; sub < reached_.size(); ++sub) {
      const lang::Sub& source = program_.subs[reached_[sub]];
      builder_.begin_sub(SubId(sub), source);
      lower_block(source.body);
    }
    for (Node& node : graph_.nodes) {
      if (node.kind != NodeKind::call) continue;
      node.body = graph_.subs[node.sub].body;
      for (std::size_t k = 0; k < node.outputs.size(); ++k)
        node.outputs[k].parameter = graph_.subs[node.sub].name_parameters[k];
    }
  }

 private:
  void lower_declarations() {
    for (const lang::Parameter& source : program_.parameters) {
      Parameter& parameter = graph_.parameters.emplace_back(Parameter{source});
      if (source.default_value) parameter.default_value = builder_.expression(*source.default_value);
      if (source.range) parameter.range = builder_.bounds(*source.range);
    }
    for (const lang::Requirement& source : program_.requirements) {
      graph_.requirements.push_back({source.span, builder_.expression(source.condition), items(source.items, nullptr)});
    }
    for (const lang::Function& source : program_.functions) {
      graph_.functions.push_back(
          {.declaration = source, .is_plain = source.inline_body.has_value(), .is_pure = !source.inline_body});
    }
    graph_.heads = program_.heads;
    graph_.specifications.assign(program_.specifications.begin(), program_.specifications.end());
  }

  SubId reach(int source) {
    if (subs_[source] == kNone) {
      subs_[source] = graph_.subs.add({program_.subs[source].spelling, program_.subs[source].span});
      reached_.push_back(source);
    }
    return subs_[source];
  }

  std::vector<ExprId> items(const std::vector<lang::Expr>& sources, Node* reader) {
    std::vector<ExprId> result;
    result.reserve(sources.size());
    for (const lang::Expr& source : sources) result.push_back(builder_.expression(source, reader));
    return result;
  }

  void lower_block(const lang::Block& block) {
    builder_.declare_names(block.names);
    for (const lang::Statement& statement : block.statements) {
      const Builder::Nesting nesting(builder_);
      if (statement.priority || !statement.signals.empty()) open_wrapper(statement);
      std::visit([&](const auto& form) { lower_form(form, statement); }, statement.form);
    }
  }

  /// The gate that carries a statement's priority and signals.
  void open_wrapper(const lang::Statement& statement) {
    const std::string label = statement.priority ? "priority" : ">>";
    Steering steering;
    if (statement.priority) steering.add(*statement.priority);
    for (const lang::Reference& signal : statement.signals) steering.add(signal);
    builder_.bind(steering, statement.span, label);
    Node gate = start_node(NodeKind::gate, statement.span, label);
    if (statement.priority) gate.priority = builder_.expression(*statement.priority);
    for (const lang::Reference& signal : statement.signals) gate.outputs.push_back(builder_.access(signal, kNone));
    builder_.open(std::move(gate));
  }

  Node start_fragment(NodeKind kind, const lang::Statement& statement, Steering steering, const std::string& label,
                      int slots) {
    for (const lang::Expr& awaited : statement.awaited) steering.add_indices_in(awaited);
    return start_located(kind, statement, std::move(steering), label, slots);
  }

  void add_fragment(Node node, const lang::Statement& statement) {
    for (const lang::Expr& awaited : statement.awaited) {
      node.inputs.push_back(builder_.access_of_read(awaited, node.slot_count++));
    }
    node.hints = hints(statement);
    builder_.add(std::move(node));
  }

  /// A hint must not make its statement wait, so one that needs a value which the statement lacks is left out.
  std::vector<Hint> hints(const lang::Statement& statement) {
    const auto is_bound = [&](const lang::Expr& expr) { return builder_.is_bound(expr); };
    std::vector<Hint> result;
    for (const auto& [target, readers] : statement.hints) {
      if (!std::ranges::all_of(target.indices, is_bound) || (readers && !is_bound(*readers))) continue;
      result.push_back({builder_.access(target, kNone), readers ? builder_.expression(*readers) : kNone});
    }
    return result;
  }

  Node start_located(NodeKind kind, const lang::Statement& statement, Steering steering, const std::string& label,
                     int slots) {
    if (statement.locator) steering.add(*statement.locator);
    builder_.bind(steering, statement.span, label);
    Node node = start_node(kind, statement.span, label, slots);
    if (statement.locator) node.locator = builder_.expression(*statement.locator);
    return node;
  }

  /// A structured statement's locator belongs to a gate around it, as do its hints unless it is a call.
  void begin_structure(const lang::Statement& statement, Steering steering, const std::string& label) {
    for (const lang::Expr& awaited : statement.awaited) steering.add(awaited);
    if (statement.locator) builder_.open(start_located(NodeKind::gate, statement, {}, label, 0));
    builder_.bind(steering, statement.span, label);
    if (statement.hints.empty() || std::holds_alternative<lang::SubCall>(statement.form)) return;
    Node gate = start_node(NodeKind::gate, statement.span, label);
    gate.hints = hints(statement);
    builder_.open(std::move(gate));
  }

  /// Returns the expression that fills the slot, or kNone.
  ExprId add_argument(Node& node, const lang::Argument& argument, int slot) {
    if (argument.expr) return builder_.expression(*argument.expr, &node);
    const VariableId counter = argument.each ? builder_.declare_counter(argument.each->counter) : kNone;
    const auto make_access = [&](const lang::Reference& reference) {
      Access access = builder_.access(reference, slot);
      access.counter = counter;
      if (argument.each) access.members = builder_.bounds(argument.each->bounds);
      return access;
    };
    if (argument.input) {
      Access& input = node.inputs.emplace_back(make_access(*argument.input));
      input.in_place = argument.output.has_value();
      if (argument.slice) input.slice = builder_.bounds(*argument.slice);
      if (argument.when) input.when = builder_.expression(*argument.when);
    }
    if (argument.output) node.outputs.push_back(make_access(*argument.output));
    return kNone;
  }

  void lower_form(const lang::FragmentCall& call, const lang::Statement& statement) {
    Steering steering;
    for (const lang::Argument& argument : call.arguments) steering.add(argument);
    for (const lang::Reference& reference : call.signals) steering.add(reference);
    Node node = start_fragment(NodeKind::code, statement, steering, program_.functions[call.function].spelling,
                               static_cast<int>(call.arguments.size() + call.signals.size()));
    node.function = FunctionId(call.function);
    int slot = 0;
    for (const lang::Argument& argument : call.arguments) node.operands.push_back(add_argument(node, argument, slot++));
    for (const lang::Reference& signal : call.signals) node.outputs.push_back(builder_.access(signal, slot++));
    add_fragment(std::move(node), statement);
  }

  void lower_form(const lang::Assignment& assignment, const lang::Statement& statement) {
    Steering steering;
    steering.add(assignment.target);
    steering.add(assignment.source);
    Node node = start_fragment(NodeKind::assign, statement, steering, "=", 1);
    if (const ExprId source = add_argument(node, assignment.source, 0); source != kNone) node.operands = {source};
    node.outputs.push_back(builder_.access(assignment.target, 0));
    add_fragment(std::move(node), statement);
  }

  void lower_form(const lang::Print& print, const lang::Statement& statement) {
    Steering steering;
    for (const lang::Expr& item : print.items) steering.add_indices_in(item);
    Node node = start_fragment(NodeKind::print, statement, steering, print.is_row ? "append" : "print", 1);
    node.is_row = print.is_row;
    node.operands = items(print.items, &node);
    add_fragment(std::move(node), statement);
  }

  void lower_form(const lang::Requirement& requirement, const lang::Statement& statement) {
    Steering steering;
    steering.add_indices_in(requirement.condition);
    for (const lang::Expr& item : requirement.items) steering.add_indices_in(item);
    const bool is_of_series = requirement.condition.op == Op::check_series;
    Node node = start_fragment(NodeKind::require, statement, steering, is_of_series ? "append" : "require", 0);
    node.condition = builder_.expression(requirement.condition, &node);
    node.operands = items(requirement.items, &node);
    add_fragment(std::move(node), statement);
  }

  void lower_form(const lang::Reduction& reduction, const lang::Statement& statement) {
    Steering steering;
    steering.add(reduction.target);
    steering.add(reduction.each.bounds);
    begin_structure(statement, steering, "=");
    lower_reduction(builder_, graph_, reduction, statement.span);
  }

  void lower_form(const lang::SubCall& call, const lang::Statement& statement) {
    const std::string& label = program_.subs[call.sub].spelling;
    Steering steering;
    for (const lang::Argument& argument : call.arguments) {
      if (argument.expr) steering.add(*argument.expr);
      if (argument.output) steering.add(*argument.output);
    }
    begin_structure(statement, steering, label);
    Node node = start_node(NodeKind::call, statement.span, label);
    node.sub = reach(call.sub);
    node.hints = hints(statement);
    for (const lang::Argument& argument : call.arguments) {
      if (argument.expr) node.operands.push_back(builder_.expression(*argument.expr));
      if (argument.output) node.outputs.push_back(builder_.access(*argument.output, kNone));
    }
    builder_.add(std::move(node));
  }

  void lower_form(const lang::For& loop, const lang::Statement& statement) {
    Steering steering;
    steering.add(loop.bounds);
    begin_structure(statement, steering, "for");
    Node node = start_node(NodeKind::for_loop, statement.span, "for");
    node.bounds = builder_.bounds(loop.bounds);
    node.role = loop.role;
    builder_.open(std::move(node), builder_.declare_counter(loop.counter));
    lower_block(loop.body);
  }

  void lower_form(const lang::While& loop, const lang::Statement& statement) {
    Steering steering;
    steering.add(loop.first);
    steering.add(loop.out);
    begin_structure(statement, steering, "while");
    Node node = start_node(NodeKind::while_loop, statement.span, "while");
    node.bounds = {builder_.expression(loop.first), graph_.expressions.integer(INT64_MAX)};
    node.outputs.push_back(builder_.access(loop.out, kNone));
    if (loop.runs_ahead) node.runs_ahead = builder_.expression(*loop.runs_ahead);
    builder_.open(std::move(node), builder_.declare_counter(loop.counter));
    open_condition(NodeKind::test, loop.condition, statement.span, "while");
    lower_block(loop.body);
  }

  void lower_form(const lang::If& choice, const lang::Statement& statement) {
    Steering steering;
    if (choice.else_body) steering.add(choice.condition);  // Both gates then share its inputs.
    begin_structure(statement, steering, "if");
    {
      const Builder::Nesting nesting(builder_);
      open_condition(NodeKind::gate, choice.condition, statement.span, choice.is_in_source ? "if" : "guard");
      lower_block(choice.then_body);
    }
    if (!choice.else_body) return;
    Node gate = start_node(NodeKind::gate, statement.span, "else");
    gate.condition = graph_.expressions.apply(Op::logical_not, {builder_.expression(choice.condition)});
    builder_.open(std::move(gate));
    lower_block(*choice.else_body);
  }

  void lower_form(const lang::Placement& placement, const lang::Statement& statement) {
    const VariableId counter = builder_.declare_counter(placement.each.counter);
    Steering steering;
    steering.add(placement.each.bounds);
    steering.add(placement.worker);
    begin_structure(statement, steering, "place");
    Node gate = start_node(NodeKind::gate, statement.span, "place");
    gate.map_counter = counter;
    gate.map = builder_.expression(placement.worker);
    gate.bounds = builder_.bounds(placement.each.bounds);
    builder_.open(std::move(gate));
    lower_block(placement.body);
  }

  void lower_form(const lang::Block& block, const lang::Statement& statement) {
    begin_structure(statement, {}, "{");
    lower_block(block);
  }

  void open_condition(NodeKind kind, const lang::Expr& condition, Span span, const std::string& label) {
    Steering steering;
    steering.add_indices_in(condition);
    builder_.bind(steering, span, label);
    Node gate = start_node(kind, span, label);
    gate.condition = builder_.expression(condition, &gate);
    builder_.open(std::move(gate));
  }

  const lang::Program& program_;
  Graph& graph_;
  Builder builder_;
  std::vector<SubId> subs_;   // From the program's ids to the graph's,
  std::vector<int> reached_;  // and back.
};

}  // namespace

Graph lower(const lang::Program& program) {
  Graph graph;
  Lowering(program, graph).run();
  graph.exports = program.exports;
  return graph;
}

}  // namespace frag::compiler
