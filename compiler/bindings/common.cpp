#include "compiler/bindings/common.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

namespace frag::compiler {

HostNames::HostNames(std::string_view reserved, Rules rules) : rules_(rules) {
  std::istringstream words{std::string(reserved)};
  taken_.insert(std::istream_iterator<std::string>(words), {});
}

std::string HostNames::add(std::string name) {
  const auto key = [&] {
    std::string text = name;
    if (rules_ == Rules::fortran)
      std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
  };
  // Fortran has no names that start with an underscore, and Python hides them.
  if (name.starts_with('_') || key().starts_with("frag_")) name.insert(0, "v");
  constexpr std::size_t kLongestInFortran = 56;  // Of 63, so that there is room for underscores.
  if (rules_ == Rules::fortran) name.resize(std::min(name.size(), kLongestInFortran));
  while (!taken_.insert(key()).second) name += '_';
  return name;
}

std::vector<std::string> HostNames::add_parameters(const lang::Export& exported) {
  std::vector<std::string> names;
  for (const Exported& parameter : exported.parameters) names.push_back(add(parameter.spelling));
  return names;
}

std::string commented(const lang::Export& exported, std::string_view start) {
  std::string text;
  std::istringstream lines(exported.comment);
  for (std::string line; std::getline(lines, line);)
    text += fmt::format("{} {}{}\n", start, line, line.ends_with('\\') || line.ends_with("?\?/") ? " ." : "");
  return text;
}

}  // namespace frag::compiler
