#include "runtime/library/call_options.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/machine/facts.hpp"
#include "runtime/program/common_files.hpp"
#include "support/output_file.hpp"

namespace frag::rt {
namespace {

constexpr auto kOptionsOfCalls =
    std::to_array<std::string_view>({"--tuned", "--trace", "--trace-range", "--trace-limit", "--stats", "--memory",
                                     "--max-open", "--no-recording", "--no-balancing"});

Options parse_for_calls(const std::vector<std::string>& arguments) {
  for (const std::string_view word : arguments) {
    if (word.starts_with('-') && std::ranges::count(kOptionsOfCalls, word.substr(0, word.find('='))) == 0) {
      throw UsageError(
          fmt::format("a session has no option `{}`; it takes NAME=VALUE, {}", word, fmt::join(kOptionsOfCalls, ", ")));
    }
  }
  return parse_options(arguments, {});
}

}  // namespace

CallOptions::CallOptions(const std::vector<std::string>& arguments, Transport& transport)
    : Options(parse_for_calls(arguments)), processor(transport.broadcast(processor_name(), 0)) {
  if (tuned_path) tuning = parse_tuning(*tuned_path, read_for_all(transport, *tuned_path));
  for (std::optional<std::string>& path : {std::ref(trace_path), std::ref(stats_path)}) {
    if (!path) continue;
    const std::error_code error = transport.rank() == 0 ? check_replaceable(*path) : std::error_code();
    if (const std::string cause = transport.broadcast(error ? error.message() : "", 0); !cause.empty())
      throw UsageError(fmt::format("cannot write `{}`: {}", *path, cause));
    path = std::filesystem::absolute(*path);  // The host may change its folder.
  }
}

}  // namespace frag::rt
