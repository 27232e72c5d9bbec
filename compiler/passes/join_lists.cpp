// In `for t for j ... x[t][next[j]]`, only iteration `j` learns which element it reads, and no route can find it. But
// `next` is the same in each step. So one fragment joins all of it into a set, which the loop over `j` waits for. Then
// routes can compute the indices, and the iterations need no gate. If the loop over `j` is in a sub, the set becomes
// one more parameter of that.
//
// In `for s ... u[when[s]]` nothing is read again, but routes that know `when` can let all other steps go.
#include <algorithm>

#include "compiler/passes/hoister.hpp"
#include "compiler/passes/list_families.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/waiting.hpp"

namespace frag::compiler {
namespace {

/// How a set gets to a node: from a fragment beside the loop `steps` around it, or else from each call of its sub.
struct Supply {
  NodeId node;
  Access lists;  ///< Its members, as the loop's block or else the sub sees them.
  NodeId steps = kNone;
  bool steps_wait = false;  ///< That loop as a whole, which saves a gate in each step.
  std::vector<Supply> calls;
};

class ListJoiner {
 public:
  explicit ListJoiner(Graph& graph) : graph_(graph), e_(graph.expressions), calls_(graph.subs.size()) {
    for (const NodeId id : graph.nodes.ids()) {
      if (graph.nodes[id].kind == NodeKind::call) calls_[graph.nodes[id].sub].push_back(id);
    }
  }

  void run() {
    std::vector<Supply> supplies;
    std::vector<std::pair<VariableId, ExprId>> positions;
    for (const ListFamily& family : find_list_families(graph_)) {
      const auto [lists, position] = set_of(family);
      Supply supply{family.nest.back(), lists};
      const std::size_t granted = waits_.size();
      if (!plan(supply, supply.node)) {
        waits_.resize(granted);
        supply = {supply.node, lists, supply.node};
        if (family.picked.empty() || family.nest.size() > 1 || !grant({supply.node, lists.name}, family.picked))
          continue;
      }
      supplies.push_back(std::move(supply));
      positions.emplace_back(graph_.nodes[family.gate].inputs[family.input].variable, position);
    }
    std::map<VariableId, Member> members;
    for (std::size_t k = 0; k < supplies.size(); ++k) {
      const NameId set = provide(supplies[k]);
      sets_[supplies[k].node][{set}] = kNone;
      members[positions[k].first] = {set, positions[k].second};
    }
    hoist(graph_, std::move(sets_), std::move(members));
  }

 private:
  ExprId count_of(const Bounds& bounds) {
    return e_.apply(Op::add, {e_.apply(Op::subtract, {bounds.last, bounds.first}), e_.integer(1)});
  }

  /// The whole family as one input, in the order of the nest; and an iteration's position in that.
  std::pair<Access, ExprId> set_of(const ListFamily& family) {
    const Access& input = graph_.nodes[family.gate].inputs[family.input];
    Access lists{.name = input.name, .span = input.span, .slot = 0, .counter = graph_.variables.add({.spelling = "k"})};
    std::map<VariableId, ExprId> counters;  // Of the iteration whose list is member `k`.
    ExprId position = e_.integer(0);
    ExprId count = kNone;
    ExprId is_read = kNone;  // A loop's bounds need have no value unless those around it have iterations.
    for (const NodeId id : family.nest) {
      const Node& loop = graph_.nodes[id];
      const ExprId has_iterations = e_.apply(Op::less_equal, {loop.bounds.first, loop.bounds.last});
      is_read = is_read == kNone ? has_iterations : e_.apply(Op::logical_and, {has_iterations, is_read});
      const auto is_indexed = [&](ExprId index) { return e_.uses_variable(index, graph_.counter_of(loop)); };
      if (std::ranges::none_of(input.indices, is_indexed)) continue;
      ExprId digit = e_.variable(lists.counter);
      ExprId offset = e_.apply(Op::subtract, {e_.variable(graph_.counter_of(loop)), loop.bounds.first});
      if (count != kNone) {
        digit = e_.apply(Op::divide, {digit, count});
        offset = e_.apply(Op::multiply, {offset, count});
      }
      if (id != family.nest.back()) digit = e_.apply(Op::remainder, {digit, count_of(loop.bounds)});
      counters[graph_.counter_of(loop)] = e_.apply(Op::add, {digit, loop.bounds.first});
      position = e_.apply(Op::add, {offset, position});
      count = count == kNone ? count_of(loop.bounds) : e_.apply(Op::multiply, {count, count_of(loop.bounds)});
    }
    for (const ExprId index : input.indices) {
      lists.indices.push_back(
          e_.substitute(index, [&](VariableId id) { return counters.contains(id) ? counters.at(id) : kNone; }));
    }
    lists.members = {e_.integer(0), e_.apply(Op::conditional, {is_read, e_.apply(Op::subtract, {count, e_.integer(1)}),
                                                               e_.integer(-1)})};
    return {lists, position};
  }

  bool grant(Wait wait, const std::vector<NameId>& others = {}) {
    if (--questions_ < 0 || !may_wait(graph_, waits_, wait, others)) return false;
    waits_.push_back(wait);
    return true;
  }

  /// From the body of `owner`, which may be a call, to the block around it.
  void lift_lists(Access& lists, const Node& owner) {
    Pattern both = lists.indices;
    both.push_back(lists.members.last);
    const Access* const argument =
        owner.kind == NodeKind::call ? &owner.outputs[graph_.names[lists.name].parameter] : nullptr;
    both = argument != nullptr ? lift_through_call(graph_, both, owner, *argument) : lift(graph_, both, owner);
    if (argument != nullptr) lists.name = argument->name;
    lists.members.last = both.back();
    lists.indices.assign(both.begin(), both.end() - 1);
  }

  /// True if a loop around the node reads all the lists in each of its iterations, and the `nest` may wait for them.
  bool plan(Supply& supply, NodeId nest) {
    Access& lists = supply.lists;
    const auto is_known = [&](ExprId id) { return is_computable(e_, id); };
    for (NodeId id = supply.node; graph_.nodes[id].block != graph_.names[lists.name].block;) {
      const Node& owner = graph_.nodes[id = graph_.owner_of(id)];
      if (owner.condition != kNone && owner.kind != NodeKind::test) return false;
      lift_lists(lists, owner);
      if (!owner.is_loop()) continue;
      supply.steps = id;
      if (!std::ranges::all_of(lists.indices, is_known) || !is_known(lists.members.last) ||
          !is_known(owner.bounds.first) || !is_known(owner.bounds.last))
        return false;
      supply.steps_wait = owner.kind == NodeKind::for_loop && grant({id, lists.name});
      return supply.steps_wait || grant({nest, lists.name});
    }
    if (graph_.names[lists.name].parameter == kNone) return false;
    for (const NodeId call : calls_[graph_.blocks[graph_.nodes[supply.node].block].sub]) {
      Supply& outer = supply.calls.emplace_back(Supply{call, lists});
      lift_lists(outer.lists, graph_.nodes[call]);
      if (graph_.nodes[call].recursive || !plan(outer, nest)) return false;
    }
    return true;
  }

  NameId declare(Name name) {
    name.read = true;
    return graph_.blocks[name.block].names.emplace_back(graph_.names.add(name));
  }

  /// A `while` may have no iteration, and then the lists need not exist. So there the first one joins them.
  BlockId block_to_join_in(const Supply& supply) {
    const Node& steps = graph_.nodes[supply.steps];
    if (steps.kind == NodeKind::for_loop) return steps.block;
    const BlockId outer = graph_.nodes[supply.node].block;
    const ExprId is_first = e_.apply(Op::equal, {e_.variable(graph_.counter_of(steps)), steps.bounds.first});
    const NodeId gate = graph_.add_node(
        {.kind = NodeKind::gate, .span = steps.span, .label = steps.label, .condition = is_first}, outer);
    return graph_.nodes[gate].body = graph_.blocks.add({.sub = graph_.blocks[outer].sub, .owner = gate});
  }

  /// Returns the name that the set has at the node.
  NameId provide(const Supply& supply) {
    Access lists = supply.lists;
    if (supply.steps == kNone) {
      Sub& sub = graph_.subs[graph_.blocks[graph_.nodes[supply.node].block].sub];
      const NameId parameter = sub.name_parameters.emplace_back(
          declare({.span = lists.span, .block = sub.body, .parameter = static_cast<int>(sub.name_parameters.size())}));
      for (const Supply& call : supply.calls) {
        const NameId set = provide(call);
        graph_.nodes[call.node].outputs.push_back({.name = set, .span = lists.span, .parameter = parameter});
      }
      return parameter;
    }
    const Bounds steps = graph_.nodes[supply.steps].bounds;
    const ExprId has_steps = e_.apply(Op::less_equal, {steps.first, steps.last});
    lists.members.last = e_.apply(Op::conditional, {has_steps, lists.members.last, e_.integer(-1)});
    const NameId set = declare({.span = lists.span, .block = graph_.nodes[supply.steps].block, .written = true});
    if (supply.steps_wait) sets_[supply.steps][{set}] = kNone;
    const BlockId block = block_to_join_in(supply);
    graph_.add_node({.kind = NodeKind::assign,
                     .span = lists.span,
                     .label = graph_.nodes[supply.node].label,
                     .slot_count = 1,
                     .inputs = {lists},
                     .outputs = {{.name = set, .span = lists.span, .slot = 0}}},
                    block);
    return set;
  }

  Graph& graph_;
  Expressions& e_;
  IdVector<SubId, std::vector<NodeId>> calls_;
  std::vector<Wait> waits_;
  std::map<NodeId, Demands> sets_;  // By the loop that waits for them.
  int questions_ = 256;             // Each takes time in proportion to the program.
};

}  // namespace

void join_lists(Graph& graph) { ListJoiner(graph).run(); }

}  // namespace frag::compiler
