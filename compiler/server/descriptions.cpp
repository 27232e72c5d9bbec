#include "compiler/server/descriptions.hpp"

#include <utility>

namespace frag::server {
namespace {

struct Look {
  Icon icon;
  std::string_view keyword;  ///< Which the head lacks, since it may serve several names.
};

Look look_of(lang::syntax::Declared::Kind kind) {
  using enum lang::syntax::Declared::Kind;
  switch (kind) {
    case sub:
    case import:
      return {Icon::function, ""};
    case parameter:
      return {Icon::constant, ""};
    case constant:
      return {Icon::constant, "const "};
    case name:
      return {Icon::variable, "df "};
    case local:
    case counter:
      break;
    case structure:
      return {Icon::structure, ""};
    case task:
      return {Icon::task, ""};
    case variable:
      return {Icon::field, ""};
    case send:
    case receive:
    case collective:
      return {Icon::method, ""};
  }
  return {Icon::variable, ""};
}

/// On one line, with its macros expanded.
std::string head_text(const lang::Unit& unit, lang::syntax::TokenRange head) {
  std::string text;
  const char* end_of_last = nullptr;
  for (std::size_t k = head.begin; k < head.end; ++k) {
    const std::string_view word = unit.tokens[k].text;
    if (word == ";" && k + 1 == head.end) break;
    if (end_of_last != nullptr && end_of_last != word.data()) text += ' ';
    text += word;
    end_of_last = word.data() + word.size();
  }
  return text;
}

std::string either(std::string first, std::string second) {
  return first.empty() ? std::move(second) : std::move(first);
}

}  // namespace

Description Describer::describe(const Meaning& meaning) {
  return std::visit([&](const auto& what) { return of(what); }, meaning.what);
}

const RawText& Describer::text_of(std::uint32_t file) {
  return texts_.try_emplace(file, sources_.text(file)).first->second;
}

Description Describer::of(const Meaning::InOutline& found) {
  using enum lang::syntax::Declared::Kind;
  const auto& [unit, declared] = found;
  const lang::Token& first = unit->tokens[declared->head.begin];
  const lang::Token& own = unit->tokens[declared->token];
  const auto [icon, keyword] = look_of(declared->kind);
  Description result{.place = written_at(own, sources_),
                     .explained = declared->kind == counter ? first.span : own.span,
                     .signature = std::string(keyword) + head_text(*unit, declared->head),
                     .language = unit->specification ? "medley" : "fa",
                     .icon = icon};
  if (declared->kind == local || declared->kind == counter) return result;  // A comment there is about the statement.

  const lang::Span start = written_at(first, sources_);
  const lang::Span end = written_at(unit->tokens[declared->head.end - 1], sources_);
  const std::string above = text_of(start.file).comment_above(start.begin);
  const std::string after = text_of(end.file).comment_after(end.end);
  // A comment above a parameter may head a whole group.
  result.comment = declared->is_routine() || declared->kind == task ? either(above, after) : either(after, above);
  return result;
}

Description Describer::of(const Meaning::File& file) {
  return {.place = {file.number},
          .signature = '"' + lang::canonical_path(sources_.path(file.number)) + '"',
          .comment = text_of(file.number).opening_comment(),
          .icon = Icon::module};
}

Description Describer::of(const Meaning::Macro& macro) {
  const RawText& text = text_of(macro.whole.file);
  return {.place = macro.name,
          .signature = std::string(sources_.text(macro.whole)),
          .comment = either(text.comment_after(macro.whole.end), text.comment_above(macro.whole.begin)),
          .icon = Icon::constant};
}

Description Describer::of(const CppFunction* function) {
  return {.place = function->name,
          .signature = std::string(sources_.text(function->head)),
          .comment = text_of(function->head.file).comment_above(function->head.begin),
          .language = "cpp",
          .icon = Icon::function};
}

}  // namespace frag::server
