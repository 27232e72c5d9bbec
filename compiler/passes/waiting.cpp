#include "compiler/passes/waiting.hpp"

#include <algorithm>
#include <map>

#include "compiler/graph/components.hpp"

namespace frag::compiler {
namespace {

/// What may lead to what. Its vertices are the names, the start and the end of each node, and a few more.
class Causes {
 public:
  explicit Causes(const Graph& graph)
      : graph_(graph), leads_to_(graph.names.size() + 2 * graph.nodes.size()), elsewhere_(add_vertex()) {}

  void add_write(NodeId node, NameId name) { link(start(node), name.number()); }
  void add_wait(Wait wait) { link(read_from(wait.name), start(wait.node)); }

  /// Tells the steps of a loop apart, for the names that it only ever passes forwards. Then what one step writes for
  /// the next leads to the rest of the loop, and not back into that step.
  void split_steps(NodeId loop) {
    std::map<NameId, std::vector<Touch>> touches;
    collect(graph_.nodes[loop].body, touches);
    later_ = add_vertex();
    link(later_, end(loop));
    link(later_, elsewhere_);
    for (const auto& [name, all] : touches) {
      if (std::ranges::none_of(all, &Touch::writes)) continue;
      if (goes_forwards(all, graph_.counter_of(graph_.nodes[loop])))
        split(name, all, graph_.expressions.as_constant(graph_.nodes[loop].bounds.first));
      link(later_, read_from(name));
    }
  }

  bool leads(NodeId node, NameId name) && {
    for (const NodeId id : graph_.nodes.ids()) add_node(id);
    add_wait({node, name});
    const std::vector<int> component = strong_components(leads_to_);
    // If a later step can lead back to an earlier one, the steps cannot be told apart after all.
    const auto is_on_cycle = [&](const auto& step) { return component[step.second] == component[later_]; };
    return component[start(node)] == component[read_from(name)] || std::ranges::any_of(inside_, is_on_cycle);
  }

 private:
  struct Touch {
    const Access* access;
    bool reads;
    bool writes;
  };

  void link(int from, int to) { leads_to_[from].push_back(to); }
  [[nodiscard]] int start(NodeId node) const { return static_cast<int>(graph_.names.size()) + 2 * node.number(); }
  [[nodiscard]] int end(NodeId node) const { return start(node) + 1; }
  int add_vertex() {
    leads_to_.emplace_back();
    return static_cast<int>(leads_to_.size()) - 1;
  }

  [[nodiscard]] Touch touch_of(const Access& output) const {
    if (output.parameter == kNone) return {&output, false, true};
    return {&output, graph_.names[output.parameter].read, graph_.names[output.parameter].written};
  }

  /// Of the names from outside the block.
  void collect(BlockId block, std::map<NameId, std::vector<Touch>>& touches) const {
    for (const NodeId id : graph_.blocks[block].nodes) {
      const Node& node = graph_.nodes[id];
      for (const Access& input : node.inputs) touches[input.name].push_back({&input, true, false});
      for (const Access& output : node.outputs) touches[output.name].push_back(touch_of(output));
      if (node.owns_body()) collect(node.body, touches);
    }
    for (const NameId name : graph_.blocks[block].names) touches.erase(name);
  }

  [[nodiscard]] Offset step_of(const Touch& touch) const {
    return touch.access->indices.empty() ? Offset{kNone, 0} : graph_.expressions.split_offset(touch.access->indices[0]);
  }

  [[nodiscard]] bool goes_forwards(const std::vector<Touch>& touches, VariableId counter) const {
    std::int64_t last_read = INT64_MIN;
    std::int64_t first_write = INT64_MAX;
    for (const Touch& touch : touches) {
      const Offset step = step_of(touch);
      if (step.base == kNone || !graph_.expressions[step.base].is(counter)) return false;
      if (touch.reads) last_read = std::max(last_read, step.amount);
      if (touch.writes) first_write = std::min(first_write, step.amount);
    }
    return last_read <= first_write;
  }

  /// The name's own vertex then stands for what is written outside the loop.
  void split(NameId name, const std::vector<Touch>& touches, std::optional<std::int64_t> first) {
    link(name.number(), outside_[name] = add_vertex());
    std::map<std::int64_t, int> steps;
    for (const Touch& touch : touches) {
      const auto [step, is_new] = steps.try_emplace(step_of(touch).amount);
      if (is_new) link(name.number(), step->second = add_vertex());
      if (touch.writes) link(step->second, later_);
      if (std::int64_t written = 0; touch.writes && first && !__builtin_add_overflow(*first, step->first, &written))
        first_written_[name] = first_written_.contains(name) ? std::min(first_written_.at(name), written) : written;
      inside_[touch.access] = step->second;
    }
  }

  [[nodiscard]] int read_from(NameId name) const { return outside_.contains(name) ? outside_.at(name) : name.number(); }
  [[nodiscard]] int read_by(const Access& access) const {
    if (inside_.contains(&access)) return inside_.at(&access);
    const auto step = access.indices.empty() ? std::nullopt : graph_.expressions.as_constant(access.indices[0]);
    const bool is_initial = step && first_written_.contains(access.name) && *step < first_written_.at(access.name);
    return is_initial ? access.name.number() : read_from(access.name);
  }
  [[nodiscard]] int written_by(const Access& access) const {
    return inside_.contains(&access) ? inside_.at(&access) : access.name.number();
  }

  void add_node(NodeId id) {
    const Node& node = graph_.nodes[id];
    link(start(id), end(id));
    for (const Access& input : node.inputs) link(read_by(input), start(id));
    for (const Access& output : node.outputs) {
      const Touch touch = touch_of(output);
      if (touch.reads) link(read_by(output), output.parameter.number());
      if (touch.writes) link(output.parameter == kNone ? end(id) : read_from(output.parameter), written_by(output));
    }
    if (graph_.shared_step(node) != nullptr || graph_.is_instance(node)) {
      link(start(id), elsewhere_);
      link(elsewhere_, end(id));
    }
    if (node.is_fragment()) return;
    for (const NodeId inner : graph_.blocks[node.body].nodes) {
      link(start(id), start(inner));
      link(end(inner), end(id));
    }
  }

  const Graph& graph_;
  std::vector<std::vector<int>> leads_to_;
  const int elsewhere_;                           // What shared variables and instances pass on.
  int later_ = kNone;                             // The steps after the one in question.
  std::map<NameId, std::int64_t> first_written_;  // The loop's first step of a split name, if that is known.
  std::map<const Access*, int> inside_;           // The step of a split name that an access in its loop means;
  std::map<NameId, int> outside_;                 // and all its steps, for readers outside.
};

}  // namespace

bool may_wait(const Graph& graph, const std::vector<Wait>& granted, Wait wait, const std::vector<NameId>& others) {
  Causes causes(graph);
  NodeId steps = graph.blocks[graph.names[wait.name].block].owner;
  while (steps != kNone && !graph.nodes[steps].is_loop()) steps = graph.owner_of(steps);
  if (steps != kNone) causes.split_steps(steps);
  for (const Wait& other : granted) causes.add_wait(other);
  for (const NameId other : others) causes.add_write(wait.node, other);
  return !std::move(causes).leads(wait.node, wait.name);
}

}  // namespace frag::compiler
