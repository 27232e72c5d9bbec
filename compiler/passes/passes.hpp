// The passes over the graph form. pipeline.cpp gives their order.
#pragma once

#include "compiler/graph.hpp"

namespace frag::compiler {

/// Marks recursive calls, orders the subs, and finds what each sub does with its name parameters.
void find_recursion(Graph& graph);

/// Finds the loops whose iterations wait for each other, and in which direction. It only guides placement and the
/// order of unfolding, so a wrong guess costs time and never a result.
void find_carried(Graph& graph);

/// Decides which workers each node involves, and which loops are spread over them.
void place(Graph& graph);

/// Decides for each arc whether it is pushed or stored, and builds the routes of the pushed ones.
void choose_arcs(Graph& graph);

}  // namespace frag::compiler
