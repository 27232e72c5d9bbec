#include "compiler/driver/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <stdexcept>

#include "compiler/driver/make_rules.hpp"
#include "compiler/driver/toolchain.hpp"
#include "support/temporary.hpp"

namespace frag::driver {

Build::Build(const Options& options)
    : options_(options),
      folder_(temporary_root()),
      jobs_(signals_, folder_, options),
      user_code_(options, folder_, jobs_) {}

std::vector<std::string> Build::cpu_features() {
  const fs::path macros = jobs_.start("run the C++ compiler with these flags", list_macros(options_));
  jobs_.finish();
  return features_in(read_file(macros));
}

std::vector<fs::path> Build::compile_all(std::string_view control_program) {
  const fs::path source = folder_ / "control.cpp";
  std::vector<fs::path> objects = {folder_ / "control.o"};
  write_file(source, control_program);
  jobs_.start("compile the control program", compile_control_program(options_, source, objects.front()),
              Products{rule_file(objects.front()), objects.front()});
  jobs_.finish();
  std::ranges::copy(user_code_.objects(), std::back_inserter(objects));
  return objects;
}

fs::path Build::link(std::string_view control_program, const lang::Sources& sources) {
  fs::path linked = folder_ / "program";
  const Attempt& link = jobs_.attempt(link_objects(options_, compile_all(control_program), linked));
  jobs_.finish();
  const std::string suspects = link.succeeded ? "" : user_code_.show_left_out();
  fmt::print(stderr, "{}", link.messages);
  if (!link.succeeded) {
    throw std::runtime_error(fmt::format("cannot link `{}`{}", options_.output,
                                         suspects.empty() ? "" : " without what does not compile: " + suspects));
  }
  write_depfile(sources, archives_in(read_file(link.output), options_));
  return linked;
}

// The objects become one, whose registrations are private. So two libraries may each register a static `init`.
fs::path Build::archive(std::string_view control_program, const lang::Sources& sources) {
  const fs::path whole = folder_ / "library.o";
  fs::path archive = folder_ / "library.a";
  const std::initializer_list<Command> steps = {
      join_objects(options_, compile_all(control_program), whole),
      {"objcopy", "--wildcard", "--localize-symbol=frag_call_*", "--localize-symbol=frag_inline_*",
       "--localize-symbol=__frag_fragment_MOD_*", whole},
      {"ar", "rcs", archive, whole}};
  for (const Command& step : steps) {
    jobs_.start(fmt::format("make `{}`", options_.output), step);
    jobs_.finish();
  }
  write_depfile(sources);
  return archive;
}

void Build::finish_program(std::string_view control_program, const lang::Sources& sources) {
  publish(read_file(link(control_program, sources)), options_.output, FileKind::program);
}

void Build::finish_library(std::string_view control_program, const std::map<std::string, std::string>& beside,
                           const lang::Sources& sources) {
  const fs::path library = options_.is_shared ? link(control_program, sources) : archive(control_program, sources);
  for (const auto& [path, text] : beside) publish(text, path);
  publish(read_file(library), options_.output, options_.is_shared ? FileKind::program : FileKind::data);
}

void Build::finish_text(std::string_view text) { publish(text, options_.output); }

void Build::finish_files(const std::map<std::string, std::string>& files) {
  fs::create_directories(options_.output);
  for (const auto& [name, text] : files) publish(text, fs::path(options_.output) / name);
}

void Build::write_depfile(const lang::Sources& sources, std::vector<std::string> files) {
  if (options_.depfile.empty()) return;
  std::ranges::move(user_code_.files_read(), std::back_inserter(files));
  for (std::uint32_t file = 0; file < sources.size(); ++file) files.emplace_back(sources.path(file));
  publish(make_rule(options_.output, files), options_.depfile);
}

}  // namespace frag::driver
