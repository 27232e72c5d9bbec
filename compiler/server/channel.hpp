// JSON messages on a pipe, each after a `Content-Length` header. The editor sends such, and so does a check.
#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

namespace frag::server {

using Json = nlohmann::json;

/// Bytes that are no UTF-8, which a message may quote from a file, become U+FFFD. Throws `std::system_error`.
void send_message(int descriptor, const Json& message);

class MessageReader {
 public:
  /// Reads once, so it does not wait after a `poll`. False at the end of the input.
  bool read_from(int descriptor);

  /// The next message that has arrived whole; it is `is_discarded()` if it is no JSON. Throws `std::runtime_error` for
  /// a header without a length, after which no message can be found.
  std::optional<Json> next();

 private:
  std::string bytes_;
};

}  // namespace frag::server
