// What the text tells about the values of data fragments.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "compiler/checks/terms.hpp"

namespace frag::compiler::checks {

/// Collects knowledge while a program is unfolded, and then applies it to the terms.
class KnownValues {
 public:
  /// A `while`, whose test has this condition.
  struct Loop {
    Term counter = kNone;
    Term condition = kNone;
    Term out = kNone;
  };

  explicit KnownValues(Terms& terms) : terms_(terms) {}

  void set_value(Term cell, Term value) { values_.try_emplace(key(cell), value); }
  /// The cell holds an integer in every run that does not fail.
  void set_integer(Term cell) { integers_.insert(key(cell)); }
  /// Likewise, where `guard` holds. Only the latest guard is kept, which serves the statements inside the one at hand.
  void set_integer_where(Term cell, Term guard) { integer_guards_[key(cell)] = guard; }
  /// The term as an integer, if it is a cell that is known to hold one where `guard` does.
  Term narrowed(Term term, Term guard);
  /// `end` stands for the first counter value at which the loop's test fails.
  void set_end(Term end, const Loop& loop) { loops_[key(end)] = loop; }

  Term resolve(Term term);

 private:
  Term key(Term cell) { return terms_.cell(terms_[cell].id, terms_[cell].operands, Type::dynamic); }
  Term with_resolved_operands(Term term);
  Term resolve_cell(Term cell);
  Term end_of(const Loop& loop);

  Terms& terms_;
  std::map<Term, Term> values_;
  std::set<Term> integers_;
  std::map<Term, Term> integer_guards_;
  std::map<Term, Loop> loops_;
  std::unordered_map<Term, Term> resolved_;
  int depth_ = 0;
};

}  // namespace frag::compiler::checks
