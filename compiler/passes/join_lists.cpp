// In `for t for j ... x[t][next[j]]`, only iteration `j` learns which element it reads, and no route can find it. But
// `next` is the same in each step. So one fragment joins all of it into a set, which the loop over `j` waits for. Then
// routes can compute the indices, and the iterations need no gate.
//
// In `for s ... u[when[s]]` nothing is read again, but routes that know `when` can let all other steps go.
#include <algorithm>

#include "compiler/graph/patterns.hpp"
#include "compiler/passes/hoister.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/waiting.hpp"

namespace frag::compiler {
namespace {

/// An input of a gate that each iteration of a nest of loops reads, and reads again in each iteration of `steps`, if
/// any.
struct Family {
  NodeId gate;
  std::size_t input;
  std::vector<NodeId> nest;  ///< The innermost first.
  NodeId steps = kNone;
};

/// Those that some statement writes at `t + 1`, or the like.
ByName<bool> find_names_with_steps(const Graph& graph) {
  std::vector<NameId> names;
  for (const Node& node : graph.nodes) {
    for (const Access& output : node.outputs) {
      const Offset step = output.indices.empty() ? Offset{kNone, 0} : graph.expressions.split_offset(output.indices[0]);
      if (step.base != kNone && step.amount != 0) names.push_back(output.name);
    }
  }
  return reachable(links_through_calls(graph, Towards::both), names);
}

class ListJoiner {
 public:
  explicit ListJoiner(Graph& graph) : graph_(graph), e_(graph.expressions), has_steps_(find_names_with_steps(graph)) {}

  void run() {
    std::vector<Family> families;
    std::vector<Wait> waits;
    int questions = 256;  // Each takes time in proportion to the program.
    for (const NodeId id : graph_.nodes.ids()) {
      const Node& gate = graph_.nodes[id];
      for (std::size_t k = 0; gate.kind == NodeKind::gate && k < gate.inputs.size(); ++k) {
        Family family{id, k};
        if (!find_loops(family)) continue;
        std::vector<NameId> picked;
        if (family.steps == kNone) find_picked(gate, gate.inputs[k].variable, picked);
        if (family.steps == kNone ? picked.empty() : !hides_reader(gate, gate.inputs[k])) continue;
        const Wait wait{family.nest.back(), gate.inputs[k].name};
        if (--questions < 0 || !may_wait(graph_, waits, wait, picked)) continue;
        waits.push_back(wait);
        families.push_back(std::move(family));
      }
    }
    std::map<NodeId, Demands> sets;
    for (const Family& family : families) sets[family.nest.back()][{join(family)}] = kNone;
    hoist(graph_, std::move(sets), std::move(members_));
  }

 private:
  /// Goes outwards for as long as the whole family surely exists, and can be named. False if it finds no nest.
  bool find_loops(Family& family) const {
    const Access& input = graph_.nodes[family.gate].inputs[family.input];
    const auto is_known = [&](ExprId id) { return is_computable(e_, id); };
    if (input.variable == kNone || input.when != kNone || !std::ranges::all_of(input.indices, is_known)) return false;
    const auto uses = [&](const Pattern& ids, VariableId variable) {
      return std::ranges::any_of(ids, [&](ExprId id) { return e_.uses_variable(id, variable); });
    };
    Pattern bounds;
    bool varies = false;
    for (NodeId id = family.gate; graph_.nodes[id].block != graph_.names[input.name].block;) {
      const Node& owner = graph_.nodes[id = graph_.owner_of(id)];
      if (!owner.is_loop()) {
        const auto is_used = [&](const Access& bound) {
          return uses(input.indices, bound.variable) || uses(bounds, bound.variable);
        };
        if ((owner.condition != kNone && owner.kind != NodeKind::test) || std::ranges::any_of(owner.inputs, is_used))
          break;
        continue;
      }
      const VariableId counter = graph_.counter_of(owner);
      if (uses(bounds, counter) || !is_known(owner.bounds.first) || !is_known(owner.bounds.last)) break;
      if (varies && !uses(input.indices, counter)) {
        family.steps = id;
        break;
      }
      if (owner.kind != NodeKind::for_loop) break;
      varies |= uses(input.indices, counter);
      family.nest.push_back(id);
      bounds.insert(bounds.end(), {owner.bounds.first, owner.bounds.last});
    }
    return varies;
  }

  /// Whether something at or under the node reads an element at the value of `list`, and no other index gives the
  /// iteration away, as `j` does in `message[k][j] for k in sources[j]`.
  [[nodiscard]] bool hides_reader(const Node& node, const Access& list) const {
    const auto uses_list = [&](ExprId id) { return id != kNone && e_.uses_variable(id, list.variable); };
    const auto hides = [&](const Access& access) {
      const auto is_shown = [&](ExprId own) {
        return e_.variables_in(own).empty() || std::ranges::count(access.indices, own) > 0;
      };
      return std::ranges::any_of(access.indices, uses_list) && !std::ranges::all_of(list.indices, is_shown);
    };
    if (node.kind == NodeKind::call)
      return std::ranges::any_of(node.outputs, hides) || std::ranges::any_of(node.operands, uses_list);
    return std::ranges::any_of(node.inputs, hides) ||
           (!node.is_fragment() &&
            graph_.any_inside(node, [&](const Node& inner) { return hides_reader(inner, list); }));
  }

  /// Adds the names of which something at or under the node reads the step that `step` gives.
  void find_picked(const Node& node, VariableId step, std::vector<NameId>& picked) const {
    for (const Access& access : node.kind == NodeKind::call ? node.outputs : node.inputs) {
      if (has_steps_[access.name] && !access.indices.empty() && e_.uses_variable(access.indices[0], step))
        picked.push_back(access.name);
    }
    if (!node.owns_body()) return;
    for (const NodeId inner : graph_.blocks[node.body].nodes) find_picked(graph_.nodes[inner], step, picked);
  }

  ExprId count_of(const Bounds& bounds) {
    const ExprId count = e_.apply(Op::add, {e_.apply(Op::subtract, {bounds.last, bounds.first}), e_.integer(1)});
    return e_.apply(Op::max, {count, e_.integer(0)});
  }

  [[nodiscard]] const Node& outermost_of(const Family& family) const {
    return graph_.nodes[family.steps != kNone ? family.steps : family.nest.back()];
  }

  /// A `while` may have no iteration, and then the lists need not exist. So there the first one joins them.
  BlockId block_to_join_in(const Family& family) {
    const Node& steps = outermost_of(family);
    if (steps.kind == NodeKind::for_loop) return steps.block;
    const BlockId outer = graph_.nodes[family.nest.back()].block;
    const ExprId is_first = e_.apply(Op::equal, {e_.variable(graph_.counter_of(steps)), steps.bounds.first});
    const NodeId gate = graph_.add_node(
        {.kind = NodeKind::gate, .span = steps.span, .label = steps.label, .condition = is_first}, outer);
    return graph_.nodes[gate].body = graph_.blocks.add({.sub = graph_.blocks[outer].sub, .owner = gate});
  }

  /// Adds the fragment, and returns the name of its set. The lists lie there in the order of the nest's iterations.
  NameId join(const Family& family) {
    Access lists = graph_.nodes[family.gate].inputs[family.input];
    lists.slot = 0;
    lists.variable = kNone;
    lists.counter = graph_.variables.add({.spelling = "k"});
    std::map<VariableId, ExprId> counters;  // Of the iteration whose list is member `k`.
    ExprId position = e_.integer(0);
    ExprId count = kNone;
    for (const NodeId id : family.nest) {
      const Node& loop = graph_.nodes[id];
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
    for (ExprId& index : lists.indices) {
      index = e_.substitute(index, [&](VariableId id) { return counters.contains(id) ? counters.at(id) : kNone; });
    }
    const Node& steps = outermost_of(family);
    const ExprId has_steps = e_.apply(Op::less_equal, {steps.bounds.first, steps.bounds.last});
    lists.members = {e_.integer(0),
                     e_.apply(Op::subtract, {e_.apply(Op::multiply, {count, has_steps}), e_.integer(1)})};

    const NameId joined = graph_.names.add({.span = lists.span, .block = steps.block, .read = true, .written = true});
    graph_.blocks[steps.block].names.push_back(joined);
    members_[graph_.nodes[family.gate].inputs[family.input].variable] = {joined, position};
    const BlockId block = block_to_join_in(family);
    graph_.add_node({.kind = NodeKind::assign,
                     .span = lists.span,
                     .label = graph_.nodes[family.gate].label,
                     .slot_count = 1,
                     .inputs = {lists},
                     .outputs = {{.name = joined, .span = lists.span, .slot = 0}}},
                    block);
    return joined;
  }

  Graph& graph_;
  Expressions& e_;
  const ByName<bool> has_steps_;
  std::map<VariableId, Member> members_;
};

}  // namespace

void join_lists(Graph& graph) { ListJoiner(graph).run(); }

}  // namespace frag::compiler
