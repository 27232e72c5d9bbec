// The command line of mdl-frag.
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <functional>
#include <sstream>
#include <system_error>

#include "support/output_file.hpp"
#include "tools/report/report.hpp"
#include "tools/run/launcher.hpp"
#include "tools/run/usage_error.hpp"
#include "tools/tune/axis.hpp"
#include "tools/tune/executable.hpp"
#include "tools/tune/tune.hpp"
#include "tools/tune/tuned_layout.hpp"

namespace frag::tools {
namespace {

constexpr int kMostRanks = 1 << 24;
constexpr int kMostThreads = 4096;
constexpr int kMostRepeats = 1000;

constexpr const char* kLauncherHelp = "Open MPI's mpirun or srun, with its options: 'mpirun --hostfile hosts'";

struct RunOptions {
  std::optional<int> ranks;
  std::optional<int> threads;
  Command launcher;
  bool dry_run = false;
};

void print_output(const std::string& text) {
  if (const std::error_code error = write_text(stdout, text)) {
    throw std::system_error(error, "cannot write the standard output");
  }
}

int parse_count(const std::string& option, const std::string& text, int most) {
  if (option == "-n" && text == "p") throw UsageError("write -n for the number of ranks, and not -np");
  const std::optional<long double> count = tune::parse_number(text);
  if (!count || *count < 1 || *count > most || *count != static_cast<int>(*count)) {
    throw UsageError(fmt::format("{} must be an integer in 1..{}, but is `{}`", option, most, text));
  }
  return static_cast<int>(*count);
}

double parse_duration(const std::string& option, const std::string& text) {
  const bool has_unit = text.ends_with('s') || text.ends_with('m') || text.ends_with('h');
  const std::optional<long double> number = tune::parse_number(text.substr(0, text.size() - (has_unit ? 1 : 0)));
  if (!number || *number <= 0) {
    throw UsageError(fmt::format("{} must be a time such as 90s, 10m or 2h, but is `{}`", option, text));
  }
  return static_cast<double>(*number) * (text.ends_with('h') ? 3600 : text.ends_with('m') ? 60 : 1);
}

std::string parse_path(const std::string& option, const std::string& text) {
  if (text.empty()) throw UsageError(option + " needs the name of a file");
  return text;
}

/// An option with one value, which `take` gets each time that the option is given.
CLI::Option* add_option(CLI::App& app, const char* names, const char* value_name, const char* help,
                        const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const CLI::results_t& texts) {
    std::ranges::for_each(texts, take);
    return true;
  };
  return app.add_option(names, CLI::callback_t(take_all), help)->take_all()->option_text(value_name);
}

void add_launcher_option(CLI::App& app, Command& launcher) {
  add_option(app, "--launcher", "COMMAND", kLauncherHelp, [&](const std::string& text) {
    launcher = split_command(text);
    if (launcher.empty() || launcher.front().starts_with('-')) {
      throw UsageError("--launcher begins with the launcher's name, as in 'mpirun --hostfile hosts'");
    }
  });
}

/// A subcommand whose remaining words are a program and its arguments.
CLI::App& add_program_command(CLI::App& app, const char* name, const char* help) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.formatter_fn([](const CLI::App* self, const std::string& path, CLI::AppFormatMode mode) {
    std::string text = CLI::Formatter().make_help(self, path, mode);
    const std::string_view options = "[OPTIONS]";
    const std::size_t usage = text.find(options);
    return usage == std::string::npos ? text : text.insert(usage + options.size(), " PROGRAM [name=value ...]");
  });
  return *command.allow_extras();
}

CLI::App& add_run(CLI::App& app, RunOptions& options) {
  CLI::App& run = add_program_command(app, "run", "Start a program, with CPUs for each rank's threads");
  run.prefix_command();
  add_option(run, "-n,--ranks", "N", "Processes (default: 1, or the best of the program's --tuned file)",
             [&](const std::string& text) { options.ranks = parse_count("-n", text, kMostRanks); });
  add_option(run, "-t,--threads", "N", "Threads of each (default: its share of the CPUs, or likewise the best)",
             [&](const std::string& text) { options.threads = parse_count("-t", text, kMostThreads); });
  add_launcher_option(run, options.launcher);
  run.add_flag("--dry-run", options.dry_run, "Print the command, and run nothing");
  return run;
}

CLI::App& add_tune(CLI::App& app, tune::Options& options) {
  CLI::App& tune = add_program_command(app, "tune", "Measure which tunables, ranks and threads are fastest");
  add_option(tune, "--sweep", "NAME=VALUES",
             "Try all of 1..4096:x2, 10..50:+10 or 8,12,20 and do not search; repeatable",
             [&](const std::string& text) { options.sweeps.push_back(text); });
  add_option(tune, "-n,--ranks", "N,...", "Numbers of processes to try (default: each split of the CPUs)",
             [&](const std::string& text) { options.ranks.push_back(parse_count("-n", text, kMostRanks)); })
      ->delimiter(',');
  add_option(tune, "-t,--threads", "N,...", "Numbers of threads in each", [&](const std::string& text) {
    options.threads.push_back(parse_count("-t", text, kMostThreads));
  })->delimiter(',');
  add_option(tune, "-o,--output", "FILE", "Save here, and continue from here (default: PROGRAM.tuning.json)",
             [&](const std::string& text) { options.output = parse_path("-o", text); });
  tune.add_flag("--restart", options.restart, "Replace that file, and do not continue it");
  add_option(tune, "--repeats", "N", "Trials of the winner, and of each point of a sweep, at least (default: 3)",
             [&](const std::string& text) { options.repeats = parse_count("--repeats", text, kMostRepeats); });
  add_option(tune, "--budget", "TIME", "Stop after this long, such as 90s, 10m or 2h",
             [&](const std::string& text) { options.budget_seconds = parse_duration("--budget", text); });
  add_option(tune, "--timeout", "TIME", "End a trial after this long (default: 1h)",
             [&](const std::string& text) { options.timeout_seconds = parse_duration("--timeout", text); });
  add_launcher_option(tune, options.launcher);
  return tune;
}

CLI::App& add_report(CLI::App& app, ReportOptions& options) {
  CLI::App& command = *app.add_subcommand("report", "Explain a trace, draw a tuning file, or verify checkpoints");
  command.add_option("FILE", options.input, "From a program's --trace or --checkpoint, or from mdl-frag tune")
      ->required();
  add_option(command, "-o,--output", "PAGE.html", "Also write a self-contained page", [&](const std::string& text) {
    options.output = parse_path("-o", text);
    if (text.ends_with(".json")) throw UsageError("-o names an HTML page, and will not replace a .json file");
  });
  return command;
}

/// `rest` is the `--` and what follows it, if anything.
Command program_of(const CLI::App& command, const Command& rest) {
  Command program = command.remaining();
  program.insert(program.end(), rest.begin() + (program.empty() && !rest.empty() ? 1 : 0), rest.end());
  if (program.empty() || program.front().empty()) {
    throw UsageError(fmt::format("name a program, as in `mdl-frag {} ./heat M=4e6`", command.get_name()));
  }
  if (program.front().starts_with('-')) {
    throw UsageError(
        fmt::format("unknown option `{0}`; a program's options follow its name, and a launcher's go in "
                    "--launcher 'mpirun ...'",
                    program.front()));
  }
  if (program.front().ends_with(".fa") || program.front().ends_with(".mdl"))
    throw UsageError(fmt::format("`{}` is a source file; build it with mdl-fragc first", program.front()));
  program.front() = find_program(program.front());
  return program;
}

/// Only the program knows its defaults and bare words. It is asked if the file has several problems to choose from.
tune::Values problem_of(const Command& program, const tune::Tuning& tuning) {
  constexpr double kSeconds = 60;
  const auto is_first = [&](const tune::Best& best) { return best.parameters == tuning.best[0].parameters; };
  if (std::ranges::all_of(tuning.best, is_first)) return {};
  tune::Executable executable(program, Launcher({}, inspect_host()), {kSeconds, tune::now() + 2 * kSeconds});
  return executable.describe_unbound({}, 1).values();
}

void run_program(RunOptions options, Command program) {
  if (const std::optional<std::string> text = option_value(program, "--threads")) {
    const int threads = parse_count("--threads", *text, kMostThreads);
    if (options.threads.value_or(threads) != threads) throw UsageError("-t and the program's --threads disagree");
    options.threads = threads;
  }
  const std::string tuned = option_value(program, "--tuned").value_or("");
  if (!tuned.empty() && !(options.ranks && options.threads)) {
    const tune::Tuning tuning = tune::read_tuning(tuned);
    if (const auto layout = tune::tuned_layout(tuning, problem_of(program, tuning), options.ranks, options.threads)) {
      options.ranks = layout->ranks;
      options.threads = layout->threads;
    }
  }
  // Behind a launcher, a program cannot see where its standard error leads. A later --no-progress wins.
  const bool is_launched = options.ranks > 1 || !options.launcher.empty();
  if (is_launched && is_terminal(stderr)) program.insert(program.begin() + 1, "--progress");
  const Command command =
      Launcher(options.launcher, inspect_host()).command(program, options.ranks.value_or(1), options.threads);
  if (!options.dry_run) replace_process(command);
  print_output(shell_text(command) + "\n");
}

void obey(const Command& words) {
  CLI::App app("Starts, tunes and explains programs that mdl-fragc has built.", "mdl-frag");
  app.set_version_flag("--version", "mdl-frag " MDLFRAG_VERSION);
  app.require_subcommand(0, 1);
  RunOptions run_options;
  tune::Options tune_options;
  ReportOptions report_options;
  const CLI::App& run = add_run(app, run_options);
  const CLI::App& tune = add_tune(app, tune_options);
  const CLI::App& explain = add_report(app, report_options);

  // CLI11 would hand the words after a `--` back to the top command.
  const bool takes_program = !words.empty() && (words[0] == "run" || words[0] == "tune");
  const auto separator = takes_program ? std::ranges::find(words, "--") : words.end();
  try {
    app.parse(Command(std::reverse_iterator(separator), words.rend()));  // It takes them reversed.
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return print_output(text.str());
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  if (run.parsed()) {
    run_program(run_options, program_of(run, {separator, words.end()}));
  } else if (tune.parsed()) {
    tune_options.program = program_of(tune, {separator, words.end()});
    tune::tune(tune_options);
  } else if (explain.parsed()) {
    report(report_options);
  } else {
    throw UsageError("name a command: run, tune or report; --help tells more");
  }
}

}  // namespace
}  // namespace frag::tools

int main(int argc, char** argv) {
  try {
    frag::tools::obey({argv + std::min(argc, 1), argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "mdl-frag: error: {}\n", error.what());
    return dynamic_cast<const frag::tools::UsageError*>(&error) != nullptr ? 2 : 1;
  }
}
