#pragma once

#include <vector>

namespace frag::compiler {

/// The strongly connected component of each vertex (Tarjan's algorithm). An edge never leads to a higher number.
std::vector<int> strong_components(const std::vector<std::vector<int>>& successors);

}  // namespace frag::compiler
