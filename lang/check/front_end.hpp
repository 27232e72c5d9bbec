// The front end as one call: from a file to a checked program.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lang/program/program.hpp"
#include "lang/source/diagnostics.hpp"
#include "lang/source/file_finder.hpp"
#include "lang/source/source.hpp"

namespace frag::lang {

/// What a program's C++ says of its functions.
struct CppFunctions {
  struct Registered {
    std::vector<Passing> parameters;
    std::string place;  ///< `file:line`.
  };

  std::map<std::string, Registered, std::less<>> registered;
  std::map<std::string, std::string, std::less<>> others;  ///< With what each lacks.
};

using Specifications = std::vector<std::shared_ptr<medley::Specification>>;

struct LoadOptions {
  std::vector<std::string> search_folders;                  ///< For `#include` and `use`, after the file's own.
  std::vector<std::pair<std::string, std::string>> macros;  ///< From `-D`.
  bool as_library = false;                                  ///< A file with exports and no `main` is one anyway.
  bool needs_main = true;  ///< Otherwise the file may be a module, whose program cannot be compiled.
  const UnsavedFiles* unsaved = nullptr;
  /// Is asked at most once, and only if the program calls names that it has not imported.
  std::function<CppFunctions(const std::set<std::string>& names, const Specifications&)> ask_cpp;
};

/// In any letter case, as Windows may have saved it.
bool has_extension(std::string_view path, std::string_view extension);
/// Whether the file is in MeDLey. Any other is in .fa.
bool is_specification(std::string_view path);

/// How the error begins for a call that is answered neither by the program nor by `ask_cpp`.
std::string unknown_routine_message(std::string_view name);

/// Preprocesses, parses and checks `file` and what it uses. Empty if an error was reported. The program of a
/// specification starts the instances of its tasks.
std::optional<Program> load_program(std::uint32_t file, const LoadOptions& options, Sources& sources,
                                    Diagnostics& diagnostics);

}  // namespace frag::lang
