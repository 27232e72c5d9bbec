#include "compiler/server/cpp_sources.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "compiler/server/raw_text.hpp"
#include "lang/text/scan.hpp"

namespace frag::server {
namespace {

using lang::Passing;

/// The tables of docs/cpp.md and docs/c-and-fortran.md, by the last word of each type's name.
constexpr auto kCppTypes = std::to_array<std::pair<std::string_view, Passing>>({
    {"In", Passing::input},
    {"Out", Passing::output},
    {"InOut", Passing::in_place},
    {"InSet", Passing::input_set},
    {"OutSet", Passing::output_set},
    {"frag_in", Passing::input},
    {"frag_out", Passing::output},
    {"frag_inout", Passing::in_place},
    {"frag_in_set", Passing::input_set},
    {"frag_out_set", Passing::output_set},
    {"Accumulator", Passing::accumulator},
    {"Monotonic", Passing::monotonic},
    {"State", Passing::state},
    {"double", Passing::real},
    {"string", Passing::string},
    {"string_view", Passing::string},
    {"int", Passing::integer},
    {"long", Passing::integer},
    {"short", Passing::integer},
    {"unsigned", Passing::integer},
    {"size_t", Passing::integer},
    {"ptrdiff_t", Passing::integer},
    {"bool", Passing::integer},
    {"int32_t", Passing::integer},
    {"int64_t", Passing::integer},
    {"uint32_t", Passing::integer},
    {"uint64_t", Passing::integer},
});

std::optional<Passing> passing_of(std::string_view parameter) {
  const bool is_pointer = parameter.find('*') != std::string_view::npos;
  while (!parameter.empty()) {
    const std::string_view word = lang::leading_word(parameter);
    parameter.remove_prefix(std::max<std::size_t>(1, word.size()));
    if (word.empty() || word == "const" || word == "maybe_unused" || parameter.starts_with("::")) continue;
    if (word == "char") return is_pointer ? Passing::string : Passing::integer;
    const auto* const known = std::ranges::find(kCppTypes, word, &decltype(kCppTypes)::value_type::first);
    return known == kCppTypes.end() ? std::nullopt : std::optional(known->second);
  }
  return std::nullopt;
}

/// One file, without its comments and strings.
class CppFile {
 public:
  CppFile(std::uint32_t file, std::string_view text) : file_(file), code_(RawText(text).code()) {}

  [[nodiscard]] CppFunctions functions() const {
    CppFunctions found;
    for (std::size_t at = code_.find(kMacro); at != std::string::npos; at = code_.find(kMacro, at + 1)) {
      const std::string_view macro = words_.word_at(at);
      if (!words_.after(macro).starts_with('(')) continue;
      const std::string_view name = lang::leading_word(lang::trim(words_.after(macro).substr(1)));
      if (name.empty() || !words_.after(name).starts_with(')')) continue;
      const lang::Span whole = span_of({macro.begin(), words_.after(name).begin() + 1});
      CppFunction function{span_of(name), whole, whole, !macro.ends_with("_IMPURE")};
      read_definition(name, function);
      found.emplace(name, function);
    }
    return found;
  }

  static constexpr std::string_view kMacro = "FRAG_REGISTER";

 private:
  [[nodiscard]] lang::Span span_of(std::string_view part) const {
    const auto begin = static_cast<std::uint32_t>(words_.offset_of(part));
    return {file_, begin, begin + static_cast<std::uint32_t>(part.size())};
  }

  /// Takes the last `void name(` before the registration, which follows any declaration and any earlier `#if` branch.
  void read_definition(std::string_view name, CppFunction& function) const {
    for (std::size_t at = function.registration.begin;
         at > 0 && (at = code_.rfind(name, at - 1)) != std::string::npos;) {
      const std::string_view word = words_.word_at(at);
      const std::string_view before = words_.before(word);
      if (word != name || !before.ends_with("void") || !words_.after(word).starts_with('(')) continue;
      const std::string_view list = read_parameters(words_.after(word), function);
      function.name = span_of(word);
      function.head = span_of({before.end() - 4, list.end()});
      return;
    }
  }

  /// Returns the list that `text` starts with, and its parentheses.
  static std::string_view read_parameters(std::string_view text, CppFunction& function) {
    std::vector<Passing> all;
    bool is_known = true;
    std::size_t start = 1;
    for (std::size_t at = 1, depth = 0; at < text.size(); ++at) {
      const char c = text[at];
      if (depth > 0 || (c != ',' && c != ')')) {
        if (c == '(' || c == '<') ++depth;
        if ((c == ')' || c == '>') && depth > 0) --depth;
        continue;
      }
      const std::string_view parameter = lang::trim(text.substr(start, at - start));
      if (const std::optional<Passing> passing = passing_of(parameter))
        all.push_back(*passing);
      else if (!parameter.empty() && parameter != "void")
        is_known = false;
      start = at + 1;
      if (c == ',') continue;
      if (is_known) function.parameters = std::move(all);
      break;
    }
    return text.substr(0, start);
  }

  std::uint32_t file_;
  std::string code_;
  RawText words_{code_};
};

}  // namespace

CppFunctions find_cpp_functions(const Workspace& workspace, lang::Sources& sources) {
  const std::filesystem::path program = sources.path(0);
  CppFunctions own;  // The folder may hold other programs, so the file that is named like this one has the last word.
  CppFunctions others;
  for (const std::filesystem::path& folder : workspace.folders_of(sources.path(0))) {
    for (const std::string& path : files_in(folder, {".cpp", ".cc", ".cxx", ".c", ".hpp", ".h"})) {
      std::string text = workspace.text_of(path);
      if (text.find(CppFile::kMacro) == std::string::npos) continue;
      const std::uint32_t file = sources.add(path, std::move(text));
      CppFunctions& all = std::filesystem::path(path).stem() == program.stem() ? own : others;
      for (const auto& [name, function] : CppFile(file, sources.text(file)).functions()) {
        CppFunction& first = all.emplace(name, function).first->second;
        if (first.parameters != function.parameters) first.parameters.reset();
      }
    }
  }
  own.merge(others);
  return own;
}

}  // namespace frag::server
