// Shared variables: their scopes and their methods become calls of the runtime's steps.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "lang/check/checker.hpp"
#include "lang/expand/sharing.hpp"
#include "lang/program/generate.hpp"

namespace frag::lang {
namespace {

struct Method {
  Passing owner;
  std::string_view name;
  SharedStep::Kind step;
  std::string_view form;
  std::vector<Passing> parameters;  ///< The first is the handle.
};

const std::vector<Method>& shared_methods() {
  using enum Passing;
  using Step = SharedStep::Kind;
  static const std::vector<Method> kMethods{
      {accumulator, "add", Step::add, "add(value)", {integer, input}},
      {monotonic, "improve", Step::improve, "improve(value)", {integer, input}},
      {monotonic, "read", Step::read, "read(result)", {integer, output}},
      {table, "insert", Step::insert, "insert(key, value)", {integer, integer, input}},
      {table, "find", Step::find, "find(key, fallback, result)", {integer, integer, input, output}},
      {table, "delete", Step::erase, "delete(key)", {integer, integer}}};
  return kMethods;
}

}  // namespace

Checker::Form Checker::form(const syntax::Sharing& sharing, const syntax::Statement& /*source*/, const Scope& scope) {
  SharedStep step;
  if (sharing.combiner) std::tie(step.combiner, step.function) = choose_combiner(*sharing.combiner);
  if (sharing.kind == Passing::monotonic && sharing.combiner &&
      (step.combiner == Combiner::sum || step.combiner == Combiner::product)) {
    diagnostics_.error(Diag::bad_reduction, sharing.combiner->span,
                       "a monotonic variable keeps the better of two values, which `{}` does not; use "
                       "`min`, `max` or an import, or declare an `accumulator`",
                       sharing.combiner->name.text);
  }
  Argument start{.expr = integer(0, sharing.name.span)};
  if (sharing.start) start = input({.span = sharing.start->span, .expr = *sharing.start}, scope);
  SharedScope expansion(program_, sharing, step, std::move(start));
  Scope inner{&scope};
  declare_shared(inner, sharing.name, sharing.kind, expansion.handle());
  Block statements = body(*sharing.body, inner);
  return expansion.close(std::move(statements),
                         sharing.result ? std::optional(written(*sharing.result, scope)) : std::nullopt);
}

void Checker::declare_shared(Scope& scope, const syntax::Identifier& name, Passing kind, Expr handle) {
  declare(scope, name, Symbol::Kind::shared, static_cast<int>(kind));
  scope.symbols[name.text].binding = std::make_unique<Binding>(Binding{std::move(handle)});
}

Expr Checker::handle_of(const syntax::Expr& source, Passing kind, const Scope& scope) {
  const bool is_word = source.kind == syntax::Expr::Kind::name && source.operands.empty();
  const Symbol* const symbol = is_word ? scope.find(source.name.text) : nullptr;
  if (is_word && symbol == nullptr) return undeclared(source.name);
  if (symbol != nullptr && symbol->kind == Symbol::Kind::shared && static_cast<Passing>(symbol->id) == kind) {
    Expr handle = symbol->binding->value;
    handle.span = source.span;
    return handle;
  }
  Diagnostic& error = diagnostics_.error(Diag::argument_kind, source.span, "expected a variable that is declared `{}`",
                                         spelling_of(kind));
  if (symbol != nullptr) error.note(symbol->span, "declared here");
  return invalid_expr(source.span);
}

Checker::Form Checker::method_call(const syntax::Call& call, const Symbol& variable, const Scope& scope) {
  const auto kind = static_cast<Passing>(variable.id);
  const std::string_view name = call.callee.module.value_or(syntax::Identifier{}).text;
  const auto method = std::ranges::find_if(
      shared_methods(), [&](const Method& each) { return each.owner == kind && each.name == call.callee.name.text; });
  if (method == shared_methods().end()) {
    std::vector<std::string_view> forms;
    for (const Method& each : shared_methods()) {
      if (each.owner == kind) forms.push_back(each.form);
    }
    diagnostics_
        .error(Diag::unknown_name, call.callee.name.span, "`{}` is declared `{}`, so {}", name, spelling_of(kind),
               forms.empty() ? "it can only be passed to a sub or an import"
                             : fmt::format("it has only `{}`", fmt::join(forms, "`, `")))
        .note(variable.span, "declared here");
    return Block{};
  }
  if (call.arguments.size() + 1 != method->parameters.size()) {
    diagnostics_.error(Diag::argument_count, call.callee.span, "`{}.{}` takes {}, but is given {}", name, method->form,
                       counted(method->parameters.size() - 1, "argument"), call.arguments.size());
    return Block{};
  }

  const std::string spelling = fmt::format("{}.{}", name, method->name);
  FragmentCall result{add_step(program_, spelling, call.callee.span, {method->step}, method->parameters)};
  result.arguments.push_back({call.callee.span, variable.binding->value});
  for (std::size_t k = 0; k < call.arguments.size(); ++k) {
    const syntax::Argument& source = call.arguments[k];
    if (source.output || source.when || !source.ranges.empty() ||
        (source.slice && method->parameters[k + 1] != Passing::input)) {
      diagnostics_.error(Diag::argument_kind, source.span,
                         "`{}` takes no `->`, `if` or set, and a slice only for a value", spelling);
      return Block{};
    }
    result.arguments.push_back(argument(source, method->parameters[k + 1], scope));
  }
  return result;
}

}  // namespace frag::lang
