// Finds which of the steps that a time loop writes are read outside it.
#pragma once

#include <set>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// How a loop writes a name that is declared outside it: at its counter plus an offset.
struct TimeIndex {
  std::size_t position = 0;  ///< Among the name's indices.
  std::int64_t first_offset = INT64_MAX;
  std::int64_t last_offset = INT64_MIN;
  Pattern common;  ///< The indices that all accesses in the loop have, with kNone where they differ.
};

/// Of how many last iterations the outside may read the values of `name`, which is among the `written`. It is
/// `rt::kEveryStep` unless each read is at the loop's end, or before its start.
int steps_read_outside(Graph& graph, NodeId loop, NameId name, const TimeIndex& index, const std::set<NameId>& written);

}  // namespace frag::compiler
