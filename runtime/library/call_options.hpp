// The words of a program's command line that a session applies to its calls.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/formats/tuning_file.hpp"
#include "runtime/program/options.hpp"
#include "runtime/transport/transport.hpp"

namespace frag::rt {

struct CallOptions : Options {
  CallOptions() = default;
  /// Reads and checks the files that they name. Every rank takes part, and all throw the same UsageError.
  CallOptions(const std::vector<std::string>& arguments, Transport& transport);

  std::optional<TuningFile> tuning;
  std::string processor;               ///< Of rank 0.
  std::set<std::string> said_already;  ///< Warnings, which a host's loop would repeat.
};

}  // namespace frag::rt
