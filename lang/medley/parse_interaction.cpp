// Sends, receives, collectives, and their contents.
#include <algorithm>
#include <utility>

#include "lang/medley/limits.hpp"
#include "lang/medley/parser.hpp"
#include "lang/medley/words.hpp"

namespace frag::lang::medley::syntax {
namespace {

/// Whether the item of a sequence that comes next is an expression, and more than a name.
bool starts_expression(const TokenReader& in) {
  if (!in.at(Token::Kind::identifier)) return !in.at("}") && !in.at(")");
  return in.at(Token::Kind::symbol, 1) && in.peek(1).text.find_first_of("[]{}),;.") == std::string_view::npos;
}

}  // namespace

/// What follows `sends` or `receives`: a list in braces, `SYNC` and `ASYNC` groups, or both in one another.
void Parser::interactions(std::vector<Interaction>& list, bool receives) {
  if (in_.at("{")) {
    braces([&] {
      if (!synchronism_group(list, receives)) point_to_point(list, receives, false);
    });
  }
  while (synchronism_group(list, receives)) continue;
}

bool Parser::synchronism_group(std::vector<Interaction>& list, bool receives) {
  const bool synchronous = at_word("sync");
  if ((!synchronous && !at_word("async")) || !in_.at("{", 1)) return false;
  in_.take();
  braces([&] { point_to_point(list, receives, synchronous); });
  return true;
}

void Parser::point_to_point(std::vector<Interaction>& list, bool receives, bool synchronous) {
  const std::size_t first = in_.position();
  Interaction result{.name = shared_.identifier("the name of an interaction"), .synchronous = synchronous};
  if (at_word(receives ? "to" : "from")) {
    in_.fail(Diag::syntax, in_.peek().span, "a {}",
             receives ? "receive names its source with `from`" : "send names its destination with `to`");
  }
  const auto matches = [&] {
    if (!receives || result.matches) return;
    phrase("matches", [&] { result.matches = shared_.identifier("the name of a send"); });
  };
  phrase(receives ? "from" : "to", [&] { result.peer = peer(); });
  matches();
  if (!definition_of(result) && !receives) in_.expected(result.peer ? "`=` or `==`" : "`to`, `=` or `==`");
  matches();
  outline_.declare(receives ? Declared::Kind::receive : Declared::Kind::send, result.name.text, first);
  in_.expect(";");
  list.push_back(std::move(result));
  hold_to(kMaxDeclarations, list.size(), "interactions in this clause");
}

void Parser::collective_group(Task& task) {
  const auto* form =
      std::ranges::find_if(patterns::kOperations, [&](const OperationForm& f) { return at_word(f.spelling); });
  if (form == std::end(patterns::kOperations))
    in_.expected("a collective operation such as `Bcast`, `GatherV` or `Allreduce`");
  in_.take();
  CollectiveGroup group{.operation = static_cast<Operation>(form - patterns::kOperations)};
  if (in_.accept("(") && !in_.accept(")")) {
    group.root = root();
    in_.expect(")");
  }
  if (form->family != OperationForm::Family::barrier || !in_.accept(";")) {
    braces([&] {
      group.members.push_back(collective(group.operation));
      hold_to(kMaxDeclarations, ++collectives_, "collectives in this task");
    });
  }
  task.collectives.push_back(std::move(group));
}

/// `2` or `task{2}`.
Root Parser::root() {
  const std::size_t start = in_.position();
  if (in_.at(Token::Kind::identifier)) {
    const Identifier name = task_name();
    if (in_.accept("{")) {
      Root result{name, shared_.expression()};
      in_.expect("}");
      return result;
    }
  }
  in_.rewind(start);
  return {std::nullopt, shared_.expression()};
}

Interaction Parser::collective(Operation operation) {
  const std::size_t first = in_.position();
  Interaction result{.name = shared_.identifier("the name of a collective")};
  phrase("to", [&] { result.peer = peer(); });
  phrase("with", [&] {
    do result.partners.push_back(task_name());
    while (in_.accept(","));
  });
  if (form_of(operation).family != OperationForm::Family::barrier && !definition_of(result))
    in_.expected("`=` or `==`");
  outline_.declare(Declared::Kind::collective, result.name.text, first);
  in_.expect(";");
  return result;
}

Peer Parser::peer() {
  Peer result{.span = in_.peek().span, .name = task_name()};
  if (in_.accept("{")) result.subset = expressions("}");
  while (result.subset.empty() && same_word(result.name.text, "neighbor") && !at_word("matches", 1) &&
         in_.accept("[")) {
    result.steps.push_back(shared_.expression());
    in_.expect("]");
  }
  result.span = in_.since(result.span);
  return result;
}

/// `= content` or `== content`, if it comes next.
bool Parser::definition_of(Interaction& interaction) {
  if (in_.at("==")) interaction.must_be_in_place = in_.peek().span;
  if (!in_.accept("=") && !in_.accept("==")) return false;
  interaction.content = content(1);
  return true;
}

Content Parser::content(int depth) {
  Content result{.span = in_.peek().span};
  hold_to(kMaxContentDepth, depth, "contents inside one another");
  const bool is_sequence = at_word("sequence") && (in_.at("(", 1) || in_.at("{", 1));
  if (is_sequence || in_.at("{")) {
    if (is_sequence) in_.take();
    const std::string_view closer = in_.take().text == "(" ? ")" : "}";
    result.kind = Content::Kind::sequence;
    do result.items.push_back(content(depth + 1));
    while (in_.accept(","));
    if (!in_.accept(closer)) in_.expected(fmt::format("`,` or `{}`", closer));
  } else if ((at_word("vector") || at_word("set")) && at_word("from", 1)) {
    result.kind = at_word("set") ? Content::Kind::set : Content::Kind::vector;
    in_.take();
    in_.take();
    const std::size_t scope = outline_.open();
    reference(result);
    if (result.kind == Content::Kind::set && !phrase("with", [&] { counters(result); })) in_.expected("`with`");
    outline_.close(scope);
  } else if (at_word("matrix") && in_.at(Token::Kind::identifier, 1) && !at_word("matches", 1)) {
    in_.take();
    result.kind = Content::Kind::rows;
    reference(result);
    phrase("by", [&] {
      if (accept_word("columns"))
        result.kind = Content::Kind::columns;
      else if (!accept_word("rows"))
        in_.expected("`rows` or `columns`");
    });
  } else if (depth > 1 && starts_expression(in_)) {
    result.kind = Content::Kind::value;
    result.value = shared_.expression();
  } else {
    reference(result);
  }
  result.span = in_.since(result.span);
  return result;
}

void Parser::reference(Content& result) {
  result.name = shared_.identifier("the name of a variable");
  // `[by rows]`, `[matches m]` and `[with (...)]` are optional clauses, and no subscripts.
  const auto at_phrase = [&] {
    return ((at_word("by", 1) || at_word("matches", 1)) && in_.at(Token::Kind::identifier, 2)) ||
           (at_word("with", 1) && in_.at("(", 2));
  };
  while (in_.at("[") && !at_phrase()) {
    result.subscripts.push_back(subscript());
    hold_to(kMaxDimensions, result.subscripts.size(), "dimensions");
  }
  if (in_.at(".") && in_.at(Token::Kind::identifier, 1)) {
    in_.fail(Diag::bad_content, in_.peek().span, "a structure travels whole; declare this member as a variable");
  }
}

Subscript Parser::subscript() {
  Subscript result{.span = in_.expect("[").span};
  if (in_.accept("..")) {
    result.kind = Subscript::Kind::given;
  } else if (!in_.at("]")) {
    result.bounds.push_back(shared_.expression());
    if (in_.accept(",") || in_.accept("..")) result.bounds.push_back(shared_.expression());
    result.kind = result.bounds.size() == 1 ? Subscript::Kind::index : Subscript::Kind::range;
  }
  in_.expect("]");
  result.span = in_.since(result.span);
  return result;
}

/// `(i=0,3, j=0,4)`
void Parser::counters(Content& set) {
  in_.expect("(");
  do {
    const std::size_t start = in_.position();
    const Identifier name = shared_.identifier("the name of a counter");
    in_.expect("=");
    Expr first = shared_.expression();
    if (!in_.accept("..")) in_.expect(",");
    set.counters.push_back({name, std::move(first), shared_.expression()});
    outline_.declare(Declared::Kind::counter, name.text, start);
    hold_to(kMaxDimensions, set.counters.size(), "counters");
  } while (in_.accept(","));
  in_.expect(")");
}

}  // namespace frag::lang::medley::syntax
