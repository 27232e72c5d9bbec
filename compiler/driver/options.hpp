// The command line of mdl-fragc.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "lang/source/diagnostics.hpp"

namespace frag::driver {

/// Ends mdl-fragc with exit status 2. Any other exception ends it with 1.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Action : std::uint8_t { build, check, explain, emit_cpp, emit_dot, emit_json, emit_headers, dump };

/// For `--dump-after`: the graph before any pass.
inline constexpr const char* kLowering = "lower";

enum class Language : std::uint8_t { cpp, c, fortran };
/// Of a source, by its extension.
std::optional<Language> language_of(const std::string& path);

struct Options {
  Action action = Action::build;
  std::string dump_after;

  std::string program;                      ///< The .fa or .mdl file.
  std::vector<std::string> sources;         ///< In command-line order, like every list here.
  std::vector<std::string> binaries;        ///< Objects, archives and shared libraries.
  std::vector<std::string> sources_beside;  ///< If no code is named: the .cpp files in the program's folder.
  std::string output;                       ///< Empty for standard output.
  std::string depfile;
  std::string foreign_task;  ///< To build instead of the program.
  bool library = false;
  bool for_c = false;
  bool for_fortran = false;
  bool for_python = false;
  std::string library_name;  ///< From `-o`, for a build,
  bool is_shared = false;    ///< and so is this.

  std::vector<std::string> include_folders;
  std::vector<std::string> macros;  ///< `NAME` or `NAME=TEXT`.
  std::vector<std::string> library_folders;
  std::vector<std::string> libraries;
  std::vector<std::string> cpp_flags;     ///< Passed on as written, to compile and to link.
  std::vector<std::string> linker_flags;  ///< `-Wl,...`.
  std::set<lang::Diag> silenced;          ///< Kinds of warnings.
  bool explains_all = false;
  bool portable = false;
  bool distribute = false;
  bool verify = false;
  bool verbose = false;

  bool run = false;                      ///< The build goes to the cache, which sets `output` and `depfile`.
  std::vector<std::string> build_words;  ///< The command line without the program's arguments.
  std::vector<std::string> run_arguments;
  std::string step_folder;  ///< The cache sets these too: see step_cache.hpp.
  std::chrono::system_clock::time_point start;
};

/// Empty if the command line asked for the help or the version, which has then been printed.
std::optional<Options> parse_options(int argc, const char* const* argv);

bool has_source_in(Language language, const Options& options);

/// Whether some flag for the C++ compiler begins so.
bool has_flag(const Options& options, std::string_view start);

}  // namespace frag::driver
