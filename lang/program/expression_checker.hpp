// The part of checking that .fa and .mdl files share: expressions, parameters and requirements.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lang/program/conversion_check.hpp"
#include "lang/program/scope.hpp"

namespace frag::lang {

/// Goes on after an error, with stand-ins that cause no further ones; the program is then of no use.
class ExpressionChecker {
 public:
  ExpressionChecker(const ExpressionChecker&) = delete;
  ExpressionChecker& operator=(const ExpressionChecker&) = delete;
  virtual ~ExpressionChecker() = default;

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return program_.parameters; }
  void parameter(const syntax::Parameter& declared, Scope& file);
  Requirement requirement(const syntax::Requirement& required, const Scope& scope);
  Expr expression(const syntax::Expr& source, const Scope& scope);
  void bind(Scope& scope, const syntax::Identifier& name, Expr value, bool is_constant = false);

 protected:
  ExpressionChecker(const Sources& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  /// What follows is of this file, which helps to explain a name that is not declared.
  void enter(const syntax::File& tree, const ExpandedText& text);
  int add_parameter(Parameter parameter);
  /// For a constant outside any sub: its value, or else a new parameter of `Parameter::Role::constant` that has it.
  Expr computed_once(const syntax::Constant& declared, Expr value);
  /// Refuses it. Only a statement has room for one.
  virtual Expr reduction(const syntax::Expr& source, const Scope& scope);
  Expr undeclared(const syntax::Identifier& name);
  Expr list(const syntax::Expr& source, const Scope& scope);
  Expr operation(Op op, Span span, std::vector<Expr> operands);
  Expr number(Expr expr);
  Expr typed(const syntax::Expr& source, Type type, const Scope& scope);
  Expr condition(const syntax::Expr& source, const Scope& scope);
  Expr integer_operand(const syntax::Expr& source, const Scope& scope);
  Expr index(const syntax::Expr& source, const Scope& scope);
  Bounds bounds(const syntax::Bounds& source, const Scope& scope);
  std::optional<Reference> reference(const syntax::Expr& source, const Scope& scope);
  bool may_copy(std::size_t terms, Span span);

  const Sources& sources_;
  Diagnostics& diagnostics_;
  Program program_;
  ConversionCheck conversions_{diagnostics_};
  std::unordered_set<std::string_view> reported_;  ///< Undeclared names in this sub; each is reported once.

 private:
  Expr named(const syntax::Expr& source, const Scope& scope);
  Expr function_call(const syntax::Expr& source, const Scope& scope);
  [[nodiscard]] bool is_routine(std::string_view name) const;
  void check_default(const Parameter& parameter);

  const syntax::File* tree_ = nullptr;
  const ExpandedText* text_ = nullptr;
  std::unordered_map<std::string, Span> parameter_spans_;  ///< Of all files: they share the command line.
  std::size_t copied_terms_ = 0;
  bool in_parameter_ = false;
  int expression_depth_ = 0;
};

/// Stands in for an expression with an error. Being dynamic, it suits every use.
inline Expr invalid_expr(Span span) { return {.kind = Expr::Kind::fact, .type = Type::dynamic, .span = span}; }
inline bool is_invalid(const Expr& expr) { return expr.kind == Expr::Kind::fact && expr.type == Type::dynamic; }
bool holds_invalid(const Expr& expr);

}  // namespace frag::lang
