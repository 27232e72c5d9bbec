#include "compiler/server/check.hpp"

#include <algorithm>
#include <utility>

#include "compiler/checks/checks.hpp"
#include "compiler/costs/costs.hpp"
#include "compiler/lower/lower.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/server/cpp_sources.hpp"
#include "compiler/views/node_text.hpp"
#include "compiler/views/views.hpp"
#include "lang/medley/specification.hpp"

namespace frag::server {
namespace {

/// The protocol's numbers.
enum class Level : std::uint8_t { error = 1, warning = 2, information = 3 };

Json diagnostic_json(Json range, Level level, std::string_view code, const std::string& message) {
  return {
      {"range", std::move(range)}, {"severity", level}, {"source", "mdl-frag"}, {"code", code}, {"message", message}};
}

class Check {
 public:
  Check(const Workspace& workspace, std::string key, const driver::Definitions& standard)
      : workspace_(workspace), key_(std::move(key)), standard_(standard) {}

  /// The stages are those of mdl-fragc, and each is reached only if those before it found no error.
  Report run(const std::function<void(const Report&)>& deliver_early) && {
    const std::optional<lang::Program> program = load();
    if (!program) return std::move(report_);
    for (const auto& specification : program->specifications) add_remarks(lang::medley::remarks(*specification));
    if (program->main == lang::Program::kNoMain) return std::move(report_);
    report_.is_final = false;
    deliver_early(report_);
    report_.is_final = true;

    compiler::Graph graph = compiler::lower(*program);
    lang::Diagnostics faults(sources_);
    compiler::check_graph(graph, sources_, faults);
    add_all(faults);
    if (faults.has_errors() || lang::is_specification(sources_.path(0))) return std::move(report_);

    for (compiler::Function& function : graph.functions) {
      if (const auto found = known_.find(function.declaration.symbol); found != known_.end()) {
        function.is_pure = found->second.pure;
        function.reads_files = found->second.reads_files;
      }
    }
    compiler::run_passes(graph);
    lang::Diagnostics costs(sources_);
    compiler::warn_of_costs(graph, costs);
    add_all(costs);
    add_remarks(compiler::remarks(graph, sources_));
    return std::move(report_);
  }

 private:
  std::optional<lang::Program> load() {
    const std::string path(workspace_.program_of(key_).sources.path(0));
    lang::LoadOptions options = workspace_.load_options();
    options.ask_cpp = [&](const std::set<std::string>& names, const lang::Specifications&) { return ask_cpp(names); };
    // Calls of unseen C++ count as errors, and must leave room for the real ones.
    lang::Diagnostics diagnostics(sources_, 8 * lang::Diagnostics::kDefaultLimit);
    std::optional<lang::Program> program =
        lang::load_program(sources_.add(path, workspace_.text_of(path)), options, sources_, diagnostics);
    for (std::uint32_t file = 0; file < sources_.size(); ++file) report_.files.insert(key_of(file));
    add_all(diagnostics);
    return program;
  }

  lang::CppFunctions ask_cpp(const std::set<std::string>& names) {
    lang::Sources cpp;
    cpp.add(std::string(sources_.path(0)), "");
    for (const auto& [name, function] : find_cpp_functions(workspace_, cpp)) {
      if (!function.parameters) continue;
      known_[name] = {.pure = function.is_pure,
                      .parameters = *function.parameters,
                      .place = compiler::line_text(cpp, function.registration)};
    }
    lang::CppFunctions answer;
    for (const auto& [name, function] : known_) answer.registered[name] = {function.parameters, function.place};
    for (const std::string& name : names) {
      if (!known_.contains(name)) unseen_.insert(name);
    }
    return answer;
  }

  [[nodiscard]] std::string key_of(std::uint32_t file) const { return lang::canonical_path(sources_.path(file)); }

  /// Whether it refuses a call that C++ elsewhere may well answer. Only a build can tell.
  [[nodiscard]] bool is_unseen_call(const lang::Diagnostic& diagnostic) const {
    return std::ranges::any_of(unseen_, [&](const std::string& name) {
      return diagnostic.message.starts_with(lang::unknown_routine_message(name));
    });
  }

  void add_all(const lang::Diagnostics& diagnostics) {
    for (const lang::Diagnostic& each : diagnostics.all()) {
      const std::string_view code = lang::kind_names()[static_cast<std::size_t>(each.kind)];
      if (is_unseen_call(each)) {
        add(each.span, Level::information, code,
            each.message + "\nIf C++ registers it, an `import` lets the editor check its calls and the whole program.",
            {});
        continue;
      }
      const bool is_error = each.severity == lang::Severity::error;
      add(each.span, is_error ? Level::error : Level::warning, code, each.message, notes_of(each, sources_));
      if (const std::optional<lang::Span> link = link_towards(each.span.file); is_error && link) {
        add(*link, Level::error, code, fmt::format("at {}: {}", compiler::line_text(sources_, each.span), each.message),
            {{each.span, "the error is here"}});
      }
    }
  }

  /// The document's `use` or `#include` that leads to another file, once: that file may not be in sight.
  std::optional<lang::Span> link_towards(std::uint32_t file) {
    while (file != 0) {
      const lang::Span name = std::ranges::find(sources_.links(), file, &lang::Sources::Link::file)->name;
      if (key_of(name.file) == key_) return linked_.insert(name.begin).second ? std::optional(name) : std::nullopt;
      file = name.file;
    }
    return std::nullopt;
  }

  void add(lang::Span span, Level level, std::string_view code, const std::string& message,
           const std::vector<lang::Note>& notes) {
    Json result = diagnostic_json(workspace_.location_of(span, sources_)["range"], level, code, message);
    for (const lang::Note& note : notes) {
      result["relatedInformation"].push_back(
          {{"location", workspace_.location_of(note.span, sources_)}, {"message", note.message}});
    }
    report_.diagnostics[key_of(span.file)].push_back(std::move(result));
  }

  void add_remarks(std::vector<lang::Note> remarks) {
    for (lang::Note& remark : remarks) {
      std::string& text = remark.message;
      // Folders would only make the lines long.
      for (std::uint32_t file = 0; file < sources_.size(); ++file) {
        const std::string_view path = sources_.path(file);
        for (std::size_t at = 0; (at = text.find(path, at)) != std::string::npos; ++at)
          text.erase(at, path.rfind('/') + 1);
      }
      // The passes may copy a loop or a name.
      std::string& all = report_.remarks[remark_key(remark.span, sources_)];
      if (all.find(text) == std::string::npos) all += (all.empty() ? "" : "\n") + text;
    }
  }

  const Workspace& workspace_;
  const std::string key_;
  const driver::Definitions& standard_;
  std::map<std::string, driver::Registration> known_ = standard_.registered;
  std::set<std::string> unseen_;  ///< Called, but neither imported nor known.
  std::set<std::uint32_t> linked_;
  lang::Sources sources_;
  Report report_;
};

}  // namespace

std::string remark_key(lang::Span span, const lang::Sources& sources) {
  return fmt::format("{}:{}:{}", lang::canonical_path(sources.path(span.file)), span.begin, span.via);
}

void check(const Workspace& workspace, const std::string& key, const driver::Definitions& standard,
           const std::function<void(const Report&)>& deliver) {
  deliver(Check(workspace, key, standard).run(deliver));
}

Report report_of_failure(const std::string& key, const std::string& cause) {
  const Json start = {{"line", 0}, {"character", 0}};
  Report report;
  report.diagnostics[key].push_back(diagnostic_json({{"start", start}, {"end", start}}, Level::warning, "check-failed",
                                                    "this file could not be checked: " + cause));
  return report;
}

}  // namespace frag::server
