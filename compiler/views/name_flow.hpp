// Follows names into the subs that they are passed to, for a view that speaks of the name that the user declared.
#pragma once

#include "compiler/graph/components.hpp"

namespace frag::compiler {

/// Of a graph that has been through all the passes.
class NameFlow {
 public:
  struct Arc {
    const Node* node;
    const Access* access;
    bool writes;  ///< Itself, or through the sub that it is passed to.
  };

  explicit NameFlow(const Graph& graph);

  /// The arcs of the name and of every parameter that it reaches.
  [[nodiscard]] std::vector<Arc> arcs_of(NameId name) const;

  /// Whether, in some call of its sub, the node or anything under it reads a stored arc or writes a stored name.
  [[nodiscard]] bool uses_general_path(const Node& node) const { return is_general(node, true); }

 private:
  /// Without `in_any_call`, what its sub's callers decide is ignored.
  [[nodiscard]] bool is_general(const Node& node, bool in_any_call) const;
  [[nodiscard]] bool has_general(BlockId block, bool in_any_call) const;

  const Graph& graph_;
  NameLinks parameters_;
  ByName<std::vector<Arc>> arcs_;
  ByName<bool> reads_stored_;           // A parameter that some call passes on the general path.
  ByName<bool> writes_stored_;          // A stored name, or a parameter for one.
  IdVector<SubId, bool> general_subs_;  // In every call.
};

/// Whether it is one of the user's declared names, or a stored one of the compiler's.
bool is_explained(const Graph& graph, NameId id);

/// Whether the access has a slice, and yet its whole block travels.
bool is_cut_at_reader(const Graph& graph, const Access& access);

/// Of a cut loop: the names of which a checkpoint saves what is still needed, and the parameters that may grow.
std::string cut_text(const Graph& graph, const Node& loop);

/// The line that counts the loops and names, and those on the general path.
std::string path_totals(const Graph& graph);

}  // namespace frag::compiler
