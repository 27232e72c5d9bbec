// Reading the manual's pages, so that tests run the code that users see.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace harness {

/// What stands between each fence of this language and the next fence, in order.
inline std::vector<std::string> listings(std::string_view page, std::string_view language) {
  const std::string fence = std::string("```").append(language) + '\n';
  std::vector<std::string> found;
  for (std::size_t at = page.find(fence); at != std::string_view::npos; at = page.find(fence, at)) {
    at += fence.size();
    found.emplace_back(page.substr(at, page.find("```", at) - at));
  }
  return found;
}

}  // namespace harness
