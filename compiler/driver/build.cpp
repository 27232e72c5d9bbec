#include "compiler/driver/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "compiler/driver/make_rules.hpp"
#include "compiler/driver/toolchain.hpp"

namespace frag::driver {
namespace {

fs::path temporary_root() {
  const char* variable = std::getenv("TMPDIR");
  return variable != nullptr && *variable != '\0' ? variable : "/tmp";
}

}  // namespace

Build::Build(const Options& options)
    : options_(options),
      folder_(temporary_root()),
      jobs_(signals_, folder_, options.verbose),
      user_code_(options, folder_, jobs_) {}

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
  std::ranges::copy(user_code_.objects(), std::back_inserter(objects));
  jobs_.start(fmt::format("link `{}`", options_.output), link_program(options_, objects, executable));
  jobs_.finish();

  if (!options_.depfile.empty()) {
    write_file(folder_ / "rules", make_rule(options_.output, files_read(sources)));
    publish(folder_ / "rules", options_.depfile);
  }
  publish(executable, options_.output);
}

void Build::finish_text(std::string_view text) {
  write_file(folder_ / "text", text);
  publish(folder_ / "text", options_.output);
}

void Build::finish_files(const std::map<std::string, std::string>& files) {
  fs::create_directories(options_.output);
  for (const auto& [name, text] : files) {
    write_file(folder_ / "text", text);
    publish(folder_ / "text", fs::path(options_.output) / name);
  }
}

std::vector<std::string> Build::files_read(const lang::Sources& sources) const {
  std::vector<std::string> files = user_code_.files_read();
  for (std::uint32_t file = 0; file < sources.size(); ++file) files.emplace_back(sources.path(file));
  return files;
}

}  // namespace frag::driver
