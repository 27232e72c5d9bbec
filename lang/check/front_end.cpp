// The stages in order: each file is preprocessed, split into tokens and parsed, and then all are checked together.
#include "lang/check/front_end.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include <fmt/ranges.h>

#include "lang/check/checker.hpp"
#include "lang/expand/early_checks.hpp"
#include "lang/medley/parser.hpp"
#include "lang/parse/parser.hpp"
#include "lang/source/file_finder.hpp"
#include "lang/source/limits.hpp"
#include "lang/text/lexer.hpp"
#include "lang/text/preprocessor.hpp"
#include "lang/text/scan.hpp"
#include "lang/text/suggestion.hpp"

namespace frag::lang {
namespace {

/// The names that a file calls, and that neither it nor the language defines.
std::map<std::string_view, Span> undefined_calls(const syntax::File& tree) {
  std::map<std::string_view, Span> calls = tree.called;
  for (const syntax::Routine& routine : tree.routines) calls.erase(routine.name.text);
  std::erase_if(calls, [](const auto& call) { return is_built_in(call.first); });
  return calls;
}

syntax::Routine import_of(const syntax::Identifier& name, const CppFunctions::Registered& function) {
  syntax::Routine routine{.name = name, .symbol = name.text};
  std::vector<std::string_view> forms;
  for (const Passing passing : function.parameters) {
    routine.parameters.push_back({.passing = passing, .name = {{}, name.span}});
    forms.emplace_back(spelling_of(passing));
  }
  routine.registration =
      fmt::format("it is registered at {} as `{}({})`", function.place, name.text, fmt::join(forms, ", "));
  return routine;
}

/// Parses a file and, once each, the modules that it uses.
class Loader {
 public:
  Loader(std::uint32_t root, const LoadOptions& options, Sources& sources, Diagnostics& diagnostics,
         AfterError after_error)
      : options_(options),
        after_error_(after_error),
        sources_(sources),
        diagnostics_(diagnostics),
        files_(root, options.search_folders, options.unsaved, sources, diagnostics) {}

  const Unit& load(std::uint32_t file, std::string prefix) {
    const auto [entry, is_new] = units_.try_emplace(file);
    Unit& unit = entry->second;
    if (!is_new) return unit;
    unit.file = file;
    unit.prefix = std::move(prefix);
    parse(unit);
    open_.push_back(file);
    for (const syntax::Use& use : unit.tree.uses) add_module(unit, use);
    open_.pop_back();
    order_.push_back(&unit);
    return unit;
  }

  /// Every module before its users.
  [[nodiscard]] const std::vector<const Unit*>& order() const { return order_; }

  Units units() && { return std::move(units_); }

  /// Adds the imports that the files have left out.
  void import_registered() {
    std::set<std::string> names;
    for (const Unit* unit : order_) {
      for (const auto& [name, span] : undefined_calls(unit->tree)) names.emplace(name);
    }
    if (names.empty() || !options_.ask_cpp) return;
    // The C++ may include their headers. Their errors are reported when the whole program is checked.
    Diagnostics later(sources_);
    Checker checker(sources_, later, /*as_library=*/false);
    for (const Unit* unit : order_) {
      if (unit->specification && !later.has_errors()) checker.add(*unit);
    }
    if (later.has_errors()) return;
    const CppFunctions cpp = options_.ask_cpp(names, std::move(checker).finish().specifications);
    for (auto& [file, unit] : units_) {
      for (const auto& [name, span] : undefined_calls(unit.tree)) {
        if (const auto found = cpp.registered.find(name); found != cpp.registered.end()) {
          unit.tree.routines.push_back(import_of({name, span}, found->second));
        } else if (const auto other = cpp.others.find(name); other != cpp.others.end()) {
          unit.advice[name] = "; " + other->second;
        } else if (std::string like = suggestion(name, cpp.registered); !like.empty()) {
          unit.advice[name] = std::move(like);
        }
      }
    }
  }

 private:
  void parse(Unit& unit) {
    const bool is_medley = is_specification(sources_.path(unit.file));
    std::optional<ExpandedText> text = preprocess(unit.file, options_.macros, sources_, files_, diagnostics_,
                                                  is_medley ? MacroStyle::bare : MacroStyle::dollar, after_error_);
    if (!text) return;
    unit.text = std::move(*text);
    std::optional<std::vector<Token>> tokens = tokenize(unit.text, unit.file, diagnostics_, after_error_);
    if (!tokens) return;
    if (is_medley) {
      tokens = medley::syntax::adapt_tokens(*tokens);
      unit.specification =
          std::make_shared<medley::syntax::File>(medley::syntax::Parser(*tokens, diagnostics_).parse());
    } else {
      unit.tree = syntax::Parser(*tokens, diagnostics_).parse();
    }
    if (after_error_ == AfterError::go_on) unit.tokens = std::move(*tokens);
  }

  void add_module(Unit& user, const syntax::Use& use) {
    if (diagnostics_.full()) return;
    const std::optional<std::uint32_t> file = files_.open_module(use.path, use.span);
    if (!file) return;
    if (is_specification(use.path)) {
      if (use.alias)
        diagnostics_.error(Diag::syntax, use.alias->span,
                           "a specification takes no `as`: its tasks have their own names");
      user.specifications.emplace_back(&load(*file, "specification."), use.span);
      return;
    }
    const std::string name = use.alias ? std::string(use.alias->text) : std::filesystem::path(use.path).stem().string();
    if (name.empty() || leading_word(name) != name) {
      diagnostics_.error(Diag::syntax, use.span, "`{}` cannot be the name of a module; give it one with `as`", name);
    } else if (std::ranges::count(open_, *file) > 0) {
      diagnostics_.error(Diag::module_cycle, use.span, "modules use each other: {}", cycle(*file));
    } else if (open_.size() > kMaxExpansionDepth) {
      diagnostics_.error(Diag::limit_exceeded, use.span, "modules nest more than {} deep", kMaxExpansionDepth);
    } else if (const Unit* module = &load(*file, name + ".");
               user.modules.emplace(name, module).first->second != module) {
      diagnostics_.error(Diag::repeated_name, use.span, "another module is already named `{}`; rename one with `as`",
                         name);
    }
  }

  [[nodiscard]] std::string cycle(std::uint32_t first) const {
    std::string text;
    for (auto file = std::ranges::find(open_, first); file != open_.end(); ++file) {
      text += fmt::format("`{}` uses ", sources_.path(*file));
    }
    return text + fmt::format("`{}`", sources_.path(first));
  }

  const LoadOptions& options_;
  const AfterError after_error_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  FileFinder files_;
  Units units_;
  std::vector<std::uint32_t> open_;
  std::vector<const Unit*> order_;
};

}  // namespace

bool is_specification(std::string_view path) { return has_extension(path, ".mdl"); }

bool has_extension(std::string_view path, std::string_view extension) {
  return same_word(std::filesystem::path(path).extension().string(), extension);
}

Units parse_despite_errors(std::uint32_t file, const LoadOptions& options, Sources& sources) {
  Diagnostics unread(sources, /*limit=*/1000);  // A full one would stop the parser.
  Loader loader(file, options, sources, unread, AfterError::go_on);
  loader.load(file, "");
  return std::move(loader).units();
}

std::optional<Program> load_program(std::uint32_t file, const LoadOptions& options, Sources& sources,
                                    Diagnostics& diagnostics) {
  Loader loader(file, options, sources, diagnostics, AfterError::give_up);
  loader.load(file, "");
  if (diagnostics.has_errors()) return std::nullopt;  // A tree with holes would draw errors about what is missing.
  loader.import_registered();

  Checker checker(sources, diagnostics, options.as_library, options.needs_main);
  for (const Unit* unit : loader.order()) {
    checker.add(*unit);
    if (unit->specification && diagnostics.has_errors()) return std::nullopt;  // Its users would find it full of holes.
  }
  Program program = std::move(checker).finish();
  if (diagnostics.has_errors()) return std::nullopt;
  if (program.main != Program::kNoMain) add_early_checks(program);
  return program;
}

}  // namespace frag::lang
