// Finds the parameters that a resumed run may raise, since they only move the end of a time loop.
#pragma once

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// Sets `CutFacts::growing` of the outermost cut loops, and `Graph::growing_ends`.
void find_growing_ends(Graph& graph);

}  // namespace frag::compiler
