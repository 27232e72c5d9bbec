// How the protocol names a file and a place in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace frag::server {

/// Nothing unless it is a `file:` URI.
std::optional<std::string> path_of_uri(std::string_view uri);
std::string uri_of_path(std::string_view absolute_path);

/// Both count from 0, and `character` counts units of UTF-16. A malformed byte is one unit.
struct Point {
  std::size_t line = 0;
  std::size_t character = 0;
};

// The lines of `text` end in LF, as they do in `lang::Sources`.
Point point_at(std::string_view text, std::size_t offset);
/// A point beyond the end of its line, or of the text, is at that end.
std::uint32_t offset_at(std::string_view text, Point point);

}  // namespace frag::server
