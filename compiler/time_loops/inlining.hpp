#pragma once

#include <map>

#include "compiler/graph/patterns.hpp"

namespace frag::compiler {

/// What the variables and names in sight of a node stand for, in the terms of a block above it. Those that it has not
/// been told of stand for themselves.
class Inlining {
 public:
  explicit Inlining(Graph& graph) : graph_(&graph) {}

  /// kNone stays kNone.
  [[nodiscard]] ExprId operator()(ExprId id) const;
  [[nodiscard]] Element operator()(const Access& access) const { return element(access.name, access.indices); }
  [[nodiscard]] Element element(NameId name, const Pattern& indices = {}) const;

  /// For the body of the sub.
  [[nodiscard]] Inlining inside(const Node& call) const;
  void bind(VariableId variable, ExprId value) { values_[variable] = value; }
  void bind(NameId name, Element element) { names_[name] = std::move(element); }

 private:
  Graph* graph_;
  std::map<VariableId, ExprId> values_;
  std::map<NameId, Element> names_;
};

/// Calls multiply the nodes that a walk comes to, and the size of its expressions. Past these it gives up.
inline constexpr int kMostInlinedNodes = 4096;
inline constexpr int kLargestInlinedExpression = 1024;

}  // namespace frag::compiler
