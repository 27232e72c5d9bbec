#include "compiler/server/answers.hpp"

#include <vector>

#include <fmt/ranges.h>

#include "compiler/server/check.hpp"

namespace frag::server {

Answers::Answers(const Workspace& workspace, const std::string& key, Point point)
    : workspace_(workspace),
      program_(workspace.program_of(key)),
      file_(program_.number_of(key).value_or(0)),
      cursor_(workspace, program_, file_, workspace.offset_of(key, program_.sources.text(file_), point)) {}

Json Answers::definition() {
  const std::optional<Meaning> meaning = cursor_.meaning();
  if (!meaning) return nullptr;
  lang::Span place = describer_.describe(*meaning).place;
  // From an import itself, the way goes on into the C++.
  if (const lang::Span word = cursor_.word_span(); place.file == word.file && place.begin == word.begin) {
    if (const std::optional<Meaning> cpp = cursor_.implementation_of(*meaning)) place = describer_.describe(*cpp).place;
  }
  return workspace_.location_of(place, program_.sources);
}

Json Answers::completion() {
  Json items = Json::array();
  for (const Meaning& meaning : cursor_.candidates()) {
    const Description description = describer_.describe(meaning);
    // A module's imports are mostly its own business, so they come after its subs.
    const bool is_import = description.signature.starts_with("import ");
    Json& item = items.emplace_back(Json{{"label", meaning.name},
                                         {"kind", description.icon},
                                         {"detail", description.signature},
                                         {"sortText", fmt::format("{:d}{}", is_import, meaning.name)}});
    if (!description.comment.empty()) item["documentation"] = description.comment;
  }
  return items;
}

Json Answers::hover(const std::function<std::string(const std::string&)>& remark, bool in_markdown) {
  std::vector<std::string> parts;
  // Comments are set as code too, since Markdown would make emphasis of `a * b * c`.
  const auto add = [&](std::string_view language, std::string_view text) {
    while (text.ends_with('\n')) text.remove_suffix(1);
    if (text.empty()) return;
    parts.push_back(in_markdown ? fmt::format("```{}\n{}\n```", language, text) : std::string(text));
  };
  std::optional<lang::Span> explained;
  if (const std::optional<Meaning> meaning = cursor_.meaning()) {
    const Description description = describer_.describe(*meaning);
    add(description.language, description.comment + (description.comment.empty() ? "" : "\n") + description.signature);
    explained = description.explained;
  } else if (const lang::Token* const token = cursor_.token()) {
    explained = token->span;  // It may be the keyword of a loop.
  }
  if (explained) add("text", remark(remark_key(*explained, program_.sources)));
  if (parts.empty()) return nullptr;

  const std::string text = fmt::to_string(fmt::join(parts, "\n\n"));
  return {{"contents", {{"kind", in_markdown ? "markdown" : "plaintext"}, {"value", text}}},
          {"range", workspace_.location_of(cursor_.word_span(), program_.sources)["range"]}};
}

}  // namespace frag::server
