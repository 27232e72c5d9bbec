// Paths sort in the order of text and counters, which is the order of output.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "runtime/regions/region.hpp"

namespace frag::rt {

/// Comes after the path of every node.
inline Path end_of_program() { return {INT64_MAX}; }

inline bool is_inside(std::span<const Int> path, std::span<const Int> outer) {
  return path.size() >= outer.size() && std::ranges::equal(path.first(outer.size()), outer);
}

/// The node at each level of a path, from `main` down, as far as the path goes inside it.
inline std::vector<const NodeInfo*> nodes_along(const Program& program, std::span<const Int> path) {
  std::vector<const NodeInfo*> nodes;
  for (std::size_t step = 0; step + 1 < path.size(); step += 2) {
    const BlockInfo& block = program.blocks[nodes.empty() ? program.main : nodes.back()->body];
    nodes.push_back(&program.nodes[block.first_node + static_cast<int>(path[step])]);
  }
  return nodes;
}

/// The one that a node's path names.
inline const NodeInfo& node_at(const Program& program, Path path) {
  path.push_back(0);
  return *nodes_along(program, path).back();
}

/// The start of the path that leads to its outermost loop. Empty if there is none.
inline std::span<const Int> outermost_loop(const Program& program, std::span<const Int> path) {
  const std::vector<const NodeInfo*> nodes = nodes_along(program, path);
  const auto loop = std::ranges::find_if(nodes, [](const NodeInfo* node) { return node->kind >= NodeKind::for_loop; });
  return path.first(loop == nodes.end() ? 0 : 2 * (loop - nodes.begin()) + 1);
}

/// A failure, at its place in that order.
struct Fault {
  Path path = end_of_program();
  std::string message;  ///< A complete diagnostic. Empty if nothing has failed.

  [[nodiscard]] bool exists() const { return !message.empty(); }
  /// Keeps whichever comes first in the order of output. True if that is the other.
  bool take_in(const Fault& other) {
    if (!other.exists() || !(other.path < path)) return false;
    *this = other;
    return true;
  }
};

}  // namespace frag::rt
