// Whether it is safe to make a statement wait for all elements of a name.
#pragma once

#include <vector>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

struct Wait {
  NodeId node;
  NameId name;
};

/// True only if no element can depend on the node, or on those of the `others` names, even with the waits that have
/// been `granted`. It takes all calls of a sub for one, and knows no index but the step of a loop whose body declares
/// the name. It looks at the whole graph.
bool may_wait(const Graph& graph, const std::vector<Wait>& granted, Wait wait, const std::vector<NameId>& others = {});

}  // namespace frag::compiler
