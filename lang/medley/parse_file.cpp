// Definitions, declarations of data, the frame of a task, and recovery from errors.
#include <algorithm>
#include <array>
#include <utility>

#include "lang/medley/limits.hpp"
#include "lang/medley/parser.hpp"
#include "lang/medley/words.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang::medley::syntax {
namespace {

constexpr auto kTypeWords =
    std::to_array<std::string_view>({"signed", "unsigned", "short", "long", "char", "int", "float", "double"});

/// The entry of `kNumberTypes` that C means by words of `kTypeWords`, given how often each occurs. Empty if none.
std::string_view number_type(const std::array<int, kTypeWords.size()>& counts) {
  std::string spelling;
  for (std::size_t word = 0; word < kTypeWords.size(); ++word) {
    for (int i = 0; i < counts[word]; ++i) spelling += fmt::format("{} ", kTypeWords[word]);
  }
  if (spelling == "signed " || spelling == "unsigned ") spelling += "int ";
  if (spelling.ends_with("short int ") || spelling.ends_with("long int ")) spelling.resize(spelling.size() - 4);
  for (const char* integer : {"signed short", "signed int", "signed long"}) {
    if (spelling.starts_with(integer)) spelling.erase(0, spelling.find(' ') + 1);
  }
  spelling.pop_back();
  const auto* found = std::ranges::find(kNumberTypes, spelling, &NumberType::spelling);
  return found == kNumberTypes.end() ? "" : found->spelling;
}

}  // namespace

File Parser::parse() && {
  const auto recover = [&](std::size_t start) {
    count_error();
    if (in_.position() == start) in_.take();
    while (!at_definition()) in_.take();
    outline_.close(1);
  };
  if (!in_.definitions([&] { definition(); }, recover)) return {};
  file_.outline = std::move(outline_).finish();
  return std::move(file_);
}

bool Parser::at_word(std::string_view word, std::size_t ahead) const { return same_word(in_.peek(ahead).text, word); }

bool Parser::accept_word(std::string_view word) {
  if (!at_word(word)) return false;
  in_.take();
  return true;
}

void Parser::expect_word(std::string_view word) {
  if (!accept_word(word)) in_.expected(fmt::format("`{}`", word));
}

/// `word rest` or `[word rest]`, if it comes next.
bool Parser::phrase(std::string_view word, const std::function<void()>& rest) {
  const bool bracketed = in_.at("[") && at_word(word, 1) && in_.accept("[");
  if (!accept_word(word)) return false;
  rest();
  if (bracketed) in_.expect("]");
  return true;
}

/// One or more, and `closer`.
std::vector<Expr> Parser::expressions(std::string_view closer) {
  std::vector<Expr> list;
  do list.push_back(shared_.expression());
  while (in_.accept(","));
  in_.expect(closer);
  return list;
}

/// Whether a definition surely starts here. A word alone proves nothing, since any may be a user's name.
bool Parser::at_definition() const {
  const auto is_name = [&](std::size_t ahead) { return in_.at(Token::Kind::identifier, ahead); };
  const bool is_task = at_word("task") && is_name(1) && !at_word("to", 1) && !at_word("from", 1) &&
                       !at_word("matches", 1) && !at_word("with", 1) && !in_.at(";", 2) && !in_.at(",", 2);
  const bool is_value = (at_word("param") || at_word("tunable")) && is_name(2) && (in_.at("=", 3) || in_.at(";", 3)) &&
                        (at_word("int", 1) || at_word("real", 1) || at_word("string", 1));
  return is_task || is_value || (at_word("foreign") && at_word("task", 1)) || in_.at(Token::Kind::end);
}

bool Parser::at_clause() const {
  return (at_word("uses") || at_word("sends") || at_word("receives") || at_word("collective")) &&
         (in_.at("{", 1) || (in_.at("{", 2) && (at_word("sync", 1) || at_word("async", 1))));
}

/// Repeats inside one macro use never fill `Diagnostics`, so errors are counted here as well.
void Parser::count_error() {
  if (diagnostics_.full() || ++errors_ > 2 * Diagnostics::kDefaultLimit) throw ParsingStopped{};
}

void Parser::hold_to(std::size_t limit, std::size_t count, std::string_view what) {
  if (count <= limit) return;
  diagnostics_.error(Diag::limit_exceeded, in_.previous().span, "there are more than {} {}", limit, what);
  throw ParsingStopped{};
}

/// `{ item item ... }`. A missing `}` is reported at the next clause or task.
void Parser::braces(const std::function<void()>& item) {
  const Span opener = in_.expect("{").span;
  while (!in_.accept("}")) {
    if (at_definition() || at_clause()) {
      diagnostics_.error(Diag::syntax, opener, "this `{{` has no closing `}}`");
      return;
    }
    const std::size_t start = in_.position();
    const std::size_t depth = outline_.depth();
    try {
      if (!in_.accept(";")) item();
    } catch (const SyntaxError&) {
      count_error();
      skip_item(start);
      outline_.close(depth + 1);
    }
  }
}

/// Skips the item that began at `start`. It is read again from there to learn which braces are open.
void Parser::skip_item(std::size_t start) {
  const std::size_t error = std::max(in_.position(), start + 1);
  in_.rewind(start);
  int open = 0;
  bool defines = false;  // After `=`, braces are a content's, and so a `;` ends the item whether they match or not.
  while (!in_.at(Token::Kind::end)) {
    const bool past = in_.position() >= error;
    if (past && (at_definition() || at_clause() || (open == 0 && in_.at("}") && !(defines && in_.at(";", 1))))) return;
    const std::string_view text = in_.take().text;
    if (open == 0 && (text == "=" || text == "==")) defines = true;
    open = std::max(0, open + static_cast<int>(text == "{") - static_cast<int>(text == "}"));
    if (in_.position() < error) continue;
    if (text == ";" ? open == 0 || defines : text == "}" && open == 0 && !defines && !in_.at("=")) return;
  }
}

void Parser::definition() {
  if (at_word("param") || at_word("tunable")) {
    file_.values.emplace_back(shared_.parameter());
  } else if (at_word("require")) {
    file_.requirements.push_back(shared_.requirement());
    in_.expect(";");
  } else if (at_word("instances")) {
    file_.instances.push_back(shared_.instances());
  } else if (accept_word("const")) {
    file_.values.emplace_back(constant());
  } else if (at_word("struct") || at_word("typedef")) {
    file_.structures.push_back(structure());
  } else if (at_word("task") || at_word("foreign") || at_word("internal")) {
    task();
  } else if (!in_.accept(";")) {
    in_.expected(file_.tasks.empty() ? "`task`, `struct`, `param`, `tunable`, `const` or `require`"
                                     : "`uses`, `sends`, `receives`, `collective` or another `task`");
  }
}

Constant Parser::constant() {
  if (!accept_word("int") && !accept_word("long")) in_.expected("`int` or `long`");
  const std::size_t first = in_.position();
  const Identifier name = shared_.identifier("the name of a constant");
  in_.expect("=");
  Constant result{name, shared_.expression()};
  outline_.declare(Declared::Kind::constant, name.text, first);
  in_.expect(";");
  return result;
}

Structure Parser::structure() {
  Structure result;
  const std::size_t first = in_.position();
  const bool is_typedef = accept_word("typedef");
  expect_word("struct");
  if (!is_typedef) result.name = shared_.identifier("the name of a structure");
  if (is_typedef && !in_.at("{")) result.tag = shared_.identifier("`{`");
  const std::size_t scope = outline_.open();
  braces([&] { declarations(result.members); });
  outline_.close(scope);
  if (is_typedef) result.name = shared_.identifier("the name of a structure");
  outline_.declare(Declared::Kind::structure, result.name.text, first);
  in_.expect(";");
  return result;
}

Identifier Parser::type_name() {
  if (accept_word("struct")) return shared_.identifier("the name of a structure");
  const Span start = in_.peek().span;
  std::array<int, kTypeWords.size()> counts{};
  int words = 0;
  for (; words < 4; ++words) {
    const auto* word = std::ranges::find_if(kTypeWords, [&](std::string_view known) { return at_word(known); });
    // In `double Long;` the second word is a name.
    if (word == kTypeWords.end() || (words > 0 && (in_.at(";", 1) || in_.at(",", 1) || in_.at("[", 1)))) break;
    ++counts[word - kTypeWords.begin()];
    in_.take();
  }
  if (words == 0) return shared_.identifier("a type");
  const std::string_view spelling = number_type(counts);
  if (spelling.empty()) in_.fail(Diag::syntax, in_.since(start), "MeDLey has no such type of number");
  return {spelling, in_.since(start)};
}

void Parser::extents(std::vector<Expr>& list) {
  while (in_.accept("[")) {
    if (in_.at("]")) {
      in_.fail(Diag::syntax, in_.peek().span, "expected a size; an array that is sized at run time is `type *name`");
    }
    for (Expr& extent : expressions("]")) list.push_back(std::move(extent));
    hold_to(kMaxDimensions, list.size(), "dimensions");
  }
}

/// `type a, *b, c[4];`
void Parser::declarations(std::vector<Declaration>& list) {
  const std::size_t first = in_.position();
  Identifier type;
  std::vector<Expr> shape;
  if ((at_word("vector") || at_word("matrix")) && in_.at("<", 1)) {
    const bool is_vector = at_word("vector");
    const Span start = in_.take().span;
    in_.take();
    type = type_name();
    in_.expect(">");
    extents(shape);
    if (shape.size() != (is_vector ? 1 : 2)) {
      in_.fail(Diag::syntax, in_.since(start), "the sizes follow the type, as in `{} name;`",
               is_vector ? "vector<double>[n]" : "matrix<double>[rows, columns]");
    }
  } else {
    type = type_name();
  }
  do {
    Declaration declared{.type = type, .is_pointer = in_.accept("*")};
    declared.name = shared_.identifier("a name");
    extents(declared.extents);
    declared.extents.insert(declared.extents.end(), shape.begin(), shape.end());
    if (declared.is_pointer && !declared.extents.empty()) {
      in_.fail(Diag::syntax, declared.name.span, "`{}` is sized at run time, so it cannot have a size as well",
               declared.name.text);
    }
    hold_to(kMaxDimensions, declared.extents.size(), "dimensions");
    outline_.declare(Declared::Kind::variable, declared.name.text, first);
    list.push_back(std::move(declared));
    hold_to(kMaxDeclarations, list.size(), "variables or members here");
  } while (in_.accept(","));
  in_.expect(";");
}

void Parser::task() {
  Task& result = file_.tasks.emplace_back();
  const std::size_t first = in_.position();
  collectives_ = 0;
  try {
    result.foreign = accept_word("foreign");
    if (!result.foreign) accept_word("internal");
    expect_word("task");
    hold_to(kMaxDeclarations, file_.tasks.size(), "tasks");
    result.name = task_name();
    if (in_.accept("(")) {
      if (!in_.at(")")) result.instance = shared_.identifier("a name for the instance");
      in_.expect(")");
    }
    phrase("connected", [&] {
      expect_word("with");
      do result.connections.push_back(connection());
      while (in_.accept(","));
    });
  } catch (const SyntaxError&) {
    count_error();
    while (!at_definition() && !at_clause()) in_.take();
  }
  if (!result.name.text.empty()) outline_.declare(Declared::Kind::task, result.name.text, first);
  const std::size_t scope = outline_.open(result.name.text);
  const bool opened = in_.accept("{");
  while (clause(result) || in_.accept(";")) continue;
  if (!in_.accept("}") && opened) in_.expected("`uses`, `sends`, `receives`, `collective` or `}`");
  outline_.close(scope);
}

/// A name with any hyphens: `N-body`.
Identifier Parser::task_name() {
  Identifier name = shared_.identifier("the name of a task");
  const auto touches = [&](std::size_t ahead) {
    return in_.peek(ahead).text.data() == name.text.data() + name.text.size() + ahead;
  };
  while (in_.at("-") && touches(0) && touches(1) && std::ranges::all_of(in_.peek(1).text, is_word_part)) {
    in_.take();
    name.text = {name.text.data(), name.text.size() + 1 + in_.take().text.size()};
    name.span = in_.since(name.span);
  }
  return name;
}

Connection Parser::connection() {
  Connection result{.span = in_.peek().span};
  if (at_word("grid", 1)) periodic(result);
  if (accept_word("grid")) {
    result.is_grid = true;
    if (in_.accept("(") && !in_.accept(")")) {
      result.dimensions = shared_.expression();
      in_.expect(")");
    }
    periodic(result);
    phrase("of", [&] { result.task = task_name(); });
    periodic(result);
  } else if (accept_word("setof")) {
    in_.expect("(");
    result.task = task_name();
    in_.expect(")");
  } else {
    result.task = task_name();
  }
  result.span = in_.since(result.span);
  return result;
}

void Parser::periodic(Connection& grid) {
  if (grid.periodic) return;
  phrase("periodic", [&] { grid.periodic = in_.accept("(") ? expressions(")") : std::vector<Expr>(); });
}

bool Parser::clause(Task& task) {
  const auto optional_braces = [&](const std::function<void()>& item) {
    if (in_.at("{")) braces(item);
  };
  return phrase("uses", [&] { optional_braces([&] { declarations(task.variables); }); }) ||
         phrase("sends", [&] { interactions(task.sends, false); }) ||
         phrase("receives",
                [&] {
                  task.has_receives = true;
                  interactions(task.receives, true);
                }) ||
         phrase("collective", [&] { optional_braces([&] { collective_group(task); }); });
}

}  // namespace frag::lang::medley::syntax
