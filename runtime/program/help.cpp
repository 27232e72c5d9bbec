#include "runtime/program/help.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <frag/detail/operations.hpp>

#include "runtime/parameters/arguments.hpp"
#include "runtime/program/options.hpp"
#include "runtime/run/run.hpp"

namespace frag::rt {
namespace {

using Role = ParameterInfo::Role;

constexpr std::string_view kOptions = R"(
Options:
  --parameters FILE     Read parameters from a TOML file. Those on the command line win.
  --save-parameters FILE  Write the file that repeats this run.
  --threads N           Workers in each rank (default here: {}).
  --tuned FILE          Take tunables and threads from a result of `mdl-frag tune`.
  --stats FILE          Write the run's counters to FILE, as JSON.
  --trace FILE          Write a trace to FILE, for `mdl-frag report` or Perfetto.
  --trace-limit SIZE    Of that file (default: {}M).
  --trace-range t=A..B  Trace only the iterations A to B of the counter t.
  --[no-]progress       Show how far a long run is (default: on a terminal).
  --max-open N          Open regions of one worker, past which a stalled run is an error (default: no limit).
  --stack SIZE          Of each instance of a MeDLey task in C++, as in 64K or 1G (default: {}M).
  --no-recording        Open every iteration of a time loop anew.
  --no-balancing        Move no work to other ranks, and no calls to other threads.
  --general-path        Pass every value by name. Slower, with the same results.
  --memory SIZE         Hold producers back to keep each rank's data under SIZE.
  --describe            Print the parameters as JSON, and run nothing.
  -h, --help            Show this text.

Checkpoints:
  --checkpoint FOLDER   Save the run there from time to time, or resume it from there.
  --checkpoint-every T  As in 30s, 10m or 2h (default: a minute, or more if saving would cost over 2%).
  --time-limit T        Save and stop before the run has lasted so long. SIGTERM and SIGUSR2 do so at once.

Foreign tasks of MeDLey:
  --open SOCKET         Let them attach through this new socket file.
  --open-backlog SIZE   Detach one when so much waits to or from it (default: {}M).
  --attach SOCKET       For a foreign task: attach to the program there.

Debugging:
  --serial              Run on one thread, in the same order each time.
  --shuffle SEED        Perturb the order of the fragments.
  --check-races         Find code fragments that change an input, or whose outputs vary.
  --watch PATTERN       Show data fragments, such as 'x[3][*]', as they are written.
  --capture PATTERN     Save the inputs of code fragments, such as 'relax(t=3,j=1)'.
  --replay FILE         Run a captured fragment alone.
  --debug-folder DIR    For captures, and for what is watched or replayed, as .npy files.
)";

std::string spell_default(const ParameterInfo& parameter, const Context* context) {
  std::string text = parameter.default_text;
  const bool is_literal = parse_real(text) || (text.starts_with('"') && text.find('"', 1) == text.size() - 1);
  if (is_literal || context == nullptr) return text;
  return fmt::format("{} = {}", text, spell(evaluate(parameter, parameter.default_value, *context)));
}

/// `context` is null where an earlier parameter has no value, so that no formula can be evaluated.
std::string summary(const ParameterInfo& parameter, const Context* context) {
  if (parameter.role == Role::constant) return fmt::format("const, which is {}", parameter.default_text);
  std::string text = fmt::format("{}{}", parameter.role == Role::tunable ? "tunable " : "", spell_type(parameter));
  try {
    if (parameter.choices.count != 0) text += " in " + spell_choices(parameter);
    if (parameter.lowest != nullptr) {
      text += context == nullptr ? " in a range (give the parameters above to see it)"
                                 : fmt::format(" in {}..{}", spell(evaluate(parameter, parameter.lowest, *context)),
                                               spell(evaluate(parameter, parameter.highest, *context)));
    }
    return text +
           (parameter.default_value != nullptr ? "; default " + spell_default(parameter, context) : "; required");
  } catch (const UsageError&) {
    return summary(parameter, nullptr);
  }
}

std::string usage(std::string_view program_name, Table<ParameterInfo> parameters) {
  std::string text = fmt::format("Usage: {}", program_name);
  for (const ParameterInfo& parameter : parameters) {
    if (parameter.role == Role::positional) text += fmt::format(" <{}>", parameter.name);
  }
  const auto is_named = [](const ParameterInfo& parameter) { return parameter.role != Role::positional; };
  if (std::ranges::any_of(parameters, is_named)) text += " [name=value ...]";
  return text + " [options]\n";
}

}  // namespace

std::string help_text(std::string_view program_name, const ParameterTables& tables,
                      const std::vector<std::string>& words, Context machine) {
  const std::vector<Value> values = bind_leading_parameters(tables, words, machine);
  machine.parameters = values.data();

  std::size_t width = 0;
  for (const ParameterInfo& parameter : tables.parameters) {
    width = std::max(width, std::string_view(parameter.name).size());
  }

  std::string text = usage(program_name, tables.parameters);
  if (tables.parameters.count != 0) text += "\nParameters:\n";
  for (int index = 0; index < tables.parameters.count; ++index) {
    const ParameterInfo& parameter = tables.parameters[index];
    const Context* const context = index <= std::ssize(values) ? &machine : nullptr;
    std::string_view label = parameter.name;
    std::string lines = summary(parameter, context) + "\n";
    if (parameter.help != nullptr && *parameter.help != '\0') lines = fmt::format("{}\n{}", parameter.help, lines);
    for (std::size_t start = 0, end = 0; (end = lines.find('\n', start)) != std::string::npos; start = end + 1) {
      text += fmt::format("  {:{}}  {}\n", label, width, lines.substr(start, end - start));
      label = "";
    }
  }
  return text + fmt::format(kOptions, machine.workers, Options().trace_limit >> 20,
                            Settings().options.stack_bytes >> 20, Options().open_backlog >> 20);
}

}  // namespace frag::rt
