// Calls and their arguments.
#include <algorithm>
#include <utility>

#include "lang/check/checker.hpp"
#include "lang/program/generate.hpp"
#include "lang/program/typing.hpp"
#include "lang/text/suggestion.hpp"

namespace frag::lang {
namespace {

bool is_set(Passing passing) { return passing == Passing::input_set || passing == Passing::output_set; }

/// What is wrong with the shape of `argument`, to follow "..., so"; empty if nothing is.
std::string_view shape_error(const syntax::Argument& argument, Passing passing, bool of_sub) {
  if (passing == Passing::in_place && !argument.output) return "write `input -> output`";
  if (passing != Passing::in_place && argument.output) return "it cannot be taken over with `->`";
  if (is_set(passing) && argument.ranges.empty()) return "write a set such as `x[k] for k = 0..9`";
  if (!is_set(passing) && !argument.ranges.empty()) return "it cannot be a set";
  if (argument.slice && passing != Passing::input && passing != Passing::input_set) return "it cannot be a slice";
  if (argument.when && (passing != Passing::input || of_sub)) return "it cannot be left out with `if`";
  return {};
}

bool uses_variable(const Expr& expr, int variable) { return uses_variables(expr, variable, variable); }

}  // namespace

std::string unknown_routine_message(std::string_view name) {
  return fmt::format("there is no sub or import named `{}`", name);
}

void cite(Diagnostic& diagnostic, const syntax::Routine& routine, Span span) {
  diagnostic.note(span, "{}", routine.registration.empty() ? "declared here" : routine.registration);
}

const Expr* read_that_varies(const Expr& expr, int counter) {
  if (expr.kind == Expr::Kind::read) return uses_variable(expr, counter) ? &expr : nullptr;
  for (const Expr& operand : expr.operands) {
    if (const Expr* read = read_that_varies(operand, counter)) return read;
  }
  return nullptr;
}

bool allows_marker(const syntax::Routine& routine, const syntax::Routine::Parameter& parameter, syntax::Marker marker) {
  if (marker == syntax::Marker::none || parameter.passing == Passing::in_place || is_shared(parameter.passing))
    return true;
  if (parameter.passing == Passing::output && routine.kind == syntax::Routine::Kind::sub) {
    return parameter.marker == syntax::Marker::none || parameter.marker == marker;
  }
  const bool is_output = parameter.passing == Passing::output || parameter.passing == Passing::output_set;
  return is_output == (marker == syntax::Marker::out);
}

const Checker::Callable* Checker::find_callable(const syntax::Callee& callee) const {
  const Unit* owner = unit_;
  if (callee.module) {
    const auto module = unit_->modules.find(std::string(callee.module->text));
    if (module == unit_->modules.end()) return nullptr;
    owner = module->second;
  }
  const auto& callables = callables_.at(owner);
  const auto found = callables.find(callee.name.text);
  return found == callables.end() ? nullptr : &found->second;
}

void Checker::report_unknown(const syntax::Callee& callee) {
  if (!callee.module) {
    diagnostics_.error(Diag::unknown_name, callee.span, "{}{}", unknown_routine_message(callee.name.text),
                       unit_->advice.contains(callee.name.text) ? unit_->advice.at(callee.name.text)
                                                                : suggestion(callee.name.text, callables_.at(unit_)));
  } else if (tasks_.contains(callee.module->text)) {
    diagnostics_.error(Diag::bad_exchange, callee.span,
                       "`{}` is a task, so each argument names one of its variables, as in `variable: x -> y`",
                       callee.module->text);
  } else if (unit_->modules.contains(std::string(callee.module->text))) {
    const Unit* const module = unit_->modules.at(std::string(callee.module->text));
    diagnostics_.error(Diag::unknown_name, callee.name.span, "the module `{}` has no sub or import named `{}`{}",
                       callee.module->text, callee.name.text, suggestion(callee.name.text, callables_.at(module)));
  } else {
    diagnostics_.error(Diag::unknown_name, callee.module->span,
                       "there is no module `{0}`; is `use \"{0}.fa\";` missing?", callee.module->text);
  }
}

Checker::Form Checker::form(const syntax::Call& call, const syntax::Statement& source, const Scope& scope) {
  const Symbol* const variable = call.callee.module ? scope.find(call.callee.module->text) : nullptr;
  if (variable != nullptr && variable->kind == Symbol::Kind::shared) return method_call(call, *variable, scope);
  const Callable* callee = find_callable(call.callee);
  const std::string_view name = call.callee.name.text;
  if (callee == nullptr && (call.callee.module || (name != "print" && name != "append" && name != "require"))) {
    report_unknown(call.callee);
    return Block{};
  }
  if (callee == nullptr) return built_in_call(call, scope);

  const syntax::Routine& routine = *callee->routine;
  if (call.arguments.size() != routine.parameters.size()) {
    cite(diagnostics_.error(Diag::argument_count, call.callee.span, "`{}` takes {}, but is given {}", name,
                            counted(routine.parameters.size(), "argument"), call.arguments.size()),
         routine, routine.name.span);
    return Block{};
  }
  return callee->is_sub() ? sub_call(call, *callee, source, scope) : fragment_call(call, *callee, scope);
}

Checker::Form Checker::built_in_call(const syntax::Call& call, const Scope& scope) {
  const std::string_view name = call.callee.name.text;
  for (const syntax::Argument& item : call.arguments) {
    if (item.slice) {
      diagnostics_.error(Diag::argument_kind, item.span,
                         "`{0}` cannot take a slice; assign it first, as in `y = x{{0}}; {0}(y);`", name);
      return Block{};
    }
    if (item.output || item.when || !item.ranges.empty() || item.marker == syntax::Marker::out) {
      diagnostics_.error(Diag::argument_kind, item.span, "`{}` takes plain expressions only", name);
      return Block{};
    }
  }
  if (name == "append") return append_row(call, scope);
  if (name == "print") {
    Print print;
    for (const syntax::Argument& item : call.arguments) print.items.push_back(expression(item.expr, scope));
    return print;
  }
  if (call.arguments.empty()) {
    diagnostics_.error(Diag::argument_count, call.callee.span, "`require` needs a condition");
    return Block{};
  }
  syntax::Requirement required{call.callee.span, call.arguments[0].expr, {}};
  for (std::size_t i = 1; i < call.arguments.size(); ++i) required.items.push_back(call.arguments[i].expr);
  return requirement(required, scope);
}

Checker::Form Checker::append_row(const syntax::Call& call, const Scope& scope) {
  const Span span = call.callee.span;
  if (call.arguments.size() < 3 || call.arguments.size() % 2 == 0) {
    diagnostics_.error(Diag::argument_count, span,
                       "`append` takes a path, and then a name and a value for each column");
    return Block{};
  }
  Print row{{typed(call.arguments[0].expr, Type::string, scope)}, /*is_row=*/true};
  std::unordered_set<std::string_view> names;
  for (std::size_t k = 1; k < call.arguments.size(); k += 2) {
    const syntax::Expr& heading = call.arguments[k].expr;
    const auto* const name = std::get_if<std::string>(&heading.literal);
    if (name == nullptr || name->empty() || leading_word(*name) != *name) {
      diagnostics_.error(Diag::argument_kind, heading.span,
                         "the name of a column is one word of letters, digits and `_`, in double quotes");
    } else if (!names.insert(*name).second) {
      diagnostics_.error(Diag::repeated_name, heading.span, "another column is already named `{}`", *name);
    }
    row.items.push_back(make_constant(heading.literal, heading.span));
    row.items.push_back(expression(call.arguments[k + 1].expr, scope));
  }
  Block both;  // The path is checked without waiting for the values.
  const Requirement check{make_operation(Op::check_series, span, {row.items.front()}), {}, span};
  both.statements.push_back({.span = span, .form = check, .is_early = true});
  both.statements.push_back({.span = span, .form = std::move(row)});
  return both;
}

Checker::Form Checker::fragment_call(const syntax::Call& call, const Callable& callee, const Scope& scope) {
  FragmentCall result{.function = callee.id};
  result.arguments.reserve(call.arguments.size());
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!fits(call.arguments[i], *callee.routine, i)) continue;
    result.arguments.push_back(argument(call.arguments[i], callee.routine->parameters[i].passing, scope));
  }
  return result;
}

Checker::Form Checker::sub_call(const syntax::Call& call, const Callable& callee, const syntax::Statement& statement,
                                const Scope& scope) {
  SubCall result{.sub = callee.id};
  result.arguments.reserve(call.arguments.size());
  Block temporaries;  // A sub takes a `value` by name, so an expression or a slice is given one first.
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const syntax::Argument& source = call.arguments[i];
    if (!fits(source, *callee.routine, i)) continue;
    const syntax::Routine::Parameter& parameter = callee.routine->parameters[i];
    Argument passed{.span = source.span};
    if (parameter.passing == Passing::integer) {
      Expr value = integer_operand(source.expr, scope);
      passed.expr =
          value.kind == Expr::Kind::read ? make_integer(std::move(value), Op::to_whole) : make_index(std::move(value));
    } else if (parameter.passing == Passing::output) {
      const int name = program_.subs[callee.id].parameters[i].id;
      passed.output = reference(source.expr, scope);
      if (passed.output) writes_.pass(*passed.output, name);
      if (passed.output) conversions_.written(passed.output->name);
      conversions_.written(name);
      if (parameter.marker == syntax::Marker::none) writes_.mark(name, source.marker, source.span);
    } else if (passed = argument(source, parameter.passing, scope); passed.input && !passed.slice) {
      passed.output = std::exchange(passed.input, std::nullopt);
    } else if (parameter.passing == Passing::input) {
      const Reference temporary{add_name({parameter.name.text, source.span}), {}, source.span};
      temporaries.names.push_back(temporary.name);
      temporaries.statements.push_back({source.span, std::nullopt, Assignment{temporary, std::move(passed)}});
      passed = {.span = source.span, .output = temporary};
    }
    result.arguments.push_back(std::move(passed));
  }
  for (const syntax::Identifier& nfparam : nfparams_of(*callee.routine)) {
    result.arguments.push_back({statement.span, nfparam_value(nfparam, statement, scope)});
  }
  if (temporaries.names.empty()) return result;
  temporaries.statements.push_back({call.callee.span, std::nullopt, std::move(result)});
  return temporaries;
}

/// Whether the suffixes and the marker of an argument suit its parameter.
bool Checker::fits(const syntax::Argument& source, const syntax::Routine& callee, std::size_t position) {
  const syntax::Routine::Parameter& parameter = callee.parameters[position];
  const std::string_view advice = shape_error(source, parameter.passing, callee.kind == syntax::Routine::Kind::sub);
  if (!advice.empty()) {
    cite(diagnostics_.error(Diag::argument_kind, source.span, "argument {} of `{}` is declared `{}`, so {}",
                            position + 1, callee.name.text, spelling_of(parameter.passing), advice),
         callee, parameter.name.span);
    return false;
  }
  if (!allows_marker(callee, parameter, source.marker)) {
    const bool is_in = source.marker == syntax::Marker::in;
    cite(diagnostics_.error(Diag::marker_mismatch, source.span, "`{}` holds here, but argument {} of `{}` is an {}",
                            is_in ? "#in" : "#out", position + 1, callee.name.text, is_in ? "output" : "input"),
         callee, parameter.name.span);
    return false;
  }
  return true;
}

Argument Checker::argument(const syntax::Argument& source, Passing passing, const Scope& outer) {
  Argument result{.span = source.span};
  if (const std::optional<Type> type = scalar_type(passing)) {
    result.expr = typed(source.expr, *type, outer);
  } else if (is_shared(passing)) {
    result.expr = handle_of(source.expr, passing, outer);
  } else if (passing == Passing::input) {
    result = input(source, outer);
  } else if (passing == Passing::output) {
    result.output = written(source.expr, outer);
  } else if (passing == Passing::in_place) {
    result.input = reference(source.expr, outer);
    result.output = written(*source.output, outer);
  } else {
    Scope inner{&outer};
    Each range = members(source.ranges, inner);
    if (std::optional<Reference> member = reference(source.expr, inner)) {
      if (passing == Passing::output_set) {
        writes_.write(*member);
        conversions_.written(member->name);
      }
      (passing == Passing::output_set ? result.output : result.input) = std::move(member);
    }
    if (source.slice) result.slice = bounds(*source.slice, inner);
    check_set(result, range.counter);
    result.each = std::move(range);
  }
  return result;
}

/// An argument for a `value` parameter, or the right side of an assignment.
Argument Checker::input(const syntax::Argument& source, const Scope& scope) {
  Argument result{.span = source.span};
  if (source.slice || source.when) {
    result.input = reference(source.expr, scope);
    if (source.slice) result.slice = bounds(*source.slice, scope);
    if (source.when) result.when = condition(*source.when, scope);
  } else if (Expr value = expression(source.expr, scope); value.kind == Expr::Kind::read) {
    result.input = Reference{value.id, std::move(value.operands), value.span};
  } else {
    conversions_.as_value(value);
    result.expr = std::move(value);
  }
  return result;
}

void Checker::check_set(const Argument& set, int counter) {
  const std::optional<Reference>& member = set.input ? set.input : set.output;
  if (!member) return;
  // Its members must be known without reading a fragment for each.
  const auto check_direct = [&](const Expr& expr) {
    const Expr* const read = read_that_varies(expr, counter);
    if (read == nullptr) return;
    diagnostics_.error(Diag::bad_set, read->span,
                       "a set cannot be chosen by fragments that change with `{}`; gather its members in a loop first",
                       program_.variables[counter].spelling);
  };
  for (const Expr& position : member->indices) check_direct(position);
  if (set.slice) {
    check_direct(set.slice->first);
    check_direct(set.slice->last);
  }
  if (set.output && std::ranges::none_of(member->indices, holds_invalid) &&
      std::ranges::none_of(member->indices, [&](const Expr& e) { return uses_variable(e, counter); })) {
    diagnostics_.error(Diag::bad_set, member->span, "the indices do not use `{}`, so every member is the same output",
                       program_.variables[counter].spelling);
  }
}

}  // namespace frag::lang
