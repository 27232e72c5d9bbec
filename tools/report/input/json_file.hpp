// Reads a JSON file that may be far larger than its tree could be.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "tools/report/input/event_reader.hpp"

namespace frag::tools {

/// Returns the file's tree, in which the array "traceEvents" is empty: its content has gone to `events`. Bytes that are
/// not UTF-8 become U+FFFD. Throws std::runtime_error with the cause, which does not name the file.
nlohmann::json read_json_file(const std::string& path, EventReader& events);

}  // namespace frag::tools
