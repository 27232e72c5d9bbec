#include "compiler/server/names.hpp"

#include <algorithm>
#include <set>

#include "lang/medley/syntax.hpp"
#include "lang/text/scan.hpp"

namespace frag::server {
namespace {

using lang::syntax::Declared;
using Kind = Declared::Kind;

const std::vector<Declared>& outline_of(const lang::Unit& unit) {
  return unit.specification ? unit.specification->outline : unit.tree.outline;
}

/// The task `N-body` is `N_body` in a .fa program.
bool same_name(std::string_view a, std::string_view b) {
  const auto plain = [](char c) { return c == '-' ? '_' : c; };
  return std::ranges::equal(a, b, {}, plain, plain);
}

/// From the last to the first, since the last definition of a sub holds.
template <class Predicate>
void add_declared(const lang::Unit& unit, std::vector<Meaning>& all, const Predicate& is_wanted) {
  for (auto each = outline_of(unit).rbegin(); each != outline_of(unit).rend(); ++each) {
    if (is_wanted(*each)) all.push_back({each->text, Meaning::InOutline{&unit, &*each}});
  }
}

void add_routines(const lang::Unit& unit, std::vector<Meaning>& all) {
  add_declared(unit, all,
               [&](const Declared& d) { return d.is_routine() && (unit.prefix.empty() || d.text != "main"); });
}

const Declared* declared_of(const Meaning& meaning) {
  const auto* const found = std::get_if<Meaning::InOutline>(&meaning.what);
  return found != nullptr ? found->declared : nullptr;
}

}  // namespace

lang::Span written_at(const lang::Token& token, const lang::Sources& sources) {
  const std::optional<lang::Sources::Origin> origin = sources.origin(token.span);
  if (!origin || origin->name.end == 0) return token.span;
  lang::Span span = origin->text;
  span.end += static_cast<std::uint32_t>(token.text.size());
  return sources.text(span) == token.text ? span : token.span;
}

Cursor::Cursor(const Workspace& workspace, Parsed& program, std::uint32_t file, std::uint32_t offset)
    : workspace_(workspace),
      program_(program),
      file_(file),
      offset_(offset),
      text_(program.sources.text(file)),
      word_(text_.word_at(offset)) {
  // An included file is a part of the unit that has read it first.
  while (!program.units.contains(file))
    file = std::ranges::find(program.sources.links(), file, &lang::Sources::Link::file)->name.file;
  unit_ = &program.units.at(file);
  find_token();
}

lang::Span Cursor::word_span() const {
  const auto begin = static_cast<std::uint32_t>(text_.offset_of(word_));
  return {file_, begin, begin + static_cast<std::uint32_t>(word_.size())};
}

void Cursor::find_token() {
  const std::vector<lang::Token>& tokens = unit_->tokens;
  const std::uint32_t begin = word_span().begin;
  for (std::size_t k = 0; k + 1 < tokens.size(); ++k) {
    // A macro's argument has the span of the whole use.
    const lang::Span span = tokens[k].text == word_ ? written_at(tokens[k], program_.sources) : lang::Span{};
    is_on_token_ = span.file == file_ && span.begin <= begin && begin < span.end;
    const bool is_before = tokens[k].span.file == file_ && tokens[k].span.end <= offset_;
    if (is_on_token_ || is_before) token_ = k;
    if (is_on_token_) return;
    if (is_before && (tokens[k].text == ";" || tokens[k].text == "}")) ++token_;  // That statement is over.
  }
}

/// Where only a task's variable or operation can stand: `task.f(word: ...)` and `task.{word, ...}`.
std::string_view Cursor::task_of_exchange() const {
  const std::vector<lang::Token>& tokens = unit_->tokens;
  const std::string_view before = text_.before(word_);
  if (unit_->specifications.empty() || token_ >= tokens.size() ||
      !(before.ends_with('(') || before.ends_with('{') || before.ends_with(',')))
    return {};
  std::string_view task;
  for (std::size_t k = token_; k > 0 && tokens[k - 1].text != ";" && tokens[k - 1].text != "sub"; --k) {
    if (tokens[k - 1].text != ".") continue;
    std::size_t name = k - 1;
    while (name > 3 && tokens[name - 1].text == "]") name -= 3;
    if (name > 0) task = tokens[name - 1].text;
  }
  return task;
}

/// The variables, or else the operations, of a task or of all tasks.
void Cursor::add_members(std::string_view task, bool variables, std::vector<Meaning>& all) const {
  for (const auto& [unit, span] : unit_->specifications) {
    for (const Kind kind : {Kind::variable, Kind::send, Kind::receive, Kind::collective}) {
      if ((kind == Kind::variable) != variables) continue;
      add_declared(*unit, all, [&](const Declared& d) {
        return d.kind == kind && (task.empty() ? !d.task.empty() : same_name(d.task, task));
      });
    }
  }
}

/// For `matches`: those of the receive's peer, or else of its own task, and then all others.
void Cursor::add_sends(std::vector<Meaning>& all) const {
  const std::vector<lang::Token>& tokens = unit_->tokens;
  for (std::size_t k = std::min(token_, tokens.size()); k > 0 && tokens[k - 1].text != ";"; --k) {
    if (k == tokens.size() || !lang::same_word(tokens[k - 1].text, "from")) continue;
    add_declared(*unit_, all, [&](const Declared& d) { return d.kind == Kind::send && d.task == tokens[k].text; });
  }
  add_declared(*unit_, all, [&](const Declared& d) { return d.kind == Kind::send && d.holds_at(token_); });
  add_declared(*unit_, all, [&](const Declared& d) { return d.kind == Kind::send; });
}

void Cursor::add_macros(std::vector<Meaning>& all) const {
  // The last one above the cursor, or else the first: a macro's body may use a later macro.
  const std::size_t first = all.size();
  for (const Meaning::Macro& macro : unit_->text.definitions()) {
    const bool is_above = macro.name.file == file_ && macro.name.begin <= offset_;
    all.insert(is_above ? all.begin() + static_cast<std::ptrdiff_t>(first) : all.end(),
               {program_.sources.text(macro.name), macro});
  }
}

void Cursor::add_visible(std::vector<Meaning>& all) const {
  const auto first = static_cast<std::ptrdiff_t>(all.size());
  add_declared(*unit_, all, [&](const Declared& d) { return !d.is_routine() && d.holds_at(token_); });
  const auto innermost = [](const Meaning& each) {
    return std::pair(declared_of(each)->scope.begin, declared_of(each)->kind == Kind::variable);
  };
  std::ranges::stable_sort(all.begin() + first, all.end(), std::greater(), innermost);
  for (const auto& [unit, span] : unit_->specifications) {
    add_declared(*unit, all, [](const Declared& d) {
      return d.kind == Kind::parameter || d.kind == Kind::constant || d.kind == Kind::task;
    });
  }
}

void Cursor::add_modules(std::vector<Meaning>& all) const {
  for (const auto& [name, unit] : unit_->modules) all.push_back({name, Meaning::File{unit->file}});
}

void Cursor::add_in_order(std::vector<Meaning>& all) const {
  const std::string_view before = text_.before(word_);
  const std::string_view after = text_.after(word_);
  const bool names_variable = after.starts_with(':') || after.starts_with("[]");  // In an exchange.
  const auto follows = [&](std::string_view word) {
    return !before.empty() && lang::same_word(text_.word_at(text_.offset_of(before) + before.size()), word);
  };
  if (before.ends_with('$') || follows("define") || follows("undef") || follows("ifdef") || follows("ifndef"))
    return add_macros(all);
  if (const std::string_view qualifier = text_.qualifier_of(word_); !qualifier.empty()) {
    const auto module = unit_->modules.find(std::string(qualifier));
    if (module != unit_->modules.end()) return add_routines(*module->second, all);
    return add_members(qualifier, /*variables=*/names_variable, all);
  }
  if (unit_->specification) {
    add_macros(all);
    return follows("matches") ? add_sends(all) : add_visible(all);
  }

  // A data fragment may share its name with a sub, a module or a task's variable, so what follows it decides.
  const std::string_view task = task_of_exchange();
  if (!task.empty() && (names_variable || before.ends_with('{'))) add_members(task, names_variable, all);
  if (!task.empty() && names_variable) add_members({}, /*variables=*/true, all);  // Those of its peers.
  if (after.starts_with('(')) add_routines(*unit_, all);
  if (after.starts_with('.') && !after.starts_with("..")) add_modules(all);
  add_visible(all);
  add_routines(*unit_, all);
  add_modules(all);
  if (task.empty()) return;
  add_members(task, /*variables=*/true, all);
  add_members(task, /*variables=*/false, all);
}

bool Cursor::may_be_cpp() const { return text_.qualifier_of(word_).empty() && !text_.before(word_).ends_with('$'); }

const CppFunctions& Cursor::cpp_functions() {
  if (!cpp_) cpp_ = find_cpp_functions(workspace_, program_.sources);
  return *cpp_;
}

std::optional<Meaning> Cursor::declaration_here() const {
  std::vector<Meaning> found;
  add_declared(*unit_, found, [&](const Declared& d) { return is_on_token_ && d.token == token_; });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<Meaning> Cursor::meaning() {
  for (const auto& [name, file] : program_.sources.links()) {
    if (name.file == file_ && name.begin <= offset_ && offset_ < name.end && name.begin < name.end &&
        program_.sources.text(name).starts_with('"'))
      return Meaning{program_.sources.text(name), Meaning::File{file}};
  }
  if (word_.empty() || text_.is_opaque(offset_)) return std::nullopt;
  if (std::optional<Meaning> own = declaration_here()) return own;

  std::vector<Meaning> all;
  add_in_order(all);
  // In a specification, a hyphen may be a part of the name.
  const std::string_view rest = program_.sources.text(file_).substr(word_span().begin);
  const auto found = std::ranges::find_if(all, [&](const Meaning& each) {
    return same_name(each.name, word_) ||
           (each.name.find('-') != std::string_view::npos && rest.starts_with(each.name));
  });
  // The call of a left-out import does not mean a data fragment of the same name.
  const bool is_call = text_.after(word_).starts_with('(') && may_be_cpp() && !unit_->specification;
  if (found != all.end() && (!is_call || (declared_of(*found) != nullptr && declared_of(*found)->is_routine())))
    return *found;
  if (!may_be_cpp() || (is_on_token_ && token()->kind == lang::Token::Kind::keyword)) return std::nullopt;
  const auto function = cpp_functions().find(word_);
  if (function == cpp_functions().end()) return std::nullopt;
  return Meaning{function->first, &function->second};
}

std::vector<Meaning> Cursor::candidates() {
  std::vector<Meaning> all;
  const bool is_in_number =
      word_.empty() && offset_ > 0 && lang::is_word_part(program_.sources.text(file_)[offset_ - 1]);
  const bool follows_point = word_.empty() && text_.before(word_).ends_with('.') && text_.qualifier_of(word_).empty();
  if (text_.is_opaque(offset_) || is_in_number || follows_point) return all;
  add_in_order(all);
  if (may_be_cpp() && !unit_->specification) {
    for (const auto& [name, function] : cpp_functions()) all.push_back({name, &function});
  }
  std::set<std::string_view> seen;
  std::erase_if(all, [&](const Meaning& each) { return !seen.insert(each.name).second; });
  return all;
}

std::optional<Meaning> Cursor::implementation_of(const Meaning& import) {
  const Declared* const declared = declared_of(import);
  if (declared == nullptr || declared->kind != Kind::import) return std::nullopt;
  const lang::Unit& unit = *std::get<Meaning::InOutline>(import.what).unit;
  const auto function = cpp_functions().find(unit.tokens[declared->head.begin + 1].text);
  if (function == cpp_functions().end()) return std::nullopt;
  return Meaning{function->first, &function->second};
}

}  // namespace frag::server
