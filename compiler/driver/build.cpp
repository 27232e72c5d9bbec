#include "compiler/driver/build.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "compiler/driver/toolchain.hpp"

namespace frag::driver {
namespace {

constexpr std::string_view kInlineSource = "inline.cpp";

fs::path temporary_root() {
  const char* variable = std::getenv("TMPDIR");
  return variable != nullptr && *variable != '\0' ? variable : "/tmp";
}

std::string escape_for_make(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (c == ' ' || c == '\t' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

Command list_symbols(const fs::path& binary) {
  Command command = {"nm", "--demangle", "--extern-only", "--defined-only", "--quiet", binary};
  if (binary.extension() != ".o" && binary.extension() != ".a") command.emplace_back("--dynamic");
  return command;
}

}  // namespace

Build::Build(const Options& options)
    : options_(options), folder_(temporary_root()), jobs_(signals_, folder_, options.verbose) {}

void Build::start_user_code(std::string_view inline_code) {
  for (const std::string& source : options_.cpp_sources) start_compiling(fmt::format("compile `{}`", source), source);
  if (inline_code.empty()) return;
  write_file(folder_ / kInlineSource, inline_code);
  start_compiling(fmt::format("compile the C++ in `{}`", options_.program), folder_ / kInlineSource);
}

void Build::start_compiling(std::string purpose, const fs::path& source) {
  // The number tells apart files of one name; the name is for the linker's messages.
  user_objects_.push_back(folder_ / fmt::format("{}-{}.o", user_objects_.size(), source.stem().string()));
  jobs_.start(std::move(purpose), compile_user_code(options_, source, user_objects_.back()));
}

Definitions Build::definitions() {
  jobs_.finish();
  std::vector<fs::path> binaries = user_objects_;
  binaries.insert(binaries.end(), options_.binaries.begin(), options_.binaries.end());

  Definitions found;
  std::vector<fs::path> listings;
  for (const fs::path& binary : binaries) {
    listings.push_back(jobs_.start(fmt::format("list the symbols of `{}`", binary.string()), list_symbols(binary)));
    found.add_registrations(read_file(binary));
  }
  for (const fs::path& library : find_libraries(options_)) found.add_registrations(read_file(library));
  found.add_registrations(read_file(fragments_library()));
  jobs_.finish();
  for (const fs::path& listing : listings) found.add_symbols(read_file(listing));
  return found;
}

std::vector<std::string> Build::cpu_features() {
  const fs::path macros = jobs_.start("run the C++ compiler with these flags", list_macros(options_));
  jobs_.finish();
  return features_in(read_file(macros));
}

void Build::finish_program(std::string_view control_program, const lang::Sources& sources) {
  const fs::path source = folder_ / "control.cpp";
  std::vector<fs::path> objects = {folder_ / "control.o"};
  write_file(source, control_program);
  jobs_.start("compile the control program", compile_control_program(options_, source, objects.front()));
  jobs_.finish();

  const fs::path executable = folder_ / "program";
  objects.insert(objects.end(), user_objects_.begin(), user_objects_.end());
  jobs_.start(fmt::format("link `{}`", options_.output), link_program(options_, objects, executable));
  jobs_.finish();

  if (!options_.depfile.empty()) {
    write_file(folder_ / "rules", make_rules(sources));
    publish(folder_ / "rules", options_.depfile);
  }
  publish(executable, options_.output);
}

void Build::finish_text(std::string_view text) {
  write_file(folder_ / "text", text);
  publish(folder_ / "text", options_.output);
}

std::string Build::make_rules(const lang::Sources& sources) const {
  std::string rules = escape_for_make(options_.output) + ':';
  const auto add = [&](std::string_view path) { rules += " \\\n " + escape_for_make(path); };
  for (std::uint32_t file = 0; file < sources.size(); ++file) add(sources.path(file));
  for (const std::string& binary : options_.binaries) add(binary);
  for (const fs::path& library : find_libraries(options_)) add(library.string());
  rules += '\n';

  for (const fs::path& object : user_objects_) rules += read_file(rule_file(object));
  const std::string temporary = escape_for_make((folder_ / kInlineSource).string());
  if (const std::size_t at = rules.find(temporary); at != std::string::npos) rules.erase(at, temporary.size());
  return rules;
}

}  // namespace frag::driver
