// Identifiers in expressions, the types of operands, and the substitution of `let`.
#include "lang/program/expression_checker.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include <fmt/ranges.h>

#include <frag/detail/number_format.hpp>

#include "lang/program/typing.hpp"
#include "lang/source/limits.hpp"

namespace frag::lang {
namespace {

std::optional<Fact> find_fact(std::string_view spelling) {
  if (spelling == "ranks") return Fact::ranks;
  if (spelling == "workers") return Fact::workers;
  if (spelling == "cache_bytes") return Fact::cache_bytes;
  return std::nullopt;
}

struct BuiltInFunction {
  std::string_view name;
  Op op;
  std::size_t operands;
};

constexpr auto kBuiltInFunctions = std::to_array<BuiltInFunction>({
    {"min", Op::min, 2},     {"max", Op::max, 2},       {"abs", Op::abs, 1},   {"size", Op::list_size, 1},
    {"at", Op::list_at, 2},  {"format", Op::format, 2}, {"sqrt", Op::sqrt, 1}, {"pow", Op::pow, 2},
    {"exp", Op::exp, 1},     {"log", Op::log, 1},       {"sin", Op::sin, 1},   {"cos", Op::cos, 1},
    {"tan", Op::tan, 1},     {"asin", Op::asin, 1},     {"acos", Op::acos, 1}, {"atan", Op::atan, 1},
    {"atan2", Op::atan2, 2}, {"sinh", Op::sinh, 1},     {"cosh", Op::cosh, 1}, {"tanh", Op::tanh, 1},
    {"floor", Op::floor, 1}, {"ceil", Op::ceil, 1},
});

/// Returns the depth of `expr`, and adds its size to `terms`.
int measure(const Expr& expr, std::size_t& terms) {
  ++terms;
  int depth = 0;
  for (const Expr& operand : expr.operands) depth = std::max(depth, measure(operand, terms));
  return depth + 1;
}

bool is_number(const Expr& expr) { return expr.type == Type::integer || expr.type == Type::real; }

}  // namespace

bool holds_invalid(const Expr& expr) { return is_invalid(expr) || std::ranges::any_of(expr.operands, holds_invalid); }

void ExpressionChecker::enter(const syntax::File& tree, const ExpandedText& text) {
  tree_ = &tree;
  text_ = &text;
  reported_.clear();
}

bool ExpressionChecker::is_routine(std::string_view name) const {
  return std::ranges::any_of(tree_->routines, [&](const syntax::Routine& each) { return each.name.text == name; });
}

Expr ExpressionChecker::expression(const syntax::Expr& source, const Scope& scope) {
  if (source.kind == syntax::Expr::Kind::literal) return make_constant(source.literal, source.span);
  ++expression_depth_;
  Expr result;
  if (source.kind == syntax::Expr::Kind::name) {
    result = named(source, scope);
  } else if (source.kind == syntax::Expr::Kind::call) {
    result = function_call(source, scope);
  } else if (source.kind == syntax::Expr::Kind::reduction) {
    result = reduction(source, scope);
  } else {
    std::vector<Expr> operands;
    operands.reserve(source.operands.size());
    for (const syntax::Expr& operand : source.operands) operands.push_back(expression(operand, scope));
    result = operation(source.op, source.span, std::move(operands));
  }
  --expression_depth_;
  return result;
}

Expr ExpressionChecker::reduction(const syntax::Expr& source, const Scope& /*scope*/) {
  diagnostics_.error(Diag::bad_reduction, source.span, "a reduction can stand only inside a sub");
  return invalid_expr(source.span);
}

Expr ExpressionChecker::named(const syntax::Expr& source, const Scope& scope) {
  const Symbol* symbol = scope.find(source.name.text);
  Expr result = invalid_expr(source.span);
  if (symbol == nullptr) {
    result = undeclared(source.name);
  } else if (symbol->kind == Symbol::Kind::name) {
    result = {.kind = Expr::Kind::read, .type = Type::dynamic, .id = symbol->id};
  } else if (symbol->kind == Symbol::Kind::variable) {
    result = {.kind = Expr::Kind::variable, .type = program_.variables[symbol->id].type, .id = symbol->id};
  } else if (symbol->kind == Symbol::Kind::parameter) {
    result = {.kind = Expr::Kind::parameter, .type = program_.parameters[symbol->id].type, .id = symbol->id};
  } else if (symbol->kind == Symbol::Kind::shared) {
    diagnostics_
        .error(Diag::misused_name, source.name.span, "`{}` is declared `{}`, so it has no value in an expression",
               source.name.text, spelling_of(static_cast<Passing>(symbol->id)))
        .note(symbol->span, "declared here");
  } else if (const Binding& binding = *symbol->binding; expression_depth_ + binding.depth > kMaxExpressionDepth + 1) {
    diagnostics_.error(Diag::limit_exceeded, source.span,
                       "with `{}` substituted, this expression has more than {} levels", source.name.text,
                       kMaxExpressionDepth);
  } else if (may_copy(binding.terms, source.span)) {
    result = binding.value;
  }

  if (!source.operands.empty() && result.kind != Expr::Kind::read && !is_invalid(result)) {
    Diagnostic& error = diagnostics_.error(Diag::misused_name, source.name.span,
                                           "`{}` is not a data fragment, so it has no indices", source.name.text);
    if (symbol != nullptr) error.note(symbol->span, "declared here");
    result = invalid_expr(source.span);
  }
  result.span = source.span;
  for (const syntax::Expr& operand : source.operands) result.operands.push_back(index(operand, scope));
  return result;
}

Expr ExpressionChecker::undeclared(const syntax::Identifier& name) {
  const auto& parameters = tree_->parameters;
  const std::optional<Fact> fact = find_fact(name.text);
  if (fact && in_parameter_) return {.kind = Expr::Kind::fact, .id = static_cast<int>(*fact)};
  const bool is_parameter =
      std::ranges::any_of(parameters, [&](const syntax::Parameter& p) { return p.name.text == name.text; });
  if (name.text == "pi" && !is_parameter) return make_constant(std::numbers::pi, name.span);
  if (diagnostics_.full() || !reported_.insert(name.text).second) return invalid_expr(name.span);

  if (fact) {
    diagnostics_.error(Diag::misused_name, name.span, "`{}` can be used only in the default or range of a parameter",
                       name.text);
  } else if (is_parameter) {
    diagnostics_.error(Diag::bad_parameter, name.span, "{} can use only earlier parameters, and `{}` is not one",
                       in_parameter_ ? "a default or range" : "a constant", name.text);
  } else if (is_routine(name.text)) {
    diagnostics_.error(Diag::misused_name, name.span, "`{}` is a sub or an import, and has no value", name.text);
  } else if (text_->has_macro(name.text)) {
    diagnostics_.error(Diag::unknown_name, name.span, "`{0}` is not declared; for the macro, write `${0}`", name.text);
  } else {
    diagnostics_.error(Diag::unknown_name, name.span, "`{}` is not declared", name.text);
  }
  return invalid_expr(name.span);
}

Expr ExpressionChecker::function_call(const syntax::Expr& source, const Scope& scope) {
  const std::string_view name = source.name.text;
  const auto* function = std::ranges::find(kBuiltInFunctions, name, &BuiltInFunction::name);
  if (function == kBuiltInFunctions.end()) {
    if (name == "sum" || name == "product") {
      diagnostics_.error(Diag::bad_reduction, source.name.span,
                         "`{0}` needs a range, as in `s = {0}(x[k] for k = 0..9);`", name);
    } else {
      std::vector<std::string_view> names;
      for (const BuiltInFunction& known : kBuiltInFunctions) names.push_back(known.name);
      diagnostics_.error(is_routine(name) ? Diag::misused_name : Diag::unknown_name, source.name.span,
                         "an expression cannot call `{}`, but only {}", name, fmt::join(names, ", "));
    }
    return invalid_expr(source.span);
  }
  if (source.operands.size() != function->operands) {
    diagnostics_.error(Diag::argument_count, source.name.span, "`{}` takes {}, but is given {}", name,
                       counted(function->operands, "argument"), source.operands.size());
    return invalid_expr(source.span);
  }
  std::vector<Expr> operands;
  operands.reserve(function->operands);
  for (const syntax::Expr& operand : source.operands) {
    if (!is_list_operation(function->op)) {
      operands.push_back(expression(operand, scope));
    } else {
      operands.push_back(operands.empty() ? list(operand, scope) : index(operand, scope));
    }
  }
  return operation(function->op, source.span, std::move(operands));
}

Expr ExpressionChecker::list(const syntax::Expr& source, const Scope& scope) {
  std::optional<Reference> block = reference(source, scope);
  return block ? read_of(*std::move(block)) : invalid_expr(source.span);
}

Expr ExpressionChecker::operation(Op op, Span span, std::vector<Expr> operands) {
  if (op == Op::equal || op == Op::not_equal || op == Op::conditional) {
    if (op == Op::conditional) operands[0] = number(std::move(operands[0]));
    const Expr& left = operands[operands.size() - 2];
    const Expr& right = operands.back();
    if ((left.type == Type::string && is_number(right)) || (is_number(left) && right.type == Type::string)) {
      diagnostics_.error(Diag::type_mismatch, right.span, "this is {}, but the other {} is {}", describe(right.type),
                         op == Op::conditional ? "choice" : "side", describe(left.type));
      return invalid_expr(span);
    }
  } else if (op == Op::format) {
    operands[0] = number(std::move(operands[0]));
    const auto* const text = std::get_if<std::string>(&operands[1].constant);
    if (is_number(operands[1]) || (text != nullptr && !rt::is_number_format(*text)))
      diagnostics_.error(Diag::type_mismatch, operands[1].span, "{}", rt::kNumberFormatAdvice);
  } else if (takes_integers_only(op)) {
    for (Expr& operand : operands) {
      if (operand.type != Type::real && operand.type != Type::string) continue;
      diagnostics_.error(Diag::type_mismatch, operand.span, "expected an integer, found {}", describe(operand.type));
      operand = invalid_expr(operand.span);
    }
  } else if (op != Op::add && op != Op::to_integer && op != Op::to_real && op != Op::to_string) {
    for (Expr& operand : operands) operand = number(std::move(operand));
  }
  conversions_.operation(op, operands);
  return make_operation(op, span, std::move(operands));
}

/// `expr`, unless it is a string.
Expr ExpressionChecker::number(Expr expr) {
  if (expr.type != Type::string) return expr;
  diagnostics_.error(Diag::type_mismatch, expr.span, "expected a number, found a string");
  return invalid_expr(expr.span);
}

Expr ExpressionChecker::typed(const syntax::Expr& source, Type type, const Scope& scope) {
  if (type == Type::string) return convert(expression(source, scope), type);
  if (type == Type::integer) return make_integer(integer_operand(source, scope), Op::to_whole);
  Expr expr = number(expression(source, scope));
  conversions_.as_real(expr);
  return convert(std::move(expr), type);
}

Expr ExpressionChecker::condition(const syntax::Expr& source, const Scope& scope) {
  return make_integer(integer_operand(source, scope), Op::to_condition);
}

/// A number that its caller makes an integer of.
Expr ExpressionChecker::integer_operand(const syntax::Expr& source, const Scope& scope) {
  Expr expr = number(expression(source, scope));
  conversions_.as_integer(expr);
  return expr;
}

Expr ExpressionChecker::index(const syntax::Expr& source, const Scope& scope) {
  return make_index(integer_operand(source, scope));
}

Bounds ExpressionChecker::bounds(const syntax::Bounds& source, const Scope& scope) {
  return {index(source.first, scope), index(source.last, scope)};
}

std::optional<Reference> ExpressionChecker::reference(const syntax::Expr& source, const Scope& scope) {
  Expr expr = expression(source, scope);
  if (expr.kind == Expr::Kind::read) return Reference{expr.id, std::move(expr.operands), expr.span};
  if (is_invalid(expr)) return std::nullopt;
  if (source.kind == syntax::Expr::Kind::name) {
    Diagnostic& error =
        diagnostics_.error(Diag::misused_name, source.span, "expected a data fragment, but `{}` is {}",
                           source.name.text, expr.type == Type::dynamic ? "an expression" : describe(expr.type));
    if (const Symbol* symbol = scope.find(source.name.text)) error.note(symbol->span, "declared here");
  } else {
    diagnostics_.error(Diag::argument_kind, source.span, "expected the name of a data fragment, found an expression");
  }
  return std::nullopt;
}

void ExpressionChecker::bind(Scope& scope, const syntax::Identifier& name, Expr value, bool is_constant) {
  Binding binding{.is_constant = is_constant};
  binding.depth = measure(value, binding.terms);
  binding.value = std::move(value);
  if (binding.terms > kMaxBindingTerms) {
    diagnostics_.error(Diag::limit_exceeded, name.span, "`{}` stands for more than {} operators and operands",
                       name.text, kMaxBindingTerms);
  }
  // The bindings that build on a refused one would otherwise outgrow the limit again and again.
  if (binding.terms > kMaxBindingTerms || holds_invalid(binding.value)) binding = {invalid_expr(name.span), 1, 1};
  scope.symbols[name.text] = {Symbol::Kind::binding, 0, name.span, std::make_unique<Binding>(std::move(binding))};
}

bool ExpressionChecker::may_copy(std::size_t terms, Span span) {
  if (copied_terms_ > kMaxCopiedTerms) return false;
  copied_terms_ += terms;
  if (copied_terms_ <= kMaxCopiedTerms) return true;
  diagnostics_.error(Diag::limit_exceeded, span, "`let` and locators copy more than {} operators and operands",
                     kMaxCopiedTerms);
  return false;
}

}  // namespace frag::lang
