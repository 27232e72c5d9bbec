// Files that rank 0 reads or writes for all ranks, each of which must make the call.
#pragma once

#include <string>

#include "runtime/program/console.hpp"
#include "runtime/run/run.hpp"

namespace frag::rt {

/// Throws UsageError on all ranks.
std::string read_for_all(Transport& transport, const std::string& path);

/// For `--stats`. Returns false on rank 0 if the file could not be written, and has then said so.
bool write_stats(const std::string& path, Table<ParameterInfo> parameters, const Context& context,
                 const Outcome& outcome, Transport& transport, Console& console);

}  // namespace frag::rt
