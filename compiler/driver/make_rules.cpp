#include "compiler/driver/make_rules.hpp"

#include <algorithm>
#include <utility>

namespace frag::driver {
namespace {

constexpr std::string_view kEscaped = " \t#";

std::string escape(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    if (kEscaped.find(c) != std::string_view::npos) escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::string make_rule(std::string_view target, std::vector<std::string> prerequisites) {
  std::ranges::sort(prerequisites);
  prerequisites.erase(std::unique(prerequisites.begin(), prerequisites.end()), prerequisites.end());
  std::string rule = escape(target) + ':';
  for (const std::string& path : prerequisites) rule += " \\\n " + escape(path);
  return rule + '\n';
}

std::vector<std::string> prerequisites_in(std::string_view rule) {
  std::vector<std::string> paths;
  std::string path;
  const std::size_t colon = rule.find(": ");  // A blank inside the target is escaped.
  for (std::size_t at = colon == std::string_view::npos ? rule.size() : colon + 1; at < rule.size(); ++at) {
    const char c = rule[at];
    const char next = at + 1 < rule.size() ? rule[at + 1] : '\0';
    if ((c == '\\' && kEscaped.find(next) != std::string_view::npos) || (c == '$' && next == '$')) {
      path += rule[++at];
    } else if (c == ' ' || c == '\n' || (c == '\\' && next == '\n')) {
      if (!path.empty()) paths.push_back(std::exchange(path, {}));
    } else {
      path += c;
    }
  }
  return paths;
}

}  // namespace frag::driver
