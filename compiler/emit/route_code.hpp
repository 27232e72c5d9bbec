#pragma once

#include <string>

#include "compiler/graph.hpp"

namespace frag::compiler {

/// The definition of `route_N`, an `rt::Route`.
std::string route_code(const Graph& graph, int route);

}  // namespace frag::compiler
