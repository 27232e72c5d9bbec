#include "compiler/driver/library_files.hpp"

#include <fmt/format.h>

#include <vector>

#include "compiler/bindings/bindings.hpp"
#include "compiler/driver/files.hpp"
#include "configuration.hpp"
#include "lang/check/front_end.hpp"
#include "lang/text/cpp_names.hpp"
#include "lang/text/scan.hpp"

namespace frag::driver {
namespace {

struct HostFile {
  fs::path path;
  std::string (*text)(const compiler::Graph&);
};

std::vector<HostFile> files_for_hosts(const Options& options) {
  std::vector<HostFile> files;
  const auto add = [&](bool is_wanted, const char* extension, auto text) {
    if (is_wanted) files.push_back({fs::path(options.output).parent_path() / (options.library_name + extension), text});
  };
  if (options.library_name.empty()) return files;
  add(!options.for_python, ".hpp", compiler::cpp_header);
  add(options.for_c, ".h", compiler::c_header);
  add(options.for_fortran, ".f90", compiler::fortran_module);
  add(options.for_python, ".pyi", compiler::python_stubs);
  return files;
}

bool is_word(const std::string& name) { return !name.empty() && lang::leading_word(name) == name; }

}  // namespace

void name_library(Options& options) {
  if (options.run || lang::is_specification(options.program))
    throw UsageError(fmt::format("{} needs a .fa file, and no --run", options.for_python ? "--python" : "--library"));
  if (options.for_python && (options.for_c || options.for_fortran))
    throw UsageError(
        "--python builds a module, which only Python can call; build a library for --c and --fortran apart");
  if (options.action != Action::build) return;
  const fs::path output = options.output;
  const std::string stem = output.stem();
  options.is_shared = output.extension() == ".so";
  if (options.for_python) {
    options.library_name = stem.substr(0, stem.find('.'));  // As in `solver.abi3.so`.
    if (!options.is_shared || !is_word(options.library_name) || !compiler::is_python_name(options.library_name))
      throw UsageError("--python needs -o NAME.so, where NAME can be that of a Python module");
    if (!configuration::kHasPython)
      throw UsageError(
          "this mdl-frag was built without MDLFRAG_PYTHON_MODULES, which needs the headers of Python 3.11 or later");
    return;
  }
  const std::string name = stem.starts_with("lib") ? stem.substr(3) : "";
  if ((!options.is_shared && output.extension() != ".a") || !is_word(name) || lang::is_taken_globally(name) ||
      name == "main")
    throw UsageError("--library needs -o libNAME.a or libNAME.so, where NAME can be that of a C++ namespace");
  if (options.is_shared && !configuration::kHasSharedLibraries)
    throw UsageError("this mdl-frag was built without MDLFRAG_SHARED, so a library must be libNAME.a");
  options.library_name = name;
}

void check_host_files(const Options& options) {
  for (const HostFile& file : files_for_hosts(options)) {
    require_writable(file.path);
    if (!fs::exists(file.path)) continue;
    const std::string text = read_file(file.path);
    if (text.find(compiler::kBindingMark) >= text.find('\n')) {
      throw UsageError(fmt::format("the library's {} would replace `{}`, which mdl-fragc has not written",
                                   file.path.extension().string().starts_with(".h") ? "header" : "interface",
                                   file.path.string()));
    }
  }
}

std::map<std::string, std::string> host_files(const compiler::Graph& graph, const Options& options) {
  std::map<std::string, std::string> texts;
  for (const HostFile& file : files_for_hosts(options)) texts[file.path] = file.text(graph);
  return texts;
}

}  // namespace frag::driver
