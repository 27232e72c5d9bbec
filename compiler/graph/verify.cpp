#include "compiler/graph/verify.hpp"

#include <stdexcept>
#include <utility>

namespace frag::compiler {
namespace {

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_(graph) {}

  std::string run() try {
    for (const RouteId route : graph_.routes.ids()) check_route(route);
    for (const SubId sub : graph_.callees_first.empty() ? graph_.subs.ids() : graph_.callees_first) {
      check_block(graph_.subs[sub].body, sub, kNone);
      checked_subs_.insert(sub);
    }
    place_ = "the graph";
    require(nodes_met_ == graph_.nodes.size() && checked_subs_.contains(graph_.main), "a node or a sub is lost");
    return {};
  } catch (const std::out_of_range&) {
    return place_ + ": an id is out of range";
  } catch (const std::logic_error& fault) {
    return place_ + ": " + fault.what();
  }

 private:
  static void require(bool holds, const char* fault) {
    if (!holds) throw std::logic_error(fault);
  }

  void check_block(BlockId id, SubId sub, NodeId owner) {
    place_ = fmt::format("b{}", id);
    const Block& block = graph_.blocks[id];
    require(block.sub == sub && block.owner == owner, "it has the wrong owner");
    int slots = 0;
    for (const VariableId variable : block.variables) bind(variable, id, slots++);
    for (const NameId name : block.names) {
      require(graph_.names[name].block == id && names_.insert(name).second, "a name belongs to another block");
    }
    for (NodeId previous = owner; const NodeId node : block.nodes) {
      place_ = fmt::format("n{}", node);
      require(graph_.nodes[node].block == id && node > std::exchange(previous, node), "it is out of place");
      require(graph_.nodes[node].first_slot == slots, "its slots do not follow those before");
      slots += graph_.nodes[node].slot_count;
      check_node(node);
    }
    place_ = fmt::format("b{}", id);
    require(slots + block.table_count == block.slot_count, "its slots are miscounted");
    for (const VariableId variable : block.variables) variables_.erase(variable);
    for (const NameId name : block.names) names_.erase(name);
  }

  void bind(VariableId id, BlockId block, int slot) {
    const Variable& variable = graph_.variables[id];
    require(variable.block == block && variable.slot == slot && variables_.insert(id).second,
            "a variable is out of place");
  }

  void check_node(NodeId id) {
    const Node& node = graph_.nodes[id];
    ++nodes_met_;
    check_shape(id, node);
    std::set<VariableId> counters{node.map_counter};
    for (const auto* accesses : {&node.inputs, &node.outputs}) {
      for (const Access& access : *accesses) {
        require(names_.contains(access.name), "a name is out of scope");
        const bool has_slot = node.is_fragment() || accesses == &node.inputs;
        require(!has_slot || (access.slot >= 0 && access.slot < node.slot_count), "an access has no slot");
        counters.insert(access.counter);
      }
    }
    for (const Hint& hint : node.hints) require(names_.contains(hint.target.name), "a name is out of scope");

    Node steering = node;  // All but these two decide what it waits for, so they cannot use its inputs.
    steering.condition = kNone;
    steering.operands.clear();
    for (const ExprId* expression : expressions_of(steering)) check_expression(*expression, counters);
    for (int k = 0; const Access& input : node.inputs) {
      if (input.variable != kNone) bind(input.variable, node.block, node.first_slot + input.slot);
      const bool is_pushed = fed_.contains({id, k++});
      require(
          graph_.uses.empty() || (input.why_stored.empty() ? is_pushed : !is_pushed && graph_.uses[input.name].stored),
          "an input is not either pushed or stored");
    }
    check_expression(node.condition, {});
    for (const ExprId operand : node.operands) check_expression(operand, {});
    if (node.owns_body()) check_block(node.body, graph_.blocks[node.block].sub, id);
    for (const Access& input : node.inputs) variables_.erase(input.variable);
  }

  void check_expression(ExprId id, const std::set<VariableId>& counters) const {
    if (id == kNone) return;
    require(graph_.expressions.is_exact(id), "an expression has an unknown in it");
    for (const VariableId variable : graph_.expressions.variables_in(id))
      require(variables_.contains(variable) || counters.contains(variable), "a variable is out of scope");
  }

  void check_shape(NodeId id, const Node& node) const {
    const auto is_set = [](Bounds bounds) { return bounds.first != kNone && bounds.last != kNone; };
    require(node.is_fragment() == (node.kind < NodeKind::gate), "only control has a body");
    require(!node.is_loop() || (is_set(node.bounds) && graph_.blocks[node.body].variables.size() == 1),
            "a loop needs bounds and a counter");
    require(node.spread == Spread::none || (node.kind == NodeKind::for_loop && is_set(node.spread_over)),
            "only a `for` is spread, and over a range");
    if (node.kind == NodeKind::code) {
      require(node.operands.size() == graph_.functions[node.function].declaration.parameters.size(),
              "its arguments do not fit");
    } else if (node.kind == NodeKind::call) {
      const Sub& sub = graph_.subs[node.sub];
      require(node.body == sub.body && node.operands.size() == graph_.blocks[sub.body].variables.size() &&
                  std::ranges::equal(node.outputs, sub.name_parameters, {}, &Access::parameter),
              "its arguments do not fit");
      require(graph_.callees_first.empty() || node.recursive || checked_subs_.contains(node.sub),
              "its sub comes after it");
    } else if (node.kind == NodeKind::test) {
      while (graph_.owner_of(id) != kNone && !graph_.nodes[id].is_loop()) id = graph_.owner_of(id);
      require(graph_.nodes[id].kind == NodeKind::while_loop, "a test is in no `while`");
    }
  }

  void check_route(RouteId id) {
    using enum Route::Step::Kind;
    place_ = fmt::format("r{}", id);
    const Route& route = graph_.routes[id];
    for (const Route::Step& step : route.steps) {
      if (step.kind == keep) {
        require(graph_.blocks[route.block].keeps_values, "it keeps a value in a block that never frees it");
        continue;
      }
      const Node* const node = step.kind == cut || step.kind == at_exit ? nullptr : &graph_.nodes[step.node];
      require(node == nullptr || (node->block == route.block && node->is_loop() == (step.kind == offer)),
              "a step is at the wrong node");
      if (step.kind == feed) {
        require(node->inputs.at(step.access).name == route.name, "it feeds an input of another name");
        fed_.insert({step.node, step.access});
        continue;
      }
      const Route& next = graph_.routes[step.route];
      require(next.block == (node == nullptr ? route.block : node->body) &&
                  next.name == (step.access == kNone ? route.name : node->outputs.at(step.access).parameter),
              "it goes on with the wrong route");
    }
  }

  const Graph& graph_;
  std::string place_;
  std::set<VariableId> variables_;  // In scope,
  std::set<NameId> names_;          // and likewise.
  std::set<SubId> checked_subs_;
  std::set<std::pair<NodeId, int>> fed_;  // The inputs that some route reaches.
  std::size_t nodes_met_ = 0;
};

}  // namespace

std::string find_fault(const Graph& graph) { return Verifier(graph).run(); }

}  // namespace frag::compiler
