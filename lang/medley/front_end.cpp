#include "lang/medley/front_end.hpp"

#include "lang/file_finder.hpp"
#include "lang/medley/checker.hpp"
#include "lang/medley/parser.hpp"
#include "lang/preprocessor.hpp"

namespace frag::lang::medley {

std::optional<Specification> load_specification(std::uint32_t file, const LoadOptions& options, Sources& sources,
                                                Diagnostics& diagnostics) {
  FileFinder files(file, options.search_folders, sources, diagnostics);
  std::optional<ExpandedText> text = preprocess(file, options.macros, sources, files, diagnostics, MacroStyle::bare);
  if (!text) return std::nullopt;
  // To the checker of .fa, a specification is a module with nothing but parameters.
  const Unit unit{.file = file, .prefix = "specification.", .text = std::move(*text)};
  std::optional<std::vector<Token>> tokens = tokenize(unit.text, file, diagnostics);
  if (!tokens) return std::nullopt;
  tokens = syntax::adapt_tokens(*tokens);
  const syntax::File tree = syntax::Parser(*tokens, diagnostics).parse();
  if (diagnostics.has_errors()) return std::nullopt;  // A tree with holes would draw errors about what is missing.

  lang::Checker host(sources, diagnostics);
  host.add(unit);
  Specification specification = Checker(host, diagnostics).check(tree, {file, 0, 0});
  if (diagnostics.has_errors()) return std::nullopt;
  specification.parameters = host.parameters();
  return specification;
}

}  // namespace frag::lang::medley
