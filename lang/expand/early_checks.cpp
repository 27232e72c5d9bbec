#include "lang/expand/early_checks.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "lang/program/typing.hpp"

namespace frag::lang {
namespace {

class EarlyChecks {
 public:
  explicit EarlyChecks(const Program& program) : program_(program) {}

  std::vector<Statement> of_main() { return in(program_.subs[program_.main].body, {}); }

 private:
  /// Of a statement in some call.
  struct Place {
    std::map<int, Expr> arguments;  ///< By variable: those that use nothing but the program's parameters.
    std::optional<Span> waits;      ///< The first call around it that needs a data fragment to begin.
    int depth = 0;
  };

  /// The search is only a service, so it gives up on large programs and on long chains of calls.
  static constexpr int kMostSteps = 100'000;
  static constexpr int kDeepest = 8;

  static bool reads(const Expr& expr) {
    return expr.kind == Expr::Kind::read || std::ranges::any_of(expr.operands, reads);
  }

  /// Puts the arguments in. False if the result is not known at the start.
  bool settle(Expr& expr, const Place& place, bool is_substituted = false) {
    if (++steps_ > kMostSteps || expr.kind == Expr::Kind::read) return false;
    if (expr.kind == Expr::Kind::variable) {
      const auto argument = place.arguments.find(expr.id);
      return !is_substituted && argument != place.arguments.end() && settle(expr = argument->second, place, true);
    }
    return std::ranges::all_of(expr.operands, [&](Expr& operand) { return settle(operand, place, is_substituted); });
  }

  std::vector<Statement> in(const Block& block, const Place& place) {
    std::vector<Statement> checks;
    for (const Statement& statement : block.statements) {
      if (++steps_ > kMostSteps || !statement.awaited.empty()) continue;
      std::visit([&](const auto& form) { add(form, statement, place, checks); }, statement.form);
    }
    return checks;
  }

  template <class Form>
  void add(const Form& /*form*/, const Statement& /*statement*/, const Place& /*place*/,
           std::vector<Statement>& /*checks*/) {}

  void add(const Block& block, const Statement& /*statement*/, const Place& place, std::vector<Statement>& checks) {
    std::ranges::move(in(block, place), std::back_inserter(checks));
  }

  void add(const If& choice, const Statement& statement, const Place& place, std::vector<Statement>& checks) {
    Expr condition = choice.condition;
    if (!settle(condition, place)) return;
    const auto add_under = [&](Expr test, const Block& body) {
      if (std::vector<Statement> inner = in(body, place); !inner.empty())
        checks.push_back(
            {.span = statement.span, .form = If{std::move(test), {{}, std::move(inner)}, {}, /*is_in_source=*/false}});
    };
    add_under(condition, choice.then_body);
    if (choice.else_body) add_under(make_operation(Op::logical_not, condition.span, {condition}), *choice.else_body);
  }

  void add(const SubCall& call, const Statement& statement, const Place& place, std::vector<Statement>& checks) {
    if (place.depth == kDeepest) return;
    const Sub& sub = program_.subs[call.sub];
    Place inside{.waits = place.waits, .depth = place.depth + 1};
    for (std::size_t k = 0; k < call.arguments.size(); ++k) {
      const Argument& argument = call.arguments[k];
      const bool waits = argument.expr ? reads(*argument.expr)
                                       : argument.output && std::ranges::any_of(argument.output->indices, reads);
      if (waits && !inside.waits) inside.waits = statement.span;
      if (std::optional value = argument.expr; value && settle(*value, place))
        inside.arguments[sub.parameters[k].id] = *std::move(value);
    }
    std::ranges::move(in(sub.body, inside), std::back_inserter(checks));
  }

  void add(const FragmentCall& call, const Statement& statement, const Place& place, std::vector<Statement>& checks) {
    if (!statement.is_early || !place.waits) return;
    FragmentCall copy{call.function, call.arguments};
    if (std::ranges::all_of(copy.arguments, [&](Argument& each) { return each.expr && settle(*each.expr, place); }))
      checks.push_back({.span = *place.waits, .form = std::move(copy)});
  }

  void add(const Requirement& required, const Statement& statement, const Place& place,
           std::vector<Statement>& checks) {
    if (!statement.is_early || !place.waits) return;
    if (Expr condition = required.condition; settle(condition, place))
      checks.push_back({.span = *place.waits, .form = Requirement{std::move(condition), {}, required.span}});
  }

  const Program& program_;
  int steps_ = 0;
};

}  // namespace

void add_early_checks(Program& program) {
  if (!program.exports.empty()) return;
  std::vector<Statement> checks = EarlyChecks(program).of_main();
  std::vector<Statement>& main = program.subs[program.main].body.statements;
  main.insert(main.begin(), std::make_move_iterator(checks.begin()), std::make_move_iterator(checks.end()));
}

}  // namespace frag::lang
