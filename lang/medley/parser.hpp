// The .mdl grammar, by recursive descent. docs/medley.md gives it in full.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "lang/medley/syntax.hpp"
#include "lang/parse/parser.hpp"

namespace frag::lang::medley::syntax {

/// Turns the tokens of .fa into those of .mdl, which reserves no word and writes `2n` for `(2 * n)` in a `SET`.
std::vector<Token> adapt_tokens(std::span<const Token> tokens);

/// After an error it goes on at the next declaration, so the tree is whole only if none was reported.
class Parser {
 public:
  Parser(std::span<const Token> tokens, Diagnostics& diagnostics)
      : shared_(tokens, diagnostics), in_(shared_.reader()), outline_(shared_.outline()), diagnostics_(diagnostics) {}

  File parse() &&;

 private:
  // parse_file.cpp
  void definition();
  Constant constant();
  Structure structure();
  void declarations(std::vector<Declaration>& list);
  Identifier type_name();
  void extents(std::vector<Expr>& list);
  void task();
  Identifier task_name();
  Connection connection();
  void periodic(Connection& grid);
  bool clause(Task& task);
  void braces(const std::function<void()>& item);
  void skip_item(std::size_t start);
  void count_error();
  void hold_to(std::size_t limit, std::size_t count, std::string_view what);

  [[nodiscard]] bool at_word(std::string_view word, std::size_t ahead = 0) const;
  [[nodiscard]] bool at_definition() const;
  [[nodiscard]] bool at_clause() const;
  bool accept_word(std::string_view word);
  void expect_word(std::string_view word);
  bool phrase(std::string_view word, const std::function<void()>& rest);
  std::vector<Expr> expressions(std::string_view closer);

  // parse_interaction.cpp
  void interactions(std::vector<Interaction>& list, bool receives);
  bool synchronism_group(std::vector<Interaction>& list, bool receives);
  void point_to_point(std::vector<Interaction>& list, bool receives, bool synchronous);
  void collective_group(Task& task);
  Interaction collective(Operation operation);
  Root root();
  Peer peer();
  bool definition_of(Interaction& interaction);
  Content content(int depth);
  void reference(Content& result);
  Subscript subscript();
  void counters(Content& set);

  lang::syntax::Parser shared_;
  TokenReader& in_;
  lang::syntax::Outline& outline_;
  Diagnostics& diagnostics_;
  File file_;
  std::size_t errors_ = 0;
  std::size_t collectives_ = 0;  ///< In this task.
};

}  // namespace frag::lang::medley::syntax
