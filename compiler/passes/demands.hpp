// Finds what a loop may wait for before it starts, because all that is inside it would wait for the same element.
#pragma once

#include <map>

#include "compiler/graph/patterns.hpp"

namespace frag::compiler {

/// Elements, each with the condition under which something reads it, or kNone for always. Only then must it exist.
using Demands = std::map<Element, ExprId>;

/// By `for` loop: the elements that gates inside it read, and that do not depend on its counter.
std::map<NodeId, Demands> find_demands(Graph& graph);

}  // namespace frag::compiler
