// The graph form as text, for people and for other programs.
#pragma once

#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"
#include "lang/source/source.hpp"

namespace frag::compiler {

/// Every node and name, and whatever the passes have set so far. Valid after `lower` and after each pass.
std::string dump(const Graph& graph, const lang::Sources& sources);

/// The bipartite graph in Graphviz's language.
std::string emit_dot(const Graph& graph, const lang::Sources& sources);

/// The bipartite graph as a JSON document with a `version`.
std::string emit_json(const Graph& graph, const lang::Sources& sources);

/// What the passes decided about each loop and name, in the user's terms. Needs all the passes.
std::string explain(const Graph& graph, const lang::Sources& sources);

/// The same, apart for each loop, name and function, with the span of its keyword or of its name.
std::vector<lang::Note> remarks(const Graph& graph, const lang::Sources& sources);

/// The gist of that, in a few lines.
std::string outline(const Graph& graph, const lang::Sources& sources);

}  // namespace frag::compiler
