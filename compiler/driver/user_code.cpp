#include "compiler/driver/user_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "compiler/driver/make_rules.hpp"

namespace frag::driver {
namespace {

Command list_symbols(const fs::path& binary) {
  Command command = {"nm", "--demangle", "--extern-only", "--defined-only", "--quiet", binary};
  if (binary.extension() != ".o" && binary.extension() != ".a") command.emplace_back("--dynamic");
  return command;
}

/// The native interface needs C++20, so it wins over LuNA's.
std::optional<Dialect> dialect_by_headers(const Attempt& listing) {
  std::optional<Dialect> dialect;
  for (const std::string& header : prerequisites_in(read_file(listing.output))) {
    if (dialect != Dialect::native && dialect_of(header)) dialect = dialect_of(header);
  }
  return dialect;
}

bool has_word(std::string_view text, std::string_view word) {
  const auto continues = [&](std::size_t at) {
    return at < text.size() && (text[at] == '_' || std::isalnum(static_cast<unsigned char>(text[at])) != 0);
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !continues(at - 1)) && !continues(at + word.size())) return true;
  }
  return false;
}

}  // namespace

UserCode::UserCode(const Options& options, const TemporaryFolder& folder, Jobs& jobs)
    : options_(options), folder_(folder), jobs_(jobs) {
  for (const fs::path& library : find_libraries(options_)) in_libraries_.add_registrations(read_file(library));
  in_libraries_.add_registrations(read_file(fragments_library()));
}

void UserCode::start_sources(const std::map<std::string, std::string>& headers, bool with_those_beside) {
  if (!headers.empty()) {
    fs::create_directory(folder_ / "headers");
    header_flags_ = {"-iquote", folder_ / "headers"};
  }
  for (const auto& [name, text] : headers) write_file(folder_ / "headers" / name, text);
  if (has_source_in(Language::fortran, options_)) add_unit(Origin::ours, fortran_interface());
  for (const std::string& source : options_.sources) add_unit(Origin::named, source);
  if (with_those_beside) {
    for (const std::string& source : options_.sources_beside) add_unit(Origin::beside, source);
  }
  choose_dialects();
  for (Unit& unit : units_) {
    if (unit.language != Language::fortran) unit.compiled = &compile(unit, unit.dialect, true);
  }
  compile_fortran_in_order();
  has_started_ = true;
}

void UserCode::start(std::string_view inline_code, const std::map<std::string, std::string>& headers,
                     const Needs& needs) {
  needs_ = needs;
  std::erase_if(needs_.imports, [&](const std::string& name) { return in_libraries_.has(name); });
  if (!has_started_) start_sources(headers, !needs_.imports.empty() || needs_.has_head);
  if (inline_code.empty()) return;
  add_unit(Origin::inline_code, folder_ / "inline.cpp");
  write_file(units_.back().source, inline_code);
  units_.back().compiled = &compile(units_.back(), Dialect::luna, true);
}

Definitions UserCode::survey(const std::set<std::string>& names, const std::map<std::string, std::string>& headers) {
  start_sources(headers, /*with_those_beside=*/true);
  read_objects();
  std::vector<const Unit*> nearest_first;
  for (const Unit& unit : units_) nearest_first.push_back(&unit);
  std::ranges::stable_sort(nearest_first, {},
                           [&](const Unit* unit) { return unit->origin == Origin::beside ? distance(*unit) : 0; });
  Definitions all;
  for (const Unit* unit : nearest_first) all.add(unit->definitions);
  all.add(in_binaries_);
  all.add(in_libraries_);
  const auto may_define_a_name = [&](const Unit& unit) {
    return std::ranges::any_of(
        names, [&](const std::string& name) { return !all.has(name) && has_word(read_file(unit.source), name); });
  };
  if (std::ranges::any_of(units_, [&](const Unit& unit) {
        return !unit.compiled->succeeded && (unit.origin == Origin::named || may_define_a_name(unit));
      }))
    report_compilations(/*all_needed=*/true);
  return all;
}

void UserCode::add_unit(Origin origin, const fs::path& source) {
  // The number tells apart files of one name; the name is for the linker's messages.
  units_.push_back({origin, source, folder_ / fmt::format("{}-{}.o", units_.size(), source.stem().string()),
                    language_of(source).value_or(Language::cpp)});
}

/// A source that includes neither interface is LuNA's unless another is native.
void UserCode::choose_dialects() {
  std::vector<const Attempt*> listings;  // What goes wrong in one, the compilation will report.
  for (const Unit& unit : units_) {
    listings.push_back(unit.language != Language::cpp
                           ? nullptr
                           : &jobs_.attempt(list_headers(options_, header_flags_, unit.source), Products{}));
  }
  jobs_.finish();
  std::vector<std::optional<Dialect>> implied;
  for (const Attempt* listing : listings)
    implied.push_back(listing != nullptr ? dialect_by_headers(*listing) : Dialect::native);
  const Dialect otherwise =
      std::count(implied.begin(), implied.end(), Dialect::native) > 0 ? Dialect::native : Dialect::luna;
  for (std::size_t k = 0; k < units_.size(); ++k) units_[k].dialect = implied[k].value_or(otherwise);
}

const Attempt& UserCode::compile(const Unit& unit, Dialect dialect, bool with_macros) {
  // The signatures of plain functions are read from debugging information, whose costly part they do not need.
  const bool for_signatures =
      unit.origin != Origin::inline_code && unit.origin != Origin::ours && !has_flag(options_, "-g");
  Command extra = header_flags_;
  for (const std::string& macro : options_.macros) {
    if (with_macros) extra.push_back("-D" + macro);
  }
  if (for_signatures) extra.insert(extra.end(), {"-g", "-fno-var-tracking"});
  const Command command = unit.language == Language::c
                              ? compile_c(options_, unit.source, unit.object)
                              : compile_user_code(options_, dialect, extra, unit.source, unit.object);
  const Attempt& attempt = jobs_.attempt(command, Products{rule_file(unit.object), unit.object});
  commands_[&attempt] = command;
  return attempt;
}

/// A file may use the modules of those before it.
void UserCode::compile_fortran_in_order() {
  for (Unit& unit : units_) {
    if (unit.language != Language::fortran) continue;
    unit.compiled = &jobs_.attempt(compile_fortran(options_, unit.source, unit.object));
    jobs_.finish();
    if (!unit.compiled->succeeded) {
      fmt::print(stderr, "{}", unit.compiled->messages);
      throw std::runtime_error(fmt::format("cannot compile `{}`", unit.source.string()));
    }
    if (options_.depfile.empty()) continue;
    // The listing needs the preprocessor, which a few texts do not survive.
    const Attempt& listing = jobs_.attempt(list_fortran_includes(options_, unit.source, unit.object));
    jobs_.finish();
    write_file(rule_file(unit.object), listing.succeeded ? read_file(listing.output) : "none:\n");
  }
}

const Definitions& UserCode::definitions() {
  finish();
  return definitions_;
}

const std::vector<fs::path>& UserCode::objects() {
  finish();
  return objects_;
}

void UserCode::finish() {
  if (std::exchange(finished_, true)) return;
  read_objects();
  take_named();
  choose_beside();
  definitions_.add(in_libraries_);
  report_compilations(!std::ranges::all_of(needs_.imports, [&](const auto& name) { return definitions_.has(name); }));
  jobs_.finish();
}

/// For the code for LuNA that has failed so far. If it fails again, the shorter complaint has the real errors.
void UserCode::retry(Dialect dialect, bool with_macros) {
  std::vector<std::pair<Unit*, const Attempt*>> retries;
  for (Unit& unit : units_) {
    if (unit.compiled->succeeded || unit.is_read || unit.dialect != Dialect::luna) continue;
    retries.emplace_back(&unit, &compile(unit, dialect, with_macros));
  }
  jobs_.finish();
  for (const auto& [unit, again] : retries) {
    if (again->succeeded || again->messages.size() < unit->compiled->messages.size()) unit->compiled = again;
  }
}

/// Waits for the compilations that have been started since the last call, and finds what they define.
void UserCode::read_objects() {
  jobs_.finish();
  // LuNA keeps `-D` from C++, so its programs may have an `N` in both. And their C++ may be newer than LuNA's default.
  if (!options_.macros.empty()) retry(Dialect::luna, false);
  if (!has_flag(options_, "-std=")) retry(Dialect::luna_as_cpp20, true);
  if (!has_flag(options_, "-std=") && !options_.macros.empty()) retry(Dialect::luna_as_cpp20, false);

  std::vector<std::pair<fs::path, Definitions*>> binaries;
  std::vector<CKernel> kernels;
  for (Unit& unit : units_) {
    if (std::exchange(unit.is_read, true) || !unit.compiled->succeeded) continue;
    binaries.emplace_back(unit.object, &unit.definitions);
    if (unit.language == Language::fortran && unit.origin == Origin::named)
      std::ranges::move(kernels_in_fortran(unit.source, unit.object, read_file(unit.compiled->output)),
                        std::back_inserter(kernels));
  }
  if (!std::exchange(has_read_binaries_, true)) {
    for (const std::string& binary : options_.binaries) binaries.emplace_back(binary, &in_binaries_);
  }

  std::vector<fs::path> listings;
  for (const auto& [binary, found] : binaries) {
    listings.push_back(jobs_.start(fmt::format("list the symbols of `{}`", binary.string()), list_symbols(binary)));
    const std::string bytes = read_file(binary);
    found->add_registrations(bytes);
    std::ranges::move(kernels_in_binary(binary, bytes), std::back_inserter(kernels));
  }
  jobs_.finish();
  for (std::size_t k = 0; k < binaries.size(); ++k) {
    binaries[k].second->add_symbols(read_file(listings[k]), binaries[k].first);
  }
  for (Unit& unit : units_) {
    if (unit.language != Language::fortran) continue;
    for (const auto& [name, binary] : std::exchange(unit.definitions.plain, {}))
      unit.definitions.fortran_only.insert(name);
  }
  if (!kernels.empty()) register_kernels(kernels);
}

void UserCode::register_kernels(const std::vector<CKernel>& kernels) {
  add_unit(Origin::ours, folder_ / "registrations.cpp");
  Unit& unit = units_.back();
  write_file(unit.source, registrations_of(kernels));
  unit.dialect = Dialect::native;
  unit.compiled = &compile(unit, unit.dialect, /*with_macros=*/false);
  read_objects();
}

/// Takes in everything but the files beside the program.
void UserCode::take_named() {
  for (const Unit& unit : units_) {
    // LuNA never calls a `main` in the user's files.
    if (unit.definitions.has("main") && (unit.origin == Origin::beside || unit.dialect == Dialect::luna)) {
      jobs_.start(fmt::format("set aside the `main` of `{}`", unit.source.string()),
                  {"objcopy", "--localize-symbol=main", unit.object});
    }
    if (unit.origin == Origin::beside) continue;
    definitions_.add(unit.definitions);
    objects_.push_back(unit.object);
  }
  definitions_.add(in_binaries_);
  jobs_.finish();
}

/// How unlikely a file beside the program is to belong to it.
int UserCode::distance(const Unit& unit) const {
  if (unit.source.stem() == fs::path(options_.program).stem()) return 0;
  return unit.definitions.has("main") || fs::exists(fs::path(unit.source).replace_extension(".fa")) ? 2 : 1;
}

/// The nearest file that defines an import is linked. The others go into an archive, for the linker to take from.
void UserCode::choose_beside() {
  std::vector<Unit*> candidates;
  for (Unit& unit : units_) {
    if (unit.origin == Origin::beside && unit.compiled->succeeded) candidates.push_back(&unit);
  }
  if (candidates.empty()) return;
  std::ranges::stable_sort(candidates, {}, [&](const Unit* unit) { return distance(*unit); });

  for (const std::string& name : needs_.imports) {
    const auto defines = [&](const Unit* unit) { return unit->definitions.has(name); };
    const auto first = std::ranges::find_if(candidates, defines);
    if (first == candidates.end() || definitions_.has(name)) continue;
    const auto second = std::find_if(first + 1, candidates.end(), defines);
    if (second != candidates.end() && distance(**first) == distance(**second)) {
      throw std::runtime_error(fmt::format("both `{}` and `{}` define `{}`; name the program's C++ files",
                                           (*first)->source.string(), (*second)->source.string(), name));
    }
    (*first)->is_chosen = true;
    definitions_.add((*first)->definitions);
    objects_.push_back((*first)->object);
  }

  Command archive = {"ar", "rcs", folder_ / "beside.a"};
  for (const Unit* unit : candidates) {
    definitions_.add({.cpp_only = unit->definitions.cpp_only});
    archive.push_back(unit->object);
  }
  objects_.emplace_back(archive[2]);
  jobs_.start("collect the C++ beside the program", archive);
}

/// Whether a file that does not compile names an import that is taken from a less likely file instead.
bool UserCode::may_be_meant(const Unit& broken) const {
  const std::string text = read_file(broken.source);
  return std::ranges::any_of(units_, [&](const Unit& other) {
    return other.is_chosen && distance(broken) < distance(other) &&
           std::ranges::any_of(needs_.imports, [&](const std::string& name) {
             return other.definitions.has(name) && has_word(text, name);
           });
  });
}

/// `all_needed`: an import is missing, which any file beside the program that does not compile may define.
void UserCode::report_compilations(bool all_needed) const {
  std::string failed;
  for (const Unit& unit : units_) {
    if (!unit.compiled->succeeded && unit.origin == Origin::beside && !all_needed && !may_be_meant(unit)) {
      fmt::print(stderr, "mdl-fragc: warning: `{}` does not compile, and is left out\n", unit.source.string());
      continue;
    }
    fmt::print(stderr, "{}", unit.compiled->messages);
    if (unit.compiled->succeeded || !failed.empty()) continue;
    failed = unit.origin == Origin::inline_code ? fmt::format("the C++ in `{}`", options_.program)
                                                : fmt::format("`{}`", unit.source.string());
  }
  if (!failed.empty()) throw std::runtime_error("cannot compile " + failed);
}

std::string UserCode::show_left_out() const {
  std::string names;
  for (const Unit& unit : units_) {
    if (unit.compiled->succeeded) continue;
    fmt::print(stderr, "{}", unit.compiled->messages);
    names += fmt::format("{}`{}`", names.empty() ? "" : ", ", unit.source.string());
  }
  return names;
}

bool UserCode::never_uses(const fs::path& object, const std::string& parameter) {
  const auto unit = std::ranges::find(units_, object, &Unit::object);
  if (unit == units_.end()) return false;
  if (unit->unused_parameters == nullptr) {
    unit->unused_parameters = &jobs_.attempt(list_unused_parameters(commands_.at(unit->compiled)));
    jobs_.finish();
  }
  std::istringstream lines(unit->unused_parameters->messages);
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with("unused-parameter]") && ('/' + line).find('/' + parameter + ':') != std::string::npos)
      return true;
  }
  return false;
}

std::vector<std::string> UserCode::files_read() const {
  std::vector<std::string> files = options_.binaries;
  std::ranges::copy(find_libraries(options_), std::back_inserter(files));
  for (const Unit& unit : units_) {
    files.push_back(unit.source);
    if (unit.compiled->succeeded) {
      std::ranges::move(prerequisites_in(read_file(rule_file(unit.object))), std::back_inserter(files));
    }
  }
  std::erase_if(files, [&](const std::string& file) { return file.starts_with((folder_ / "").string()); });
  return files;
}

}  // namespace frag::driver
