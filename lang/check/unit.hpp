// The files of a program, parsed and not yet checked.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lang/check/front_end.hpp"
#include "lang/parse/syntax.hpp"
#include "lang/text/expanded_text.hpp"

namespace frag::lang {

namespace medley::syntax {
struct File;
}

/// A parsed file: the program's own, a module, or a specification.
struct Unit {
  std::uint32_t file = 0;
  std::string prefix;  ///< `npy.`, from the first `use` of a module; empty for the program's own file.
  ExpandedText text;
  syntax::File tree;
  std::shared_ptr<const medley::syntax::File> specification;  ///< Instead of `tree`.
  std::unordered_map<std::string, const Unit*> modules;
  std::unordered_map<std::string_view, std::string> advice;  ///< For a name that it calls, and that nothing defines.
  std::vector<std::pair<const Unit*, Span>> specifications;  ///< With their `use`.
  std::vector<Token> tokens;                                 ///< Only `parse_despite_errors` keeps them.
};

/// By their files. They must not move: a tree points into its unit's text.
using Units = std::map<std::uint32_t, Unit>;

/// As much as can be made of `file` and of what it uses, for an editor. It reports nothing.
Units parse_despite_errors(std::uint32_t file, const LoadOptions& options, Sources& sources);

}  // namespace frag::lang
