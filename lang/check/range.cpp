// The ranges of loops, sets and reductions. Each becomes one counter that goes up in steps of 1.
#include <utility>

#include "lang/check/checker.hpp"
#include "lang/program/generate.hpp"
#include "lang/program/typing.hpp"

namespace frag::lang {

Checker::Range Checker::range(const syntax::Each& source, const Scope& scope) {
  const auto* const ends = std::get_if<syntax::Bounds>(&source.values);
  if (ends == nullptr) {
    const Expr values = list(std::get<syntax::Expr>(source.values), scope);
    const Span span = values.span;
    return {{integer(0, span), make_operation(Op::list_size, span, {values}) - integer(1, span)},
            [values](Expr position) {
              return make_operation(Op::list_at, values.span, {values, std::move(position)});
            }};
  }
  const Bounds values = bounds(*ends, scope);
  const Expr stride = source.stride ? index(*source.stride, scope) : integer(1);
  if (is_literal(stride, 1)) return {values};
  if (is_literal(stride, 0)) diagnostics_.error(Diag::type_mismatch, stride.span, "a stride cannot be 0");
  // The stride is added before the division, which would round an empty range up to one value.
  const Expr count = (values.last - values.first + stride) / stride;
  return {{integer(0, stride.span), count - integer(1)},
          [first = values.first, stride](Expr position) { return first + stride * std::move(position); }};
}

Each Checker::each(const syntax::Each& source, Scope& inner) {
  Range values = range(source, *inner.outer);
  const int counter = add_variable(source.counter, Type::integer);
  if (values.value_at) {
    program_.variables[counter].spelling += "_position";
    bind(inner, source.counter,
         values.value_at({.kind = Expr::Kind::variable, .span = source.counter.span, .id = counter}));
  } else {
    declare(inner, source.counter, Symbol::Kind::variable, counter);
  }
  return {counter, std::move(values.positions)};
}

/// The counter numbers the points of a box, whose last range runs fastest.
Each Checker::members(std::span<const syntax::Each> ranges, Scope& inner) {
  if (ranges.size() == 1) return each(ranges.front(), inner);
  const Expr member = add_counter(program_, "member", ranges.front().counter.span);
  std::vector<Range> axes;
  for (const syntax::Each& source : ranges) {
    const Bounds& positions = axes.emplace_back(range(source, inner)).positions;
    if (uses_variables(positions.first, member.id, member.id) || uses_variables(positions.last, member.id, member.id))
      diagnostics_.error(Diag::bad_set, source.counter.span, "a range of a set cannot depend on another of its ranges");
    declare(inner, source.counter, Symbol::Kind::variable, member.id);
  }
  Expr count = integer(1, member.span);
  Expr period = count;
  for (std::size_t k = ranges.size(); k-- > 0;) {
    const auto& [positions, value_at] = axes[k];
    const bool ends_before = positions.last.kind == Expr::Kind::operation && positions.last.op == Op::subtract &&
                             is_literal(positions.last.operands[1], 1);
    const Expr length = (ends_before ? positions.last.operands[0] : positions.last + integer(1)) - positions.first;
    const Expr position = positions.first + (k == 0 ? member / period : member / period % length);
    bind(inner, ranges[k].counter, value_at ? value_at(position) : position);
    period = length * std::move(period);
    count = (k == 0 ? length : apply(Op::max, length, integer(0))) * std::move(count);
  }
  return {member.id, {integer(0, member.span), std::move(count) - integer(1)}};
}

}  // namespace frag::lang
