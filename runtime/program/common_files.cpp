#include "runtime/program/common_files.hpp"

#include <cstring>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "runtime/formats/stats.hpp"
#include "runtime/parameters/arguments.hpp"
#include "support/output_file.hpp"
#include "support/resident_memory.hpp"

namespace frag::rt {

std::string read_for_all(Transport& transport, const std::string& path) {
  std::ostringstream text;
  std::string failure;
  if (transport.rank() == 0) {
    errno = 0;
    const std::ifstream file(path, std::ios::binary);
    if (!file || (!(text << file.rdbuf()) && errno != 0)) failure = std::strerror(errno);
  }
  if (failure = transport.broadcast(failure, 0); !failure.empty())
    throw UsageError(fmt::format("cannot read `{}`: {}", path, failure));
  return transport.broadcast(std::move(text).str(), 0);
}

bool write_stats(const std::string& path, Table<ParameterInfo> parameters, const Context& context,
                 const Outcome& outcome, Transport& transport, Console& console) {
  std::vector<std::uint64_t> resident_bytes;
  for (const std::string& text : transport.gather(std::to_string(peak_resident_bytes()), Gathering::to_first)) {
    resident_bytes.push_back(std::stoull(text));
  }
  // Once printed lines are lost the run has failed, and an earlier file stays.
  if (transport.rank() != 0 || console.has_lost_output()) return true;
  return console.wrote(fmt::format("`{}`", path),
                       replace_file(path, stats_json({parameters, {}}, context, outcome.ranks, resident_bytes)));
}

}  // namespace frag::rt
