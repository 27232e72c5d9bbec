// Reductions. The checked program has only those that are a statement, with one range and no other inside them.
#include <algorithm>
#include <tuple>
#include <utility>

#include "lang/check/checker.hpp"
#include "lang/program/generate.hpp"
#include "lang/program/typing.hpp"

namespace frag::lang {
namespace {

std::optional<Combiner> built_in_combiner(std::string_view name) {
  if (name == "sum") return Combiner::sum;
  if (name == "product") return Combiner::product;
  if (name == "min") return Combiner::min;
  if (name == "max") return Combiner::max;
  return std::nullopt;
}

bool can_combine(const syntax::Routine& routine) {
  const auto is_declared = [&](std::initializer_list<Passing> shape) {
    return std::ranges::equal(routine.parameters, shape, {}, &syntax::Routine::Parameter::passing);
  };
  return routine.kind != syntax::Routine::Kind::sub &&
         (is_declared({Passing::input, Passing::input, Passing::output}) ||
          is_declared({Passing::in_place, Passing::input}));
}

Reference element_of(Reference prefix, Expr index) {
  prefix.indices.push_back(std::move(index));
  return prefix;
}

Statement assignment_of(Reference target, Expr value) {
  const Span span = target.span;
  Argument source{.span = span};
  if (value.kind == Expr::Kind::read) {
    source.input = {value.id, std::move(value.operands), value.span};
  } else {
    source.expr = std::move(value);
  }
  return {.span = span, .form = Assignment{std::move(target), std::move(source)}};
}

Block block_of(Statement statement) {
  Block block;
  block.statements.push_back(std::move(statement));
  return block;
}

Expr no_term(Span span) { return make_operation(Op::no_term, span, {integer(0, span)}); }

/// The first of the variables `first` to `last` that the text of an expression uses.
const syntax::Expr* use_of_variables(const syntax::Expr& expr, const Scope& scope, int first, int last) {
  Scope inner{&scope};
  for (const syntax::Each& range : expr.ranges) {
    const auto* const ends = std::get_if<syntax::Bounds>(&range.values);
    for (const syntax::Expr* const part :
         {ends != nullptr ? &ends->first : &std::get<syntax::Expr>(range.values),
          ends != nullptr ? &ends->last : nullptr, range.stride ? &*range.stride : nullptr}) {
      if (const auto* const use = part != nullptr ? use_of_variables(*part, inner, first, last) : nullptr) return use;
    }
    inner.symbols[range.counter.text] = {};
  }
  if (const Symbol* const symbol = expr.kind == syntax::Expr::Kind::name ? scope.find(expr.name.text) : nullptr) {
    if (symbol->binding ? uses_variables(symbol->binding->value, first, last)
                        : symbol->kind == Symbol::Kind::variable && first <= symbol->id && symbol->id <= last)
      return &expr;
  }
  for (const syntax::Expr& operand : expr.operands) {
    if (const syntax::Expr* const use = use_of_variables(operand, inner, first, last)) return use;
  }
  return nullptr;
}

}  // namespace

bool is_built_in(std::string_view name) {
  return name == "print" || name == "append" || name == "require" || built_in_combiner(name);
}

std::pair<Combiner, int> Checker::choose_combiner(const syntax::Callee& callee) {
  if (const Callable* callable = find_callable(callee)) {
    if (can_combine(*callable->routine)) return {Combiner::function, callable->id};
    cite(diagnostics_.error(
             Diag::bad_reduction, callee.span,
             "to reduce with `{}`, it must be an import of `(value, value, name)` or `(value -> name, value)`",
             callee.name.text),
         *callable->routine, callable->routine->name.span);
  } else if (const std::optional<Combiner> combiner = built_in_combiner(callee.name.text); combiner && !callee.module) {
    return {*combiner, 0};
  } else {
    report_unknown(callee);
  }
  return {Combiner::function, 0};
}

Statement Checker::with_reductions(const std::function<Statement()>& check) {
  Hoisted hoisted{.first_variable = static_cast<int>(program_.variables.size())};
  Hoisted* const outer = std::exchange(hoisted_, &hoisted);
  Statement statement = check();
  hoisted_ = outer;
  if (hoisted.block.names.empty()) return statement;
  const Span span = hoisted.block.statements.emplace_back(std::move(statement)).span;
  return {.span = span, .form = std::move(hoisted.block)};
}

Reference Checker::add_hoisted(const syntax::Expr& source) {
  Reference name = add_local(program_, hoisted_->block, std::string(source.name.text), source.span);
  conversions_.written(name.name);
  return name;
}

Expr Checker::reduction(const syntax::Expr& source, const Scope& scope) {
  if (hoisted_ == nullptr) return ExpressionChecker::reduction(source, scope);
  if (const std::optional<Expr>& step = hoisted_->step)
    return read_of(element_of(hoisted_->by_step.emplace_back(&source, add_hoisted(source)).second, *step));
  const int last_variable = static_cast<int>(program_.variables.size()) - 1;
  if (const syntax::Expr* const use = use_of_variables(source, scope, hoisted_->first_variable, last_variable)) {
    diagnostics_.error(Diag::bad_reduction, use->span, "a reduction here cannot use `{}`; compute it in a loop first",
                       use->name.text);
    return invalid_expr(source.span);
  }
  Reference result = add_hoisted(source);
  Statement statement = with_reductions([&] { return Statement{source.span, {}, reduce(source, result, scope)}; });
  hoisted_->block.statements.push_back(std::move(statement));
  return read_of(std::move(result));
}

/// The first test's reductions come before the loop, and each iteration ends with those of the next test.
void Checker::reduce_by_step(While& loop, const syntax::Identifier& counter, const Scope& scope) {
  const auto reduction_at = [&](const syntax::Expr& source, const Reference& by_step, const Expr& step) {
    Scope inner{&scope};
    bind(inner, counter, step);
    return with_reductions([&] {
      return Statement{source.span, {}, reduce(source, element_of(by_step, step), inner)};
    });
  };
  const Expr next = Expr{.kind = Expr::Kind::variable, .span = counter.span, .id = loop.counter} + integer(1);
  for (const auto& [source, by_step] : hoisted_->by_step) {
    conversions_.written(by_step.name);
    hoisted_->block.statements.push_back(reduction_at(*source, by_step, loop.first));
    loop.body.statements.push_back(reduction_at(*source, by_step, next));
  }
}

Checker::Form Checker::reduce(const syntax::Expr& source, const Reference& target, const Scope& scope) {
  const std::optional module = source.module.text.empty() ? std::nullopt : std::optional(source.module);
  Reduction whole{.target = target};
  std::tie(whole.combiner, whole.function) =
      choose_combiner({module, source.name, module ? join(module->span, source.name.span) : source.name.span});
  const bool has_identity = whole.combiner == Combiner::sum || whole.combiner == Combiner::product;
  const Expr if_empty = has_identity ? integer(whole.combiner == Combiner::sum ? 0 : 1) : no_term(source.span);

  // Rows whose ranges depend on those around them may be empty where others are not. They give no term.
  Scope counters{&scope};
  bool is_ragged = false;
  for (const syntax::Each& range : source.ranges) {
    const syntax::Expr alone{.ranges = {range}};
    is_ragged |= use_of_variables(alone, counters, -1, -1) != nullptr;
    counters.symbols[range.counter.text] = {Symbol::Kind::variable, -1};
  }
  if (!is_ragged) return reduce_ranges(source, 0, std::move(whole), scope, /*skips_rows=*/false);
  Block block;
  const Reference all = whole.target = add_local(program_, block, std::string(source.name.text), source.span);
  block.statements.push_back({source.span, {}, reduce_ranges(source, 0, std::move(whole), scope, /*skips_rows=*/true)});
  block.statements.push_back(assignment_of(target, make_operation(Op::term_or, source.span, {read_of(all), if_empty})));
  return block;
}

/// Over the ranges from `level` on. `whole` has the target and the combiner.
Checker::Form Checker::reduce_ranges(const syntax::Expr& source, std::size_t level, Reduction whole, const Scope& scope,
                                     bool skips_rows) {
  const Span span = source.span;
  Scope inner{&scope};
  whole.each = each(source.ranges[level], inner);
  const Expr counter{.kind = Expr::Kind::variable, .span = span, .id = whole.each.counter};
  Block block;
  const auto add_terms = [&] { return add_local(program_, block, std::string(source.name.text) + "_term", span); };

  std::optional<Reference> terms;
  Statement term = with_reductions([&]() -> Statement {
    if (level + 1 < source.ranges.size()) {
      Reduction row{.target = element_of(terms.emplace(add_terms()), counter),
                    .combiner = whole.combiner,
                    .function = whole.function};
      conversions_.written(row.target.name);
      return {span, {}, reduce_ranges(source, level + 1, std::move(row), inner, skips_rows)};
    }
    whole.term = expression(source.operands.front(), inner);
    if (whole.combiner != Combiner::function) whole.term = number(std::move(whole.term));
    conversions_.as_value(whole.term);
    if (whole.combiner != Combiner::function) conversions_.assigned(whole.target.name, whole.term);
    if (hoisted_->block.names.empty()) return {.form = Block{}};
    return assignment_of(element_of(terms.emplace(add_terms()), counter), whole.term);
  });
  if (terms) {
    block.statements.push_back({span, {}, For{counter.id, whole.each.bounds, block_of(std::move(term))}});
    const Expr again = add_counter(program_, program_.variables[counter.id].spelling, span);
    whole.each.counter = again.id;
    whole.term = read_of(element_of(*terms, again));
  }

  if (skips_rows) {
    Expr has_terms = apply(Op::less_equal, whole.each.bounds.first, whole.each.bounds.last);
    Block otherwise = block_of(assignment_of(whole.target, no_term(span)));
    block.statements.push_back({span,
                                {},
                                If{std::move(has_terms), block_of({span, {}, std::move(whole)}), std::move(otherwise),
                                   /*is_in_source=*/false}});
  } else if (terms) {
    block.statements.push_back({span, {}, std::move(whole)});
  } else {
    return whole;
  }
  return block;
}

}  // namespace frag::lang
