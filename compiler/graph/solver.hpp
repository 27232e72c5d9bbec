// Works backwards from an element's indices to the counter values that ask for it.
//
// The answer is an expression on sets of integers, which a route evaluates with the actual sizes. That makes
// `i * n + j` and `(j + 1) % m` as easy as `j + 1`, though neither is affine when `n` and `m` are unknown.
#pragma once

#include <map>

#include "compiler/graph/graph.hpp"

namespace frag::compiler {

/// <frag/detail/range.hpp> defines the operations, under the same names.
struct IntegerSet {
  enum class Kind : std::uint8_t {
    all,
    zero,
    value,      ///< Of the expression `known`.
    index,      ///< The element's, at position `number`.
    forwards,   ///< The results of `op` on any members of the operands.
    backwards,  ///< The `x` for which `x op known` lies in the operand.
    provided,   ///< The second operand if the first contains `known`, and otherwise nothing.
    between,
    hull,
    intersect,
    at_most,
    at_least,
  };

  Kind kind = Kind::all;
  std::vector<IntegerSet> operands;
  Op op = Op::add;
  ExprId known = kNone;
  std::size_t number = 0;
  bool is_point = false;  ///< It has one member, whatever the values are.

  [[nodiscard]] bool is_all() const { return kind == Kind::all; }
  friend bool operator==(const IntegerSet&, const IntegerSet&) = default;
};

class Solver {
 public:
  /// `counter` takes the values in `bounds`; it is kNone where there is nothing to solve for.
  explicit Solver(const Graph& graph, VariableId counter = kNone, Bounds bounds = {})
      : e_(graph.expressions), counter_(counter), bounds_(bounds) {}

  /// A superset of the counter values at which `pattern` is the element.
  [[nodiscard]] IntegerSet solve(const Pattern& pattern) const;
  /// Whether that surely has hardly more than the true ones.
  [[nodiscard]] bool is_exact(const Pattern& pattern) const;

  /// For each index, a set that has it in every element of `pattern`. With `tight`, it also bounds the indices that
  /// inner counters decide, which is worth its cost only where the value would be kept waiting. A remainder is not,
  /// since it as a rule takes every value.
  [[nodiscard]] std::vector<IntegerSet> filter(const Pattern& pattern, bool tight) const;

  /// The pattern, with kNone for each index that an element may differ in although it has passed `filter` and `solve`
  /// has given the counter's value.
  [[nodiscard]] Pattern certain_part(Pattern pattern) const;

 private:
  /// The same solver, which knows that an `any` that is a whole index of the pattern has the element's value there.
  /// `with_shifts`, also one to which something known is added, as in `h[i - 1][d - i]`.
  [[nodiscard]] Solver given(const Pattern& pattern, bool with_shifts = false) const;
  void learn(ExprId id, const IntegerSet& value);
  [[nodiscard]] bool is_known(ExprId id) const;
  /// Whether it is known, or the element tells its value.
  [[nodiscard]] bool is_fixed(ExprId id) const { return values_of(id).is_point; }
  [[nodiscard]] IntegerSet values_of(ExprId id) const;
  [[nodiscard]] bool is_evenly_spaced(ExprId id) const;
  [[nodiscard]] bool inverts_exactly(ExprId id, bool from_point) const;
  [[nodiscard]] IntegerSet invert(ExprId id, const IntegerSet& target) const;
  [[nodiscard]] IntegerSet operand_values(const Expr& sum, int operand, const IntegerSet& target) const;
  [[nodiscard]] IntegerSet invert_any(const Expr& any, const IntegerSet& target) const;
  [[nodiscard]] IntegerSet invert_arm(const Expr& conditional, int arm, const IntegerSet& target) const;

  const Expressions& e_;
  VariableId counter_;
  Bounds bounds_;
  std::map<ExprId, IntegerSet> given_;  // The value of each such `any`.
};

/// Whether an element that may fit the pattern could wait long at the node, only to find no reader.
bool may_keep_waiting(const Graph& graph, const Node& node, const Pattern& pattern);

}  // namespace frag::compiler
