// Warnings of what costs more than its text suggests. docs/diagnostics.md has an example of each.
//
// No result depends on them, so each may guess. It stays silent where the cost may well be what the algorithm needs.
#pragma once

#include "compiler/graph/graph.hpp"
#include "lang/source/diagnostics.hpp"

namespace frag::compiler {

void warn_of_kept_steps(const Graph& graph, lang::Diagnostics& diagnostics);
void warn_of_copies(Graph& graph, lang::Diagnostics& diagnostics);
void warn_of_serial_loops(const Graph& graph, lang::Diagnostics& diagnostics);

/// Needs all the passes. It may add expressions to the graph.
inline void warn_of_costs(Graph& graph, lang::Diagnostics& diagnostics) {
  warn_of_kept_steps(graph, diagnostics);
  warn_of_copies(graph, diagnostics);
  warn_of_serial_loops(graph, diagnostics);
}

}  // namespace frag::compiler
