// Statements and their recommendations.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "lang/parse/parser.hpp"
#include "lang/source/limits.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang::syntax {
namespace {

/// How far ahead the first of `wanted` and `)` is that belongs to the `(` at `open`; or the statement's end.
std::size_t find_in_parentheses(const TokenReader& in, std::size_t open, std::string_view wanted) {
  std::size_t ahead = open + 1;
  for (int depth = 0; !in.at(";", ahead) && !in.at(Token::Kind::end, ahead); ++ahead) {
    if (depth == 0 && (in.at(wanted, ahead) || in.at(")", ahead))) break;
    depth += static_cast<int>(in.at("(", ahead)) - static_cast<int>(in.at(")", ahead));
  }
  return ahead;
}

/// Takes the whole head first, so that its semicolons cause no more errors.
[[noreturn]] void refuse_c_loop(TokenReader& in) {
  const Span open = in.take().span;
  for (int depth = 1; depth > 0 && !in.at("{") && !in.at("}") && !in.at(Token::Kind::end); in.take())
    depth += static_cast<int>(in.at("(")) - static_cast<int>(in.at(")"));
  in.fail(Diag::syntax, open, "a loop has no parentheses; write `for i = 0..n-1`");
}

/// Any word may be a recommendation, so a misspelled one would be ignored in silence.
void check_spelling(const Identifier& word, Diagnostics& diagnostics) {
  constexpr auto kEffective = std::to_array<std::string_view>(
      {"locator_cyclic", "request", "request_preliminary", "wait", "priority", "run_ahead"});
  for (const std::string_view meant : kEffective) {
    if (word.text == meant || !within_edits(word.text, meant, std::min<std::size_t>(2, meant.size() / 3))) continue;
    diagnostics.warning(Diag::misspelled_recommendation, word.span, "`{}` has no effect; did you mean `{}`?", word.text,
                        meant);
  }
}

}  // namespace

Body Parser::body() { return std::make_unique<Statement>(statement()); }

Statement Parser::statement() {
  const Nesting nesting(statement_depth_);
  if (statement_depth_ > kMaxStatementDepth) {
    diagnostics_.error(Diag::limit_exceeded, in_.peek().span, "statements nest more than {} deep", kMaxStatementDepth);
    throw ParsingStopped{};
  }
  Statement result;
  if (in_.accept("cf")) {
    result.label = reference();
    in_.expect(":");
  }
  result.span = in_.peek().span;
  const std::size_t first = in_.position();
  const std::size_t scope = outline_.open();
  if (in_.at("{")) {
    result.form = block();
    if (in_.accept(">>")) result.signals = reference_list();
    recommendations(result.recommendations);
  } else if (in_.accept("for")) {
    skip_pragma();
    if (in_.at("(")) refuse_c_loop(in_);
    result.form = For{each(first), body()};
  } else if (in_.accept("while")) {
    result.form = while_loop();
  } else if (in_.accept("if")) {
    result.form = If{expression(), body(), in_.accept("else") ? body() : nullptr};
  } else if (in_.accept("let")) {
    result.form = let();
  } else if (const std::optional<Passing> kind = at_shared_kind(); kind && in_.at(Token::Kind::identifier, 1)) {
    result.form = sharing(*kind);
  } else if (in_.at("place") && in_.at(Token::Kind::identifier, 1)) {
    result.form = placement();
  } else {
    result.form = simple_statement();
    if (in_.accept(">>")) result.signals = reference_list();
    if (in_.accept("-->")) result.recommendations.push_back({{"delete", in_.previous().span}, reference_list(), {}});
    recommendations(result.recommendations);
    in_.expect(";");
  }
  outline_.close(scope);
  return result;
}

Statement::Form Parser::simple_statement() {
  if (in_.at("=")) in_.fail(Diag::syntax, in_.peek().span, "expected a statement, found `=`; to compare, write `==`");
  if (in_.at("@"))
    in_.fail(Diag::syntax, in_.peek().span,
             "expected a statement, found `@`; recommendations follow the `}}` of a block, or come before a `;`");
  if (!in_.at(Token::Kind::identifier)) in_.expected("a statement");
  if (at_requirement()) return requirement();
  if (at_exchange()) return exchange();
  if (in_.at("(", 1) || in_.at(".", 1)) return call();
  if (in_.at("=", 1) || in_.at("[", 1)) return assignment(reference());
  in_.fail(Diag::syntax, in_.peek().span, "expected `(` or `=` after `{}`", in_.peek().text);
}

/// Its names belong to the scope of its statement, so the recommendations after it see them.
Block Parser::block() {
  const Span open = in_.expect("{").span;
  Block result;
  while (!in_.accept("}")) {
    if (at_definition()) {
      diagnostics_.error(Diag::syntax, in_.peek().span, "expected `}}`").note(open, "this block is still open");
      throw SyntaxError{};
    }
    const std::size_t start = in_.position();
    const std::size_t depth = outline_.depth();
    try {
      if (in_.accept("df")) {
        declarations(result);
      } else if (at_constants()) {
        constants(result.constants);
      } else if (!in_.accept(";")) {
        result.statements.push_back(statement());
      }
    } catch (const SyntaxError&) {
      recover(start);
      outline_.close(depth + 1);
      if (at_definition()) throw;
    }
  }
  return result;
}

/// What follows `df`.
void Parser::declarations(Block& block) {
  do {
    const Identifier name = block.names.emplace_back(identifier("the name of a data fragment"));
    outline_.declare(Declared::Kind::name, name.text, in_.position() - 1);
    if (in_.at("["))
      in_.fail(Diag::syntax, in_.peek().span, "a data fragment is declared without a size, and takes any indices");
    if (!in_.at("=")) continue;
    block.statements.push_back(
        {.span = name.span, .form = assignment({.kind = Expr::Kind::name, .span = name.span, .name = name})});
  } while (in_.accept(","));
  in_.expect(";");
}

bool Parser::at_constants() const {
  return in_.at("const") &&
         (in_.at(Token::Kind::identifier, 1) || in_.at("int", 1) || in_.at("real", 1) || in_.at("string", 1));
}

void Parser::constants(std::vector<Constant>& list) {
  in_.take();
  const std::optional<Type> type = scalar_type();
  do {
    const std::size_t first = in_.position();
    const Identifier name = identifier("the name of a constant");
    if (in_.at(Token::Kind::identifier))
      in_.fail(Diag::syntax, name.span, "the type of a constant is `int`, `real` or `string`, or is left out");
    in_.expect("=");
    list.push_back({type, name, expression(), file_.parameters.size()});
    outline_.declare(Declared::Kind::constant, name.text, first);
  } while (in_.accept(","));
  in_.expect(";");
}

While Parser::while_loop() {
  const std::size_t first = in_.position() - 1;
  skip_pragma();
  While loop{.condition = expression()};
  in_.expect(",");
  loop.counter = identifier("the name of a counter");
  in_.expect("=");
  loop.first = expression();
  in_.expect("..");
  in_.expect("out");
  loop.out = reference();
  outline_.declare(Declared::Kind::counter, loop.counter.text, first);
  loop.body = body();
  return loop;
}

Let Parser::let() {
  Let result;
  do {
    const std::size_t first = in_.position();
    outline_.open();  // The earlier bindings do not see it.
    const Identifier name = identifier("a name");
    in_.expect("=");
    result.bindings.push_back({name, expression()});
    outline_.declare(Declared::Kind::local, name.text, first);
  } while (in_.accept(","));
  result.body = body();
  return result;
}

std::optional<Passing> Parser::at_shared_kind() const {
  for (const Passing kind : {Passing::accumulator, Passing::monotonic, Passing::state, Passing::table}) {
    if (in_.at(spelling_of(kind))) return kind;
  }
  return std::nullopt;
}

Sharing Parser::sharing(Passing kind) {
  const std::size_t first = in_.position();
  in_.take();
  Sharing result{.kind = kind, .name = identifier("a name")};
  if (kind != Passing::table) {
    in_.expect("=");
    result.start = expression();
  }
  if (kind == Passing::state ? in_.at("by") && in_.at(Token::Kind::identifier, 1) : kind != Passing::table) {
    in_.expect("by");
    result.combiner = called();
    if (kind != Passing::monotonic || in_.at("out")) {
      in_.expect("out");
      result.result = reference();
    }
  }
  outline_.declare(Declared::Kind::local, result.name.text, first);
  result.body = body();
  return result;
}

Placement Parser::placement() {
  const std::size_t first = in_.position();
  const std::size_t scope = outline_.open();
  in_.take();
  const Identifier counter = identifier("the name of a counter");
  in_.expect("=");
  Each range{counter, bounds()};
  outline_.declare(Declared::Kind::counter, counter.text, first);
  in_.expect("on");
  Expr worker = expression();
  outline_.close(scope);
  return {std::move(range), std::move(worker), body()};
}

Call Parser::call() {
  Call result{.callee = called()};
  in_.expect("(");
  if (!in_.at(")")) {
    Marker current = Marker::none;
    do {
      current = marker(current);
      result.arguments.emplace_back(argument()).marker = current;
    } while (in_.accept(","));
  }
  if (!in_.accept(")")) in_.expected("`,` or `)`");
  return result;
}

Assignment Parser::assignment(Expr target) {
  in_.expect("=");
  Argument source{.expr = at_signalling_reduction() ? primary() : expression(), .slice = slice()};
  source.span = in_.since(source.expr.span);
  return {std::move(target), std::move(source)};
}

/// In `sum(x[k] for k = a..b) >> (done)`, the `>>` is no shift.
bool Parser::at_signalling_reduction() const {
  const std::size_t open = in_.at(".", 1) ? 3 : 1;
  if (!in_.at(Token::Kind::identifier) || !in_.at("(", open) || !in_.at("for", find_in_parentheses(in_, open, "for")))
    return false;
  const std::size_t after = find_in_parentheses(in_, open, ")") + 1;
  return in_.at(">>", after) && in_.at("(", after + 1);
}

/// A keyword is an ordinary name wherever it begins what reads as a call or an assignment.
bool Parser::at_call_of(std::string_view word) const {
  if (!in_.at(word)) return false;
  if (in_.at("=", 1) || in_.at("[", 1) || in_.at(".", 1)) return true;
  if (!in_.at("(", 1)) return false;
  const std::size_t after = find_in_parentheses(in_, 1, ")") + 1;
  return in_.at(";", after) || in_.at("@", after) || in_.at("-->", after) ||
         (in_.at(">>", after) && in_.at("(", after + 1));
}

bool Parser::at_requirement() const { return in_.at("require") && !at_call_of("require"); }

Requirement Parser::requirement() {
  Requirement result{.span = in_.take().span, .condition = expression()};
  while (in_.accept(",")) result.items.push_back(expression());
  return result;
}

/// `<<rush>>` and its kin have no effect in LuNA either.
void Parser::skip_pragma() {
  if (!in_.accept("<<")) return;
  if (!in_.accept("rush") && !in_.accept("static") && !in_.accept("static_for") && !in_.accept("unrolling")) {
    in_.expected("`rush`, `static`, `static_for` or `unrolling`");
  }
  while (in_.accept(",")) pragma_operand();
  in_.expect(">>");
}

void Parser::recommendations(std::vector<Recommendation>& list) {
  if (!in_.accept("@")) return;
  in_.expect("{");
  while (!in_.accept("}")) {
    Recommendation item{.word = identifier("a recommendation or `}`")};
    check_spelling(item.word, diagnostics_);
    if (in_.at(",") && in_.at(Token::Kind::identifier, 1)) {  // `stealable, log;`
      in_.take();
      list.push_back(std::move(item));
      continue;
    }
    if (in_.accept(":")) {
      item.value = expression();
    } else if (in_.at(Token::Kind::identifier)) {
      do item.subjects.push_back(reference());
      while (in_.accept(","));
      if (item.subjects.size() == 1 && (in_.accept("=") || in_.accept("=>"))) item.value = expression();
    }
    in_.expect(";");
    list.push_back(std::move(item));
  }
}

}  // namespace frag::lang::syntax
