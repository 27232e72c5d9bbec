// One call of a library is one run.
#include <time.h>

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "runtime/library/ports.hpp"
#include "runtime/library/session.hpp"
#include "runtime/library/status.hpp"
#include "runtime/machine/openmp_binding.hpp"
#include "runtime/program/common_files.hpp"
#include "runtime/program/trace_output.hpp"
#include "runtime/program/tuned.hpp"
#include "runtime/values/failure.hpp"
#include "support/output_file.hpp"

namespace frag::rt {
namespace {

/// Every worker asks it at each tick, and it passes the question on to the host now and then, on the host's thread.
class StopCheck {
 public:
  explicit StopCheck(const Session& session) : session_(session) {}

  bool operator()() {
    constexpr Int kPeriod = 50'000'000;
    if (std::this_thread::get_id() != caller_ || coarse_time() - asked_at_ < kPeriod) return false;
    const bool wants_to_stop = session_.wants_to_stop(session_.stop_data) != 0;
    asked_at_ = wants_to_stop ? INT64_MAX : coarse_time();
    return wants_to_stop;
  }

 private:
  static Int coarse_time() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
  }

  const Session& session_;
  const std::thread::id caller_ = std::this_thread::get_id();
  Int asked_at_ = coarse_time();
};

class Call {
 public:
  /// Throws on every rank, or on none.
  Call(Session& session, const LibraryInfo& library, const char* signature, const frag_argument* arguments)
      : session_(session), library_(library), mode_(agree(signature, arguments)) {}

  void run(frag_argument* arguments) {
    std::optional<WithoutOpenMpBinding> unbound;
    if (context_.workers > 1) unbound.emplace();
    Engine& engine = session_.engine();
    Transport& transport = *engine.transport;
    Console console(library_.name, stdout, stderr, session_.rank() == 0);
    choose_parameters(console);

    Settings settings = settings_for(session_.plan(), options_);
    settings.hooks.thread_pool = &engine.thread_pool;
    settings.hooks.ports = ports_.data();
    settings.hooks.print = [](std::string_view lines) { write_text(stdout, lines); };
    settings.hooks.start_worker = [this] {
      session_.note_worker();
      if (context_.workers > 1) escape_openmp_binding();
    };
    StopCheck stop_check(session_);
    if (session_.wants_to_stop != nullptr) settings.hooks.wants_to_stop = std::ref(stop_check);
    std::optional<TraceOutput> trace;
    if (options_.trace_path) trace.emplace(*library_.program, describe(), options_, transport).attach(settings);

    const Outcome outcome = rt::run(*library_.program, context_, settings, transport);
    bool has_files = !trace || trace->finish(outcome, console);
    if (!outcome.error.empty()) {
      throw CallError(outcome.error == kInterruption ? FRAG_STOPPED : FRAG_FAILED,
                      outcome.error.substr(0, outcome.error.size() - 1));
    }
    if (options_.stats_path) {
      const Description call = describe();
      has_files &= write_stats(*options_.stats_path, call.parameters, call.context, outcome, transport, console);
    }
    if ((trace || options_.stats_path) && !transport.broadcast(has_files ? "" : "lost", 0).empty())
      throw CallError(FRAG_FAILED, "error: the call's trace or statistics cannot be written");
    close_ports(ports_, arguments);
  }

 private:
  FloatMode agree(const char* signature, const frag_argument* arguments) {
    std::string complaint;
    try {
      exported_ = &find_export(signature);
      ports_ = open_ports(session_, *library_.program, *exported_, arguments);
    } catch (...) {
      complaint = what_was_thrown();  // The other ranks are waiting for an answer.
    }
    return session_.agree(complaint.empty() && context_.ranks > 1 ? text() : "", complaint);
  }

  const ExportInfo& find_export(std::string_view signature) const {
    if (std::string_view(library_.release) != MDLFRAG_VERSION)
      throw UsageError("it was built by another release of mdl-frag than " MDLFRAG_VERSION
                       ", which the host has; build it again");
    if (const char* const missing = library_.program->missing_cpu_feature()) {
      throw UsageError(
          fmt::format("its processor lacks {}; build the library there, or with mdl-fragc --portable", missing));
    }
    const ExportInfo* const found = std::ranges::find(library_.exports, signature, &ExportInfo::signature);
    if (found != library_.exports.end()) return *found;
    throw UsageError(fmt::format("`{}` does not export `{}`; build the host again, with its new header or module",
                                 library_.name, signature));
  }

  [[nodiscard]] std::string text() const {
    std::string call = fmt::format("{}::{}(", library_.name, exported_->name);
    for (const Port& port : ports_) {
      if (port.is_value())
        call += fmt::format("{}{} = {}", call.back() == '(' ? "" : ", ", port.info.name, spell(port.values.front()));
    }
    return call + ')';
  }

  [[nodiscard]] Table<ParameterInfo> users_parameters() const {
    constexpr int kAdded = 2;
    return {library_.program->parameters.parameters.items, library_.exports[0].first_value - kAdded};
  }

  void bind(const std::vector<std::string>& words, std::vector<std::string>& warnings) {
    const ParameterTables& all = library_.program->parameters;
    values_ = bind_parameters({users_parameters(), all.requirements}, words, context_, warnings);
    values_.emplace_back(Int{exported_ - library_.exports.begin()});
    values_.emplace_back(context_.ranks);
    values_.resize(exported_->first_value);
    for (const Port& port : ports_) {
      if (port.is_value()) values_.push_back(port.values.front());
    }
    values_.resize(all.parameters.count);  // Those of the other exports stay unset, behind their gates.
    context_.parameters = values_.data();
  }

  void choose_parameters(Console& console) {
    std::vector<std::string> warnings;
    bind(options_.words, warnings);
    if (const std::optional<TuningFile>& tuning = options_.tuning) {
      Description call = describe();
      call.program = tuning->program;  // It was tuned as a program, whose name says nothing here.
      const TunedEntry& entry = choose_entry(*tuning, *options_.tuned_path, call, /*keeps_threads=*/true, warnings);
      std::vector<std::string> repeated;
      use_entry(entry, *options_.tuned_path, options_.words, warnings,
                [&](const std::vector<std::string>& words, bool /*are_tuned*/) { bind(words, repeated); });
    }
    for (const std::string& warning : warnings) {
      if (options_.said_already.insert(warning).second) console.say("warning", warning);
    }
  }

  /// As if it were a program, with the call's numbers and strings among its parameters. One of them stands in for the
  /// `param` of its name, which only a `main` would pass on. Valid until the next call of this.
  Description describe() {
    const Table<ParameterInfo> users = users_parameters();
    shown_.assign(users.begin(), users.end());
    shown_values_.assign(values_.begin(), values_.begin() + users.count);
    for (int k = exported_->first_value; const Port& port : ports_) {
      if (!port.is_value()) continue;
      ParameterInfo parameter = library_.program->parameters.parameters[k++];
      parameter.name = port.info.name;
      const auto same = std::ranges::find(shown_, std::string_view(parameter.name), &ParameterInfo::name);
      if (same == shown_.end()) {
        shown_.push_back(parameter);
        shown_values_.push_back(port.values.front());
      } else if (same->role != ParameterInfo::Role::tunable && same->type == parameter.type) {
        shown_values_[same - shown_.begin()] = port.values.front();
      }
    }
    Context context = context_;
    context.parameters = shown_values_.data();
    const Table<ParameterInfo> shown{shown_.data(), static_cast<int>(shown_.size())};
    std::vector<bool> is_given = given_parameters(users, options_.words);
    is_given.resize(shown_.size(), true);
    return {fmt::format("{}.{}", library_.name, exported_->name),
            options_.processor,
            session_.plan().cpus,
            shown,
            context,
            is_given};
  }

  Session& session_;
  const LibraryInfo& library_;
  CallOptions& options_ = session_.options;
  Context context_ = session_.context();
  const ExportInfo* exported_ = nullptr;
  std::vector<Port> ports_;
  FloatModeScope mode_;
  std::vector<Value> values_;  ///< Of the program's parameters.
  std::vector<ParameterInfo> shown_;
  std::vector<Value> shown_values_;
};

}  // namespace

frag_status call_export(const LibraryInfo& library, const char* signature, frag_session* session,
                        frag_argument* arguments, char** message) {
  return status_of(message, [&] {
    const Session::Turn turn(Session::of(session));
    Call(*session, library, signature, arguments).run(arguments);
  });
}

}  // namespace frag::rt
