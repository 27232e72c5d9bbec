// Expressions, and the small phrases built from them.
#include <algorithm>
#include <array>
#include <utility>

#include "lang/parse/parser.hpp"
#include "lang/source/limits.hpp"

namespace frag::lang::syntax {
namespace {

struct BinaryOperator {
  std::string_view text;
  Op op;
  int level;  ///< Higher binds tighter.
};

constexpr int kAdditiveLevel = 7;

constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"||", Op::logical_or, 0},
    {"&&", Op::logical_and, 1},
    {"|", Op::bit_or, 2},
    {"^", Op::bit_xor, 3},
    {"&", Op::bit_and, 4},
    {"==", Op::equal, 5},
    {"!=", Op::not_equal, 5},
    {"<", Op::less, 5},
    {"<=", Op::less_equal, 5},
    {">", Op::greater, 5},
    {">=", Op::greater_equal, 5},
    {"<<", Op::shift_left, 6},
    {">>", Op::shift_right, 6},
    {"+", Op::add, kAdditiveLevel},
    {"-", Op::subtract, kAdditiveLevel},
    {"*", Op::multiply, 8},
    {"/", Op::divide, 8},
    {"%", Op::remainder, 8},
});

const BinaryOperator* find_operator(const Token& token) {
  if (token.kind != Token::Kind::symbol) return nullptr;
  const auto* found = std::ranges::find(kBinaryOperators, token.text, &BinaryOperator::text);
  return found == kBinaryOperators.end() ? nullptr : found;
}

bool is_ordering(Op op) {
  return op == Op::less || op == Op::less_equal || op == Op::greater || op == Op::greater_equal;
}

/// `a < b < c` or `a == b == c`, which do not mean what they do in mathematics.
bool continues_chain(const Expr& left, Op next) {
  if (left.kind != Expr::Kind::operation || left.parenthesized) return false;
  return (is_ordering(left.op) && is_ordering(next)) || (left.op == Op::equal && next == Op::equal);
}

/// C reads `a == b < c` as `a == (b < c)`. It agrees with LuNA on every other chain of comparisons.
bool c_would_regroup(const Expr& left, Op next) {
  return left.kind == Expr::Kind::operation && !left.parenthesized &&
         (left.op == Op::equal || left.op == Op::not_equal) && is_ordering(next);
}

bool looks_like_power(const Expr& left, Op next) {
  if (next != Op::bit_xor || left.kind != Expr::Kind::literal || left.parenthesized) return false;
  const auto* const base = std::get_if<std::int64_t>(&left.literal);
  return base != nullptr && (*base == 2 || *base == 10);
}

template <typename... Operands>
Expr operation(Op op, Span start, Operands... operands) {
  Expr expr{.kind = Expr::Kind::operation, .op = op, .span = start};
  expr.operands.reserve(sizeof...(operands));
  (expr.operands.push_back(std::move(operands)), ...);
  return expr;
}

}  // namespace

/// Extends the span of `expr` to the last token taken, and holds it to the depth limit.
Expr Parser::finish(Expr expr) {
  expr.span = in_.since(expr.span);
  for (const Expr& operand : expr.operands) expr.depth = std::max(expr.depth, operand.depth + 1);
  if (expr.depth > kMaxExpressionDepth) too_deep(expr.span);
  return expr;
}

void Parser::too_deep(Span span) {
  in_.fail(Diag::limit_exceeded, span, "this expression has more than {} levels of operators and brackets",
           kMaxExpressionDepth);
}

Expr Parser::expression() {
  Expr left = binary(0);
  for (int links = 0; in_.at("?"); ++links) {
    const Nesting nesting(expression_depth_);
    const Span mark = in_.take().span;
    if (links == 1) {
      diagnostics_.warning(Diag::luna_grouping, mark,
                           "`a ? b : c ? d : e` means `(a ? b : c) ? d : e`, unlike in C; add parentheses");
    }
    Expr chosen = expression();
    in_.expect(":");
    Expr other = binary(0);
    const Span start = left.span;
    left = finish(operation(Op::conditional, start, std::move(left), std::move(chosen), std::move(other)));
  }
  return left;
}

Expr Parser::binary(int lowest_level) {
  Expr left = unary();
  while (const BinaryOperator* next = find_operator(in_.peek())) {
    if (next->level < lowest_level) break;
    const Nesting nesting(expression_depth_);
    const Span mark = in_.take().span;
    if (c_would_regroup(left, next->op)) {
      diagnostics_.warning(Diag::luna_grouping, mark,
                           "`a {0} b {1} c` means `(a {0} b) {1} c`, unlike in C; add parentheses",
                           left.op == Op::equal ? "==" : "!=", next->text);
    } else if (continues_chain(left, next->op)) {
      diagnostics_.warning(Diag::chained_comparison, mark,
                           "this `{}` compares the 0 or 1 of the comparison before it; join the two with `&&`",
                           next->text);
    } else if (looks_like_power(left, next->op)) {
      diagnostics_.warning(Diag::xor_as_power, mark,
                           "`^` is an exclusive or; for a power, write `pow(a, b)`, `1 << k` or `1e6`");
    }
    Expr right = binary(next->level + 1);
    const Span start = left.span;
    left = finish(operation(next->op, start, std::move(left), std::move(right)));
  }
  return left;
}

/// Stops before the `>>` that closes the pragma.
Expr Parser::pragma_operand() { return binary(kAdditiveLevel); }

Expr Parser::unary() {
  const Nesting nesting(expression_depth_);
  const Span start = in_.peek().span;
  if (expression_depth_ > kMaxExpressionDepth) too_deep(start);
  if (in_.accept("-")) return finish(operation(Op::negate, start, unary()));
  if (in_.accept("!")) return finish(operation(Op::logical_not, start, unary()));
  return primary();
}

Expr Parser::primary() {
  const Span start = in_.peek().span;
  if (in_.at(Token::Kind::identifier))
    return in_.at("(", 1) || (in_.at(".", 1) && in_.at("(", 3)) ? function_call() : reference();
  if (in_.at(Token::Kind::number) || in_.at(Token::Kind::string)) {
    return {.span = start, .literal = literal_value(in_.take(), diagnostics_)};
  }
  if (in_.at(".") && in_.at(Token::Kind::number, 1)) {
    in_.fail(Diag::bad_number, start, "a number starts with a digit; write `0.{}`", in_.peek(1).text);
  }
  const std::optional<Type> cast = scalar_type();
  if (!cast && !in_.at("(")) in_.expected("an expression");
  in_.expect("(");
  Expr inner = expression();
  in_.expect(")");
  if (cast) {
    const Op op = *cast == Type::integer ? Op::to_integer : *cast == Type::real ? Op::to_real : Op::to_string;
    return finish(operation(op, start, std::move(inner)));
  }
  inner.parenthesized = true;
  inner.span = in_.since(start);
  return inner;
}

Expr Parser::function_call() {
  const Callee function = callee();
  const std::size_t scope = outline_.open();
  Expr expr{.kind = Expr::Kind::call, .span = function.span, .name = function.name};
  in_.expect("(");
  if (!in_.at(")")) {
    do expr.operands.push_back(expression());
    while (in_.accept(","));
  }
  if (expr.operands.size() == 1 && in_.at("for")) {
    expr.kind = Expr::Kind::reduction;
    expr.module = function.module.value_or(Identifier{});
    if (!function.module) file_.called.emplace(function.name.text, function.span);
    const Nesting nesting(expression_depth_);
    expr.ranges = ranges();
    if (in_.at(",") && in_.at("=", 2))
      in_.fail(Diag::bad_reduction, in_.peek().span, "each range begins with `for`, and has no comma before it");
  } else if (function.module) {
    in_.fail(Diag::syntax, function.module->span,
             "a call returns nothing; pass the name for its result as an argument");
  }
  in_.expect(")");
  outline_.close(scope);
  return finish(std::move(expr));
}

Expr Parser::reference() {
  Expr expr{.kind = Expr::Kind::name, .span = in_.peek().span, .name = identifier("a name")};
  while (in_.accept("[")) {
    expr.operands.push_back(expression());
    in_.expect("]");
  }
  return finish(std::move(expr));
}

std::vector<Expr> Parser::reference_list() {
  std::vector<Expr> list;
  in_.expect("(");
  if (!in_.at(")")) {
    do list.push_back(reference());
    while (in_.accept(","));
  }
  in_.expect(")");
  return list;
}

Identifier Parser::identifier(std::string_view what) {
  const Token& token = in_.expect(Token::Kind::identifier, what);
  return {token.text, token.span};
}

Callee Parser::callee() {
  const Identifier first = identifier("a name");
  if (!in_.accept(".")) return {std::nullopt, first, first.span};
  const Identifier second = identifier("the name of a sub");
  return {first, second, in_.since(first.span)};
}

Callee Parser::called() {
  const Callee result = callee();
  if (!result.module) file_.called.emplace(result.name.text, result.span);
  return result;
}

Bounds Parser::bounds() {
  Expr first = expression();
  in_.expect("..");
  return {std::move(first), expression()};
}

/// What follows `for`.
Each Parser::each(std::size_t first) {
  Each result{identifier("the name of a counter")};
  if (in_.accept("in")) {
    result.values = reference();
  } else {
    if (!in_.accept("=")) in_.expected("`=` or `in`");
    result.values = bounds();
    if (!at_call_of("by") && in_.accept("by")) result.stride = expression();
  }
  outline_.declare(Declared::Kind::counter, result.counter.text, first);
  return result;
}

std::vector<Each> Parser::ranges() {
  std::vector<Each> list;
  while (in_.accept("for")) {
    if (list.size() == kMaxRanges)
      in_.fail(Diag::limit_exceeded, in_.previous().span, "a set or a reduction has at most {} ranges", kMaxRanges);
    list.push_back(each(in_.position() - 1));
  }
  return list;
}

/// `first..last` or one index, and then `closer`.
Bounds Parser::range_until(std::string_view closer) {
  Expr first = expression();
  Expr last = in_.accept("..") ? expression() : first;
  in_.expect(closer);
  return {std::move(first), std::move(last)};
}

std::unique_ptr<Bounds> Parser::slice() {
  return in_.accept("{") ? std::make_unique<Bounds>(range_until("}")) : nullptr;
}

Argument Parser::argument() {
  const std::size_t scope = outline_.open();
  Argument result{.expr = expression(), .slice = slice()};
  if (in_.accept("->")) result.output = std::make_unique<Expr>(reference());
  if (in_.accept("if")) result.when = std::make_unique<Expr>(expression());
  result.ranges = ranges();
  outline_.close(scope);
  result.span = in_.since(result.expr.span);
  return result;
}

/// Any other `#word` is a comment of the older dialect. It heads a group of its own, so it ends the marker before it.
Marker Parser::marker(Marker current) {
  const auto at_word = [&] { return in_.at(Token::Kind::hash_word) && !in_.at("#"); };
  if (at_word()) current = Marker::none;
  while (at_word()) {
    const std::string_view word = in_.take().text;
    if (word == "#in") current = Marker::in;
    if (word == "#out") current = Marker::out;
  }
  return current;
}

}  // namespace frag::lang::syntax
