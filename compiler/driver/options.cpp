#include "compiler/driver/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>

#include "compiler/driver/files.hpp"
#include "compiler/driver/library_files.hpp"
#include "compiler/passes/passes.hpp"
#include "configuration.hpp"
#include "lang/check/front_end.hpp"

namespace frag::driver {
namespace {

constexpr const char* kFooter = R"(Warnings:
  -Wno-KIND   Hide those that end in [KIND]
  -w          Hide all, those of the C++ compiler too

Passed on to the C++ compiler and the linker as written:
  -g  -O...  -f...  -m...  -W...  -Wl,...  -std=...  -pthread

Environment:
  CXX    The C++ compiler, with any arguments of its own.
  CC     Likewise for C.
  FC     Likewise for Fortran; it must be gfortran.

Examples:
  mdl-fragc heat.fa kernels.cpp -o heat
  mdl-fragc --run heat.fa 1000 --threads 2
  mdl-fragc --explain heat.fa
  mdl-fragc --library solver.fa kernels.cpp -o libsolver.a
  mdl-fragc --python solver.fa kernels.f90 -o solver.so
  mdl-fragc node.mdl main.cpp -o app)";

constexpr std::array<std::string_view, 7> kPassedOn = {"-g", "-O", "-f", "-m", "-W", "-std=", "-pthread"};

constexpr auto kLunaOptions = std::to_array<std::string_view>(
    {"-b", "-c", "-q", "-t", "-u", "--build-dir", "--compile-only", "--cpp-dir", "--cpp-source", "--disable-warning",
     "--luna-home", "--no-cleanup", "--output-file", "--quiet", "--worker-threads-count"});

void add_flag(const std::string& flag, Options& options) {
  const std::span<const std::string_view> kinds = lang::kind_names();
  const auto kind =
      std::ranges::find_if(kinds, [&](std::string_view name) { return flag == fmt::format("-Wno-{}", name); });
  if (kind != kinds.end()) {
    options.silenced.insert(static_cast<lang::Diag>(kind - kinds.begin()));
  } else if (flag == "-O") {
    options.cpp_flags.emplace_back("-O3");  // It is LuNA's word for its default, and not for less.
  } else if (flag == "-w") {
    for (std::size_t each = 0; each < kinds.size(); ++each) options.silenced.insert(static_cast<lang::Diag>(each));
    options.cpp_flags.push_back(flag);
  } else if (flag.starts_with("-Wl,")) {
    options.linker_flags.push_back(flag);
  } else if (std::ranges::any_of(kPassedOn, [&](std::string_view start) { return flag.starts_with(start); })) {
    options.cpp_flags.push_back(flag);
  } else {
    const bool is_lunas = std::ranges::count(kLunaOptions, std::string_view(flag).substr(0, flag.find('='))) > 0;
    throw UsageError(fmt::format("unknown option `{}`{}", flag,
                                 is_lunas ? "; it is LuNA's, and docs/luna.md says what replaces it" : ""));
  }
}

bool is_binary(const std::filesystem::path& path) {
  return path.extension() == ".o" || path.extension() == ".a" || path.extension() == ".so" ||
         path.filename().string().find(".so.") != std::string::npos;
}

/// A program without an extension starts with `#!`.
bool is_script(const std::filesystem::path& path) {
  std::array<char, 2> start{};
  return std::filesystem::is_regular_file(path) && std::ifstream(path).read(start.data(), start.size()) &&
         start == std::array{'#', '!'};
}

void add_input(std::string path, Options& options, std::vector<std::string>& specifications) {
  if (path.starts_with('@')) path.insert(0, "./");  // Or the C++ compiler would read options from it.
  const std::filesystem::path name = std::filesystem::path(path).filename();
  if (language_of(name)) {
    options.sources.push_back(path);
  } else if (is_binary(name)) {
    options.binaries.push_back(path);
  } else if (lang::is_specification(path)) {
    specifications.push_back(path);
  } else if (!lang::has_extension(path, ".fa") && !is_script(path)) {
    throw UsageError(fmt::format("`{}` is not a .fa, .mdl, .cpp, .cc, .cxx, .c, .f90, .o, .a or .so file{}", path,
                                 name.has_extension() ? "" : "; to run a program with arguments, put --run before it"));
  } else if (options.program.empty()) {
    options.program = path;
  } else {
    throw UsageError(
        fmt::format("a program has one .fa file, but both `{}` and `{}` were given; `use` brings in others",
                    options.program, path));
  }
}

/// Beside a .fa file, a specification only says where `use` finds it.
void add_specifications(const std::vector<std::string>& specifications, Options& options) {
  if (options.program.empty() && specifications.size() == 1) {
    options.program = specifications.front();
    return;
  }
  if (options.program.empty() || lang::is_specification(options.program)) {
    if (specifications.empty() && !options.program.empty()) return;
    throw UsageError(specifications.empty() ? "no .fa or .mdl file was given"
                                            : "a program has one .mdl file; `#include` brings in others");
  }
  for (const std::string& path : specifications) {
    require_readable(path);
    options.include_folders.push_back(std::filesystem::absolute(path).parent_path());
  }
}

/// The words for mdl-fragc itself. Once both `--run` and the program have been seen, the rest are the program's. The
/// program is taken out too, since as a script it may have any name.
std::vector<std::string> take_run_words(const CLI::App& app, std::vector<std::string> words, Options& options) {
  options.build_words = words;
  bool run = false;
  auto program = words.end();
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with('-')) {
      run = run || *word == "--run";
      const CLI::Option* option = app.get_option_no_throw(*word);
      if (option != nullptr && option->get_items_expected_min() > 0 && word + 1 != words.end()) ++word;
    } else if (program == words.end() && !language_of(*word) && !is_binary(*word)) {
      program = word;
    }
    if (!run || program == words.end()) continue;
    options.program = *program;
    options.run_arguments.assign(word + 1, words.end());
    options.build_words.assign(words.begin(), word + 1);
    words.erase(word + 1, words.end());
    words.erase(program);
    break;
  }
  return words;
}

/// Hidden files are editors' locks and archivers' notes. A folder that cannot be listed has no files.
std::vector<std::string> sources_beside(const std::filesystem::path& program) {
  const std::filesystem::path folder = program.has_parent_path() ? program.parent_path() : ".";
  std::vector<std::string> sources;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".cpp" && !hidden && entry.is_regular_file(error)) sources.push_back(entry.path());
  }
  std::ranges::sort(sources);
  return sources;
}

std::vector<std::string> dump_points() {
  std::vector<std::string> points = {kLowering};
  for (const std::string_view pass : compiler::pass_names()) points.emplace_back(pass);
  return points;
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  bool check = false;
  bool explain = false;
  bool no_auto_sources = false;
  std::string format;

  CLI::App app(
      "Compiles a fragmented program and its C++ into an executable or a library.\n\n"
      "Inputs: one .fa or .mdl file, and any number of .cpp, .cc, .cxx, .c, .f90, .o, .a and .so files.\n"
      "With none of those, the .cpp files beside the program are used.\n",
      "mdl-fragc");
  app.formatter_fn([](const CLI::App* self, const std::string&, CLI::AppFormatMode mode) {
    return CLI::Formatter().make_help(self, "mdl-fragc INPUT...", mode);
  });
  app.footer(kFooter);
  app.allow_extras();  // The inputs, and the flags that are passed on.
  app.set_version_flag("--version", fmt::format("mdl-fragc {}", configuration::kVersion));

  const CLI::Validator not_empty([](const std::string& text) { return text.empty() ? "the value is empty" : ""; }, "");
  const auto add = [&](const char* name, auto& value, const char* value_name, const char* help) {
    return app.add_option(name, value, help)->option_text(value_name)->allow_extra_args(false)->check(not_empty);
  };
  add("-o", options.output, "FILE", "Where the result goes (default: a.out, or standard output for text)");
  add("-I", options.include_folders, "FOLDER", "Search it for `#include` and `use`, in .fa and C++");
  add("-D", options.macros, "NAME[=TEXT]", "Define a macro, in .fa, .mdl and C++");
  add("-L", options.library_folders, "FOLDER", "Search it for libraries");
  add("-l", options.libraries, "NAME", "Link with a library");
  app.add_flag("--run", options.run, "Build, with a cache, and run; the words after the program are its arguments");
  add("--foreign", options.foreign_task, "TASK", "Build this foreign task of a .mdl file, and not the program");
  app.add_flag("--library", options.library,
               "Build the exported subs into -o libNAME.a or libNAME.so, with NAME.hpp beside it");
  app.add_flag("--c", options.for_c, "Likewise, and write NAME.h for hosts in C");
  app.add_flag("--fortran", options.for_fortran, "Likewise, and write NAME.f90 for hosts in Fortran");
  app.add_flag("--python", options.for_python, "Build them into the Python module -o NAME.so, with NAME.pyi beside it");
  app.add_flag("--distribute", options.distribute, "Take extern \"C\" and inline functions with outputs to be pure");
  app.add_flag("--no-auto-sources", no_auto_sources, "Do not use the .cpp files beside the program unless named");
  app.add_flag("--portable", options.portable, "Do not optimise for this machine's processor");
  app.add_flag("--check", check, "Only report errors and warnings");
  app.add_flag("--explain", explain, "Say what costs more than it seems, and in short where the work runs");
  app.add_flag("--explain-all", options.explains_all, "Likewise, with what happens to each loop and name");
  add("--emit", format, "cpp|dot|json|headers",
      "Write the control program, the graph, or into the folder -o the headers of MeDLey tasks")
      ->check(CLI::IsMember({"cpp", "dot", "json", "headers"}));
  add("--dump-after", options.dump_after, "PASS", "Write the graph form after a pass, or after `lower`")
      ->check(CLI::IsMember(dump_points()));
  app.add_flag("--verify", options.verify, "Check the graph form after each pass, to find a fault of the compiler");
  add("--depfile", options.depfile, "FILE", "Write a make rule that lists every file that the build read");
  app.add_flag("--verbose", options.verbose, "Show each command that is run");

  const std::vector<std::string> words = take_run_words(app, {argv + std::min(argc, 1), argv + argc}, options);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));  // It takes them reversed.
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print_output(text.str());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  std::vector<std::string> specifications;
  for (const std::string& word : app.remaining()) {
    if (word.starts_with('-')) {
      add_flag(word, options);
    } else {
      add_input(word, options, specifications);
    }
  }
  add_specifications(specifications, options);

  explain |= options.explains_all;
  if (std::ranges::count(std::array{check, explain, !format.empty(), !options.dump_after.empty()}, true) > 1) {
    throw UsageError("give only one of --check, --explain, --emit and --dump-after");
  }
  if (check) options.action = Action::check;
  if (explain) options.action = Action::explain;
  if (!options.dump_after.empty()) options.action = Action::dump;
  if (format == "cpp") options.action = Action::emit_cpp;
  if (format == "dot") options.action = Action::emit_dot;
  if (format == "json") options.action = Action::emit_json;
  if (format == "headers") options.action = Action::emit_headers;

  if (format == "headers" && options.output.empty()) throw UsageError("--emit=headers needs -o FOLDER");
  if (options.action == Action::check && !options.output.empty()) throw UsageError("--check writes nothing to -o");
  if (options.action != Action::build && !options.depfile.empty()) throw UsageError("--depfile needs a build");
  if (options.run && (options.action != Action::build || !options.output.empty() || !options.depfile.empty())) {
    throw UsageError("--run goes with none of -o, --depfile, --check, --explain, --emit and --dump-after");
  }
  options.library |= options.for_c || options.for_fortran || options.for_python;
  no_auto_sources |= options.library;  // Its host may well lie beside it.
  if (!no_auto_sources && options.sources.empty() && options.binaries.empty()) {
    options.sources_beside = sources_beside(options.program);
  }
  if (options.library) name_library(options);
  if (options.action == Action::build && options.output.empty() && !options.run) options.output = "a.out";
  return options;
}

std::optional<Language> language_of(const std::string& path) {
  const auto is_one_of = [&](std::initializer_list<const char*> extensions) {
    return std::ranges::count(extensions, std::filesystem::path(path).extension()) > 0;
  };
  if (is_one_of({".cpp", ".cc", ".cxx"})) return Language::cpp;
  if (is_one_of({".f90", ".F90", ".f95", ".F95", ".f03", ".F03", ".f08", ".F08", ".f", ".F", ".for"}))
    return Language::fortran;
  return is_one_of({".c"}) ? std::optional(Language::c) : std::nullopt;
}

bool has_source_in(Language language, const Options& options) {
  return std::ranges::count(options.sources, language, language_of) > 0;
}

bool has_flag(const Options& options, std::string_view start) {
  return std::ranges::any_of(options.cpp_flags, [&](const std::string& flag) { return flag.starts_with(start); });
}

}  // namespace frag::driver
