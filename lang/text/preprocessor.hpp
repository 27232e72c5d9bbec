// LuNA's preprocessor: macros, `#include` and `#ifdef`.
//
// It works on text, not tokens, because programs paste names together (`edge_$side`).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "lang/source/diagnostics.hpp"
#include "lang/source/file_finder.hpp"
#include "lang/text/expanded_text.hpp"

namespace frag::lang {

/// How a macro is used. `bare` has C's rules: the name alone will do, parentheses in an argument are matched, a
/// comment is a space, and no argument goes into a string.
enum class MacroStyle : std::uint8_t { dollar, bare };

/// The text of `file` without comments and directives. A `#word` that is no directive stays,
/// for the parser to take as a marker or to refuse.
std::optional<ExpandedText> preprocess(std::uint32_t file,
                                       const std::vector<std::pair<std::string, std::string>>& macros, Sources& sources,
                                       FileFinder& files, Diagnostics& diagnostics, MacroStyle style,
                                       AfterError after_error);

}  // namespace frag::lang
