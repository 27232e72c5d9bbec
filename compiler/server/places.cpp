#include "compiler/server/places.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "lang/source/source.hpp"
#include "lang/text/scan.hpp"

namespace frag::server {
namespace {

/// Of a character that takes so many bytes in UTF-8.
std::size_t utf16_units(std::size_t bytes) { return bytes == 4 ? 2 : 1; }

}  // namespace

std::optional<std::string> path_of_uri(std::string_view uri) {
  if (!uri.starts_with("file:/")) return std::nullopt;
  uri.remove_prefix(uri.starts_with("file://") ? std::min(uri.find('/', 7), uri.size()) : 5);
  std::string path;
  while (!uri.empty()) {
    unsigned char byte = 0;
    const bool is_escape = uri.size() >= 3 && uri.front() == '%' &&
                           std::from_chars(uri.data() + 1, uri.data() + 3, byte, 16).ptr == uri.data() + 3;
    path += is_escape ? static_cast<char>(byte) : uri.front();
    uri.remove_prefix(is_escape ? 3 : 1);
  }
  return path;
}

std::string uri_of_path(std::string_view absolute_path) {
  std::string uri = "file://";
  for (const char c : absolute_path) {
    const bool is_plain = lang::is_word_part(c) || c == '/' || c == '.' || c == '-' || c == '~';
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

Point point_at(std::string_view text, std::size_t offset) {
  std::string_view before = text.substr(0, offset);
  Point point{static_cast<std::size_t>(std::ranges::count(before, '\n'))};
  for (before.remove_prefix(before.rfind('\n') + 1); !before.empty();) {
    const std::size_t bytes = lang::character_length(before);
    point.character += utf16_units(bytes);
    before.remove_prefix(bytes);
  }
  return point;
}

std::uint32_t offset_at(std::string_view text, Point point) {
  std::string_view rest = text;
  for (std::size_t line = 0; line < point.line && !rest.empty(); ++line)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  for (std::size_t units = 0; units < point.character && !rest.empty() && rest.front() != '\n';) {
    const std::size_t bytes = lang::character_length(rest);
    units += utf16_units(bytes);
    rest.remove_prefix(bytes);
  }
  return static_cast<std::uint32_t>(text.size() - rest.size());
}

}  // namespace frag::server
