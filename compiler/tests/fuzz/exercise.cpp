#include "compiler/tests/fuzz/exercise.hpp"

#include <stdexcept>
#include <utility>

#include "compiler/checks/checks.hpp"
#include "compiler/costs/costs.hpp"
#include "compiler/emit/emit.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/views/views.hpp"
#include "lang/check/front_end.hpp"
#include "lang/expand/exchange.hpp"
#include "lang/medley/specification.hpp"
#include "lang/medley/tests/promises.hpp"

namespace frag::fuzz {
namespace {

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::logic_error(complaint);
}

void check_place(lang::Span span, const std::string& message, const lang::Sources& sources) {
  require(span.file < sources.size() && span.begin <= span.end && span.end <= sources.text(span.file).size(),
          "this message points outside its file: " + message);
}

void check_messages(const lang::Diagnostics& diagnostics, const lang::Sources& sources) {
  for (const lang::Diagnostic& diagnostic : diagnostics.all()) {
    check_place(diagnostic.span, diagnostic.message, sources);
    // The span that nobody set. Only what the whole program lacks belongs there.
    require(
        diagnostic.span.end > 0 || diagnostic.kind == lang::Diag::bad_main || diagnostic.kind == lang::Diag::bad_task,
        "this message has no place: " + diagnostic.message);
    for (const lang::Diagnostic::Note& note : diagnostic.notes) check_place(note.span, note.message, sources);
  }
  const std::string shown = diagnostics.render();
  require(!diagnostics.has_errors() || shown.find(": error: ") != std::string::npos, "an error is not shown");
}

/// As the driver does for an import that it finds as an `extern "C"` function. Every other one stays registered.
void make_imports_plain(compiler::Graph& graph) {
  for (std::size_t number = 0; number < graph.functions.size(); number += 2) {
    compiler::Function& function = graph.functions[compiler::FunctionId(number)];
    bool is_luna = true;
    for (const auto& parameter : function.declaration.parameters) is_luna &= parameter.passing <= lang::Passing::output;
    if (!is_luna) continue;
    if (!function.declaration.is_users_code() || function.declaration.is_operator) continue;
    function.is_plain = true;
    function.is_pure = false;
  }
}

}  // namespace

std::optional<std::string> exercise(std::string text, const std::filesystem::path& path) {
  lang::Sources sources;
  lang::Diagnostics diagnostics(sources);
  const std::uint32_t root = sources.add(path.string(), std::move(text));
  const std::optional<lang::Program> program =
      lang::load_program(root, {.search_folders = {MODULE_FOLDER}}, sources, diagnostics);
  require(program.has_value() != diagnostics.has_errors(), "a program and an error must exclude each other");
  check_messages(diagnostics, sources);
  if (!program) return std::nullopt;

  compiler::Graph graph = compiler::lower(*program);
  // A graph with a fault goes on all the same: the later stages must cope with those that the checks miss.
  compiler::check_graph(graph, sources, diagnostics);
  check_messages(diagnostics, sources);
  make_imports_plain(graph);
  compiler::run_passes(graph);
  compiler::warn_of_costs(graph, diagnostics);
  check_messages(diagnostics, sources);
  for (const auto view :
       {compiler::dump, compiler::explain, compiler::outline, compiler::emit_dot, compiler::emit_json}) {
    view(graph, sources);
  }
  return compiler::emit_cpp(graph, sources, {});
}

std::optional<std::string> exercise_specification(std::string text, const std::filesystem::path& path) {
  lang::Sources sources;
  lang::Diagnostics diagnostics(sources);
  const std::uint32_t root = sources.add(path.string(), std::move(text));
  std::optional<lang::Program> program = lang::load_program(root, {}, sources, diagnostics);
  require(program.has_value() != diagnostics.has_errors(), "a result and an error must exclude each other");
  check_messages(diagnostics, sources);
  if (!program) return std::nullopt;
  lang::medley::test::check_promises(*program->specifications.front());
  lang::medley::explain(*program->specifications.front());
  compiler::Graph graph = compiler::lower(*program);
  compiler::run_passes(graph);
  compiler::emit_headers(graph);
  std::string code = compiler::emit_cpp(graph, sources, {});

  lang::medley::illustrate(*program, sources);
  graph = compiler::lower(*program);
  compiler::run_passes(graph);
  compiler::emit_dot(graph, sources);
  return code;
}

}  // namespace frag::fuzz
