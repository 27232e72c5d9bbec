// Parameters, and requirements.
#include <algorithm>
#include <utility>

#include "lang/program/expression_checker.hpp"
#include "lang/program/typing.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang {
namespace {

/// The `//` comment that follows `span` on its line.
std::string comment_after(Span span, const Sources& sources) {
  std::string_view rest = sources.text(span.file).substr(span.end);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  if (!rest.starts_with("//")) return {};
  return std::string(trim(rest.substr(2, rest.find('\n') - 2)));
}

bool is_constant(const Expr& expr) { return expr.kind == Expr::Kind::constant; }

/// Whether both are constants, and in the wrong order.
bool exceeds(const Expr& low, const Expr& high) {
  return is_constant(low) && is_constant(high) && low.constant > high.constant;
}

/// Whether it makes a whole number of a real, other than by a comparison.
bool is_rounded(const Expr& expr) {
  if (expr.kind != Expr::Kind::operation) return false;
  if (expr.op == Op::floor || expr.op == Op::ceil) return true;
  if (converts_to_integer(expr.op) && expr.operands[0].type == Type::real) return true;
  return expr.type == Type::integer && std::ranges::any_of(expr.operands, is_rounded);
}

}  // namespace

int ExpressionChecker::add_parameter(Parameter parameter) {
  if (const auto [earlier, is_new] = parameter_spans_.emplace(parameter.spelling, parameter.span); !is_new) {
    diagnostics_
        .error(Diag::repeated_name, parameter.span, "the program already has a parameter `{}`", parameter.spelling)
        .note(earlier->second, "declared here");
  }
  program_.parameters.push_back(std::move(parameter));
  return static_cast<int>(program_.parameters.size()) - 1;
}

void ExpressionChecker::parameter(const syntax::Parameter& declared, Scope& file) {
  Parameter result{.spelling = std::string(declared.name.text),
                   .type = declared.type,
                   .role = declared.tunable ? Parameter::Role::tunable : Parameter::Role::named,
                   .span = declared.name.span,
                   .help = comment_after(declared.semicolon, sources_),
                   .default_text = std::string(declared.default_text)};
  in_parameter_ = true;
  if (declared.default_value) result.default_value = typed(*declared.default_value, result.type, file);
  if (declared.range) {
    result.range = {typed(declared.range->first, result.type, file), typed(declared.range->last, result.type, file)};
  }
  in_parameter_ = false;
  for (const syntax::Expr& choice : declared.choices) {
    if (const auto* text = std::get_if<std::string>(&choice.literal))
      result.choices.push_back(*text);
    else
      diagnostics_.error(Diag::bad_parameter, choice.span, "a choice must be a string in double quotes");
  }
  check_default(result);
  file.symbols[declared.name.text] = {Symbol::Kind::parameter, add_parameter(std::move(result)), declared.name.span};
}

Expr ExpressionChecker::computed_once(const syntax::Constant& declared, Expr value) {
  if (!is_rounded(value)) return value;
  Expr parameter{.kind = Expr::Kind::parameter, .type = value.type, .span = value.span};
  parameter.id = add_parameter({.spelling = std::string(declared.name.text),
                                .type = parameter.type,
                                .role = Parameter::Role::constant,
                                .span = declared.name.span,
                                .default_value = std::move(value),
                                .default_text = std::string(sources_.text(declared.value.span))});
  return parameter;
}

/// Only constants are judged here; the program checks the rest when it starts.
void ExpressionChecker::check_default(const Parameter& parameter) {
  const std::optional<Bounds>& range = parameter.range;
  const std::optional<Expr>& value = parameter.default_value;
  if (range && exceeds(range->first, range->last)) {
    diagnostics_.error(Diag::bad_parameter, join(range->first.span, range->last.span), "the range of `{}` is empty",
                       parameter.spelling);
  } else if (value && range && (exceeds(range->first, *value) || exceeds(*value, range->last))) {
    diagnostics_.error(Diag::bad_parameter, value->span, "the default of `{}` is outside its range",
                       parameter.spelling);
  } else if (value && is_constant(*value) && !parameter.choices.empty() &&
             std::ranges::count(parameter.choices, std::get<std::string>(value->constant)) == 0) {
    diagnostics_.error(Diag::bad_parameter, value->span, "the default of `{}` is not one of its choices",
                       parameter.spelling);
  }
}

Requirement ExpressionChecker::requirement(const syntax::Requirement& required, const Scope& scope) {
  Requirement result{condition(required.condition, scope), {}, required.span};
  for (const syntax::Expr& item : required.items) result.items.push_back(expression(item, scope));
  if (result.items.empty()) {
    constexpr std::size_t kLongestQuoted = 200;
    const std::string_view text = sources_.text(required.condition.span);
    const bool quotable = text.size() <= kLongestQuoted && text.find('\n') == std::string_view::npos;
    result.items.push_back(make_constant(
        quotable ? fmt::format("`{}` does not hold", text) : "a requirement does not hold", required.span));
  }
  return result;
}

}  // namespace frag::lang
