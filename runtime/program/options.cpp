#include "runtime/program/options.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "runtime/parameters/arguments.hpp"
#include "support/output_file.hpp"

namespace frag::rt {
namespace {

constexpr Int kMostOpenRegions = Int{1} << 40;

void add_text(CLI::App& app, const std::string& name, std::optional<std::string>& text) {
  const auto store = [&text](const CLI::results_t& results) {
    text = results.back();
    return true;
  };
  app.add_option(name, CLI::callback_t(store))->take_last()->type_name("value");
}

std::optional<Int> parse_count(std::string_view option, const std::optional<std::string>& text, Int most) {
  if (!text) return std::nullopt;
  const std::optional<Int> count = parse_integer(*text);
  if (!count || *count < 1 || *count > most) {
    throw UsageError(fmt::format("{} must be an integer in 1..{}, but is `{}`", option, most, *text));
  }
  return count;
}

/// Of a size such as `64K`; 0 if it is none, or too large to count.
std::size_t bytes_in_size(std::string_view size) {
  constexpr std::string_view kUnits = "KMGTP";
  const std::size_t unit = size.empty()
                               ? std::string_view::npos
                               : kUnits.find(static_cast<char>(std::toupper(static_cast<unsigned char>(size.back()))));
  const std::size_t shift = unit == std::string_view::npos ? 0 : 10 * (unit + 1);
  const Int count = parse_integer(size.substr(0, size.size() - (shift == 0 ? 0 : 1))).value_or(0);
  return count < 0 || count > INT64_MAX >> shift ? 0 : static_cast<std::size_t>(count) << shift;
}

std::optional<std::size_t> parse_size(std::string_view option, const std::optional<std::string>& text,
                                      std::string_view least, std::string_view most) {
  if (!text) return std::nullopt;
  const std::size_t bytes = bytes_in_size(*text);
  if (bytes < bytes_in_size(least) || bytes > bytes_in_size(most)) {
    throw UsageError(fmt::format("{} must be a whole number with an optional K, M or G, from {} to {}, but is `{}`",
                                 option, least, most, *text));
  }
  return bytes;
}

/// In nanoseconds, of a time such as `0.5s` or `2h`.
std::optional<Int> parse_time(std::string_view option, const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  constexpr std::string_view kUnits = "smhd";
  constexpr double kSeconds[] = {1, 60, 3600, 86400};
  constexpr double kMostSeconds = 1000 * kSeconds[3];
  const std::size_t unit = text->empty() ? std::string_view::npos : kUnits.find(text->back());
  const double seconds =
      unit == std::string_view::npos ? 0 : parse_real(text->substr(0, text->size() - 1)).value_or(0) * kSeconds[unit];
  if (seconds < 0.001 || seconds > kMostSeconds) {
    throw UsageError(
        fmt::format("{} must be a number with s, m, h or d, from 0.001s to 1000d, but is `{}`", option, *text));
  }
  return static_cast<Int>(seconds * 1e9);
}

TraceRange parse_trace_range(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::optional<Range> values = parse_range(std::string_view(text).substr(equals + 1));
  if (equals == std::string::npos || equals == 0 || !values)
    throw UsageError(
        fmt::format("--trace-range must be a counter and a rising range, as in t=100..110, but is `{}`", text));
  return {text, text.substr(0, equals), values->first, values->last};
}

void check_debugging(Options& options) {
  if (options.serial && options.threads > 1) throw UsageError("--serial runs on one thread; leave --threads out");
  if (options.serial || options.replay_path) options.threads = 1;
  const DebugOptions& debug = options.debug;
  if (debug.folder && debug.watched.empty() && debug.captured.empty() && !options.replay_path)
    throw UsageError("--debug-folder needs --watch, --capture or --replay");
  if (options.replay_path && (!debug.watched.empty() || !debug.captured.empty() || debug.checks_races ||
                              options.trace_path || options.stats_path))
    throw UsageError(
        "--replay runs one fragment alone, and takes no --watch, --capture, --check-races, --trace or --stats");
}

void check_opening(Options& options, bool has_backlog) {
  if (has_backlog && !options.open_path) throw UsageError("--open-backlog needs --open SOCKET");
  if (!options.attach_path) return;
  if (options.threads > 1 || options.tuned_path)
    throw UsageError("a foreign task runs on one thread; leave --threads and --tuned out");
  options.threads = 1;
}

void check_checkpoints(const Options& options) {
  if (options.checkpoint_path == "") throw UsageError("--checkpoint needs the name of a folder");
  if (!options.checkpoint_path && (options.checkpoint_period || options.time_limit))
    throw UsageError(
        fmt::format("{} needs --checkpoint FOLDER", options.time_limit ? "--time-limit" : "--checkpoint-every"));
  if (options.checkpoint_path && options.replay_path)
    throw UsageError("--replay runs one fragment alone; leave --checkpoint out");
}

void refuse_to_overwrite(const Options& options) {
  constexpr std::size_t kOutputs = 3;
  const std::pair<const char*, std::optional<std::string>> files[] = {
      {"--trace", options.trace_path},
      {"--stats", options.stats_path},
      {"--save-parameters", options.saved_parameters_path},
      {"the file of --tuned", options.tuned_path},
      {"the file of --parameters", options.parameters_path},
      {"the program itself", "/proc/self/exe"}};
  for (const auto* output = files; output != files + kOutputs; ++output) {
    for (const auto* other = output + 1; output->second && other != std::end(files); ++other) {
      if (other->second && is_same_file(*output->second, *other->second))
        throw UsageError(fmt::format("{} would replace `{}`, which is {}{}", output->first, *output->second,
                                     other < files + kOutputs ? "also the file of " : "", other->first));
    }
  }
}

/// Not a negative number, nor the `-` that stands for a standard stream.
bool looks_like_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && word.find_first_of("0123456789.") != 1;
}

[[noreturn]] void reject_option(std::string_view word, Table<ParameterInfo> parameters) {
  if (word == "-n" || word == "-t")
    throw UsageError(fmt::format(
        "`{0}` is an option of mdl-frag run, and goes before the program's name; parameters are written name=value",
        word));
  const std::string_view setting = word.substr(word.starts_with("--") ? 2 : 1);
  const std::string_view name = setting.substr(0, setting.find('='));
  if (std::ranges::find(parameters, name, &ParameterInfo::name) == parameters.end()) {
    throw UsageError(fmt::format("unknown option `{}`; --help lists the options and parameters", word));
  }
  throw UsageError(
      fmt::format("`{}` is a parameter, not an option; write {}{}", name, setting, setting == name ? "=VALUE" : ""));
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments, Table<ParameterInfo> parameters) {
  Options options;
  std::optional<std::string> threads;
  std::optional<std::string> max_open;
  std::optional<std::string> trace_range;
  std::optional<std::string> shuffle;
  std::optional<std::string> trace_limit;
  std::optional<std::string> memory;
  std::optional<std::string> open_backlog;
  std::optional<std::string> stack;
  std::optional<std::string> checkpoint_every;
  std::optional<std::string> time_limit;
  CLI::App app;
  app.allow_extras();
  app.set_help_flag();
  const CLI::Option* const help = app.add_flag("-h,--help")->disable_flag_override();
  const CLI::Option* const general_path = app.add_flag("--general-path")->disable_flag_override();
  const CLI::Option* const no_recording = app.add_flag("--no-recording")->disable_flag_override();
  const CLI::Option* const no_balancing = app.add_flag("--no-balancing")->disable_flag_override();
  add_text(app, "--threads", threads);
  add_text(app, "--max-open", max_open);
  add_text(app, "--stats", options.stats_path);
  add_text(app, "--tuned", options.tuned_path);
  app.add_option("--parameters", options.parameters_path)->type_name("value");
  add_text(app, "--save-parameters", options.saved_parameters_path);
  add_text(app, "--trace", options.trace_path);
  add_text(app, "--trace-range", trace_range);
  add_text(app, "--trace-limit", trace_limit);
  app.add_flag("--serial", options.serial)->disable_flag_override();
  app.add_flag("--check-races", options.debug.checks_races)->disable_flag_override();
  add_text(app, "--shuffle", shuffle);
  add_text(app, "--replay", options.replay_path);
  add_text(app, "--debug-folder", options.debug.folder);
  app.add_option("--watch", options.debug.watched)->allow_extra_args(false);
  app.add_option("--capture", options.debug.captured)->allow_extra_args(false);
  add_text(app, "--memory", memory);
  app.add_flag("--describe", options.describe)->disable_flag_override();
  const CLI::Option* const progress = app.add_flag("--progress,!--no-progress")->disable_flag_override()->take_last();
  add_text(app, "--open", options.open_path);
  add_text(app, "--open-backlog", open_backlog);
  add_text(app, "--attach", options.attach_path);
  add_text(app, "--stack", stack);
  add_text(app, "--checkpoint", options.checkpoint_path);
  add_text(app, "--checkpoint-every", checkpoint_every);
  add_text(app, "--time-limit", time_limit);

  const auto separator = std::ranges::find(arguments, "--");
  try {
    app.parse(std::vector<std::string>(std::reverse_iterator(separator), arguments.rend()));  // Takes them reversed.
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  options.words = app.remaining();
  if (const auto unknown = std::ranges::find_if(options.words, looks_like_option); unknown != options.words.end()) {
    reject_option(*unknown, parameters);
  }
  options.words.insert(options.words.end(), separator, arguments.end());
  options.help = help->count() != 0;
  options.records = no_recording->count() == 0;
  options.balances = no_balancing->count() == 0;
  options.general_path = general_path->count() != 0;
  options.threads = parse_count("--threads", threads, kMostThreads);
  options.max_open = parse_count("--max-open", max_open, kMostOpenRegions);
  if (progress->count() != 0) options.progress = progress->as<bool>();
  options.trace_limit = parse_size("--trace-limit", trace_limit, "1M", "1T").value_or(options.trace_limit);
  options.memory_limit = parse_size("--memory", memory, "1M", "1P").value_or(0);
  options.open_backlog = parse_size("--open-backlog", open_backlog, "64K", "1T").value_or(options.open_backlog);
  options.stack_bytes = parse_size("--stack", stack, "16K", "1T");
  if (trace_range) options.trace_range = parse_trace_range(*trace_range);
  if (!options.trace_path && (trace_range || trace_limit))
    throw UsageError(fmt::format("{} needs --trace FILE", trace_range ? "--trace-range" : "--trace-limit"));
  options.shuffle = parse_count("--shuffle", shuffle, INT64_MAX).value_or(0);
  options.checkpoint_period = parse_time("--checkpoint-every", checkpoint_every);
  options.time_limit = parse_time("--time-limit", time_limit);
  check_checkpoints(options);
  check_debugging(options);
  check_opening(options, open_backlog.has_value());
  refuse_to_overwrite(options);
  return options;
}

Settings settings_for(const WorkerPlan& plan, const Options& options) {
  const RunOptions usual;
  return {.options = {.oversubscribed = plan.oversubscribed,
                      .general_path = options.general_path,
                      .records = options.records,
                      .balances = options.balances,
                      .shuffle = static_cast<std::uint64_t>(options.shuffle),
                      .repeatable = options.serial,
                      .max_open = options.max_open.value_or(usual.max_open),
                      .wavefront_bytes = plan.wavefront_bytes,
                      .memory_limit = static_cast<Int>(options.memory_limit),
                      .stack_bytes = options.stack_bytes.value_or(usual.stack_bytes)},
          .placement = plan.placement};
}

}  // namespace frag::rt
