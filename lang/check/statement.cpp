// Every statement but a call.
#include <algorithm>
#include <tuple>
#include <utility>

#include "lang/check/checker.hpp"
#include "lang/program/generate.hpp"
#include "lang/program/typing.hpp"

namespace frag::lang {
namespace {

std::optional<Combiner> built_in_combiner(const syntax::Callee& callee) {
  if (callee.module) return std::nullopt;
  if (callee.name.text == "sum") return Combiner::sum;
  if (callee.name.text == "product") return Combiner::product;
  if (callee.name.text == "min") return Combiner::min;
  if (callee.name.text == "max") return Combiner::max;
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

/// Where messages about a statement point.
Span anchor(const syntax::Statement& source) {
  if (const auto* call = std::get_if<syntax::Call>(&source.form)) return call->callee.span;
  if (const auto* assignment = std::get_if<syntax::Assignment>(&source.form)) return assignment->target.span;
  if (const auto* reduction = std::get_if<syntax::Reduction>(&source.form)) return reduction->target.span;
  if (const auto* exchange = std::get_if<syntax::Exchange>(&source.form)) return exchange->span;
  return source.span;
}

}  // namespace

Statement Checker::statement(const syntax::Statement& source, const Scope& scope) {
  Statement result{.span = anchor(source)};
  result.form = std::visit([&](const auto& written) { return form(written, source, scope); }, source.form);
  if (!std::holds_alternative<syntax::Block>(source.form)) recommend(result, source, scope, {});
  if (!result.locator && source.label) result.locator = label_locator(*source.label, scope);

  // A `let`, or braces that declare nothing, around one statement leave no trace.
  auto* block = std::get_if<Block>(&result.form);
  if (block != nullptr && !result.has_recommendations() && block->names.empty() && block->statements.size() == 1) {
    return std::move(block->statements.front());
  }
  return result;
}

Block Checker::body(const syntax::Statement& source, const Scope& scope) {
  Statement inner = statement(source, scope);
  if (auto* block = std::get_if<Block>(&inner.form); block != nullptr && !inner.has_recommendations())
    return std::move(*block);
  Block result;
  result.statements.push_back(std::move(inner));
  return result;
}

Checker::Form Checker::form(const syntax::Block& block, const syntax::Statement& source, const Scope& scope) {
  Scope inner{&scope};
  Block result;
  for (const syntax::Identifier& name : block.names) {
    result.names.push_back(add_name(name));
    declare(inner, name, Symbol::Kind::name, result.names.back());
  }
  declare_locators(source, inner);
  result.statements.reserve(block.statements.size());
  for (const syntax::Statement& member : block.statements) result.statements.push_back(statement(member, inner));

  // Recommendations go inside the block, where the names and the loop counter that they may use exist.
  Statement recommended{.span = source.span, .form = Block{}};
  recommend(recommended, source, inner, result.names);
  if (recommended.has_recommendations()) {
    recommended.form = Block{{}, std::exchange(result.statements, {})};
    result.statements.push_back(std::move(recommended));
  }
  return result;
}

Checker::Form Checker::form(const syntax::Let& let, const syntax::Statement& /*source*/, const Scope& scope) {
  Scope inner{&scope};
  for (const syntax::Let::Binding& binding : let.bindings) bind(inner, binding.name, expression(binding.value, inner));
  return body(*let.body, inner);
}

/// Checks the bounds outside `inner`, and declares the counter in it.
Each Checker::each(const syntax::Each& source, Scope& inner) {
  const int counter = add_variable(source.counter, Type::integer);
  if (const auto* range = std::get_if<syntax::Bounds>(&source.values)) {
    Each result{counter, bounds(*range, *inner.outer)};
    declare(inner, source.counter, Symbol::Kind::variable, counter);
    return result;
  }
  program_.variables[counter].spelling += "_position";
  const Expr values = list(std::get<syntax::Expr>(source.values), *inner.outer);
  const Span span = values.span;
  const Expr position{.kind = Expr::Kind::variable, .span = span, .id = counter};
  bind(inner, source.counter, make_operation(Op::list_at, span, {values, position}));
  return {counter, {integer(0, span), make_operation(Op::list_size, span, {values}) - integer(1, span)}};
}

Checker::Form Checker::form(const syntax::For& loop, const syntax::Statement& /*source*/, const Scope& scope) {
  Scope inner{&scope};
  Each range = each(loop.each, inner);
  return For{range.counter, std::move(range.bounds), body(*loop.body, inner)};
}

Checker::Form Checker::form(const syntax::While& loop, const syntax::Statement& /*source*/, const Scope& scope) {
  Scope inner{&scope};
  const int counter = add_variable(loop.counter, Type::integer);
  declare(inner, loop.counter, Symbol::Kind::variable, counter);
  while_bodies_.insert(loop.body.get());
  return While{counter,
               index(loop.first, scope),
               condition(loop.condition, inner),
               written(loop.out, scope),
               body(*loop.body, inner),
               run_ahead_condition(*loop.body, inner)};
}

Checker::Form Checker::form(const syntax::If& branch, const syntax::Statement& /*source*/, const Scope& scope) {
  If result{condition(branch.condition, scope), body(*branch.then_body, scope), std::nullopt};
  if (branch.else_body) result.else_body = body(*branch.else_body, scope);
  return result;
}

Checker::Form Checker::form(const syntax::Placement& placement, const syntax::Statement& /*source*/,
                            const Scope& scope) {
  Scope inner{&scope};
  Placement result{each(placement.each, inner), index(placement.worker, inner), body(*placement.body, scope)};
  if (const Expr* read = read_that_varies(result.worker, result.each.counter)) {
    diagnostics_.error(Diag::bad_set, read->span,
                       "a placement cannot read fragments that change with `{0}`; write the table as one block of "
                       "integers, and read it with `at(table, {0})`",
                       placement.each.counter.text);
  }
  return result;
}

Checker::Form Checker::form(const syntax::Assignment& assignment, const syntax::Statement& /*source*/,
                            const Scope& scope) {
  Assignment result{written(assignment.target, scope), input(assignment.source, scope)};
  if (result.source.expr) conversions_.assigned(result.target.name, *result.source.expr);
  return result;
}

Checker::Form Checker::form(const syntax::Reduction& reduction, const syntax::Statement& /*source*/,
                            const Scope& scope) {
  Scope inner{&scope};
  Reduction result{.target = written(reduction.target, scope), .each = each(reduction.each, inner)};
  std::tie(result.combiner, result.function) = choose_combiner(reduction.combiner);
  result.term = expression(reduction.term, inner);
  if (result.combiner != Combiner::function) result.term = number(std::move(result.term));
  conversions_.as_value(result.term);
  if (result.combiner != Combiner::function) conversions_.assigned(result.target.name, result.term);
  return result;
}

std::pair<Combiner, int> Checker::choose_combiner(const syntax::Callee& callee) {
  if (const Callable* callable = find_callable(callee)) {
    if (can_combine(*callable->routine)) return {Combiner::function, callable->id};
    diagnostics_
        .error(Diag::bad_reduction, callee.span,
               "to reduce with `{}`, it must be an import of `(value, value, name)` or `(value -> name, value)`",
               callee.name.text)
        .note(callable->routine->name.span, "declared here");
  } else if (const std::optional<Combiner> combiner = built_in_combiner(callee)) {
    return {*combiner, 0};
  } else {
    report_unknown(callee);
  }
  return {Combiner::function, 0};
}

Checker::Form Checker::form(const syntax::Requirement& required, const syntax::Statement& /*source*/,
                            const Scope& scope) {
  return requirement(required, scope);
}

Reference Checker::written(const syntax::Expr& source, const Scope& scope) {
  std::optional<Reference> target = reference(source, scope);
  if (!target) return {};
  writes_.write(*target);
  conversions_.written(target->name);
  return std::move(*target);
}

}  // namespace frag::lang
