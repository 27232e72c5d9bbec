// Expressions as C++.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// A C++ string literal with exactly these bytes.
std::string quoted(std::string_view text);

/// How many regions lie between one of `block` and its ancestor of `outer`.
int levels_between(const Graph& graph, BlockId block, BlockId outer);

/// What leads from `r`, a region of `block`, to a member of that ancestor.
std::string region_of(const Graph& graph, BlockId block, BlockId outer);

/// The C++ name of a numbered `any`.
std::string any_local(const Expr& any);

/// An operation on integers that never fails, given the code of its operands.
std::string lenient_operation(Op op, const std::array<std::string, 3>& operands);

/// Writes the expressions of one C++ function, in which `c` is the context and `r` a region of `block`.
class ExpressionWriter {
 public:
  ExpressionWriter(const Graph& graph, BlockId block) : graph_(graph), block_(block) {}

  /// Makes the comparisons in the expressions of this node fail on a NaN. If one of them compares a value with itself,
  /// the user has seen to that value, and whatever is computed from it is let through.
  void refuse_nan(const Node& node);

  /// Of type Int, double or Value. It fails where the language says so.
  std::string checked(ExprId id);
  /// The same as a Value.
  std::string value(ExprId id);
  /// For a computable expression: it never fails, and agrees with `checked` where that does not fail either.
  std::string lenient(ExprId id);

  /// The C++ name of a variable: the user's, with a final underscore.
  const std::string& local(VariableId variable);
  /// Likewise, for the one variable that the caller declares itself.
  const std::string& bound_local(VariableId variable) { return local(bound_ = variable); }
  /// Declares the locals used so far, except the counters of sets, with `separator` after each.
  [[nodiscard]] std::string declarations(std::string_view separator) const;

 private:
  std::string leaf(const Expr& expr);
  void find_self_compared(ExprId id);
  [[nodiscard]] bool must_not_be_nan(ExprId compared) const;

  const Graph& graph_;
  BlockId block_;
  std::map<VariableId, std::string> locals_;
  VariableId bound_ = kNone;
  bool refuses_nan_ = false;
  std::set<ExprId> self_compared_;
};

}  // namespace frag::compiler
