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

/// The first statements of a block, which are to move into a gate with the names that only they use.
struct Wrapping {
  std::size_t count;
  std::vector<NameId> names;
};

/// By their first nodes. The last comes first, since a gate shifts the ids after it.
using Wrappings = std::map<NodeId, Wrapping, std::greater<>>;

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

  /// Marks the calls that are members, and returns the other members.
  Wrappings run() {
    for (const NodeId id : graph_.nodes.ids()) {
      if (graph_.nodes[id].kind == NodeKind::call) calls_[graph_.nodes[id].sub].push_back(id);
    }
    for (const SubId sub : std::vector(graph_.callees_first.rbegin(), graph_.callees_first.rend())) {
      if (std::ranges::any_of(calls_[sub], [&](NodeId call) { return is_in_a_step(call); })) in_steps_.insert(sub);
    }
    for (const SubId sub : graph_.callees_first) subs_[sub] = work_of(graph_.subs[sub].body);
    return std::move(wrappings_);
  }

 private:
  Work work_of(BlockId block) {
    Work work;
    for (const NodeId node : graph_.blocks[block].nodes) work.merge(works_[node] = work_of(node));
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
      work.has_steps &= !find_members(id);
    }
    work.is_tied |= node.has_effects || node.prints || node.locator != kNone;
    for (const Access& input : node.inputs) work.names[input.name].reads.insert(input.indices);
    for (const Access& output : node.outputs) {
      if (output.parameter == kNone) work.names[output.name].writes.insert(output.indices);
    }
    for (const Hint& hint : node.hints) work.names.try_emplace(hint.target.name);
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
  bool find_members(NodeId loop) {
    const BlockId body = graph_.nodes[loop].body;
    const std::vector<NodeId>& nodes = graph_.blocks[body].nodes;
    const bool is_one_call = nodes.size() == 1 && graph_.nodes[nodes[0]].kind == NodeKind::call;
    const bool is_tied = std::ranges::any_of(nodes, [&](NodeId node) { return works_[node].is_tied; });
    return ((is_tied || is_one_call) && find_calls(body, loop)) || wrap_start_of(body, loop);
  }

  bool find_calls(BlockId block, NodeId loop) {
    bool has_any = false;
    for (const NodeId id : graph_.blocks[block].nodes) {
      Node& node = graph_.nodes[id];
      if (node.kind == NodeKind::gate && node.locator == kNone) has_any |= find_calls(node.body, loop);
      if (node.kind != NodeKind::call || node.recursive || node.locator != kNone) continue;
      Work work = works_[id];
      const bool is_tied = std::exchange(work.is_tied, false);
      if (!is_member(work, loop)) continue;
      node.movable = !is_tied;
      has_any |= !is_tied || (calls_[node.sub].size() == 1 && wrap_start_of(node.body, loop));
    }
    return has_any;
  }

  /// Tries all statements of the block before the first that is tied, such as a `print` of their result.
  bool wrap_start_of(BlockId block, NodeId loop) {
    const std::vector<NodeId>& nodes = graph_.blocks[block].nodes;
    Wrapping wrapping{0};
    Work start;
    Work rest;
    for (const NodeId node : nodes) {
      const bool stays = rest.is_tied || works_[node].is_tied;
      (stays ? rest : start).merge(works_[node]);
      wrapping.count += stays ? 0 : 1;
    }
    for (const auto& [name, traffic] : start.names) {
      if (rest.names.contains(name) || taken_.contains(name) || graph_.names[name].parameter != kNone) continue;
      if (graph_.names[name].block == block || is_private(name, loop)) wrapping.names.push_back(name);
    }
    for (const NameId name : wrapping.names) start.names.erase(name);
    if (!is_member(start, loop) || (rest.is_tied && graph_.nodes[loop].spread != Spread::workers)) return false;
    taken_.insert(wrapping.names.begin(), wrapping.names.end());
    return wrappings_.emplace(nodes.front(), std::move(wrapping)).second;
  }

  Graph& graph_;
  IdVector<SubId, Work> subs_;
  std::map<NodeId, Work> works_;
  std::map<SubId, std::vector<NodeId>> calls_;
  std::set<SubId> in_steps_;  ///< Those that some loop over time calls.
  ByName<std::vector<const Access*>> accesses_;
  Wrappings wrappings_;
  std::set<NameId> taken_;  ///< By a member further in.
};

/// The gate takes the id of the first node.
void wrap(Graph& graph, NodeId gate, const Wrapping& wrapping) {
  const auto make_room = [&](NodeId& id) {
    if (id != kNone && id >= gate) id = NodeId(id.number() + 1);
  };
  for (Block& block : graph.blocks) {
    make_room(block.owner);
    std::ranges::for_each(block.nodes, make_room);
  }

  const BlockId outer = graph.nodes[gate].block;
  const BlockId inner = graph.blocks.add({.sub = graph.blocks[outer].sub, .owner = gate, .names = wrapping.names});
  for (const NameId name : wrapping.names)
    std::erase(graph.blocks[std::exchange(graph.names[name].block, inner)].names, name);

  std::vector<NodeId>& nodes = graph.blocks[outer].nodes;
  const auto end = nodes.begin() + static_cast<std::ptrdiff_t>(wrapping.count);
  // A worker that is in the team only for the effects has no part in it.
  const Share share = end == nodes.end() ? Share::team : Share::anchor;
  graph.nodes.insert(graph.nodes.begin() + gate.number(), {.kind = NodeKind::gate,
                                                           .span = graph.nodes[gate].span,
                                                           .label = "member",
                                                           .body = inner,
                                                           .movable = true,
                                                           .share = share});
  graph.blocks[inner].nodes.assign(nodes.begin(), end);
  nodes.insert(nodes.erase(nodes.begin(), end), gate);
  graph.number_slots(inner);
  graph.number_slots(outer);
}

}  // namespace

void find_ensembles(Graph& graph) {
  for (const auto& [first, wrapping] : Finder(graph).run()) wrap(graph, first, wrapping);
}

}  // namespace frag::compiler
