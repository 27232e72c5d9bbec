#include "compiler/views/name_flow.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "lang/source/diagnostics.hpp"

namespace frag::compiler {

NameFlow::NameFlow(const Graph& graph)
    : graph_(graph),
      parameters_(links_through_calls(graph, Towards::parameters)),
      arcs_(graph.names.size()),
      general_subs_(graph.subs.size()) {
  std::vector<NameId> stored_parameters;
  for (const Node& node : graph.nodes) {
    for (const Access& input : node.inputs) arcs_[input.name].push_back({&node, &input, false});
    for (const Access& output : node.outputs) {
      arcs_[output.name].push_back(
          {&node, &output, output.parameter == kNone || graph.names[output.parameter].written});
      if (!output.why_stored.empty()) stored_parameters.push_back(output.parameter);
    }
  }
  reads_stored_ = reachable(parameters_, stored_parameters);
  std::vector<NameId> stored = graph.names.ids();
  std::erase_if(stored, [&](NameId name) { return !graph.uses[name].stored; });
  writes_stored_ = reachable(parameters_, stored);
  // Recursive subs learn of each other only in a later round.
  for (bool changed = true; changed;) {
    changed = false;
    for (const SubId sub : graph.callees_first) {
      if (general_subs_[sub] || !has_general(graph.subs[sub].body, false)) continue;
      general_subs_[sub] = changed = true;
    }
  }
}

std::vector<NameFlow::Arc> NameFlow::arcs_of(NameId name) const {
  const ByName<bool> reached = reachable(parameters_, {name});
  std::vector<Arc> arcs;
  for (const NameId alias : reached.ids()) {
    if (reached[alias]) arcs.insert(arcs.end(), arcs_[alias].begin(), arcs_[alias].end());
  }
  return arcs;
}

bool NameFlow::has_general(BlockId block, bool in_any_call) const {
  return std::ranges::any_of(graph_.blocks[block].nodes,
                             [&](NodeId node) { return is_general(graph_.nodes[node], in_any_call); });
}

bool NameFlow::is_general(const Node& node, bool in_any_call) const {
  const auto is_stored_read = [&](const Access& access) {
    return !access.why_stored.empty() || (in_any_call && reads_stored_[access.name]);
  };
  const auto is_stored_write = [&](const Access& access) {
    return in_any_call ? writes_stored_[access.name] : graph_.uses[access.name].stored;
  };
  if (node.kind != NodeKind::call) {
    return std::ranges::any_of(node.inputs, is_stored_read) || std::ranges::any_of(node.outputs, is_stored_write) ||
           (node.owns_body() && has_general(node.body, in_any_call));
  }
  for (const Access& argument : node.outputs) {
    const Name& parameter = graph_.names[argument.parameter];
    if (parameter.read && is_stored_read(argument)) return true;
    if (parameter.written && is_stored_write(argument)) return true;
  }
  return general_subs_[node.sub];
}

bool is_explained(const Graph& graph, NameId id) {
  const Name& name = graph.names[id];
  const bool serves_shared_variable = name.spelling.find('.') != std::string::npos;
  return name.parameter == kNone && !serves_shared_variable && (!name.spelling.empty() || graph.uses[id].stored);
}

bool is_cut_at_reader(const Graph& graph, const Access& access) {
  const auto is_space_counter = [&](const Expr& expr) {
    if (expr.kind != Expr::Kind::variable) return false;
    const Variable& variable = graph.variables[expr.variable()];
    const NodeId owner = variable.slot == 0 ? graph.blocks[variable.block].owner : kNone;
    return owner != kNone && graph.nodes[owner].spread != Spread::none;
  };
  return access.slice && (access.cut == kNone || graph.expressions.contains(access.slice->first, is_space_counter) ||
                          graph.expressions.contains(access.slice->last, is_space_counter));
}

std::string cut_text(const Graph& graph, const Node& loop) {
  std::set<BlockId> inner;
  std::set<std::string> saved;
  for (std::vector open{loop.body}; !open.empty();) {
    const BlockId block = *inner.insert(open.back()).first;
    open.pop_back();
    for (const NodeId id : graph.blocks[block].nodes) {
      const Node& node = graph.nodes[id];
      if (node.owns_body()) open.push_back(node.body);
      for (const Access& output : node.outputs) {
        const Name& name = graph.names[output.name];
        const bool writes = output.parameter == kNone || graph.names[output.parameter].written;
        if (writes && !inner.contains(name.block) && !name.spelling.empty()) saved.insert(name.spelling);
      }
    }
  }
  std::vector<std::string> growing;
  for (const auto& [parameter, least] : loop.cut.growing)
    growing.push_back(graph.parameters[parameter].declaration.spelling);
  return (saved.empty() ? "with nothing to save"
                        : fmt::format("saving what is still needed of {}", fmt::join(saved, ", "))) +
         (growing.empty() ? "" : fmt::format("; {} may grow", fmt::join(growing, " and ")));
}

std::string path_totals(const Graph& graph) {
  const NameFlow flow(graph);
  std::size_t loops = 0;
  std::size_t general_loops = 0;
  for (const Node& node : graph.nodes) {
    if (!node.is_loop() || node.role == LoopRole::ranks) continue;
    ++loops;
    general_loops += flow.uses_general_path(node) ? 1 : 0;
  }
  std::vector<NameId> names = graph.names.ids();
  std::erase_if(names, [&](NameId name) { return !is_explained(graph, name); });
  const std::size_t stored = std::ranges::count_if(names, [&](NameId name) { return graph.uses[name].stored; });
  const auto both = [](std::size_t some_loops, std::size_t some_names) {
    return lang::counted(some_loops, "loop") + " and " + lang::counted(some_names, "name");
  };
  return both(loops, names.size()) + ": " +
         (general_loops + stored == 0 ? "all on the fast path.\n"
                                      : both(general_loops, stored) + " on the general path.\n");
}

}  // namespace frag::compiler
