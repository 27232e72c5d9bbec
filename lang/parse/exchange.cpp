// What a program says about the tasks of a MeDLey specification.
#include "lang/parse/parser.hpp"

namespace frag::lang::syntax {

Instances Parser::instances() {
  in_.take();
  Instances result{reference()};
  in_.expect(";");
  return result;
}

/// Tells `task.name(variable: ...)` from the call of a module's sub, and `task[i].name` from an assignment.
bool Parser::at_exchange() const {
  const auto is_name = [&](std::size_t ahead) { return in_.at(Token::Kind::identifier, ahead); };
  std::size_t ahead = 1;
  while (in_.at("[", ahead) && is_name(ahead + 1) && in_.at("]", ahead + 2)) ahead += 3;
  if (!in_.at(".", ahead)) return false;
  if (ahead > 1 || in_.at("{", 2) || in_.at("[", 3) || in_.at(".", 3)) return true;
  return in_.at("(", 3) && (is_name(4) || in_.at(Token::Kind::keyword, 4)) &&
         (in_.at(":", 5) || in_.at(".", 5) || (in_.at("[", 5) && in_.at("]", 6)));
}

/// `name` or `task.name`. MeDLey reserves no word, so a name may be one that .fa does.
Callee Parser::task_member() {
  const auto word = [&] {
    if (!in_.at(Token::Kind::keyword)) return identifier("a name");
    const Token& token = in_.take();
    return Identifier{token.text, token.span};
  };
  const Identifier first = word();
  if (!in_.accept(".")) return {std::nullopt, first, first.span};
  const Identifier second = word();
  return {first, second, in_.since(first.span)};
}

Exchange::Operation Parser::exchange_operation(bool in_braces) {
  Exchange::Operation result{.name = task_member()};
  while (in_.accept("[")) result.ranges.push_back(range_until("]"));
  if (in_braces && in_.accept("from")) result.source = expression();
  if (in_braces && in_.accept("to")) {
    in_.expect("{");
    do result.subset.push_back(expression());
    while (in_.accept(","));
    in_.expect("}");
  }
  return result;
}

Exchange::Binding Parser::binding() {
  Exchange::Binding result{.variable = task_member()};
  result.by_segments = in_.accept("[");
  if (result.by_segments) in_.expect("]");
  in_.expect(":");
  if (!in_.at("->")) {
    result.before = reference();
    result.slice = slice();
  }
  if (in_.accept("->")) result.after = reference();
  result.span = in_.since(result.variable.span);
  return result;
}

Exchange Parser::exchange() {
  const std::size_t first = in_.position();
  Exchange result{.task = identifier("the name of a task")};
  while (in_.accept("[")) {
    result.counters.push_back(identifier("the name of a counter"));
    in_.expect("]");
    outline_.declare(Declared::Kind::counter, result.counters.back().text, first);
  }
  in_.expect(".");
  const bool in_braces = in_.accept("{");
  do result.operations.push_back(exchange_operation(in_braces));
  while (in_braces && in_.accept(","));
  if (in_braces) in_.expect("}");
  result.span = in_.since(result.task.span);
  in_.expect("(");
  do result.bindings.push_back(binding());
  while (in_.accept(","));
  if (!in_.accept(")")) in_.expected("`,` or `)`");
  return result;
}

}  // namespace frag::lang::syntax
