// What an editor shows of a declaration.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/server/names.hpp"

namespace frag::server {

/// The protocol's numbers for `CompletionItemKind`.
enum class Icon : std::uint8_t {
  method = 2,
  function = 3,
  field = 5,
  variable = 6,
  task = 7,
  module = 9,
  constant = 21,
  structure = 22,
};

struct Description {
  lang::Span place;                     ///< Of the name, where it is declared.
  std::optional<lang::Span> explained;  ///< Where `--explain-all` would speak of it.
  std::string signature;
  std::string comment;
  std::string_view language = "fa";
  Icon icon = Icon::variable;
};

class Describer {
 public:
  explicit Describer(const lang::Sources& sources) : sources_(sources) {}

  Description describe(const Meaning& meaning);

 private:
  Description of(const Meaning::InOutline& found);
  Description of(const Meaning::File& file);
  Description of(const Meaning::Macro& macro);
  Description of(const CppFunction* function);
  const RawText& text_of(std::uint32_t file);

  const lang::Sources& sources_;
  std::map<std::uint32_t, RawText> texts_;
};

}  // namespace frag::server
