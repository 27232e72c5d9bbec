// Decides whether the iterations of a loop have one graph, so that the runtime can record it.
//
// A statement is regular if its indices are free of the counter or are the counter plus a constant, and if its bounds
// and conditions are the same in each iteration. Other statements do no harm under an `if` that the counter decides:
// the iterations in which they run are opened in the ordinary way. In a `for`, a remainder of the counter counts as the
// same in each iteration: it goes into the iterations' shape, whose period the runtime finds.
#pragma once

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// Also sets `Node::varies` inside the loop.
TimeLoop analyse_time_loop(Graph& graph, NodeId loop);

}  // namespace frag::compiler
