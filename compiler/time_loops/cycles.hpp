// The parts of expressions that come round with a loop's counter, such as `t % 3` and `(i + j + t) % 2`.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "compiler/graph/expression.hpp"

namespace frag::compiler {

/// In the terms of the block around the loop, and its counter. Two iterations that have the same `residue`, and no
/// `least_dividend` below 0, give the part the same value wherever it is evaluated.
struct Cycle {
  ExprId residue;
  ExprId modulus;
  ExprId least_dividend = kNone;  ///< `%` keeps the sign, so a sum that passes 0 does not repeat.
};

class Cycles {
 public:
  using Predicate = std::function<bool(ExprId)>;

  Cycles(Expressions& expressions, VariableId counter, Predicate is_known_outside)
      : e_(expressions), counter_(counter), is_known_outside_(std::move(is_known_outside)) {}

  /// Of a loop inside.
  void note_start(VariableId counter, ExprId first) { starts_[counter] = first; }

  /// Empty unless the whole expression is such a part.
  [[nodiscard]] std::optional<Cycle> of(ExprId id) const;

 private:
  [[nodiscard]] bool has_time(ExprId id) const { return e_.uses_variable(id, counter_); }
  [[nodiscard]] ExprId least(ExprId id) const;

  Expressions& e_;
  VariableId counter_;
  Predicate is_known_outside_;
  std::map<VariableId, ExprId> starts_;
};

}  // namespace frag::compiler
