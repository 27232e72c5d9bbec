#include "runtime/program/launch.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "runtime/debug/debugger.hpp"
#include "runtime/debug/replay.hpp"
#include "runtime/parameter_files/parameter_file.hpp"
#include "runtime/parameters/arguments.hpp"
#include "runtime/program/common_files.hpp"
#include "runtime/program/console.hpp"
#include "runtime/program/help.hpp"
#include "runtime/program/resumption.hpp"
#include "runtime/program/sockets.hpp"
#include "runtime/program/trace_output.hpp"
#include "runtime/program/tuned.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/transport/exchange.hpp"
#include "support/output_file.hpp"

namespace frag::rt {
namespace {

/// Every rank takes the same steps on the same facts, so all meet the same errors and no rank waits alone.
class Launch {
 public:
  Launch(const Program& program, const Process& process, Transport& transport)
      : program_(program),
        process_(process),
        transport_(transport),
        console_(process.name, process.out, process.err, speaks()) {}

  int perform(const Runner& runner) {
    if (process_.command_line.error) throw UsageError(*process_.command_line.error);
    plan(options_.help ? std::nullopt : options_.threads);
    if (options_.parameters_path) read_parameters(*options_.parameters_path);
    if (options_.help) {
      console_.print(help_text(process_.name, program_.parameters, options_.words, context_));
      return output_status();
    }

    if ((options_.serial || options_.replay_path) && transport_.ranks() > 1)
      throw UsageError(fmt::format("{} runs as one process; start it without a launcher",
                                   options_.serial ? "--serial" : "--replay"));
    if (options_.replay_path) return replay_file(*options_.replay_path);

    sockets_.check(options_, transport_.ranks());
    if (options_.attach_path && !succeeds(sockets_.attach(*options_.attach_path, options_.words))) return kExitFailure;
    if (options_.checkpoint_path && !options_.describe)
      resumption_.emplace(program_, options_, process_.start, transport_, console_);
    if (resumption_ && resumption_->resumes()) {
      parameters_ = resumption_->bind(options_.words, warnings_);
      context_.parameters = parameters_.data();
    } else {
      bind(options_.words, warnings_);
      if (options_.tuned_path) apply_tuning(*options_.tuned_path);
    }
    if (resumption_ && resumption_->is_finished()) {
      console_.say("note", fmt::format("the run in `{}` has finished already", *options_.checkpoint_path));
      return kExitSuccess;
    }
    if (!can_write(options_.stats_path) || !can_write(options_.trace_path)) return kExitFailure;
    if (options_.saved_parameters_path && !save_parameters(*options_.saved_parameters_path)) return kExitFailure;
    if (!plan_.warning.empty()) warnings_.push_back(plan_.warning);
    for (const std::string& warning : warnings_) console_.say("warning", warning);
    if (!options_.describe) return run(runner);
    console_.print(description_text(describe()));
    return output_status();
  }

  void report(const UsageError& error) {
    const auto setting = std::ranges::find(from_file_, error.parameter, &FileSetting::parameter);
    const std::optional<Location> place = setting != from_file_.end() ? setting->location : error.location;
    console_.complain(fmt::format("{}: error: {}\n", place ? place_text(*place) : process_.name, error.what()));
  }

 private:
  [[nodiscard]] bool speaks() const { return transport_.rank() == 0; }
  [[nodiscard]] int output_status() const { return console_.has_lost_output() ? kExitFailure : kExitSuccess; }

  /// Rank 0's text, on every rank.
  std::string shared(const std::string& text) { return transport_.broadcast(text, 0); }

  /// Of a step that rank 0 alone has taken, and whose error is empty if it went well.
  bool succeeds(const std::string& error) {
    if (!error.empty()) console_.say("error", error);
    return shared(error).empty();
  }

  void plan(std::optional<Int> threads) {
    plan_ = planner_.plan(threads, process_.launcher);
    context_ = {.ranks = transport_.ranks(), .workers = plan_.workers, .cache_bytes = plan_.cache_bytes};
  }

  void bind(const std::vector<std::string>& words, std::vector<std::string>& warnings) {
    parameters_ = bind_parameters(program_.parameters, words, sockets_.facts_for_parameters(context_), warnings);
    context_.parameters = parameters_.data();
  }

  Description describe() {
    const Table<ParameterInfo> parameters = program_.parameters.parameters;
    return {process_.name, shared(speaks() ? processor_name() : ""),    plan_.cpus, parameters,
            context_,      given_parameters(parameters, options_.words)};
  }

  /// What the file alone sets becomes words of the command line.
  void read_parameters(const std::string& path) {
    const Table<ParameterInfo> parameters = program_.parameters.parameters;
    from_file_ = read_parameter_file(path.c_str(), read_for_all(transport_, path), parameters);
    const std::vector<bool> is_given = given_parameters(parameters, options_.words);
    std::erase_if(from_file_, [&](const FileSetting& setting) { return is_given[setting.parameter]; });
    for (const FileSetting& setting : from_file_)
      options_.words.insert(options_.words.begin(),
                            fmt::format("{}={}", parameters[setting.parameter].name, setting.text));
  }

  bool save_parameters(const std::string& path) {
    const std::string text = parameter_file_text(program_.parameters.parameters, context_.parameters);
    const bool has_failed = speaks() && !console_.wrote(fmt::format("`{}`", path), replace_file(path, text));
    return shared(has_failed ? "failed" : "").empty();
  }

  [[nodiscard]] std::vector<KnownParameter> parameters_for_cpp() const {
    std::vector<KnownParameter> known;
    for (int k = 0; const ParameterInfo& parameter : program_.parameters.parameters) {
      known.push_back({parameter.name, parameters_[k++]});
    }
    return known;
  }

  void apply_tuning(const std::string& path) {
    const TuningFile tuning = parse_tuning(path, read_for_all(transport_, path));
    const TunedEntry& entry = choose_entry(tuning, path, describe(), options_.threads.has_value(), warnings_);
    const bool has_fewer_threads =
        !options_.threads && entry.ranks == context_.ranks && entry.threads < context_.workers;
    std::vector<std::string> repeated;
    use_entry(entry, path, options_.words, warnings_, [&](const std::vector<std::string>& words, bool are_tuned) {
      if (has_fewer_threads) plan(are_tuned ? entry.threads : options_.threads);
      bind(words, repeated);
    });
  }

  bool can_write(const std::optional<std::string>& path) {
    if (!path) return true;
    const bool refused = speaks() && !console_.wrote(fmt::format("`{}`", *path), check_replaceable(*path));
    return shared(refused ? "refused" : "").empty();
  }

  int replay_file(const std::string& path) {
    Capture capture = parse_capture(path, read_for_all(transport_, path));
    if (!make_folder()) return kExitFailure;
    const Replayed result = replay(program_, std::move(capture), options_.debug.folder);
    console_.print(result.outputs);
    console_.complain(result.error);
    return result.error.empty() ? output_status() : kExitFailure;
  }

  /// Each rank writes its own files, and may have a disk of its own.
  bool make_folder() {
    if (!options_.debug.folder) return true;
    std::error_code error;
    std::filesystem::create_directories(*options_.debug.folder, error);
    const std::string first = first_text(transport_, error ? std::to_string(error.value()) : "");
    return first.empty() ||
           console_.wrote(fmt::format("to `{}`", *options_.debug.folder), {std::stoi(first), std::generic_category()});
  }

  int run(const Runner& runner) {
    Settings settings = settings_for(plan_, options_);
    settings.spare_cores = plan_.spare_cores;
    settings.has_spare_cpu = plan_.has_spare_cpu;
    settings.hooks.start_worker = process_.start_worker;
    settings.hooks.print = [this](std::string_view lines) { console_.print(lines); };
    if (options_.progress.value_or(is_terminal(process_.err)))
      settings.hooks.show_progress = [this](std::string_view text) { console_.show_progress(text); };
    if (resumption_) settings.options.checkpoints = &resumption_->begin(process_.name, context_);
    std::optional<Debugger> debugger;
    if (options_.debug.has_any())
      settings.hooks.inspector = &debugger.emplace(program_, options_.debug, process_.name, process_.err);
    if (!make_folder()) return kExitFailure;
    if (options_.open_path && !succeeds(sockets_.open(options_, context_, speaks()))) return kExitFailure;
    std::optional<TraceOutput> trace;
    if (options_.trace_path) trace.emplace(program_, describe(), options_, transport_).attach(settings);

    const std::vector<KnownParameter> parameters = parameters_for_cpp();
    std::optional<KnownParameters> known;
    if (process_.is_real) known.emplace(parameters);
    const Outcome outcome = runner(sockets_.program(), context_, settings, transport_);
    sockets_.close(outcome.error.empty());
    console_.complain(outcome.error);
    if (debugger) {
      for (const std::string& warning : debugger->warnings(transport_)) console_.say("warning", warning);
    }
    warn_of_excess(outcome);
    const bool has_trace = !trace || trace->finish(outcome, console_);
    if (!outcome.error.empty()) return kExitFailure;
    const bool has_stats = !options_.stats_path || write_stats(*options_.stats_path, program_.parameters.parameters,
                                                               context_, outcome, transport_, console_);
    if (!has_stats || !has_trace) return kExitFailure;
    if (!outcome.stop || console_.has_lost_output()) return output_status();
    console_.say("note", fmt::format("saved and stopped at {}; the same command resumes from there", *outcome.stop));
    return kExitStopped;
  }

  void warn_of_excess(const Outcome& outcome) {
    const std::size_t limit = options_.memory_limit;
    const auto fullest = std::ranges::max_element(outcome.ranks, {}, &RankStats::peak_live_bytes);
    if (!speaks() || limit == 0 || !outcome.error.empty() || fullest->peak_live_bytes <= limit) return;
    console_.say("warning", fmt::format("rank {} has held {} bytes to get on, though --memory allows {}",
                                        fullest - outcome.ranks.begin(), fullest->peak_live_bytes, limit));
  }

  const Program& program_;
  const Process& process_;
  Transport& transport_;
  Console console_;
  Sockets sockets_{program_, process_};
  Options options_ = process_.command_line.options;
  WorkerPlanner planner_{transport_, process_.machine};
  WorkerPlan plan_;
  std::optional<Resumption> resumption_;
  std::vector<FileSetting> from_file_;
  std::vector<Value> parameters_;
  Context context_;
  std::vector<std::string> warnings_;
};

}  // namespace

CommandLine::CommandLine(std::vector<std::string> words, const Program& program) : arguments(std::move(words)) {
  try {
    options = parse_options(arguments, program.parameters.parameters);
  } catch (const UsageError& refusal) {
    error = refusal;
  }
}

bool may_have_threads(const Process& process) {
  const Options& options = process.command_line.options;
  return options.open_path || options.threads.value_or(std::ssize(process.machine.cpus)) != 1;
}

int launch(const Program& program, const Process& process, Transport& transport, const Runner& runner) {
  Launch steps(program, process, transport);
  try {
    return steps.perform(runner);
  } catch (const UsageError& error) {
    steps.report(error);
    return kExitUsage;
  }
}

}  // namespace frag::rt
