#include "compiler/driver/definitions.hpp"

#include <array>
#include <sstream>

namespace frag::driver {
namespace {

/// Then `NAME|pure, reading or impure|KINDS|LINE|FILE` and a zero.
constexpr std::string_view kMarker = "mdl-frag-fragment-1|";
/// The letters of KINDS, in the order of `lang::Passing`.
constexpr std::string_view kKindLetters = "irsvntVNAMS";
/// nm's letters for code: strong, weak, and chosen at load time.
constexpr std::string_view kFunctionTypes = "TWi";

}  // namespace

void Definitions::add_registrations(std::string_view bytes) {
  for (std::size_t at = bytes.find(kMarker); at != std::string_view::npos; at = bytes.find(kMarker, at)) {
    at += kMarker.size();
    std::istringstream text(std::string(bytes.substr(at, bytes.find('\0', at) - at)));
    std::array<std::string, 4> fields;
    for (std::string& field : fields) std::getline(text, field, '|');
    const auto& [name, purity, kinds, line] = fields;
    std::string file;
    // Debugging information can hold pieces of the macro's own text.
    if (!std::getline(text, file, '\0') || kinds.find_first_not_of(kKindLetters) != std::string::npos) continue;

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

void Definitions::add(const Definitions& later) {
  registered.insert(later.registered.begin(), later.registered.end());
  plain.insert(later.plain.begin(), later.plain.end());
  task_mains.insert(later.task_mains.begin(), later.task_mains.end());
  cpp_only.insert(later.cpp_only.begin(), later.cpp_only.end());
}

}  // namespace frag::driver
