// The options that every program takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <frag/detail/value.hpp>

#include "runtime/launch/arguments.hpp"

namespace frag::rt {

struct Options {
  bool help = false;
  bool general_path = false;
  std::optional<Int> threads;
  std::optional<Int> max_open;
  std::optional<std::size_t> stack_bytes;
  std::optional<std::string> stats_path;
  std::vector<std::string> words;  ///< All that is not an option, for bind_parameters().
};

/// `arguments` follow the program's name; `parameters` only improve the messages. Throws UsageError.
Options parse_options(const std::vector<std::string>& arguments, Table<ParameterInfo> parameters);

}  // namespace frag::rt
