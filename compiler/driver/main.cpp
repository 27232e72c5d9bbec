// mdl-fragc: from a .fa or .mdl file and its C++ to a program or a library, or to a text about it.

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "compiler/bindings/bindings.hpp"
#include "compiler/checks/checks.hpp"
#include "compiler/costs/costs.hpp"
#include "compiler/driver/build.hpp"
#include "compiler/driver/cache.hpp"
#include "compiler/driver/inline_code.hpp"
#include "compiler/driver/installation.hpp"
#include "compiler/driver/library_files.hpp"
#include "compiler/driver/linkage.hpp"
#include "compiler/driver/options.hpp"
#include "compiler/driver/toolchain.hpp"
#include "compiler/emit/emit.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/views/views.hpp"
#include "lang/check/front_end.hpp"
#include "lang/expand/exchange.hpp"
#include "lang/expand/instances.hpp"
#include "lang/medley/specification.hpp"

namespace frag::driver {
namespace {

void refuse_to_overwrite(const fs::path& input, const Options& options) {
  for (const std::string& output : {options.output, options.depfile}) {
    std::error_code absent;
    if (fs::equivalent(input, output, absent))
      throw UsageError(fmt::format("the output `{}` is also an input", output));
  }
}

void check_files(const Options& options) {
  for (const auto& inputs : {std::vector{options.program}, options.sources, options.binaries}) {
    for (const std::string& input : inputs) {
      require_readable(input);
      refuse_to_overwrite(input, options);
    }
  }
  for (const std::string& source : options.sources_beside) refuse_to_overwrite(source, options);
  for (const std::string& output : {options.output, options.depfile}) {
    if (!output.empty() && options.action != Action::emit_headers) require_writable(output);
  }
  check_host_files(options);
}

lang::Diagnostics diagnostics_for(const lang::Sources& sources, const Options& options) {
  lang::Diagnostics diagnostics(sources);
  diagnostics.silence(options.silenced);
  return diagnostics;
}

/// Prints the diagnostics. True if the run may go on.
bool report(const lang::Diagnostics& diagnostics) {
  fmt::print(stderr, "{}", diagnostics.render());
  return !diagnostics.has_errors();
}

lang::CppFunctions survey_cpp(UserCode& code, const std::set<std::string>& names,
                              const lang::Specifications& specifications) {
  compiler::Graph tasks;
  tasks.specifications.assign(specifications.begin(), specifications.end());
  const Definitions found = code.survey(names, compiler::emit_headers(tasks));
  lang::CppFunctions functions;
  for (const auto& [name, registration] : found.registered)
    functions.registered[name] = {registration.parameters, registration.place};
  for (const std::string& name : names) {
    if (found.plain.contains(name) || found.cpp_only.contains(name))
      functions.others[name] = fmt::format("the function needs `FRAG_REGISTER({});`, or an `import`", name);
    if (const std::string lack = found.lack_in_fortran(name); !lack.empty()) functions.others[name] = lack;
  }
  return functions;
}

/// Begins the `build` if the program has left imports out.
std::optional<compiler::Graph> load_graph(const Options& options, lang::Sources& sources, std::optional<Build>& build) {
  lang::Diagnostics diagnostics = diagnostics_for(sources, options);
  const std::uint32_t root = sources.add(options.program, read_file(options.program));
  lang::LoadOptions load = load_options(options.include_folders, options.macros);
  load.as_library = options.library;
  load.ask_cpp = [&](const std::set<std::string>& names, const lang::Specifications& specifications) {
    return survey_cpp(build.emplace(options).user_code(), names, specifications);
  };
  std::optional<lang::Program> program = lang::load_program(root, load, sources, diagnostics);
  if (!report(diagnostics) || !program) return std::nullopt;
  for (std::uint32_t file = 0; file < sources.size(); ++file) refuse_to_overwrite(sources.path(file), options);
  if (const std::string& task = options.foreign_task;
      !task.empty() && !(lang::is_specification(options.program) && lang::medley::start_foreign_task(*program, task)))
    throw UsageError(fmt::format("--foreign: `{}` declares no foreign task `{}`", options.program, task));
  const bool draws = options.action == Action::emit_dot || options.action == Action::emit_json;
  if (draws && lang::is_specification(options.program)) {
    lang::medley::illustrate(*program, sources);
    compiler::Graph picture = compiler::lower(*program);
    picture.caption = lang::medley::kCaptionOfIllustration;
    return picture;
  }
  if (!program->exports.empty() && !options.library && options.action == Action::build)
    throw UsageError(fmt::format("`{}` has exports and no `main`; build it with --library", options.program));
  compiler::Graph graph = compiler::lower(*program);
  graph.library = options.library_name;
  lang::Diagnostics faults = diagnostics_for(sources, options);
  compiler::check_graph(graph, sources, faults);
  return report(faults) ? std::optional(std::move(graph)) : std::nullopt;
}

/// Without C++ on the command line, only a build needs any to be compiled, or a program that leaves imports out.
bool compiles_cpp(const Options& options, Build& build) {
  return build.user_code().has_started() || options.action == Action::build || !options.sources.empty() ||
         !options.binaries.empty() || !options.libraries.empty();
}

bool link_imports(compiler::Graph& graph, const lang::Sources& sources, const Options& options, Build& build) {
  const auto is_inline = [](const compiler::Function& function) {
    return function.declaration.inline_body.has_value();
  };
  // Nothing then depends on the objects, so the control program is compiled beside them.
  if (options.action == Action::build && std::ranges::all_of(graph.functions, is_inline)) return true;

  Unseen unseen = options.libraries.empty() ? Unseen::missing : Unseen::in_library;
  if (!compiles_cpp(options, build)) unseen = Unseen::registered;
  lang::Diagnostics diagnostics = diagnostics_for(sources, options);
  UserCode& code = build.user_code();
  resolve_imports(graph, code.definitions(), unseen, std::bind_front(&UserCode::never_uses, &code), diagnostics);
  return report(diagnostics);
}

std::string explanation(const compiler::Graph& graph, const lang::Sources& sources, const Options& options) {
  if (!options.explains_all && !lang::is_specification(options.program)) return compiler::outline(graph, sources);
  std::string text;
  for (const auto& specification : graph.specifications) text += lang::medley::explain(*specification);
  if (lang::is_specification(options.program)) return text;
  return text + (text.empty() ? "" : "\n") + compiler::explain(graph, sources);
}

/// Runs the passes, and returns the text that the action needs.
std::string translate(compiler::Graph& graph, const lang::Sources& sources, const Options& options,
                      const std::vector<std::string>& cpu_features) {
  if (options.dump_after == kLowering) return compiler::dump(graph, sources);
  std::string dumped;
  const auto keep_dump = [&](std::string_view pass) {
    if (pass == options.dump_after) dumped = compiler::dump(graph, sources);
  };
  compiler::run_passes(graph, keep_dump, options.verify);
  lang::Diagnostics costs = diagnostics_for(sources, options);
  if (!lang::is_specification(options.program)) compiler::warn_of_costs(graph, costs);
  if (options.action != Action::explain) report(costs);

  switch (options.action) {
    case Action::build:
    case Action::emit_cpp:
      return compiler::emit_cpp(graph, sources, cpu_features, has_flag(options, "-g"));
    case Action::explain:
      return costs.render() + (costs.all().empty() ? "" : "\n") + explanation(graph, sources, options);
    case Action::emit_dot:
      return compiler::emit_dot(graph, sources);
    case Action::emit_json:
      return compiler::emit_json(graph, sources);
    case Action::emit_headers:
    case Action::dump:
    case Action::check:
      break;
  }
  return dumped;
}

/// Does what needs the temporary folder. Returns the text for standard output, or nothing after reporting errors.
std::optional<std::string> produce(compiler::Graph& graph, const lang::Sources& sources, const Options& options,
                                   Build& build) {
  const std::map<std::string, std::string> headers = compiler::emit_headers(graph);
  if (options.action == Action::emit_headers) {
    if (headers.empty()) throw UsageError("--emit=headers needs a MeDLey specification");
    build.finish_files(headers);
    return "";
  }
  std::vector<std::string> cpu_features;
  if (options.action == Action::build || options.action == Action::emit_cpp) cpu_features = build.cpu_features();
  if (compiles_cpp(options, build)) build.user_code().start(inline_code(graph, sources), headers, needs_of(graph));
  if (!link_imports(graph, sources, options, build)) return std::nullopt;
  if (options.distribute) distribute(graph);

  std::string text = translate(graph, sources, options, cpu_features);
  if (options.output.empty()) return text;
  if (options.action == Action::build && options.library) {
    if (options.for_c) text += compiler::c_functions(graph);
    if (options.for_python) text += compiler::python_module(graph, read_file(python_support()));
    build.finish_library(text, host_files(graph, options), sources);
  } else if (options.action == Action::build) {
    build.finish_program(text, sources);
  } else {
    build.finish_text(text);
  }
  return "";
}

/// False if errors have been reported.
bool run(const Options& options) {
  check_files(options);
  lang::Sources sources;
  std::optional<Build> build;
  std::optional<compiler::Graph> graph = load_graph(options, sources, build);
  if (!graph) return false;
  const std::optional<std::string> text = produce(*graph, sources, options, build ? *build : build.emplace(options));
  build.reset();  // It defers signals.
  if (!text) return false;
  print_output(*text);
  return true;
}

}  // namespace
}  // namespace frag::driver

int main(int argc, char** argv) {
  using namespace frag::driver;
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    if (!options) return 0;
    if (!options->run) return run(*options) ? 0 : 1;
    check_files(*options);
    build_and_execute(*options, run);
    return 1;
  } catch (const UsageError& error) {
    std::fprintf(stderr, "mdl-fragc: error: %s (see --help)\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mdl-fragc: error: %s\n", error.what());
    return 1;
  }
}
