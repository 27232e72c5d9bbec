#include "compiler/driver/toolchain.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <utility>

#include "configuration.hpp"
#include "lang/check/front_end.hpp"

namespace frag::driver {
namespace {

// A control program is optimised less as its source grows, to bound the build time.
constexpr std::uintmax_t kControlBytesForO1 = 150'000;
constexpr std::uintmax_t kControlBytesForO0 = 1'000'000;

/// Macro and run-time name of the x86 instruction sets above the baseline that compilers use unasked and that both
/// GCC and Clang can test for.
constexpr std::pair<std::string_view, std::string_view> kCpuFeatures[] = {
    {"SSE3", "sse3"},
    {"SSSE3", "ssse3"},
    {"SSE4_1", "sse4.1"},
    {"SSE4_2", "sse4.2"},
    {"SSE4A", "sse4a"},
    {"POPCNT", "popcnt"},
    {"AVX", "avx"},
    {"AVX2", "avx2"},
    {"BMI", "bmi"},
    {"BMI2", "bmi2"},
    {"FMA", "fma"},
    {"FMA4", "fma4"},
    {"XOP", "xop"},
    {"GFNI", "gfni"},
    {"AVX512F", "avx512f"},
    {"AVX512VL", "avx512vl"},
    {"AVX512BW", "avx512bw"},
    {"AVX512DQ", "avx512dq"},
    {"AVX512CD", "avx512cd"},
    {"AVX512IFMA", "avx512ifma"},
    {"AVX512VBMI", "avx512vbmi"},
    {"AVX512VBMI2", "avx512vbmi2"},
    {"AVX512VNNI", "avx512vnni"},
    {"AVX512BITALG", "avx512bitalg"},
    {"AVX512VPOPCNTDQ", "avx512vpopcntdq"},
};

void append(Command& command, const Command& words, std::string_view prefix = "") {
  for (const std::string& word : words) command.push_back(std::string(prefix) + word);
}

void append_lines(Command& command, std::string_view lines) {
  std::istringstream stream{std::string(lines)};
  for (std::string line; std::getline(stream, line);) command.push_back(line);
}

/// As in make, a variable such as CXX may hold several words: `ccache g++`.
Command compiler_words(Language language = Language::cpp) {
  constexpr std::pair<const char*, std::string_view> kCompilers[] = {
      {"CXX", configuration::kCompiler}, {"CC", configuration::kCCompiler}, {"FC", "gfortran"}};
  const auto& [name, usual] = kCompilers[static_cast<int>(language)];
  const char* variable = std::getenv(name);
  std::istringstream words(variable != nullptr ? variable : "");
  Command command(std::istream_iterator<std::string>(words), {});
  if (command.empty()) command.emplace_back(usual);
  return command;
}

void append_library_flags(Command& command, const Options& options) {
  // An archive may end in a shared object too.
  if (options.library && configuration::kHasSharedLibraries) append(command, {"-fPIC", "-fno-semantic-interposition"});
  // Or the loader would join the variables and templates of all libraries, though each has a runtime of its own.
  if (options.is_shared) command.emplace_back("-fvisibility=hidden");
}

/// For the user's code in any language.
void append_usual_flags(Command& command, const Options& options) {
  append_lines(command, configuration::kPortableFlags);
  if (!options.portable) command.emplace_back(configuration::kHostFlag);
  append_library_flags(command, options);
}

void append_files(Command& command, const Options& options, const fs::path& source, const fs::path& object) {
  // Build systems leave the system's headers out, but the cache of --run must notice an upgrade.
  if (!options.depfile.empty()) append(command, {options.run ? "-MD" : "-MMD", "-MF", rule_file(object)});
  append(command, {"-c", source, "-o", object});
}

Command cpp_compiler() {
  Command command = compiler_words();
  append(command, {"-std=c++20", "-pipe"});
  append_lines(command, configuration::kSanitizeFlags);
  return command;
}

/// The user's flags come last, to override the defaults.
Command user_compiler(const Options& options, const Command& defaults = {}) {
  Command command = cpp_compiler();
  append_usual_flags(command, options);
  append(command, defaults);
  append(command, options.cpp_flags);
  return command;
}

/// Takes out the flags that change what a real expression means, also from the words of CXX. In a link, some of them
/// add code that sets the floating-point mode of the whole process, such as flushing small numbers to zero.
void keep_arithmetic_exact(Command& command) {
  constexpr std::string_view kStarts[] = {"-ffp-",       "-fno-signed-zeros", "-fsingle-precision-constant",
                                          "-fno-honor-", "-fapprox-func",     "-fdenormal-fp-",
                                          "-mfpmath=",   "-mdaz-ftz",         "-mpc32",
                                          "-mpc64"};
  std::erase_if(command, [&](const std::string& flag) {
    return (flag.starts_with("-f") && flag.find("-math") != std::string::npos) ||
           std::ranges::any_of(kStarts, [&](std::string_view start) { return flag.starts_with(start); });
  });
  std::ranges::replace(command, "-Ofast", "-O3");
  append(command, {"-fno-fast-math", "-fno-unsafe-math-optimizations"});  // CXX may be a script that adds flags.
}

void append_include_folders(Command& command, const Options& options) {
  append(command, {"-iquote", fs::absolute(options.program).parent_path()});  // Inline C++ is compiled elsewhere.
  append(command, options.include_folders, "-I");
  append(command, {installed(configuration::kIncludeFolder)}, "-I");
}

/// For C and Fortran. It gets those of the user's flags that are not about C++.
Command other_compiler(Language language, const Options& options, const Command& defaults) {
  Command command = compiler_words(language);
  append_lines(command, configuration::kSanitizeFlags);
  append_usual_flags(command, options);
  append(command, {"-fstack-clash-protection", "-fexceptions"});  // A failure unwinds its frames.
  append(command, defaults);
  std::ranges::copy_if(options.cpp_flags, std::back_inserter(command), [](const std::string& flag) {
    return flag.starts_with("-W") ? flag == "-Wall" || flag == "-Wextra" || flag == "-Werror"
                                  : !flag.starts_with("-std=");
  });
  append(command, {"-g", "-fno-lto"});  // The parameters of its kernels are read from the object.
  append(command, options.macros, "-D");
  append(command, options.include_folders, "-I");
  append(command, {installed(configuration::kIncludeFolder)}, "-I");
  return command;
}

/// The file that a word names as a command; the word itself if there is none.
fs::path find_command(const std::string& word) {
  const char* variable = std::getenv("PATH");
  std::istringstream folders(variable != nullptr && word.find('/') == std::string::npos ? variable : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::path file = fs::path(folder) / word; access(file.c_str(), X_OK) == 0) return file;
  }
  return word;
}

}  // namespace

fs::path fortran_interface() { return installed(configuration::kIncludeFolder) / "frag/fragment.F90"; }

fs::path python_support() { return installed(configuration::kBindingsFolder) / "support.py"; }

std::vector<fs::path> tool_files(const Options& options) {
  std::vector<fs::path> files = {fs::read_symlink("/proc/self/exe"), installed(configuration::kMainLibrary),
                                 fragments_library(), installed(configuration::kRuntimeLibrary)};
  for (const Language language : {Language::cpp, Language::c, Language::fortran}) {
    if (language == Language::cpp || has_source_in(language, options))
      std::ranges::transform(compiler_words(language), std::back_inserter(files), find_command);
  }
  return files;
}

Command list_headers(const Options& options, const Command& extra, const fs::path& source) {
  Command command = user_compiler(options, extra);
  append(command, options.macros, "-D");
  append_include_folders(command, options);
  append(command, {"-MM", source});
  return command;
}

std::optional<Dialect> dialect_of(const fs::path& header) {
  if (header.string().ends_with("frag/fragment.hpp") || header.string().ends_with("frag/medley.hpp"))
    return Dialect::native;
  if (header.filename() == "ucenv.h") return Dialect::luna;
  return std::nullopt;
}

Command compile_user_code(const Options& options, Dialect dialect, const Command& extra, const fs::path& source,
                          const fs::path& object) {
  Command defaults = extra;
  // LuNA's flags allow no fused multiply-add. It links the code as a shared library, whose names do not replace those
  // in other libraries, and whose unused functions may call what does not exist.
  if (dialect != Dialect::native) append(defaults, {"-ffp-contract=off", "-fvisibility=hidden", "-ffunction-sections"});
  defaults.emplace_back("-fstack-clash-protection");  // A large frame must touch a stack's guard, and not jump over it.
  if (dialect == Dialect::luna) defaults.emplace_back("-std=c++11");
  Command command = user_compiler(options, defaults);
  append_include_folders(command, options);
  append_files(command, options, source, object);
  return command;
}

Command list_unused_parameters(Command compilation) {
  compilation.back() += ".unused";  // A compiler may remove its output.
  std::erase(compilation, "-w");
  append(compilation, {"-fsyntax-only", "-Wunused-parameter", "-Wno-error", "-fdiagnostics-color=never",
                       "-fdiagnostics-show-option", "-fmessage-length=0", "-ftabstop=1"});
  return compilation;
}

fs::path rule_file(const fs::path& object) { return fs::path(object).replace_extension(".d"); }

Command compile_c(const Options& options, const fs::path& source, const fs::path& object) {
  Command command = other_compiler(Language::c, options, {"-Werror=implicit-function-declaration"});
  append_files(command, options, source, object);
  return command;
}

Command compile_fortran(const Options& options, const fs::path& source, const fs::path& object) {
  // Without -frecursive, all threads would share a large local array.
  Command command = other_compiler(Language::fortran, options, {"-frecursive", "-ffree-line-length-none"});
  append(command, {"-J", object.parent_path(), "-fc-prototypes", "-c", source, "-o", object});
  return command;
}

Command list_fortran_includes(const Options& options, const fs::path& source, const fs::path& object) {
  Command command = other_compiler(Language::fortran, options, {"-ffree-line-length-none"});
  append(command, {"-J", object.parent_path(), "-w", "-cpp", "-MM", source});
  return command;
}

Command compile_control_program(const Options& options, const fs::path& source, const fs::path& object) {
  const std::uintmax_t bytes = fs::file_size(source);
  Command command = cpp_compiler();
  keep_arithmetic_exact(command);
  command.emplace_back(bytes > kControlBytesForO0 ? "-O0" : bytes > kControlBytesForO1 ? "-O1" : "-O2");
  // It holds the processor check, so it is never built for the host; and no flag may change what a .fa expression
  // means.
  append(command, {"-fwrapv", "-ffp-contract=off"});
  append_library_flags(command, options);
  std::ranges::copy_if(options.cpp_flags, std::back_inserter(command), [](const std::string& flag) {
    return flag.starts_with("-g") || flag.starts_with("-fsanitize") || flag.starts_with("-fno-sanitize");
  });
  append(command, {installed(configuration::kIncludeFolder)}, "-I");
  if (options.run) append(command, {"-MD", "-MF", rule_file(object)});
  append(command, {"-c", source, "-o", object});
  return command;
}

Command link_objects(const Options& options, const std::vector<fs::path>& objects, const fs::path& linked) {
  Command command = user_compiler(options);
  keep_arithmetic_exact(command);
  append(command, {"-o", linked, "-Wl,--gc-sections", "-Wl,--trace"});
  if (options.is_shared) {
    // Any one library gives the host all of <frag/library.h>.
    append(command, {"-shared", std::string(configuration::kPicLinkFlag), "-Wl,--undefined=frag_session_create",
                     "-Xlinker", "-soname=" + fs::path(options.output).filename().string()});
    if (!options.for_python) command.emplace_back("-Wl,-z,defs");
    // gfortran does not hide the variables of modules and common blocks.
    if (has_source_in(Language::fortran, options)) command.emplace_back("-Wl,-Bsymbolic");
  }
  command.insert(command.end(), objects.begin(), objects.end());
  append(command, options.linker_flags);
  append(command, options.binaries);
  append(command, options.library_folders, "-L");
  append(command, options.libraries, "-l");
  if (has_source_in(Language::fortran, options)) command.emplace_back("-lgfortran");
  if (options.for_python) command.push_back(installed(configuration::kPythonLibrary));
  if (options.is_shared) {
    command.push_back(installed(configuration::kPicLibrary));
  } else {  // After the user's code, which may have a `main` of its own.
    append(command,
           {installed(configuration::kMainLibrary), fragments_library(), installed(configuration::kRuntimeLibrary)});
  }
  append_lines(command, configuration::kSystemLibraries);
  return command;
}

std::vector<std::string> archives_in(const std::string& trace, const Options& options) {
  std::vector<std::string> files;
  std::istringstream lines(trace);
  for (std::string line; std::getline(lines, line);) {
    for (const std::string& name : options.libraries) {
      // Some linkers name the member too: `libm.a(sin.o)` or `(libm.a)sin.o`.
      const std::string archive = fmt::format("/lib{}.a", name);
      const std::size_t at = line.find(archive);
      if (at == std::string::npos) continue;
      const std::string file = line.substr(0, at + archive.size()).substr(line.starts_with('(') ? 1 : 0);
      if (std::ranges::count(files, file) == 0 && fs::exists(file)) files.push_back(file);
    }
  }
  return files;
}

Command join_objects(const Options& options, const std::vector<fs::path>& objects, const fs::path& whole) {
  Command command = compiler_words();
  append(command, {"-r", "-nostdlib", "-o", whole});
  command.insert(command.end(), objects.begin(), objects.end());
  std::ranges::copy_if(options.binaries, std::back_inserter(command),
                       [](const std::string& binary) { return binary.ends_with(".o") || binary.ends_with(".a"); });
  return command;
}

Command list_macros(const Options& options) {
  Command command = user_compiler(options);
  append(command, {"-dM", "-E", "-x", "c++", "/dev/null"});
  return command;
}

std::vector<std::string> features_in(std::string_view macros) {
  std::vector<std::string> features;
  for (const auto& [macro, feature] : kCpuFeatures) {
    if (macros.find(fmt::format("#define __{}__ ", macro)) != std::string_view::npos) features.emplace_back(feature);
  }
  return features;
}

std::vector<fs::path> find_libraries(const Options& options) {
  std::vector<fs::path> files;
  for (const std::string& name : options.libraries) {
    std::vector<fs::path> candidates;  // In the linker's order.
    for (const fs::path folder : options.library_folders) {
      for (const char* extension : {"so", "a"}) candidates.push_back(folder / fmt::format("lib{}.{}", name, extension));
    }
    const auto found = std::ranges::find_if(candidates, [](const fs::path& file) { return fs::exists(file); });
    if (found != candidates.end()) files.push_back(*found);
  }
  return files;
}

}  // namespace frag::driver
