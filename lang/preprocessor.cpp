#include "lang/preprocessor.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "lang/limits.hpp"
#include "lang/scan.hpp"

namespace frag::lang {
namespace {

struct Macro {
  std::optional<std::vector<std::string>> parameters;
  std::string body;
  std::optional<Span> span;  ///< None if it came from `-D`.
};

using Arguments = std::map<std::string_view, std::string>;

/// A file or a macro's body, being read.
struct Input {
  std::string_view text;
  std::uint32_t file = 0;
  std::optional<Span> use;  ///< For a body: the outermost use, where all of its text is said to be.
  const Arguments* arguments = nullptr;
  std::size_t at = 0;

  [[nodiscard]] std::string_view rest() const { return text.substr(at); }
  [[nodiscard]] Span since(std::size_t start) const {
    return use.value_or(Span{file, static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(at)});
  }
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
  Preprocessor(const Sources& sources, FileFinder& files, Diagnostics& diagnostics, MacroStyle style)
      : sources_(sources), files_(files), diagnostics_(diagnostics), bare_(style == MacroStyle::bare) {}

  void predefine(const std::string& name, const std::string& body) {
    macros_[name] = std::make_shared<Macro>(Macro{std::nullopt, body, std::nullopt});
  }

  void read_file(std::uint32_t file, Span where, ExpandedText& out) {
    Input input{sources_.text(file), file};
    charge(input.text.size(), where);
    if (input.text.starts_with("#!/")) input.at = std::min(input.text.find('\n'), input.text.size());
    scan(input, where, false, out);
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

  /// Expands `input` to its end or, for a macro's argument, to the first `,` or `)`.
  void scan(Input& input, Span where, bool is_argument, ExpandedText& out) {
    if (++depth_ > kMaxExpansionDepth) {
      error(Diag::limit_exceeded, where, "macros and included files nest more than {} deep; does one use itself?",
            kMaxExpansionDepth);
      throw Stop{};
    }
    std::vector<Condition> open;
    int parentheses = 0;
    while (!input.rest().empty()) {
      const char first = input.rest().front();
      if (is_argument && open.empty() && parentheses == 0 && (first == ',' || first == ')')) break;
      if (bare_) parentheses += static_cast<int>(first == '(') - static_cast<int>(first == ')');
      if (first == '#') {
        directive(input, open, out);
      } else if (is_active(open)) {
        expand_next(input, is_argument, out);
      } else {
        input.take(std::max<std::size_t>(1, leading_opaque(input.rest()).length));
      }
    }
    if (!open.empty()) error(Diag::unterminated, open.back().span, "this condition has no `#endif`");
    --depth_;
  }

  void expand_next(Input& input, bool is_argument, ExpandedText& out) {
    const std::size_t start = input.at;
    const std::string_view rest = input.rest();
    if (const Opaque opaque = take_opaque(input); opaque.kind == Opaque::Kind::comment) {
      out.append(" ", input.since(start), false);
    } else if (opaque.kind != Opaque::Kind::none) {
      copy(input, start, out);
    } else if (input.accept("$")) {
      use_macro(input, start, out);
    } else if (!input.take(continuation_length(rest)).empty()) {
      out.append(" ", input.since(start), false);
    } else if (is_argument && (input.accept("\\,") || input.accept("\\(") || input.accept("\\)"))) {
      copy(input, start + 1, out);
    } else if (bare_) {
      expand_bare(input, out);
    } else {
      input.take(std::min(rest.find_first_of("#$\"`/\\,)", 1), rest.size()));
      copy(input, start, out);
    }
  }

  /// Takes one character or one word. The letters in `1e5` are no word.
  void expand_bare(Input& input, ExpandedText& out) {
    const std::size_t start = input.at;
    const std::string_view rest = input.rest();
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_part));
    if (!word.empty() && (macros_.contains(word) || (input.arguments != nullptr && input.arguments->contains(word)))) {
      use_macro(input, start, out);
    } else {
      input.take(std::max<std::size_t>(1, word.size()));
      copy(input, start, out);
    }
  }

  static void copy(const Input& input, std::size_t start, ExpandedText& out) {
    out.append(input.text.substr(start, input.at - start), input.since(start), !input.use);
  }

  Opaque take_opaque(Input& input) {
    const std::size_t start = input.at;
    const Opaque opaque = leading_opaque(input.rest());
    input.take(opaque.length);
    if (!opaque.missing.empty()) {
      const char* what = opaque.kind == Opaque::Kind::comment  ? "comment"
                         : opaque.kind == Opaque::Kind::string ? "string"
                                                               : "C++ block";
      error(Diag::unterminated, input.since(start), "this {} has no closing `{}`", what, opaque.missing);
    }
    return opaque;
  }

  void use_macro(Input& input, std::size_t start, ExpandedText& out) {
    const std::string_view name = input.take_word();
    if (input.arguments != nullptr && input.arguments->contains(name)) {
      const std::string& argument = input.arguments->at(name);
      charge(argument.size(), input.since(start));
      out.append(argument, input.since(start), false);
      return;
    }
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
    if (macro->parameters && !read_arguments(input, start, name, *macro->parameters, arguments)) return;
    const Span use = input.since(start);
    charge(macro->body.size() + kUseCost, use);
    Input body{macro->body, use.file, use, &arguments};
    scan(body, use, false, out);
  }

  bool read_arguments(Input& input, std::size_t start, std::string_view name,
                      const std::vector<std::string>& parameters, Arguments& arguments) {
    const Span use = input.since(start);
    std::vector<std::string> values;
    input.skip_blanks();
    if (input.accept("(")) {
      do values.push_back(read_argument(input, use));
      while (input.accept(","));
      if (!input.accept(")")) {
        error(Diag::unterminated, use, "the arguments of `${}` have no closing `)`", name);
        return false;
      }
      if (parameters.empty() && values.size() == 1 && values[0].empty()) values.clear();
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
    ExpandedText argument;
    scan(input, use, true, argument);
    const std::string_view text = trim(argument.text());
    if (open_parentheses(text) > 0) {
      diagnostics_.warning(Diag::luna_grouping, input.since(start),
                           "this macro argument ends inside its parentheses; write `\\,` and `\\)` to continue it");
    }
    return std::string(text);
  }

  static int open_parentheses(std::string_view text) {
    int open = 0;
    for (; !text.empty(); text.remove_prefix(std::max<std::size_t>(1, leading_opaque(text).length))) {
      open += static_cast<int>(text.front() == '(') - static_cast<int>(text.front() == ')');
    }
    return open;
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
      define(input, word, span);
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
    out.append(" ", span, false);
  }

  std::string_view macro_name(Input& input, std::string_view word, Span span) {
    input.skip_blanks();
    const std::string_view name = input.take_word();
    if (name.empty()) error(Diag::bad_directive, span, "`{}` needs the name of a macro", word);
    return name;
  }

  void define(Input& input, std::string_view word, Span span) {
    const std::string name(macro_name(input, word, span));
    const Span name_span = input.since(input.at - name.size());
    auto macro = std::make_shared<Macro>();
    macro->span = name_span;
    if (input.accept("(")) macro->parameters = read_parameters(input, name_span);
    macro->body = read_body(input);
    if (name.empty()) return;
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

  std::string read_body(Input& input) {
    std::string body;
    while (!input.rest().empty() && !input.rest().starts_with('\n')) {
      const std::string_view rest = input.rest();
      if (const Opaque opaque = take_opaque(input); opaque.kind != Opaque::Kind::none) {
        body += opaque.kind == Opaque::Kind::comment ? " " : rest.substr(0, opaque.length);
      } else {
        body += input.take(continuation_length(rest)).empty() ? input.take(1) : "\n";
      }
    }
    return std::string(trim(body));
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
      if (!file) throw Stop{};  // Every macro of that file would be reported as unknown.
      out.append(" ", span, false);
      read_file(*file, input.since(start), out);
    }
  }

  /// Charged on top of the text, so that the limit also bounds the time that empty macros and files can take.
  static constexpr std::size_t kUseCost = 8;
  static constexpr std::size_t kIncludeCost = 1024;

  const Sources& sources_;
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
                                       const std::vector<std::pair<std::string, std::string>>& macros,
                                       const Sources& sources, FileFinder& files, Diagnostics& diagnostics,
                                       MacroStyle style) {
  Preprocessor preprocessor(sources, files, diagnostics, style);
  for (const auto& [name, body] : macros) preprocessor.predefine(name, body);
  ExpandedText text;
  try {
    preprocessor.read_file(file, {file, 0, 0}, text);
  } catch (const Stop&) {
    return std::nullopt;
  }
  if (preprocessor.failed()) return std::nullopt;
  if (style == MacroStyle::dollar) preprocessor.list_macros(text);
  return text;
}

}  // namespace frag::lang
