// From preprocessed text to tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lang/source/diagnostics.hpp"
#include "lang/text/expanded_text.hpp"

namespace frag::lang {

struct Token {
  enum class Kind : std::uint8_t { identifier, keyword, number, string, cpp_block, hash_word, symbol, end };

  Kind kind = Kind::end;
  Span span;
  std::string_view text;  ///< With its delimiters, so that no string is mistaken for a word or a symbol.
};

/// The tokens of `text`, which are views into it, and an `end` token.
std::optional<std::vector<Token>> tokenize(const ExpandedText& text, std::uint32_t file, Diagnostics& diagnostics,
                                           AfterError after_error);

using Literal = std::variant<std::int64_t, double, std::string>;

/// The value of a `number` or `string` token. Reports one that is malformed or out of range.
Literal literal_value(const Token& token, Diagnostics& diagnostics);

}  // namespace frag::lang
