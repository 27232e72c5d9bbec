#include "compiler/bindings/common.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

namespace frag::compiler {

HostNames::HostNames(std::string_view reserved, Case letters) : case_(letters) {
  std::istringstream words{std::string(reserved)};
  taken_.insert(std::istream_iterator<std::string>(words), {});
}

std::string HostNames::add(std::string name) {
  if (name.starts_with('_')) name.insert(0, "v");  // Fortran has no such names, and Python hides them.
  for (;; name += '_') {
    std::string key = name;
    if (case_ == Case::is_ignored)
      std::ranges::transform(key, key.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (taken_.insert(key).second) return name;
  }
}

std::vector<std::string> HostNames::add_parameters(const lang::Export& exported) {
  std::vector<std::string> names;
  for (const Exported& parameter : exported.parameters) names.push_back(add(parameter.spelling));
  return names;
}

std::string by_type(const Exported& parameter, std::string_view integer, std::string_view real,
                    std::string_view string) {
  return std::string(std::array{integer, real, string}.at(static_cast<std::size_t>(parameter.type)));
}

std::string element_in_c(const Exported& parameter) {
  return parameter.element + (parameter.element.find("int") != std::string::npos ? "_t" : "");
}

std::string commented(const lang::Export& exported, std::string_view start) {
  std::string text;
  std::istringstream lines(exported.comment);
  for (std::string line; std::getline(lines, line);)
    text += fmt::format("{} {}{}\n", start, line, line.ends_with('\\') || line.ends_with("?\?/") ? " ." : "");
  return text;
}

}  // namespace frag::compiler
