// Sets of integer values of symbols. This is the only user of isl.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <unordered_map>
#include <vector>

#include "compiler/checks/terms.hpp"

struct isl_ctx;
struct isl_set;

namespace frag::compiler::checks {

/// Thrown by any operation on sets once the budget is spent.
struct OutOfBudget : std::exception {};

/// A symbol that a set does not mention may have any value. A set must not outlive its `Solver`.
class Set {
 public:
  /// Takes the reference over.
  explicit Set(isl_set* set);

  [[nodiscard]] Set operator&(const Set& other) const;
  [[nodiscard]] Set operator|(const Set& other) const;
  [[nodiscard]] Set operator-(const Set& other) const;
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] std::vector<Term> symbols() const;
  /// Where some values of these symbols are in the set.
  [[nodiscard]] Set for_some(const std::vector<Term>& symbols) const;
  /// Where all are.
  [[nodiscard]] Set for_all(const std::vector<Term>& symbols) const;
  /// The same set in fewer pieces.
  [[nodiscard]] Set simplified() const;
  /// The new symbols must not be in the set.
  [[nodiscard]] Set renamed(const Substitution& renaming) const;

  /// A new reference.
  [[nodiscard]] isl_set* copy() const;

 private:
  std::shared_ptr<isl_set> set_;
};

class Solver {
 public:
  explicit Solver(Terms& terms);

  /// Runs `work` until it ends or has used this many of isl's operations. The count is the same on every machine.
  template <class Work>
  void within_budget(std::size_t operations, Work work) {
    set_budget(operations);
    try {
      work();
    } catch (const OutOfBudget&) {
      // What cannot be decided cheaply is left to the run, which reports every fault.
    }
  }

  Set where(Term condition);
  Set where(Term condition, const Set& within);
  bool is_possible(Term condition);

  /// A point of a set that is not empty, with values as near to 0 as `order` lets them be, and not negative if
  /// possible.
  Substitution example(Set set, const std::vector<Term>& order);
  /// A short expression, not in normal form, that is true exactly in `set`, as far as `known` goes.
  ExprId describe(const Set& set, const Set& known, Expressions& expressions);

 private:
  void set_budget(std::size_t operations);

  Terms& terms_;
  std::shared_ptr<isl_ctx> context_;
  std::unordered_map<Term, bool> possible_;
};

}  // namespace frag::compiler::checks
