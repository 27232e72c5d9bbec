#include <algorithm>
#include <map>
#include <set>

#include "compiler/passes/passes.hpp"

namespace frag::compiler {
namespace {

using Indices = std::vector<ExprId>;

struct Traffic {
  std::set<Indices> reads;
  std::set<Indices> writes;
  bool is_written_in_steps = false;
  bool is_read_by_step = false;  ///< Each step reads other elements.
};

/// What a node or a block does, as seen from outside.
struct Work {
  bool has_steps = false;  ///< A loop over time, other than in the members of an ensemble.
  bool is_tied = false;    ///< To a rank.
  std::map<NameId, Traffic> names;

  void merge(const Work& other) {
    has_steps |= other.has_steps;
    is_tied |= other.is_tied;
    for (const auto& [name, more] : other.names) {
      Traffic& traffic = names[name];
      traffic.reads.insert(more.reads.begin(), more.reads.end());
      traffic.writes.insert(more.writes.begin(), more.writes.end());
      traffic.is_written_in_steps |= more.is_written_in_steps;
      traffic.is_read_by_step |= more.is_read_by_step;
    }
  }
};

bool is_over_time(const Node& node) {
  return node.kind == NodeKind::while_loop || (node.carried_name != kNone && node.role == LoopRole::plain);
}

class Finder {
 public:
  explicit Finder(Graph& graph) : graph_(graph), subs_(graph.subs.size()), accesses_(graph.names.size()) {
    for (const NodeId id : graph.nodes.ids()) {
      const Node& node = graph.nodes[id];
      for (const Access& input : node.inputs) accesses_[input.name].push_back(&input);
      for (const Access& output : node.outputs) accesses_[output.name].push_back(&output);
      for (const Hint& hint : node.hints) accesses_[hint.target.name].push_back(&hint.target);
    }
  }

  /// Returns the loops whose whole bodies are members, and the names that those are to declare themselves.
  std::map<NodeId, std::vector<NameId>> run() {
    for (const NodeId id : graph_.nodes.ids()) {
      if (graph_.nodes[id].kind == NodeKind::call) calls_[graph_.nodes[id].sub].push_back(id);
    }
    for (auto sub = graph_.callees_first.rbegin(); sub != graph_.callees_first.rend(); ++sub) {
      if (std::ranges::any_of(calls_[*sub], [&](NodeId call) { return is_in_a_step(call); })) in_steps_.insert(*sub);
    }
    for (const SubId sub : graph_.callees_first) subs_[sub] = work_of(graph_.subs[sub].body);
    return std::move(whole_);
  }

 private:
  Work work_of(BlockId block) {
    Work work;
    for (const NodeId node : graph_.blocks[block].nodes) work.merge(work_of(node));
    std::erase_if(work.names, [&](const auto& entry) {
      return graph_.names[entry.first].block == block && graph_.names[entry.first].parameter == kNone;
    });
    return work;
  }

  Work work_of_call(const Node& call) {
    Work& inside = subs_[call.sub];
    Work work{inside.has_steps, call.recursive ? !call.movable : inside.is_tied};
    for (const Access& argument : call.outputs) {
      const Name& parameter = graph_.names[argument.parameter];
      Traffic& traffic = work.names[argument.name];
      Indices read = argument.indices;
      if (parameter.read_in_parts) read.emplace_back(kNone);
      if (parameter.read) traffic.reads.insert(read);
      if (parameter.written) traffic.writes.insert(argument.indices);
      traffic.is_written_in_steps |= inside.names[argument.parameter].is_written_in_steps;
      traffic.is_read_by_step |= inside.names[argument.parameter].is_read_by_step;
    }
    return work;
  }

  Work work_of(NodeId id) {
    const Node& node = graph_.nodes[id];
    Work work = node.kind == NodeKind::call ? work_of_call(node) : node.is_fragment() ? Work{} : work_of(node.body);
    if (is_over_time(node)) {
      work.has_steps = true;
      for (auto& [name, traffic] : work.names) {
        traffic.is_written_in_steps |= !traffic.writes.empty();
        traffic.is_read_by_step |= !indices_with(traffic.reads, graph_.counter_of(node)).empty();
      }
    } else if (node.role == LoopRole::plain && (node.spread == Spread::workers || node.spread == Spread::subteams)) {
      work.has_steps &= !find_members(id, work);
    }
    work.is_tied |= node.has_effects || node.prints || node.locator != kNone;
    for (const Access& input : node.inputs) work.names[input.name].reads.insert(input.indices);
    for (const Access& output : node.outputs) {
      if (output.parameter == kNone) work.names[output.name].writes.insert(output.indices);
    }
    return work;
  }

  [[nodiscard]] std::set<ExprId> indices_with(const std::set<Indices>& elements, VariableId counter) const {
    std::set<ExprId> found;
    for (const Indices& element : elements) {
      for (const ExprId index : element) {
        if (index != kNone && graph_.expressions.uses_variable(index, counter)) found.insert(index);
      }
    }
    return found;
  }

  [[nodiscard]] bool is_in_a_step(NodeId node) const {
    for (NodeId outer = graph_.owner_of(node); outer != kNone; outer = graph_.owner_of(outer)) {
      if (is_over_time(graph_.nodes[outer])) return true;
    }
    return in_steps_.contains(graph_.blocks[graph_.nodes[node].block].sub);
  }

  // All that a member reads and writes outside goes through its home, so little of that may lie between its steps.
  // And in a step, work that advances its column of an array or reads the other columns is balanced by columns.
  [[nodiscard]] bool is_member(const Work& work, NodeId loop) const {
    const VariableId counter = graph_.counter_of(graph_.nodes[loop]);
    const auto is_hindrance = [&, is_column = is_in_a_step(loop)](const auto& entry) {
      const Traffic& traffic = entry.second;
      const std::set<ExprId> columns = indices_with(traffic.reads, counter);
      if (traffic.is_written_in_steps && !traffic.reads.empty()) return true;
      if (traffic.is_read_by_step && (is_column || !columns.empty())) return true;
      const bool advances = !traffic.writes.empty() && !std::ranges::includes(traffic.writes, traffic.reads);
      const auto is_own = [&](ExprId index) { return graph_.expressions[index].is(counter); };
      return is_column && (advances || !std::ranges::all_of(columns, is_own));
    };
    return work.has_steps && !work.is_tied && std::ranges::none_of(work.names, is_hindrance);
  }

  /// Whether each of its elements is used by one iteration alone, as when all its uses are `u[m]...` inside `for m`.
  [[nodiscard]] bool is_private(NameId name, NodeId loop) const {
    if (graph_.names[name].parameter != kNone) return false;
    const std::vector<const Access*>& all = accesses_[name];
    for (NodeId level = loop; level != kNone && graph_.nodes[level].body != graph_.names[name].block;
         level = graph_.owner_of(level)) {
      if (!graph_.nodes[level].is_loop()) continue;
      const auto is_counter = [&](ExprId index) {
        return graph_.expressions[index].is(graph_.counter_of(graph_.nodes[level]));
      };
      const std::size_t position = std::ranges::find_if(all[0]->indices, is_counter) - all[0]->indices.begin();
      const auto has_counter = [&](const Access* access) {
        return position < access->indices.size() && is_counter(access->indices[position]);
      };
      if (!std::ranges::all_of(all, has_counter)) return false;
    }
    return true;
  }

  /// Returns whether there are any.
  bool find_members(NodeId loop, Work body) {
    if (!body.has_steps) return false;
    std::vector<NameId> own;
    for (const auto& [name, traffic] : body.names) {
      if (!taken_.contains(name) && is_private(name, loop)) own.push_back(name);
    }
    for (const NameId name : own) body.names.erase(name);
    const std::vector<NodeId>& nodes = graph_.blocks[graph_.nodes[loop].body].nodes;
    const bool is_one_call = nodes.size() == 1 && graph_.nodes[nodes[0]].kind == NodeKind::call;
    if ((body.is_tied || is_one_call) && mark_calls(graph_.nodes[loop].body, loop)) return true;
    if (!is_member(body, loop)) return false;
    for (const NameId name : own) taken_.insert(name);
    return whole_.emplace(loop, std::move(own)).second;
  }

  bool mark_calls(BlockId block, NodeId loop) {
    bool has_any = false;
    for (const NodeId id : graph_.blocks[block].nodes) {
      Node& node = graph_.nodes[id];
      if (node.kind == NodeKind::gate && node.locator == kNone) has_any |= mark_calls(node.body, loop);
      if (node.kind != NodeKind::call || node.recursive || !is_member(work_of(id), loop)) continue;
      has_any = node.movable = true;
    }
    return has_any;
  }

  Graph& graph_;
  IdVector<SubId, Work> subs_;
  std::map<SubId, std::vector<NodeId>> calls_;
  std::set<SubId> in_steps_;  ///< Those that some loop over time calls.
  ByName<std::vector<const Access*>> accesses_;
  std::map<NodeId, std::vector<NameId>> whole_;
  std::set<NameId> taken_;  ///< By a member further in.
};

/// Moves the loop's statements and names into a gate, whose id follows the loop's.
void wrap_body(Graph& graph, NodeId loop, const std::vector<NameId>& own_names) {
  const NodeId gate(loop.number() + 1);
  const auto make_room = [&](NodeId& id) {
    if (id != kNone && id >= gate) id = NodeId(id.number() + 1);
  };
  for (Block& block : graph.blocks) {
    make_room(block.owner);
    std::ranges::for_each(block.nodes, make_room);
  }

  const BlockId outer = graph.nodes[loop].body;
  const BlockId inner = graph.blocks.add(graph.blocks[outer]);
  const int counters = static_cast<int>(graph.blocks[outer].variables.size());
  graph.blocks[outer].names.clear();
  graph.blocks[outer].nodes = {gate};
  graph.blocks[outer].slot_count = counters;
  graph.nodes.insert(graph.nodes.begin() + gate.number(), {.kind = NodeKind::gate,
                                                           .span = graph.nodes[loop].span,
                                                           .label = graph.nodes[loop].label,
                                                           .block = outer,
                                                           .first_slot = counters,
                                                           .body = inner,
                                                           .movable = true});

  Block& block = graph.blocks[inner];
  block.owner = gate;
  block.variables.clear();
  block.slot_count -= counters;
  for (const NameId name : own_names) {
    std::erase(graph.blocks[graph.names[name].block].names, name);
    block.names.push_back(name);
  }
  for (const NameId name : block.names) graph.names[name].block = inner;
  for (const NodeId id : block.nodes) {
    Node& node = graph.nodes[id];
    node.block = inner;
    node.first_slot -= counters;
    for (const Access& input : node.inputs) {
      if (input.variable == kNone) continue;
      graph.variables[input.variable].block = inner;
      graph.variables[input.variable].slot -= counters;
    }
  }
}

}  // namespace

void find_ensembles(Graph& graph) {
  const auto loops = Finder(graph).run();
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) wrap_body(graph, loop->first, loop->second);
}

}  // namespace frag::compiler
