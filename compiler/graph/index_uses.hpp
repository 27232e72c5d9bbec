// Which indices of which names follow a counter, looking through calls.
#pragma once

#include <map>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// A bit for each position among a name's indices.
using Positions = std::uint64_t;
inline constexpr std::size_t kMostPositions = 64;

/// For a counter or a sub's value parameter, and a name: the positions at which an index depends on that variable.
using IndexUses = std::map<std::pair<VariableId, NameId>, Positions>;

inline Positions after_prefix(Positions positions, const Access& argument) {
  return positions << std::min(argument.indices.size(), kMostPositions - 1);
}

/// Of the writes, or else of the reads. Needs `find-recursion` and `find-roles`.
IndexUses find_index_uses(const Graph& graph, bool of_writes);

/// Calls `visit(name, positions)` for each name whose indices depend on the loop's counter.
template <class Visitor>
void for_each_use(const Graph& graph, const IndexUses& uses, const Node& loop, const Visitor& visit) {
  const VariableId counter = graph.counter_of(loop);
  for (auto use = uses.lower_bound({counter, kNone}); use != uses.end() && use->first.first == counter; ++use)
    visit(use->first.second, use->second);
}

}  // namespace frag::compiler
