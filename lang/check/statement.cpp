// Every statement but a call and a reduction.
#include <algorithm>
#include <iterator>
#include <utility>

#include "lang/check/checker.hpp"
#include "lang/program/generate.hpp"
#include "lang/program/typing.hpp"

namespace frag::lang {
namespace {

/// Where messages about a statement point.
Span anchor(const syntax::Statement& source) {
  if (const auto* call = std::get_if<syntax::Call>(&source.form)) return call->callee.span;
  if (const auto* assignment = std::get_if<syntax::Assignment>(&source.form)) return assignment->target.span;
  if (const auto* exchange = std::get_if<syntax::Exchange>(&source.form)) return exchange->span;
  return source.span;
}

}  // namespace

Statement Checker::statement(const syntax::Statement& source, const Scope& scope) {
  Statement result = with_reductions([&] {
    Statement own{.span = anchor(source)};
    own.form = std::visit([&](const auto& written) { return form(written, source, scope); }, source.form);
    if (!std::holds_alternative<syntax::Block>(source.form)) recommend(own, source, scope, {});
    if (!own.locator && source.label) own.locator = label_locator(*source.label, scope);
    return own;
  });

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
  for (const syntax::Constant& declared : block.constants) constant(declared, inner);
  // The reductions of its constants and recommendations may read its names.
  const auto take_reductions = [&] {
    Block reductions = std::exchange(hoisted_->block, {});
    std::ranges::move(reductions.names, std::back_inserter(result.names));
    std::ranges::move(reductions.statements, std::back_inserter(result.statements));
  };
  take_reductions();
  declare_locators(source, inner);
  for (const syntax::Statement& member : block.statements) result.statements.push_back(statement(member, inner));

  // Recommendations go inside the block, where the names and the loop counter that they may use exist.
  Statement recommended{.span = source.span, .form = Block{}};
  recommend(recommended, source, inner, result.names);
  if (recommended.has_recommendations()) {
    recommended.form = Block{{}, std::exchange(result.statements, {})};
    result.statements.push_back(std::move(recommended));
  }
  take_reductions();
  return result;
}

Checker::Form Checker::form(const syntax::Let& let, const syntax::Statement& /*source*/, const Scope& scope) {
  Scope inner{&scope};
  for (const syntax::Let::Binding& binding : let.bindings) bind(inner, binding.name, expression(binding.value, inner));
  return body(*let.body, inner);
}

Checker::Form Checker::form(const syntax::For& loop, const syntax::Statement& /*source*/, const Scope& scope) {
  Scope inner{&scope};
  Each range = each(loop.each, inner);
  return For{range.counter, std::move(range.bounds), body(*loop.body, inner)};
}

Checker::Form Checker::form(const syntax::While& loop, const syntax::Statement& /*source*/, const Scope& scope) {
  Scope inner{&scope};
  While result{.first = index(loop.first, scope), .out = written(loop.out, scope)};
  result.counter = add_variable(loop.counter, Type::integer);
  declare(inner, loop.counter, Symbol::Kind::variable, result.counter);
  hoisted_->step = {.kind = Expr::Kind::variable, .span = loop.counter.span, .id = result.counter};
  result.condition = condition(loop.condition, inner);
  hoisted_->step.reset();
  while_bodies_.insert(loop.body.get());
  result.body = body(*loop.body, inner);
  result.runs_ahead = run_ahead_condition(*loop.body, inner);
  reduce_by_step(result, loop.counter, scope);
  return result;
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
  if (assignment.source.expr.kind == syntax::Expr::Kind::reduction && !assignment.source.slice)
    return reduce(assignment.source.expr, written(assignment.target, scope), scope);
  Assignment result{written(assignment.target, scope), input(assignment.source, scope)};
  if (result.source.expr) conversions_.assigned(result.target.name, *result.source.expr);
  return result;
}

Checker::Form Checker::form(const syntax::Requirement& required, const syntax::Statement& /*source*/,
                            const Scope& scope) {
  return requirement(required, scope);
}

Reference Checker::written(const syntax::Expr& source, const Scope& scope) {
  std::optional<Reference> target = reference(source, scope);
  if (!target) return {};
  if (const Symbol* const symbol = scope.find(source.name.text);
      symbol != nullptr && symbol->binding && symbol->binding->is_constant) {
    diagnostics_.error(Diag::misused_name, source.span, "`{}` is a constant, so it cannot be written", source.name.text)
        .note(symbol->span, "declared here");
  }
  writes_.write(*target);
  conversions_.written(target->name);
  return std::move(*target);
}

}  // namespace frag::lang
