// Resolves names and checks types: from the syntax trees of a program's files to a `Program`.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lang/check/unit.hpp"
#include "lang/check/write_check.hpp"
#include "lang/parse/syntax.hpp"
#include "lang/program/expression_checker.hpp"
#include "lang/program/program.hpp"
#include "lang/program/scope.hpp"
#include "lang/source/diagnostics.hpp"
#include "lang/text/expanded_text.hpp"

namespace frag::lang {

/// Goes on after an error, with stand-ins that cause no further ones; the program is then of no use.
class Checker : ExpressionChecker {
 public:
  Checker(const Sources& sources, Diagnostics& diagnostics, bool as_library, bool needs_main = true)
      : ExpressionChecker(sources, diagnostics), as_library_(as_library), needs_main_(needs_main) {}

  /// A module is added before its users, and every unit outlives the checker.
  void add(const Unit& unit);

  Program finish() &&;

 private:
  using Form = Statement::Form;
  class ExchangeChecker;

  struct TaskId {
    int specification = 0;
    int task = 0;
  };

  struct Callable {
    const syntax::Routine* routine = nullptr;
    int id = 0;  ///< Into `Program::subs` or `Program::functions`.

    [[nodiscard]] bool is_sub() const { return routine->kind == syntax::Routine::Kind::sub; }
  };

  /// The values of a range, which need not be those of the loop that runs over it.
  struct Range {
    Bounds positions;
    std::function<Expr(Expr position)> value_at;  ///< Empty if the positions are the values.
  };

  /// The statements that compute the reductions inside another one's expressions. They go beside that statement.
  struct Hoisted {
    Block block;
    int first_variable = 0;  ///< They cannot see this one and the later ones.
    /// While the test of a `while` is checked: its counter, and each reduction with the name that holds it by step.
    std::optional<Expr> step;
    std::vector<std::pair<const syntax::Expr*, Reference>> by_step;
  };

  // file.cpp
  void declare_globals(Scope& file);
  void constant(const syntax::Constant& declared, Scope& scope);
  void declare_routines();
  void check_markers(const syntax::Routine& routine);
  int add_function(const syntax::Routine& routine);
  int add_sub(const syntax::Routine& routine);
  void sub_body(const Callable& sub, const Scope& file);
  void entry_point(const Scope& file);
  [[nodiscard]] bool is_entry_point(const syntax::Routine& routine) const;
  void declare(Scope& scope, const syntax::Identifier& name, Symbol::Kind kind, int id);
  int add_name(const syntax::Identifier& name);
  int add_variable(const syntax::Identifier& name, Type type);

  // export.cpp
  void library();
  std::optional<Export> check_export(const syntax::Export& source, Scope& functions);
  std::optional<Export::Parameter> exported_parameter(const syntax::Export& source, std::size_t position,
                                                      const syntax::Routine& sub);

  // statement.cpp
  Statement statement(const syntax::Statement& source, const Scope& scope);
  Block body(const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::Assignment& assignment, const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::Requirement& required, const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::For& loop, const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::While& loop, const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::If& branch, const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::Let& let, const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::Block& block, const syntax::Statement& source, const Scope& scope);
  Form form(const syntax::Placement& placement, const syntax::Statement& source, const Scope& scope);
  Reference written(const syntax::Expr& source, const Scope& scope);

  // range.cpp
  Range range(const syntax::Each& source, const Scope& scope);
  /// These check the ranges outside `inner`, and declare their counters in it.
  Each each(const syntax::Each& source, Scope& inner);
  Each members(std::span<const syntax::Each> ranges, Scope& inner);

  // reduction.cpp
  /// What `check` returns, in a block with the reductions of its expressions if they have any.
  Statement with_reductions(const std::function<Statement()>& check);
  Expr reduction(const syntax::Expr& source, const Scope& scope) override;
  Form reduce(const syntax::Expr& source, const Reference& target, const Scope& scope);
  Form reduce_ranges(const syntax::Expr& source, std::size_t level, Reduction whole, const Scope& scope,
                     bool skips_rows);
  void reduce_by_step(While& loop, const syntax::Identifier& counter, const Scope& scope);
  Reference add_hoisted(const syntax::Expr& source);
  /// With the function, for `Combiner::function`.
  std::pair<Combiner, int> choose_combiner(const syntax::Callee& callee);

  // sharing.cpp
  Form form(const syntax::Sharing& sharing, const syntax::Statement& source, const Scope& scope);
  void declare_shared(Scope& scope, const syntax::Identifier& name, Passing kind, Expr handle);
  Expr handle_of(const syntax::Expr& source, Passing kind, const Scope& scope);
  Form method_call(const syntax::Call& call, const Symbol& variable, const Scope& scope);

  // specification.cpp and exchange.cpp
  void add_specification(const Unit& unit);
  void use_specification(const Unit& unit, Span span, Scope& file);
  std::optional<TaskId> find_task(const syntax::Identifier& name);
  void instances(const syntax::Instances& declared, const Scope& file);
  Form form(const syntax::Exchange& exchange, const syntax::Statement& source, const Scope& scope);

  // recommendation.cpp
  void recommend(Statement& statement, const syntax::Statement& source, const Scope& scope,
                 std::span<const int> locals);
  static std::vector<syntax::Identifier> nfparams_of(const syntax::Routine& sub);
  /// Of the `while` that has this body.
  std::optional<Expr> run_ahead_condition(const syntax::Statement& body, const Scope& scope);
  Expr nfparam_value(const syntax::Identifier& nfparam, const syntax::Statement& call, const Scope& scope);

  // locator.cpp
  static void declare_locators(const syntax::Statement& block, Scope& scope);
  std::optional<Expr> own_locator(const syntax::Statement& source, const Scope& scope);
  std::optional<Expr> label_locator(const syntax::Expr& label, const Scope& scope);
  bool match_label(const syntax::Expr& pattern, const syntax::Expr& label, const Scope& scope, Scope& variables);

  // call.cpp
  Form form(const syntax::Call& call, const syntax::Statement& source, const Scope& scope);
  [[nodiscard]] const Callable* find_callable(const syntax::Callee& callee) const;
  void report_unknown(const syntax::Callee& callee);
  Form built_in_call(const syntax::Call& call, const Scope& scope);
  Form append_row(const syntax::Call& call, const Scope& scope);
  Form fragment_call(const syntax::Call& call, const Callable& callee, const Scope& scope);
  Form sub_call(const syntax::Call& call, const Callable& callee, const syntax::Statement& statement,
                const Scope& scope);
  bool fits(const syntax::Argument& source, const syntax::Routine& callee, std::size_t position);
  Argument argument(const syntax::Argument& source, Passing passing, const Scope& outer);
  Argument input(const syntax::Argument& source, const Scope& scope);
  void check_set(const Argument& set, int counter);

  const bool as_library_;
  const bool needs_main_;
  WriteCheck writes_;
  std::unordered_map<const Unit*, std::unordered_map<std::string_view, Callable>> callables_;
  std::unordered_map<const Unit*, int> specifications_;

  std::unordered_set<const syntax::Statement*> while_bodies_;
  Hoisted* hoisted_ = nullptr;  ///< Of the statement that is being checked.
  const Unit* unit_ = nullptr;
  std::unordered_map<std::string_view, TaskId> tasks_;  ///< Those that it sees.
};

/// Whether the language has a call or a combiner of this name, which needs no import.
bool is_built_in(std::string_view name);

/// Adds a note on where `routine` is declared, which for its text is at `span`.
void cite(Diagnostic& diagnostic, const syntax::Routine& routine, Span span);

/// The first read in `expr` whose indices use the counter, or null.
const Expr* read_that_varies(const Expr& expr, int counter);

/// The type of an `int`, `real` or `string` parameter.
inline std::optional<Type> scalar_type(Passing passing) {
  if (passing == Passing::integer) return Type::integer;
  if (passing == Passing::real) return Type::real;
  if (passing == Passing::string) return Type::string;
  return std::nullopt;
}

/// Whether `marker` suits `parameter`.
bool allows_marker(const syntax::Routine& routine, const syntax::Routine::Parameter& parameter, syntax::Marker marker);

}  // namespace frag::lang
