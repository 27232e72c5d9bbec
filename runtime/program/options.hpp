// The options that every program takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <frag/detail/value.hpp>

#include "runtime/debug/options.hpp"
#include "runtime/parameters/arguments.hpp"
#include "runtime/program/worker_plan.hpp"
#include "runtime/settings/settings.hpp"

namespace frag::rt {

/// `--trace-range t=100..110`.
struct TraceRange {
  std::string text;
  std::string counter;
  Int first = 0;
  Int last = 0;
};

struct Options {
  bool help = false;
  bool describe = false;
  bool balances = true;
  bool records = true;
  bool general_path = false;
  bool serial = false;
  Int shuffle = 0;
  std::size_t memory_limit = 0;  ///< None if 0.
  DebugOptions debug;
  std::optional<std::string> replay_path;
  std::optional<Int> threads;
  std::optional<Int> max_open;
  std::optional<std::size_t> stack_bytes;
  std::optional<std::string> stats_path;
  std::optional<std::string> tuned_path;
  std::optional<std::string> parameters_path;
  std::optional<std::string> saved_parameters_path;
  std::optional<std::string> trace_path;
  std::size_t trace_limit = std::size_t{256} << 20;
  TraceRange trace_range;  ///< Empty for the whole run.
  std::optional<bool> progress;
  std::optional<std::string> open_path;
  std::size_t open_backlog = std::size_t{64} << 20;
  std::optional<std::string> attach_path;
  std::optional<std::string> checkpoint_path;
  std::optional<Int> checkpoint_period;  ///< In nanoseconds.
  std::optional<Int> time_limit;         ///< Likewise.
  std::vector<std::string> words;        ///< All that is not an option, for bind_parameters().
};

/// `arguments` follow the program's name; `parameters` only improve the messages. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments, Table<ParameterInfo> parameters);

/// All that follows from these two alone, for a program as for a library.
Settings settings_for(const WorkerPlan& plan, const Options& options);

}  // namespace frag::rt
