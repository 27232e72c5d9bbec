// Turns tail recursions into `while` loops, whose iterations are forgotten once they are over.
//
// Each sub stays as one level. In place of its recursive call, it writes which entrance the next level takes, and those
// value arguments that do not simply count. A new sub, the driver, calls the levels. It also declares the names that
// they hand down, with the level as a first index that no message shows:
//
//   sub go(int t, name x, name result) {                     sub driver(int t, name x, name result) {
//     if t == n result = x;                                    df y, link, levels;
//     else { df y; step(x, y); go(t + 1, y, result); }         go(t, x, result, y[0], link[1]);
//   }                                                          while link[k][0] != 0, k = 1..out levels
//                                                                go(t + k, y[k-1], result, y[k], link[k+1]);
//                                                            }
#include "compiler/lower/builder.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/tail_calls.hpp"

namespace frag::compiler {
namespace {

class Looper {
 public:
  Looper(Graph& graph, const TailRecursion& recursion) : graph_(graph), e_(graph.expressions), recursion_(recursion) {}

  void run() {
    std::map<SubId, SubId> drivers;
    for (const auto& [sub, entrances] : recursion_.entrances) drivers[sub] = declare_driver(sub);
    for (Node& call : graph_.nodes) {
      if (call.kind == NodeKind::call && !call.recursive && drivers.contains(call.sub)) aim(call, drivers[call.sub]);
    }
    for (const auto& [sub, calls] : recursion_.calls) make_level(sub, calls);
    for (const auto& [sub, driver] : drivers) fill_driver(driver, recursion_.entrances.at(sub));
  }

 private:
  void aim(Node& call, SubId sub) const {
    call.sub = sub;
    call.body = graph_.subs[sub].body;
    for (std::size_t k = 0; k < call.outputs.size(); ++k)
      call.outputs[k].parameter = graph_.subs[sub].name_parameters[k];
  }

  static Node link_node(NodeKind kind, Span span, std::string label) {
    Node node = start_node(kind, span, std::move(label));
    node.links_levels = true;
    return node;
  }

  /// Returns its body.
  BlockId open(Node node, BlockId block) {
    const NodeId id = graph_.add_node(std::move(node), block);
    return graph_.nodes[id].body = graph_.blocks.add({graph_.blocks[block].sub, id});
  }

  VariableId add_variable(Variable variable, BlockId block) {
    variable.block = block;
    variable.is_hidden = true;
    const VariableId id = graph_.blocks[block].variables.emplace_back(graph_.variables.add(std::move(variable)));
    graph_.number_slots(block);
    return id;
  }

  NameId declare(Name name, BlockId block) {
    name.block = block;
    return graph_.blocks[block].names.emplace_back(graph_.names.add(std::move(name)));
  }

  NameId make_parameter(NameId name, SubId sub) {
    std::erase(graph_.blocks[graph_.names[name].block].names, name);
    graph_.names[name].block = graph_.subs[sub].body;
    graph_.names[name].parameter = static_cast<int>(graph_.subs[sub].name_parameters.size());
    graph_.blocks[graph_.subs[sub].body].names.push_back(name);
    return graph_.subs[sub].name_parameters.emplace_back(name);
  }

  /// Makes it an input of the gate, and returns its value.
  ExprId bind(Node& gate, Access input, Type type = Type::dynamic) {
    input.slot = gate.slot_count++;
    input.variable = graph_.variables.add({graph_.names[input.name].spelling, Type::dynamic});
    const ExprId value = e_.variable(gate.inputs.emplace_back(std::move(input)).variable, Type::dynamic);
    if (type == Type::dynamic) return value;
    const Op op = type == Type::integer ? Op::as_integer : type == Type::real ? Op::to_real : Op::to_string;
    return e_.make({.kind = Expr::Kind::operation, .type = type, .op = op, .operands = {value}});
  }

  // The levels. Element 0 of the `link` is the next entrance, or 0 for none, and the value arguments follow it.

  Node write_link(NameId link, std::size_t element, ExprId value, const Node& source) {
    Node assign = link_node(NodeKind::assign, source.span, source.label);
    assign.slot_count = 1;
    assign.operands = {value};
    assign.outputs = {{link, {e_.integer(static_cast<std::int64_t>(element))}, source.span, 0}};
    assign.refuses_nan = source.refuses_nan;
    return assign;
  }

  /// Adds a gate for the case that none of the block's `if`s with a recursive call holds.
  void add_ends(BlockId block, NameId link) {
    Node end = link_node(NodeKind::gate, {}, "if");
    for (const NodeId id : std::vector(graph_.blocks[block].nodes)) {
      if (!recurses(graph_, graph_.nodes[id])) continue;
      graph_.nodes[id].hints.clear();  // They were for the end of the deeper levels.
      const Node gate = graph_.nodes[id];
      if (gate.recursive) return;
      add_ends(gate.body, link);
      if (gate.condition == kNone) return;
      std::map<VariableId, ExprId> values;
      for (const Access& input : gate.inputs) values[input.variable] = bind(end, input);
      const ExprId fails = e_.apply(Op::logical_not, {e_.substitute(gate.condition, [&](VariableId variable) {
                                      return values.contains(variable) ? values[variable] : kNone;
                                    })});
      if (end.condition == kNone) end.span = gate.span;
      end.condition = end.condition == kNone ? fails : e_.apply(Op::logical_and, {end.condition, fails});
    }
    graph_.add_node(write_link(link, 0, e_.integer(0), end), open(end, block));
  }

  /// It gets a name parameter for each of its names that it hands down, and one for the link. For each of its calls, a
  /// value parameter says which entrance that leads to.
  void make_level(SubId sub, const std::vector<NodeId>& calls) {
    const BlockId body = graph_.subs[sub].body;
    for (const NodeId call : calls) {
      for (const Access& argument : graph_.nodes[call].outputs) {
        if (graph_.names[argument.name].parameter == kNone)
          handed_down_[sub].push_back(make_parameter(argument.name, sub));
      }
    }
    const NameId link = make_parameter(declare({.span = graph_.subs[sub].span}, body), sub);
    add_ends(body, link);
    for (const NodeId id : calls) {
      const Node call = graph_.nodes[id];
      graph_.nodes[id] = write_link(link, 0, e_.variable(add_variable({"entrance"}, body)), call);
      graph_.nodes[id].block = call.block;
      graph_.number_slots(call.block);
      for (std::size_t k = 0; k < call.operands.size(); ++k) {
        if (!recursion_.steps[k]) graph_.add_node(write_link(link, k + 1, call.operands[k], call), call.block);
      }
    }
  }

  // The drivers.

  SubId declare_driver(SubId sub) {
    const SubId driver = graph_.subs.add({graph_.subs[sub].spelling, graph_.subs[sub].span});
    const BlockId body = graph_.subs[driver].body = graph_.blocks.add({.sub = driver});
    for (const VariableId variable : graph_.blocks[graph_.subs[sub].body].variables)
      add_variable(graph_.variables[variable], body);
    for (const NameId parameter : graph_.subs[sub].name_parameters)
      make_parameter(declare(graph_.names[parameter], body), driver);
    return driver;
  }

  ExprId shifted(ExprId level, int amount) {
    return e_.apply(amount < 0 ? Op::subtract : Op::add, {level, e_.integer(std::abs(amount))});
  }

  /// Of a value parameter that counts.
  ExprId value_at(ExprId level, std::size_t position) {
    const VariableId variable = graph_.blocks[driver_body_].variables[position];
    const ExprId first = e_.variable(variable, graph_.variables[variable].type);
    const std::int64_t step = recursion_.steps[position].value_or(0);
    if (step == 0) return first;
    const ExprId distance = std::abs(step) == 1 ? level : e_.apply(Op::multiply, {level, e_.integer(std::abs(step))});
    return e_.apply(step < 0 ? Op::subtract : Op::add, {first, distance});
  }

  void call_level(const Entrance& entrance, ExprId level, BlockId block) {
    const Sub& sub = graph_.subs[entrance.sub];
    const Span span = entrance.call == kNone ? sub.span : graph_.nodes[entrance.call].span;
    Node call =
        link_node(NodeKind::call, span, entrance.call == kNone ? sub.spelling : graph_.nodes[entrance.call].label);
    Node gate = link_node(NodeKind::gate, span, call.label);
    for (std::size_t k = 0; k + entrance.successors.size() < graph_.blocks[sub.body].variables.size(); ++k) {
      const Access sent{link_, {level, e_.integer(static_cast<std::int64_t>(k) + 1)}, span};
      call.operands.push_back(entrance.call == kNone || recursion_.steps[k]
                                  ? value_at(level, k)
                                  : bind(gate, sent, graph_.variables[graph_.blocks[sub.body].variables[k]].type));
    }
    for (const int successor : entrance.successors) call.operands.push_back(e_.integer(successor));

    for (const Origin& origin : entrance.names) {
      Access& argument = call.outputs.emplace_back(Access{in_driver_.at(origin.name), origin.indices, span});
      if (origin.age > 0) argument.indices.insert(argument.indices.begin(), shifted(level, -origin.age));
    }
    for (const NameId name : handed_down_[entrance.sub]) call.outputs.push_back({in_driver_.at(name), {level}, span});
    call.outputs.push_back({link_, {shifted(level, 1)}, span});
    aim(call, entrance.sub);
    graph_.add_node(std::move(call), gate.inputs.empty() ? block : open(std::move(gate), block));
  }

  /// Adds a gate or test for a level that may take any of the `possible` entrances. Returns its body.
  BlockId add_level(Node gate, const std::vector<Entrance>& entrances, const std::set<int>& possible, ExprId level,
                    BlockId block) {
    const ExprId taken = bind(gate, {link_, {level, e_.integer(0)}, gate.span}, Type::integer);
    gate.condition = e_.apply(Op::not_equal, {taken, e_.integer(0)});
    const BlockId body = open(gate, block);
    for (const int number : possible) {
      Node choice = link_node(NodeKind::gate, gate.span, gate.label);
      choice.condition = e_.apply(Op::equal, {taken, e_.integer(number)});
      call_level(entrances[number], level, possible.size() == 1 ? body : open(std::move(choice), body));
    }
    return body;
  }

  void declare_names(SubId driver, SubId first) {
    for (const NameId parameter : graph_.subs[driver].name_parameters)
      in_driver_[graph_.subs[first].name_parameters[graph_.names[parameter].parameter]] = parameter;
    for (const auto& [sub, names] : handed_down_) {
      for (const NameId id : names) {
        const Name name = graph_.names[id];
        in_driver_[id] = declare(
            {.spelling = name.spelling, .span = name.span, .rivalry = name.rivalry, .is_by_level = true}, driver_body_);
      }
    }
    link_ = declare({.span = graph_.subs[first].span, .is_by_level = true}, driver_body_);
  }

  void fill_driver(SubId driver, const std::vector<Entrance>& entrances) {
    const auto successors_of = [&](const std::set<int>& some) {
      std::set<int> next;
      for (const int number : some)
        next.insert(entrances[number].successors.begin(), entrances[number].successors.end());
      return next;
    };
    BlockId block = driver_body_ = graph_.subs[driver].body;
    declare_names(driver, entrances.front().sub);
    call_level(entrances.front(), e_.integer(0), block);

    // The levels that may take an entrance for the last time come before the loop, which would hold their names.
    const Node& call = graph_.nodes[entrances.back().call];
    Node node = link_node(NodeKind::gate, call.span, call.label);
    std::set<int> now = successors_of({0});
    std::set<int> from_now_on;
    for (int number = 1; number < std::ssize(entrances); ++number) from_now_on.insert(number);
    int level = 1;
    for (; successors_of(from_now_on) != from_now_on; from_now_on = successors_of(from_now_on))
      block = add_level(node, entrances, std::exchange(now, successors_of(now)), e_.integer(level++), block);

    Node loop = link_node(NodeKind::while_loop, node.span, node.label);
    loop.bounds = {e_.integer(level), e_.integer(INT64_MAX)};
    loop.outputs = {{declare({.span = node.span}, block), {}, node.span}};
    block = open(std::move(loop), block);
    node.kind = NodeKind::test;
    add_level(node, entrances, from_now_on, e_.variable(add_variable({"level"}, block)), block);
  }

  Graph& graph_;
  Expressions& e_;
  const TailRecursion& recursion_;
  std::map<SubId, std::vector<NameId>> handed_down_;
  // Of the driver that is being filled.
  BlockId driver_body_;
  NameId link_;
  std::map<NameId, NameId> in_driver_;  ///< For each `Origin::name`.
};

}  // namespace

void loop_tail_calls(Graph& graph) {
  for (const TailRecursion& recursion : find_tail_recursions(graph)) Looper(graph, recursion).run();
  find_recursion(graph);
  find_roles(graph);
}

}  // namespace frag::compiler
