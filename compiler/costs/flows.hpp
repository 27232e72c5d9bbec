// Which names are computed from which, whatever their indices.
#pragma once

#include "compiler/graph/components.hpp"

namespace frag::compiler {

/// Calls `visit` for the node and for all inside it, but not inside the subs that it calls.
void for_each_within(const Graph& graph, NodeId node, const std::function<void(NodeId)>& visit);

/// Its inputs, and for a call the names that its sub reads.
std::vector<NameId> names_read_by(const Graph& graph, const Node& node);
std::vector<NameId> names_written_by(const Graph& graph, const Node& node);

/// Links each name that the node reads to all that is written by it or inside it.
void add_flows(const Graph& graph, NodeId node, NameLinks& links);

/// The names that freeing hints give up, and those that calls pass for them or receive them as.
ByName<bool> find_hinted(const Graph& graph);

}  // namespace frag::compiler
