// Finds the data that hide readers from routes, and that a whole nest of loops may as well wait for.
#pragma once

#include "compiler/graph/patterns.hpp"

namespace frag::compiler {

/// An input of a gate that each iteration of a nest of `for` loops surely reads.
struct ListFamily {
  NodeId gate;
  std::size_t input;
  std::vector<NodeId> nest;    ///< The innermost first.
  std::vector<NameId> picked;  ///< The names whose steps it chooses, as in `u[when[s]]`.
};

/// Those that are used in the indices of a read.
std::vector<ListFamily> find_list_families(const Graph& graph);

}  // namespace frag::compiler
