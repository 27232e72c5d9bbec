#pragma once

#include <optional>
#include <span>
#include <vector>

#include <frag/detail/number_type.hpp>
#include <frag/detail/operations.hpp>

namespace frag::rt {

/// Combines terms that come in any order.
///
/// A built-in sum of numbers is kept exactly and rounded once, so its bits do not depend on that order, unless a
/// partial sum of reals or of blocks overflows. Each layer holds the rounding errors of the one before it; there are
/// seldom more than three.
class Total {
 public:
  explicit Total(const Operator& by) : by_(by) {}

  void add(const Value& term);

  /// Appends terms that have the same total.
  void append_terms(std::vector<Value>& terms) &&;

  /// Requires at least one term.
  [[nodiscard]] Value result() &&;

 private:
  template <class T>
  void add_exactly(std::span<const T> term, ElementType element = kNumberType<T>);

  void settle_integers();

  Operator by_;
  std::vector<Value> layers_;  ///< Blocks of one type and length.
  __extension__ using Wide = __int128;
  std::optional<Wide> integers_;  ///< The sum of the terms that are integers.
  Value others_;
};

}  // namespace frag::rt
