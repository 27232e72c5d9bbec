#include "compiler/server/channel.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <stdexcept>
#include <system_error>

#include <fmt/format.h>

#include "lang/source/source.hpp"
#include "lang/text/scan.hpp"

namespace frag::server {
namespace {

std::size_t content_length(std::string_view headers) {
  constexpr std::string_view kField = "content-length:";
  while (!headers.empty() && !lang::same_word(headers.substr(0, kField.size()), kField)) headers.remove_prefix(1);
  const std::string_view value = lang::trim(headers.substr(std::min(kField.size(), headers.size())));
  std::size_t length = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), length).ec != std::errc())
    throw std::runtime_error("a message has no Content-Length; this program is for an editor to start");
  return length;
}

/// Vim sends a buffer's malformed bytes as they are, and JavaScript escapes half a surrogate pair. Neither is JSON, but
/// to refuse the text would leave the server behind the editor. Each stand-in is as long in UTF-16 as the original.
std::string with_valid_characters(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const bool is_surrogate = text.size() >= 6 && lang::same_word(text.substr(0, 3), "\\ud") && text[3] >= '8';
    const std::size_t length = is_surrogate ? 6 : text.starts_with("\\\\") ? 2 : lang::character_length(text);
    const bool is_malformed = is_surrogate || (length == 1 && !lang::is_ascii(text.front()));
    result += is_malformed ? "\\ufffd" : text.substr(0, length);
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace

void send_message(int descriptor, const Json& message) {
  const std::string body = message.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  const std::string bytes = fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = ::write(descriptor, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot send a message");
    if (count > 0) rest.remove_prefix(count);
  }
}

bool MessageReader::read_from(int descriptor) {
  std::array<char, 65536> piece;
  const ssize_t count = ::read(descriptor, piece.data(), piece.size());
  if (count > 0) bytes_.append(piece.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<Json> MessageReader::next() {
  constexpr std::string_view kEndOfHeaders = "\r\n\r\n";
  const std::string_view bytes = bytes_;
  const std::size_t headers = bytes.find(kEndOfHeaders);
  if (headers == std::string_view::npos) return std::nullopt;
  const std::size_t length = content_length(bytes.substr(0, headers));
  const std::string_view body = bytes.substr(headers + kEndOfHeaders.size(), length);
  if (body.size() < length) return std::nullopt;

  Json message = Json::parse(body, nullptr, /*allow_exceptions=*/false);
  if (message.is_discarded()) message = Json::parse(with_valid_characters(body), nullptr, /*allow_exceptions=*/false);
  bytes_.erase(0, headers + kEndOfHeaders.size() + length);
  return message;
}

}  // namespace frag::server
