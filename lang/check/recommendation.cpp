// The signals of a statement, and its recommendations that have an effect. locator.cpp finds its locator.
#include <algorithm>

#include "lang/check/checker.hpp"
#include "lang/program/typing.hpp"

namespace frag::lang {
namespace {

bool is_request(std::string_view word) { return word == "request" || word == "request_preliminary" || word == "wait"; }
bool is_deletion(std::string_view word) { return word == "delete" || word == "drop"; }

}  // namespace

/// `locals` are the names of the block that `source` is. It cannot wait for them, and its end frees them anyway.
void Checker::recommend(Statement& statement, const syntax::Statement& source, const Scope& scope,
                        std::span<const int> locals) {
  statement.locator = own_locator(source, scope);
  auto* const call = std::get_if<FragmentCall>(&statement.form);
  for (const syntax::Expr& signal : source.signals)
    (call != nullptr ? call->signals : statement.signals).push_back(written(signal, scope));
  const bool writes = call != nullptr || std::holds_alternative<Assignment>(statement.form);
  for (const syntax::Recommendation& item : source.recommendations) {
    const std::string_view word = item.word.text;
    if (word == "priority" && item.value && item.subjects.empty())
      statement.priority = convert(number(expression(*item.value, scope)), Type::real);
    statement.is_early |= word == "check_early" && call != nullptr;
    if (word == "run_ahead" && !while_bodies_.contains(&source)) {
      diagnostics_.warning(Diag::misplaced_recommendation, item.word.span,
                           "`run_ahead` has no effect here; it belongs after the body of a `while`");
    }
    const bool counts = word == "req_count" && item.value && writes;
    if (!is_request(word) && !is_deletion(word) && !counts) continue;
    for (const syntax::Expr& subject : item.subjects) {
      Expr read = expression(subject, scope);
      // A counter or a value parameter needs no waiting and no freeing.
      if (read.kind != Expr::Kind::read || std::ranges::count(locals, read.id) > 0) continue;
      if (is_request(word)) {
        statement.awaited.push_back(std::move(read));
      } else {
        statement.hints.push_back({{read.id, std::move(read.operands), read.span},
                                   counts ? std::optional(index(*item.value, scope)) : std::nullopt});
      }
    }
  }
}

std::optional<Expr> Checker::run_ahead_condition(const syntax::Statement& body, const Scope& scope) {
  const auto is_fixed = [](const auto& self, const Expr& expr) -> bool {
    return expr.kind != Expr::Kind::variable && expr.kind != Expr::Kind::read &&
           std::ranges::all_of(expr.operands, [&](const Expr& operand) { return self(self, operand); });
  };
  for (const syntax::Recommendation& item : body.recommendations) {
    if (item.word.text != "run_ahead") continue;
    if (!item.subjects.empty())
      diagnostics_.error(Diag::syntax, item.word.span, "write `run_ahead;`, or with a condition `run_ahead: ahead;`");
    if (!item.value) return make_constant(std::int64_t{1}, item.word.span);
    Expr wish = condition(*item.value, scope);
    if (is_fixed(is_fixed, wish)) return wish;
    diagnostics_.error(Diag::type_mismatch, item.value->span,
                       "the condition of `run_ahead` may use only parameters and constants");
  }
  return std::nullopt;
}

/// Each becomes an `int` parameter after the declared ones.
std::vector<syntax::Identifier> Checker::nfparams_of(const syntax::Routine& sub) {
  std::vector<syntax::Identifier> names;
  if (sub.name.text == "main") return names;
  for (const syntax::Recommendation& item : sub.body->recommendations) {
    if (item.word.text != "nfparam" || item.value) continue;
    for (const syntax::Expr& subject : item.subjects) {
      const auto is_same = [&](const syntax::Identifier& other) { return other.text == subject.name.text; };
      if (std::ranges::none_of(names, is_same) &&
          std::ranges::none_of(sub.parameters, is_same, &syntax::Routine::Parameter::name)) {
        names.push_back(subject.name);
      }
    }
  }
  return names;
}

/// 0, the default rank, unless the call has `nfparam name => value`.
Expr Checker::nfparam_value(const syntax::Identifier& nfparam, const syntax::Statement& call, const Scope& scope) {
  for (const syntax::Recommendation& item : call.recommendations) {
    if (item.word.text == "nfparam" && item.value && !item.subjects.empty() &&
        item.subjects[0].name.text == nfparam.text) {
      return index(*item.value, scope);
    }
  }
  return make_constant(std::int64_t{0}, call.span);
}

}  // namespace frag::lang
