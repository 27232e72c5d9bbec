#pragma once

#include <string>

#include "compiler/graph.hpp"

namespace frag::compiler {

/// The body of an `rt::Route`.
std::string route_body(const Graph& graph, const Route& route);

}  // namespace frag::compiler
