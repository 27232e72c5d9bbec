#include "compiler/checks/known_values.hpp"

#include <algorithm>

namespace frag::compiler::checks {
namespace {

constexpr int kLongestChain = 16;  ///< Of values that are defined through each other.
constexpr int kLargestValue = 64;

}  // namespace

Term KnownValues::narrowed(Term term, Term guard) {
  const auto found = integer_guards_.find(term);
  const bool is_integer = found != integer_guards_.end() && terms_.constant(terms_.given(found->second, guard)) == 1;
  return is_integer ? terms_.apply(Op::as_integer, {term}) : term;
}

Term KnownValues::resolve(Term term) {
  if (term == kNone) return kNone;
  if (const auto found = resolved_.find(term); found != resolved_.end()) return found->second;
  if (terms_[term].kind != Expr::Kind::read) {
    const Term result = with_resolved_operands(term);
    return resolved_[term] = result;
  }
  resolved_[term] = term;  // For a value that is defined through itself.
  ++depth_;
  const Term result = resolve_cell(term);
  --depth_;
  return resolved_[term] = result;
}

Term KnownValues::with_resolved_operands(Term term) {
  Expr copy = terms_[term];
  for (Term& operand : copy.operands) operand = resolve(operand);
  return copy.operands == terms_[term].operands ? term : terms_.make(std::move(copy));
}

Term KnownValues::resolve_cell(Term cell) {
  if (terms_[cell].type == Type::integer) return terms_.apply(Op::as_integer, {resolve(key(cell))});
  if (depth_ <= 2 * kLongestChain) {
    if (const auto loop = loops_.find(cell); loop != loops_.end()) return end_of(loop->second);
    if (const auto value = values_.find(cell); value != values_.end()) {
      const Term result = resolve(value->second);
      if (terms_.size(result) <= kLargestValue) return result;
    }
  }
  const Term plain = with_resolved_operands(cell);
  return integers_.contains(cell) ? terms_.apply(Op::as_integer, {plain}) : plain;
}

// A test that is only upper bounds on the counter makes the loop a `for`. Any other ends where its `out` says.
Term KnownValues::end_of(const Loop& loop) {
  Term end = kNone;
  for (const Term part : terms_.conjuncts(resolve(loop.condition))) {
    Term last = kNone;
    if (terms_.is_condition(part) && terms_[part].op == Op::greater_equal) {
      last = terms_.apply(Op::add, {terms_[part].operands[0], loop.counter});
    }
    if (last == kNone || std::ranges::binary_search(terms_.counters(last), loop.counter)) {
      end = kNone;
      break;
    }
    end = end == kNone ? terms_.plus(last, 1) : terms_.apply(Op::min, {end, terms_.plus(last, 1)});
  }
  return end != kNone ? end : terms_.apply(Op::as_integer, {with_resolved_operands(loop.out)});
}

}  // namespace frag::compiler::checks
