// The results of the requests that ask about a place in a document.
#pragma once

#include <functional>
#include <string>

#include "compiler/server/channel.hpp"
#include "compiler/server/descriptions.hpp"

namespace frag::server {

class Answers {
 public:
  /// The document is open.
  Answers(const Workspace& workspace, const std::string& key, Point point);
  Answers(const Answers&) = delete;
  Answers& operator=(const Answers&) = delete;

  Json definition();
  Json completion();
  /// `remark` gives the text for a `remark_key`, which may be empty.
  Json hover(const std::function<std::string(const std::string&)>& remark, bool in_markdown);

 private:
  const Workspace& workspace_;
  Parsed program_;
  std::uint32_t file_;
  Cursor cursor_;
  Describer describer_{program_.sources};
};

}  // namespace frag::server
