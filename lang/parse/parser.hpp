// The .fa grammar, by recursive descent. docs/language.md gives it in full.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lang/parse/syntax.hpp"
#include "lang/parse/token_reader.hpp"
#include "lang/source/diagnostics.hpp"

namespace frag::lang::syntax {

/// After an error it goes on at the next statement or definition, so the tree is whole only if none was reported.
class Parser {
 public:
  Parser(std::span<const Token> tokens, Diagnostics& diagnostics)
      : in_(tokens, diagnostics), diagnostics_(diagnostics) {}

  File parse() &&;

  // The phrases that the grammar of .mdl shares. They throw `SyntaxError`.
  TokenReader& reader() { return in_; }
  Outline& outline() { return outline_; }
  Parameter parameter();
  Requirement requirement();
  Instances instances();
  Expr expression();
  Identifier identifier(std::string_view what);

 private:
  /// Counts one level of recursion while it lives.
  class Nesting {
   public:
    explicit Nesting(int& depth) : depth_(++depth) {}
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  // file.cpp
  bool refuses_iclu();
  void definition();
  Use use();
  Routine import();
  Export exported();
  Routine sub(Routine::Kind kind, std::size_t first);
  std::vector<Routine::Parameter> routine_parameters(Routine::Kind kind);
  Routine::Parameter routine_parameter(Routine::Kind kind);
  void check_cpp_name(const Identifier& name);
  std::optional<Type> scalar_type();
  InlineHead cpp_block(char first);
  [[nodiscard]] bool at_definition() const;
  void recover(std::size_t start);

  // statement.cpp
  Body body();
  Statement statement();
  Statement::Form simple_statement();
  Block block();
  void declarations(Block& block);
  [[nodiscard]] bool at_constants() const;
  void constants(std::vector<Constant>& list);
  While while_loop();
  Let let();
  [[nodiscard]] std::optional<Passing> at_shared_kind() const;
  Sharing sharing(Passing kind);
  Placement placement();
  Call call();
  Assignment assignment(Expr target);
  [[nodiscard]] bool at_requirement() const;
  [[nodiscard]] bool at_call_of(std::string_view word) const;
  [[nodiscard]] bool at_signalling_reduction() const;
  void skip_pragma();
  void recommendations(std::vector<Recommendation>& list);

  // exchange.cpp
  [[nodiscard]] bool at_exchange() const;
  Exchange exchange();
  Callee task_member();
  Exchange::Operation exchange_operation(bool in_braces);
  Exchange::Binding binding();

  // expression.cpp
  Expr binary(int lowest_level);
  Expr unary();
  Expr primary();
  Expr function_call();
  Expr reference();
  Expr finish(Expr expr);
  Expr pragma_operand();
  [[noreturn]] void too_deep(Span span);
  Callee callee();
  /// Of a statement or a combiner, which `File::called` must know of.
  Callee called();
  Bounds bounds();
  Bounds range_until(std::string_view closer);
  /// Declares the counter, with a head that begins at the token `first`.
  Each each(std::size_t first);
  std::vector<Each> ranges();
  Argument argument();
  std::unique_ptr<Bounds> slice();
  std::vector<Expr> reference_list();
  Marker marker(Marker current);

  TokenReader in_;
  Outline outline_{in_};
  Diagnostics& diagnostics_;
  File file_;
  int statement_depth_ = 0;
  int expression_depth_ = 0;
  std::size_t recoveries_ = 0;
};

}  // namespace frag::lang::syntax
