#pragma once

#include "compiler/passes/demands.hpp"

namespace frag::compiler {

/// A gate's input that is a member of a set, which is a size of a loop around the gate.
struct Member {
  NameId set;
  ExprId position;
};

/// Copies the graph's blocks, with a gate around each loop that has `sizes`, and without the reads that this makes
/// needless. It renumbers the nodes and the blocks. Returns whether it has added a gate.
bool hoist(Graph& graph, std::map<NodeId, Demands> sizes, std::map<VariableId, Member> members = {});

}  // namespace frag::compiler
