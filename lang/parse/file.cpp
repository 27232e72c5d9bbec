// Top-level definitions, and recovery from errors.
#include <algorithm>
#include <string>
#include <utility>

#include "lang/parse/parser.hpp"
#include "lang/text/cpp_names.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang::syntax {

File Parser::parse() && {
  const auto skip = [&](std::size_t start) {
    recover(start);
    outline_.close(1);
  };
  if (refuses_iclu() || !in_.definitions([&] { definition(); }, skip)) return {};
  file_.outline = std::move(outline_).finish();
  return std::move(file_);
}

/// Looks through the whole file first, because ICLU's other forms would draw syntax errors that are of no help.
bool Parser::refuses_iclu() {
  for (std::size_t ahead = 1; !in_.at(Token::Kind::end, ahead); ++ahead) {
    const auto follows = [&](std::string_view text) { return in_.at(text, ahead - 1); };
    const bool is_array = in_.at("DFArray", ahead) && (follows(";") || follows("{") || follows("}")) &&
                          in_.at(Token::Kind::identifier, ahead + 1);
    const bool is_clause = in_.at("<", ahead) && (follows(";") || follows("{") || follows("}") || follows(":")) &&
                           in_.at(Token::Kind::identifier, ahead + 1);
    if (!is_array && !is_clause) continue;
    diagnostics_.error(Diag::iclu_dialect, in_.peek(ahead).span,
                       "this looks like LuNA-ICLU, which is a different language and is not supported");
    return true;
  }
  return false;
}

void Parser::definition() {
  const std::size_t first = in_.position();
  if (in_.accept("import")) {
    file_.routines.push_back(import());
    outline_.declare(Declared::Kind::import, file_.routines.back().name.text, first);
  } else if (in_.accept("sub")) {
    file_.routines.push_back(sub(Routine::Kind::sub, first));
  } else if (in_.accept("C++")) {
    if (in_.accept("head"))
      file_.heads.push_back(cpp_block(' '));
    else if (in_.accept("sub"))
      file_.routines.push_back(sub(Routine::Kind::cpp_sub, first));
    else
      in_.expected("`sub` or `head`");
  } else if (in_.accept("export")) {
    file_.exports.push_back(exported());
  } else if (in_.accept("use")) {
    file_.uses.push_back(use());
  } else if (in_.at("instances")) {
    file_.instances.push_back(instances());
  } else if (in_.at("param") || in_.at("tunable")) {
    file_.parameters.push_back(parameter());
  } else if (at_constants()) {
    constants(file_.constants);
  } else if (in_.at("require")) {
    file_.requirements.push_back(requirement());
    in_.expect(";");
  } else if (!in_.accept(";")) {
    in_.expected("`sub`, `import`, `export`, `param`, `tunable`, `require`, `use` or `C++`");
  }
}

Use Parser::use() {
  const Token& path = in_.expect(Token::Kind::string, "a file name in double quotes");
  Use result{std::get<std::string>(literal_value(path, diagnostics_)), path.span, std::nullopt};
  if (in_.accept("as")) result.alias = identifier("a name for the module");
  in_.expect(";");
  return result;
}

std::optional<Type> Parser::scalar_type() {
  if (in_.accept("int")) return Type::integer;
  if (in_.accept("real")) return Type::real;
  if (in_.accept("string")) return Type::string;
  return std::nullopt;
}

Parameter Parser::parameter() {
  const std::size_t start = in_.position();
  Parameter result{.tunable = in_.take().text == "tunable"};
  const std::optional<Type> type = scalar_type();
  if (!type) in_.expected("`int`, `real` or `string`");
  result.type = *type;
  result.name = identifier("the name of a parameter");
  if (in_.accept("=")) {
    const std::string_view first = in_.peek().text;
    result.default_value = expression();
    result.default_text = {first.begin(), in_.previous().text.end()};
  }
  if (in_.accept("in")) {
    if (result.type == Type::string) {
      do result.choices.push_back(expression());
      while (in_.accept(","));
    } else {
      result.range = bounds();
    }
  }
  outline_.declare(Declared::Kind::parameter, result.name.text, start);
  result.semicolon = in_.expect(";").span;
  return result;
}

Routine Parser::import() {
  Routine result{.kind = Routine::Kind::import, .name = identifier("the name of a C++ function")};
  result.symbol = result.name.text;
  result.parameters = routine_parameters(result.kind);
  if (in_.accept("as")) result.name = identifier("a name for the import");
  if (in_.accept(":")) {
    in_.expect("CUDA");
    if (in_.accept(",")) in_.expect("NOCPU");
  }
  in_.expect(";");
  return result;
}

Export Parser::exported() {
  Export result{callee()};
  in_.expect("(");
  for (Marker current = Marker::none; !in_.accept(")");) {
    if (!result.parameters.empty() && !in_.accept(",")) in_.expected("`,` or `)`");
    Export::Parameter& parameter = result.parameters.emplace_back();
    parameter.marker = current = marker(current);
    parameter.type = scalar_type() ? Identifier{in_.previous().text, in_.previous().span} : identifier("a type");
    if (in_.accept("[")) {
      parameter.blocks = identifier("the parameter that counts the blocks");
      in_.expect("]");
    }
    parameter.name = identifier("the name of a parameter");
  }
  in_.expect(";");
  return result;
}

Routine Parser::sub(Routine::Kind kind, std::size_t first) {
  skip_pragma();
  Routine result{.kind = kind, .name = identifier("the name of a sub")};
  result.symbol = result.name.text;
  const std::size_t scope = outline_.open();
  result.parameters = routine_parameters(kind);
  outline_.declare(kind == Routine::Kind::sub ? Declared::Kind::sub : Declared::Kind::import, result.name.text, first);
  if (kind == Routine::Kind::sub)
    result.body = body();
  else
    result.cpp = cpp_block('{');
  outline_.close(scope);
  return result;
}

std::vector<Routine::Parameter> Parser::routine_parameters(Routine::Kind kind) {
  std::vector<Routine::Parameter> list;
  in_.expect("(");
  if (in_.accept(")")) return list;
  Marker current = Marker::none;
  do {
    const std::size_t first = in_.position();
    // Older programs label only some parameters of an import, whose types tell the rest.
    current = marker(kind == Routine::Kind::import ? Marker::none : current);
    list.emplace_back(routine_parameter(kind)).marker = current;
    if (kind == Routine::Kind::sub) outline_.declare(Declared::Kind::local, list.back().name.text, first);
  } while (in_.accept(","));
  if (!in_.accept(")")) in_.expected("`,` or `)`");
  return list;
}

Routine::Parameter Parser::routine_parameter(Routine::Kind kind) {
  const bool is_import = kind == Routine::Kind::import;
  Routine::Parameter result;
  const Span start = in_.peek().span;
  if (const std::optional<Type> type = scalar_type()) {
    result.passing = *type == Type::integer ? Passing::integer : *type == Type::real ? Passing::real : Passing::string;
  } else if (in_.accept("value") || in_.accept("name")) {
    const bool is_input = in_.previous().text == "value";
    result.passing = is_input ? Passing::input : Passing::output;
    if (!is_import && (in_.at("[") || in_.at("->"))) {
      in_.fail(Diag::syntax, in_.peek().span, "only an `import` can take a set or take an input over");
    }
    if (in_.accept("[")) {
      in_.expect("]");
      result.passing = is_input ? Passing::input_set : Passing::output_set;
    } else if (is_input && in_.accept("->")) {
      in_.expect("name");
      result.passing = Passing::in_place;
    } else if (is_input) {
      in_.accept("&");
    }
  } else if (const std::optional<Passing> shared = at_shared_kind()) {
    result.passing = *shared;
    if (kind == Routine::Kind::cpp_sub)
      in_.fail(Diag::syntax, start, "a `C++ sub` cannot take a shared variable; write an `import`");
    if (is_import && shared == Passing::table) in_.fail(Diag::syntax, start, "only a `sub` can take a table");
    in_.take();
  } else {
    in_.expected("`int`, `real`, `string`, `value` or `name`");
  }
  result.name.span = in_.since(start);
  if (kind != Routine::Kind::sub && (in_.at("in") || in_.at("out"))) {
    result.name = {in_.peek().text, in_.take().span};  // No .fa expression will see it.
  } else if (!is_import || in_.at(Token::Kind::identifier)) {
    result.name = identifier("the name of a parameter");
  }
  if (kind == Routine::Kind::cpp_sub) check_cpp_name(result.name);
  marker(Marker::none);  // After a parameter, even `#in` is a comment.
  return result;
}

void Parser::check_cpp_name(const Identifier& name) {
  if (!is_cpp_keyword(name.text) && name.text != "InputDF" && name.text != "OutputDF") return;
  diagnostics_.error(Diag::misused_name, name.span,
                     "`{}` is reserved in C++, so it cannot be a parameter of a `C++ sub`", name.text);
}

InlineHead Parser::cpp_block(char first) {
  const Token& token = in_.expect(Token::Kind::cpp_block, "a C++ block such as `${{ ... $}}`");
  const std::string_view content = leading_opaque(token.text).content;
  // The span starts at the opener's last character and the text gets one in its place, so columns stay true.
  Span span = token.span;
  if (span.end - span.begin == token.text.size())
    span.begin += static_cast<std::uint32_t>(content.data() - token.text.data() - 1);
  return {first + std::string(content), span};
}

bool Parser::at_definition() const {
  return in_.at("sub") || in_.at("import") || in_.at("C++") || in_.at(Token::Kind::end);
}

/// Skips the statement or definition that began at `start`. It is read again from there to learn which braces are open.
void Parser::recover(std::size_t start) {
  if (diagnostics_.full()) throw ParsingStopped{};
  // Repeats inside one macro use never fill `Diagnostics`.
  if (!at_definition() && ++recoveries_ > 2 * Diagnostics::kDefaultLimit) throw ParsingStopped{};
  const std::size_t error = std::max(in_.position(), start + 1);
  in_.rewind(start);
  int braces = 0;
  while (!in_.at(Token::Kind::end)) {
    if (in_.position() >= error && (at_definition() || (braces == 0 && in_.at("}")))) return;
    const std::string_view text = in_.take().text;
    if (text == "{") ++braces;
    if (text == "}" && braces > 0) --braces;
    const bool continues = in_.at("else") || (text == "}" && in_.at(Token::Kind::symbol) && !in_.at("{"));
    if (in_.position() >= error && braces == 0 && (text == ";" || text == "}") && !continues) return;
  }
}

}  // namespace frag::lang::syntax
