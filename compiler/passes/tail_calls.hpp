// Finds the recursions that are loops: each level makes at most one recursive call, as the last thing that it does, and
// uses nothing that the call writes into its own names.
#pragma once

#include <map>
#include <optional>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// What a name parameter stands for at some level of such a recursion.
struct Origin {
  NameId name;  ///< A parameter of the first level, or a name that the level `age` calls above declares.
  int age = 0;  ///< 0 for the former.
  Pattern indices;

  friend auto operator<=>(const Origin&, const Origin&) = default;  // NOLINT(modernize-use-nullptr)
};

/// One way in which a level can begin.
struct Entrance {
  NodeId call;  ///< kNone for the first level.
  SubId sub;
  std::vector<Origin> names;
  std::vector<int> successors;  ///< The entrance that each recursive call of the sub leads to.
};

/// Subs that call each other in this way.
struct TailRecursion {
  std::map<SubId, std::vector<NodeId>> calls;
  /// By the position of a value parameter: the constant that every call adds to it, if there is one.
  std::vector<std::optional<std::int64_t>> steps;
  /// For each sub that is called from outside. The first entrance is that of the first level.
  std::map<SubId, std::vector<Entrance>> entrances;
};

/// Needs `find-recursion` and `find-roles`.
std::vector<TailRecursion> find_tail_recursions(Graph& graph);

/// Whether it is a recursive call, or has one inside.
bool recurses(const Graph& graph, const Node& node);

}  // namespace frag::compiler
