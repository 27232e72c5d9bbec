#include "compiler/driver/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <tuple>

namespace frag::driver {
namespace {

/// Then `NAME|pure, reading or impure|KINDS|LINE|FILE` and a zero.
constexpr std::string_view kMarker = "mdl-frag-fragment-1|";
/// The letters of KINDS, in the order of `lang::Passing`.
constexpr std::string_view kKindLetters = "irsvntVNAMS";
/// nm's letters for code: strong, weak, and chosen at load time.
constexpr std::string_view kFunctionTypes = "TWi";

}  // namespace

std::vector<std::vector<std::string>> marked_fields(std::string_view bytes, std::string_view marker,
                                                    std::size_t count) {
  std::vector<std::vector<std::string>> found;
  for (std::size_t at = bytes.find(marker); at != std::string_view::npos; at = bytes.find(marker, at)) {
    at += marker.size();
    std::istringstream text(std::string(bytes.substr(at, bytes.find('\0', at) - at)));
    std::vector<std::string> fields(count);
    for (std::string& field : fields) std::getline(text, field, &field == &fields.back() ? '\0' : '|');
    if (text) found.push_back(std::move(fields));
  }
  return found;
}

void Definitions::add_registrations(std::string_view bytes) {
  for (const std::vector<std::string>& fields : marked_fields(bytes, kMarker, 5)) {
    const auto& [name, purity, kinds, line, file] = std::tie(fields[0], fields[1], fields[2], fields[3], fields[4]);
    // Debugging information can hold pieces of the macro's own text.
    if (kinds.find_first_not_of(kKindLetters) != std::string::npos) continue;

    Registration registration{
        .pure = purity != "impure", .reads_files = purity == "reading", .place = file + ':' + line};
    for (const char kind : kinds)
      registration.parameters.push_back(static_cast<lang::Passing>(kKindLetters.find(kind)));
    registered.emplace(name, registration);
  }
}

void Definitions::add_symbols(const std::string& listing, const fs::path& binary) {
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string address;
    std::string type;
    std::string symbol;
    if (!std::getline(words >> address >> type >> std::ws, symbol)) continue;
    if (kFunctionTypes.find(type) == std::string_view::npos) continue;

    const std::size_t parenthesis = symbol.find('(');
    if (parenthesis == std::string::npos) {
      plain.emplace(symbol.substr(0, symbol.find('@')), binary);  // Without a shared library's version.
    } else if (symbol.starts_with("MDL_Main(")) {
      task_mains.insert(symbol);
    } else {
      const std::string qualified = symbol.substr(0, parenthesis);
      cpp_only.emplace(qualified.substr(qualified.rfind(':') + 1), symbol);
    }
  }
}

std::string Definitions::lack_in_fortran(const std::string& name) const {
  const auto is_named = [&](const std::string& symbol) {
    return symbol == name || symbol == name + '_' || symbol.ends_with("_MOD_" + name);
  };
  if (std::ranges::none_of(fortran_only, is_named)) return "";
  return fmt::format(
      "the Fortran subroutine needs `bind(c)`, and `!$frag register({})` on a line of its own in its file", name);
}

void Definitions::add(const Definitions& later) {
  registered.insert(later.registered.begin(), later.registered.end());
  plain.insert(later.plain.begin(), later.plain.end());
  fortran_only.insert(later.fortran_only.begin(), later.fortran_only.end());
  task_mains.insert(later.task_mains.begin(), later.task_mains.end());
  cpp_only.insert(later.cpp_only.begin(), later.cpp_only.end());
}

}  // namespace frag::driver
