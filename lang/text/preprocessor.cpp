#include "lang/text/preprocessor.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "lang/source/limits.hpp"
#include "lang/text/macro_text.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang {
namespace {

struct Macro {
  std::optional<std::vector<std::string>> parameters;
  std::string body;
  std::optional<Span> span;       ///< Of its name. None if it came from `-D`.
  std::optional<Span> body_span;  ///< If the body is a part of a file.
};

/// A file, a macro's body or an argument, being read.
struct Input {
  std::string_view text;
  Span origin;  ///< Of the first byte. Outside a file it is the outermost use of a macro.
  Mapping mapping = Mapping::whole;
  const Arguments* arguments = nullptr;
  Input* outer = nullptr;  ///< For a body: where the macro is used.
  std::size_t at = 0;

  [[nodiscard]] std::string_view rest() const { return text.substr(at); }
  [[nodiscard]] Span since(std::size_t start) const {
    const auto begin = static_cast<std::uint32_t>(start);
    if (mapping == Mapping::file) return {origin.file, begin, static_cast<std::uint32_t>(at), origin.via};
    return {origin.file, origin.begin, origin.end, origin.via + (mapping == Mapping::macro ? begin : 0)};
  }
  [[nodiscard]] bool has_parameter(std::string_view name) const {
    return arguments != nullptr && arguments->contains(name);
  }
  [[nodiscard]] const Arguments::value_type* parameter_at(std::size_t position) const {
    return arguments != nullptr ? leading_parameter(text.substr(position), *arguments) : nullptr;
  }
  /// Where the text goes on: after `#define G $F`, the arguments of `$F` follow the use of `$G`.
  Input& onward() { return rest().empty() && outer != nullptr ? outer->onward() : *this; }
  std::string_view take(std::size_t length) { return text.substr(std::exchange(at, at + length), length); }
  std::string_view take_word() { return take(leading_word(rest()).size()); }
  bool accept(std::string_view prefix) { return rest().starts_with(prefix) && !take(prefix.size()).empty(); }
  void skip_blanks() {
    while (accept(" ") || accept("\t") || !take(continuation_length(rest())).empty()) continue;
  }
};

/// An open `#ifdef` or `#ifndef`.
struct Condition {
  Span span;
  bool outer_active = true;
  bool holds = true;
  bool in_else = false;
};

bool is_active(const std::vector<Condition>& open) {
  return open.empty() || (open.back().outer_active && open.back().holds != open.back().in_else);
}

/// Thrown when reading on is pointless.
struct Stop {};

class Preprocessor {
 public:
  Preprocessor(Sources& sources, FileFinder& files, Diagnostics& diagnostics, MacroStyle style)
      : sources_(sources), files_(files), diagnostics_(diagnostics), bare_(style == MacroStyle::bare) {}

  void predefine(const std::string& name, const std::string& body) {
    macros_[name] = std::make_shared<Macro>(Macro{std::nullopt, body});
  }

  void read_file(Span start, Span where, ExpandedText& out) {
    Input input{sources_.text(start.file), start, Mapping::file};
    charge(input.text.size(), where);
    if (input.text.starts_with("#!/")) input.at = std::min(input.text.find('\n'), input.text.size());
    scan(input, where, out);
  }

  [[nodiscard]] bool failed() const { return errors_ > 0; }

  void list_macros(ExpandedText& text) const {
    for (const auto& [name, macro] : macros_) text.add_macro(name);
  }

 private:
  /// Repeats inside one macro use never fill `Diagnostics`, so errors are counted here as well.
  template <typename... Args>
  Diagnostic& error(Diag kind, Span span, fmt::format_string<Args...> format, Args&&... args) {
    if (++errors_ > 2 * Diagnostics::kDefaultLimit) throw Stop{};
    return diagnostics_.error(kind, span, format, std::forward<Args>(args)...);
  }

  void charge(std::size_t bytes, Span where) {
    bytes_read_ += bytes;
    if (bytes_read_ <= kMaxTextBytes) return;
    error(Diag::limit_exceeded, where, "this file comes to more than {} MiB with its macros and included files",
          kMaxTextBytes >> 20);
    throw Stop{};
  }

  void scan(Input input, Span where, ExpandedText& out) {
    if (++depth_ > kMaxExpansionDepth) {
      error(Diag::limit_exceeded, where, "macros and included files nest more than {} deep; does one use itself?",
            kMaxExpansionDepth);
      throw Stop{};
    }
    std::vector<Condition> open;
    while (!input.rest().empty()) {
      if (input.rest().starts_with('#')) {
        directive(input, open, out);
      } else if (is_active(open)) {
        expand_next(input, out);
      } else {
        input.take(std::max<std::size_t>(1, leading_opaque(input.rest()).length));
      }
    }
    if (!open.empty()) error(Diag::unterminated, open.back().span, "this condition has no `#endif`");
    --depth_;
  }

  void expand_next(Input& input, ExpandedText& out) {
    const std::size_t start = input.at;
    const std::string_view rest = input.rest();
    if (const Opaque opaque = take_opaque(input); opaque.kind == Opaque::Kind::comment) {
      if (bare_) out.append(" ", input.since(start), Mapping::whole);
    } else if (opaque.kind != Opaque::Kind::none) {
      if (opaque.missing.empty()) fill_opaque(input, start, out);
    } else if (input.accept("$")) {
      use_macro(input, start, out);
    } else if (!input.take(continuation_length(rest)).empty()) {
      out.append(" ", input.since(start), Mapping::whole);
    } else if (bare_) {
      expand_bare(input, out);
    } else {
      input.take(std::min(rest.find_first_of("#$\"`/\\", 1), rest.size()));
      copy(input, start, out);
    }
  }

  /// Takes one character or one word. The letters in `1e5` are no word.
  void expand_bare(Input& input, ExpandedText& out) {
    const std::size_t start = input.at;
    const std::string_view rest = input.rest();
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_part));
    if (!word.empty() && (macros_.contains(word) || input.has_parameter(word))) {
      use_macro(input, start, out);
    } else {
      input.take(std::max<std::size_t>(1, word.size()));
      copy(input, start, out);
    }
  }

  static void copy(const Input& input, std::size_t start, ExpandedText& out) {
    out.append(input.text.substr(start, input.at - start), input.since(start), input.mapping);
  }

  /// As in LuNA, a macro's arguments go into the strings and C++ blocks of its body. Other macros do not.
  void fill_opaque(const Input& input, std::size_t start, ExpandedText& out) {
    if (bare_ || input.arguments == nullptr) return copy(input, start, out);
    const Span span = input.since(start);
    std::string filled;
    for (std::size_t at = start; at < input.at; ++at) {
      if (const auto* parameter = input.text[at] == '$' ? input.parameter_at(at + 1) : nullptr) {
        charge(parameter->second.size(), span);
        filled += parameter->second;
        at += parameter->first.size();
      } else {
        filled += input.text[at];
      }
    }
    if (filled == input.text.substr(start, input.at - start)) return copy(input, start, out);
    scan({filled, span}, span, out);  // An argument may have brought quotes.
  }

  Opaque take_opaque(Input& input) {
    const std::size_t start = input.at;
    const Opaque opaque = leading_opaque(input.rest());
    input.take(opaque.length);
    if (opaque.missing == kMissingTag) {
      error(Diag::unterminated, input.since(start), "`${{<` must be followed by a terminator of 1 to {} bytes and `}}`",
            kMaxTagLength);
    } else if (!opaque.missing.empty()) {
      const char* what = opaque.kind == Opaque::Kind::comment  ? "comment"
                         : opaque.kind == Opaque::Kind::string ? "string"
                                                               : "C++ block";
      error(Diag::unterminated, input.since(start), "this {} has no closing `{}`", what, opaque.missing);
    } else if (opaque.kind == Opaque::Kind::cpp_block && opaque.content.find("${{") != std::string_view::npos) {
      diagnostics_.warning(Diag::unterminated, input.since(start),
                           "this C++ block holds the start of another; is its `$}}}}` missing?");
    }
    return opaque;
  }

  /// The word after a `$`, and the arguments that are pasted on before it names a macro, as in `$SIZE_$axis`.
  std::string take_macro_name(Input& input) {
    std::string name(input.take_word());
    while (!macros_.contains(name) && input.rest().starts_with('$')) {
      const auto* parameter = input.parameter_at(input.at + 1);
      if (parameter == nullptr) break;
      charge(parameter->second.size(), input.since(input.at));
      name += trim(parameter->second);
      name += input.take(1 + leading_word(input.rest().substr(1)).size()).substr(1 + parameter->first.size());
    }
    return name;
  }

  void use_macro(Input& input, std::size_t start, ExpandedText& out) {
    const std::string_view word = leading_word(input.rest());
    const auto* parameter = input.parameter_at(input.at);
    if (parameter != nullptr && (parameter->first == word || !macros_.contains(word))) {
      input.take(parameter->first.size());
      charge(parameter->second.size() + kUseCost, input.since(start));
      out.append(trim(parameter->second), input.since(start), Mapping::whole);
      return;
    }
    const std::string name = take_macro_name(input);
    const auto found = macros_.find(name);
    if (found == macros_.end()) {
      if (name.empty())
        error(Diag::unknown_macro, input.since(start), "`$` must be followed by the name of a macro");
      else
        error(Diag::unknown_macro, input.since(start), "the macro `{}` is not defined", name);
      return;
    }
    const std::shared_ptr<const Macro> macro = found->second;  // Its own text may `#undef` it.
    Arguments arguments;
    if (macro->parameters && !read_arguments(input.onward(), input.since(start), name, *macro->parameters, arguments))
      return;
    const Span use = input.since(start);
    charge(macro->body.size() + kUseCost, use);
    Input body{macro->body, use, Mapping::whole, &arguments, &input};
    if (macro->body_span) {
      body.origin.via = sources_.add_origin({use, *macro->span, *macro->body_span});
      body.mapping = Mapping::macro;
    }
    scan(body, use, out);
  }

  bool read_arguments(Input& input, Span use, std::string_view name, const std::vector<std::string>& parameters,
                      Arguments& arguments) {
    std::vector<std::string> values;
    input.skip_blanks();
    if (input.accept("(")) {
      do values.push_back(read_argument(input, use));
      while (input.accept(","));
      if (!input.accept(")")) {
        error(Diag::unterminated, use, "the arguments of `${}` have no closing `)`", name);
        return false;
      }
      if (parameters.empty() && values.size() == 1 && trim(values[0]).empty()) values.clear();
    }
    if (values.size() != parameters.size()) {
      error(Diag::macro_arguments, use, "the macro `{}` takes {}, but is given {}", name,
            counted(parameters.size(), "argument"), values.size());
      return false;
    }
    for (std::size_t i = 0; i < values.size(); ++i) arguments.emplace(parameters[i], std::move(values[i]));
    return true;
  }

  std::string read_argument(Input& input, Span use) {
    const std::size_t start = input.at;
    const ArgumentText written = leading_argument(input.rest(), [&](std::string_view before) {
      const auto used = macros_.find(trailing_use(before));
      return bare_ || (used != macros_.end() && used->second->parameters);
    });
    input.take(written.length);
    if (input.rest().empty()) return {};
    charge(written.length, use);
    ExpandedText argument;
    scan({written.text, input.since(start), Mapping::whole, input.arguments}, use, argument);
    if (open_parentheses(argument.text()) > 0) {
      diagnostics_.warning(Diag::luna_grouping, input.since(start),
                           "this macro argument ends inside its parentheses; write `\\,` and `\\)` to continue it");
    }
    return std::string(argument.text());
  }

  void directive(Input& input, std::vector<Condition>& open, ExpandedText& out) {
    const std::size_t start = input.at;
    input.take(input.rest().starts_with("##const") ? 2 : 1);
    input.take_word();
    const std::string_view word = input.text.substr(start, input.at - start);
    const Span span = input.since(start);
    if (word == "#ifdef" || word == "#ifndef") {
      const bool defined = macros_.contains(macro_name(input, word, span));
      open.push_back({span, is_active(open), defined == (word == "#ifdef")});
    } else if (word == "#if" || word == "#elif") {
      error(Diag::bad_directive, span, "there is no `{}`; use `#ifdef` or `#ifndef`", word);
      if (word == "#if") open.push_back({span, false});
    } else if (word == "#else" || word == "#endif") {
      if (open.empty())
        error(Diag::bad_directive, span, "`{}` has no `#ifdef` or `#ifndef` before it", word);
      else if (word == "#endif")
        open.pop_back();
      else if (std::exchange(open.back().in_else, true))
        error(Diag::bad_directive, span, "this is a second `#else`");
    } else if (!is_active(open)) {
      return;
    } else if (word == "#define" || word == "##const") {
      define(input, word, span, out);
    } else if (word == "#undef") {
      const std::string name(macro_name(input, word, span));
      if (!name.empty() && macros_.erase(name) == 0) {
        error(Diag::unknown_macro, input.since(start), "the macro `{}` is not defined", name);
      }
    } else if (word == "#include") {
      include(input, span, out);
    } else {
      copy(input, start, out);
      return;
    }
    out.append(" ", span, Mapping::whole);
  }

  std::string_view macro_name(Input& input, std::string_view word, Span span) {
    input.skip_blanks();
    const std::string_view name = input.take_word();
    if (name.empty()) error(Diag::bad_directive, span, "`{}` needs the name of a macro", word);
    return name;
  }

  void define(Input& input, std::string_view word, Span span, ExpandedText& out) {
    const std::string name(macro_name(input, word, span));
    const Span name_span = input.since(input.at - name.size());
    auto macro = std::make_shared<Macro>();
    macro->span = name_span;
    if (input.accept("(")) macro->parameters = read_parameters(input, name_span);
    read_body(input, *macro);
    if (name.empty()) return;
    if (input.mapping == Mapping::file)
      out.add_definition({name_span, join(span, macro->body_span.value_or(name_span))});
    const auto [earlier, is_new] = macros_.emplace(name, macro);
    if (is_new) return;
    if (const std::optional<Span> first = earlier->second->span) {
      error(Diag::repeated_name, name_span, "the macro `{}` is already defined", name).note(*first, "defined here");
    } else {
      error(Diag::repeated_name, name_span, "the macro `{}` is already defined by `-D`", name);
    }
  }

  std::vector<std::string> read_parameters(Input& input, Span span) {
    std::vector<std::string> parameters;
    input.skip_blanks();
    if (input.accept(")")) return parameters;
    do {
      input.skip_blanks();
      input.accept("$");
      parameters.emplace_back(input.take_word());
      input.skip_blanks();
    } while (!parameters.back().empty() && input.accept(","));
    const std::set<std::string_view> distinct(parameters.begin(), parameters.end());
    if (parameters.back().empty() || distinct.size() != parameters.size() || !input.accept(")")) {
      error(Diag::bad_directive, span, "a macro's parameters are distinct names between `(` and `)`");
    }
    return parameters;
  }

  /// The body keeps its inner comments and continuations, so that a note can point into it.
  void read_body(Input& input, Macro& macro) {
    std::optional<std::size_t> start;
    std::size_t end = 0;
    while (!input.rest().empty() && !input.rest().starts_with('\n')) {
      const std::size_t before = input.at;
      const Opaque::Kind kind = take_opaque(input).kind;
      if (kind == Opaque::Kind::comment) continue;
      if (kind == Opaque::Kind::none) {
        if (!input.take(continuation_length(input.rest())).empty() || is_space(input.take(1)[0])) continue;
      }
      start = start.value_or(before);
      end = input.at;
    }
    if (!start) return;
    macro.body = input.text.substr(*start, end - *start);
    if (input.mapping != Mapping::file) return;
    macro.body_span = input.since(*start);
    macro.body_span->end = static_cast<std::uint32_t>(end);
  }

  void include(Input& input, Span span, ExpandedText& out) {
    input.skip_blanks();
    const std::size_t start = input.at;
    const Opaque name = take_opaque(input);
    if (name.kind != Opaque::Kind::string) {
      error(Diag::bad_directive, span, "`#include` needs a file name in double quotes");
    } else if (name.missing.empty()) {
      charge(kIncludeCost, span);
      const std::optional<std::uint32_t> file = files_.open_include(name.content, input.since(start));
      if (!file) {
        ++errors_;
        throw Stop{};  // Every macro of that file would be reported as unknown.
      }
      out.append(" ", span, Mapping::whole);
      read_file({.file = *file, .via = sources_.add_origin({input.since(start)})}, input.since(start), out);
    }
  }

  /// Charged on top of the text, so that the limit also bounds the time that empty macros and files can take.
  static constexpr std::size_t kUseCost = 16;
  static constexpr std::size_t kIncludeCost = 1024;

  Sources& sources_;
  FileFinder& files_;
  Diagnostics& diagnostics_;
  bool bare_;
  std::map<std::string, std::shared_ptr<const Macro>, std::less<>> macros_;
  std::size_t bytes_read_ = 0;
  std::size_t errors_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<ExpandedText> preprocess(std::uint32_t file,
                                       const std::vector<std::pair<std::string, std::string>>& macros, Sources& sources,
                                       FileFinder& files, Diagnostics& diagnostics, MacroStyle style,
                                       AfterError after_error) {
  Preprocessor preprocessor(sources, files, diagnostics, style);
  for (const auto& [name, body] : macros) preprocessor.predefine(name, body);
  ExpandedText text;
  try {
    preprocessor.read_file({file}, {file}, text);
  } catch (const Stop&) {
    // The error has been counted.
  }
  if (preprocessor.failed() && after_error == AfterError::give_up) return std::nullopt;
  if (style == MacroStyle::dollar) preprocessor.list_macros(text);
  return text;
}

}  // namespace frag::lang
