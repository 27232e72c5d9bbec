#include "runtime/launch/launch.hpp"

#include <fmt/core.h>

#include "runtime/launch/arguments.hpp"
#include "runtime/launch/help.hpp"
#include "runtime/launch/options.hpp"
#include "runtime/launch/stats.hpp"
#include "support/output_file.hpp"

namespace frag::rt {
namespace {

/// Every rank takes the same steps on the same facts, so all meet the same errors and no rank waits alone.
class Launch {
 public:
  Launch(const Program& program, const Process& process, Transport& transport)
      : program_(program), process_(process), transport_(transport) {}

  int perform(const Runner& runner) {
    const Options options = parse_options(process_.arguments, program_.parameters.parameters);
    const std::vector<RankMachine> machines = gather_machines(transport_, process_.machine);
    const WorkerPlan plan = plan_workers(machines, options.help ? std::nullopt : options.threads, process_.launcher);
    Context context{.ranks = transport_.ranks(), .workers = plan.workers, .cache_bytes = machines[0].cache_bytes};
    if (options.help) {
      print(help_text(process_.name, program_.parameters, options.words, context));
      return output_status();
    }

    std::vector<std::string> warnings;
    const std::vector<Value> parameters = bind_parameters(program_.parameters, options.words, context, warnings);
    context.parameters = parameters.data();
    if (options.stats_path && !can_write_stats(*options.stats_path)) return kExitFailure;
    if (!plan.warning.empty()) warnings.push_back(plan.warning);
    for (const std::string& warning : warnings) complain(fmt::format("{}: warning: {}\n", process_.name, warning));

    Settings settings;
    settings.oversubscribed = plan.oversubscribed;
    settings.general_path = options.general_path;
    settings.max_open = options.max_open.value_or(settings.max_open);
    settings.stack_bytes = options.stack_bytes.value_or(settings.stack_bytes);
    settings.start_worker = process_.start_worker;
    settings.print = [this](std::string_view lines) { print(lines); };
    const Outcome outcome = runner(program_, context, settings, transport_);
    if (!outcome.error.empty()) {
      complain(outcome.error);
      return kExitFailure;
    }
    if (options.stats_path && !write_stats(*options.stats_path, context, outcome)) return kExitFailure;
    return output_status();
  }

  void report(const UsageError& error) const {
    const std::optional<Location>& place = error.location;
    complain(fmt::format("{}: error: {}\n",
                         place ? fmt::format("{}:{}:{}", place->file, place->line, place->column) : process_.name,
                         error.what()));
  }

 private:
  [[nodiscard]] bool speaks() const { return transport_.rank() == 0; }

  void complain(std::string_view lines) const {
    if (speaks()) write_text(process_.err, lines);
  }

  /// Says so if there is an error, and returns whether there is none.
  bool wrote(std::string_view what, std::error_code error) const {
    if (error) complain(fmt::format("{}: error: cannot write {}: {}\n", process_.name, what, error.message()));
    return !error;
  }

  /// After a write has failed the run goes on, since it may have other results, but prints nothing more.
  void print(std::string_view lines) {
    if (speaks() && !output_failed_) output_failed_ = !wrote("to standard output", write_text(process_.out, lines));
  }

  [[nodiscard]] int output_status() const { return output_failed_ ? kExitFailure : kExitSuccess; }

  bool can_write_stats(const std::string& path) {
    const bool refused = speaks() && !wrote(fmt::format("`{}`", path), check_replaceable(path));
    return transport_.all_gather(refused ? "refused" : "").front().empty();
  }

  bool write_stats(const std::string& path, const Context& context, const Outcome& outcome) {
    std::vector<std::uint64_t> resident_bytes;
    for (const std::string& text : transport_.all_gather(std::to_string(peak_resident_bytes()))) {
      resident_bytes.push_back(std::stoull(text));
    }
    // Once printed lines are lost the run has failed, and an earlier file stays.
    if (!speaks() || output_failed_) return true;
    return wrote(fmt::format("`{}`", path),
                 replace_file(path, stats_json(program_.parameters, context, outcome.ranks, resident_bytes)));
  }

  const Program& program_;
  const Process& process_;
  Transport& transport_;
  bool output_failed_ = false;  ///< During the run, only the worker that prints uses it.
};

}  // namespace

bool may_have_threads(const Process& process) {
  try {
    return parse_options(process.arguments, {}).threads.value_or(std::ssize(process.machine.cpus)) != 1;
  } catch (const UsageError&) {
    return false;  // launch() reports it, and starts nothing.
  }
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
