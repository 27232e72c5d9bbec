#include "lang/text/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "lang/source/limits.hpp"
#include "lang/text/scan.hpp"

namespace frag::lang {
namespace {

constexpr auto kKeywords =
    std::to_array<std::string_view>({"as", "cf", "df", "else", "for", "if", "import", "in", "int", "let", "name", "out",
                                     "real", "string", "sub", "value", "while"});

/// A symbol comes before its own prefixes.
constexpr auto kLongSymbols =
    std::to_array<std::string_view>({"-->", "->", "=>", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", ".."});
constexpr std::string_view kShortSymbols = "()[]{},;:.@?=<>+-*/%!&|^";

/// Takes in whatever clings to the digits, so that `12abc` and `1.` are each one bad number.
std::size_t number_length(std::string_view text) {
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    const bool is_point = c == '.' && !text.substr(end).starts_with("..");
    const bool is_exponent_sign = (c == '+' || c == '-') && (text[end - 1] == 'e' || text[end - 1] == 'E');
    if (!is_word_part(c) && !is_point && !is_exponent_sign) break;
  }
  return end;
}

/// The token that `text` starts with, without its span. Its text is empty if there is none.
Token leading_token(std::string_view text) {
  const auto token = [&](Token::Kind kind, std::size_t length) { return Token{kind, {}, text.substr(0, length)}; };
  if (text.starts_with("C++")) return token(Token::Kind::keyword, 3);
  if (const std::string_view word = leading_word(text); !word.empty()) {
    const bool reserved = std::ranges::find(kKeywords, word) != kKeywords.end();
    return token(reserved ? Token::Kind::keyword : Token::Kind::identifier, word.size());
  }
  if (is_digit(text.front())) return token(Token::Kind::number, number_length(text));
  if (text.front() == '#') return token(Token::Kind::hash_word, 1 + leading_word(text.substr(1)).size());
  for (const std::string_view symbol : kLongSymbols) {
    if (text.front() == symbol.front() && text.starts_with(symbol)) return token(Token::Kind::symbol, symbol.size());
  }
  if (kShortSymbols.find(text.front()) != std::string_view::npos) return token(Token::Kind::symbol, 1);
  const Opaque opaque = leading_opaque(text);
  return token(opaque.kind == Opaque::Kind::string ? Token::Kind::string : Token::Kind::cpp_block, opaque.length);
}

/// `character` is one sequence of two to four bytes of UTF-8.
std::uint32_t code_point(std::string_view character) {
  std::uint32_t point = static_cast<unsigned char>(character.front()) & (0x7FU >> character.size());
  for (const unsigned char byte : character.substr(1)) point = point << 6U | (byte & 0x3FU);
  return point;
}

std::string describe_character(std::string_view text) {
  const std::string_view character = text.substr(0, character_length(text));
  if (!is_printable(character)) return fmt::format("the byte 0x{:02X}", static_cast<unsigned char>(text.front()));
  if (character.size() == 1) return fmt::format("the character `{}`", character);
  return fmt::format("the non-ASCII character `{}` (U+{:04X})", character, code_point(character));
}

template <typename Number>
Number number_value(const Token& token, std::string_view range, Diagnostics& diagnostics) {
  const char* end = token.text.data() + token.text.size();
  Number value = 0;
  const auto result = std::from_chars(token.text.data(), end, value);
  if (result.ptr != end || token.text.ends_with('.')) {
    diagnostics.error(Diag::bad_number, token.span, "`{}` is not a number; numbers look like 12, 0.5 and 1e-15",
                      token.text);
  } else if (result.ec != std::errc()) {
    diagnostics.error(Diag::bad_number, token.span, "`{}` does not fit in {}", token.text, range);
  }
  return value;
}

std::string string_value(const Token& token, Diagnostics& diagnostics) {
  constexpr std::string_view kEscapes = "abfnrtv\\\"'?";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\\"'?";
  const std::string_view text = leading_opaque(token.text).content;
  std::string value;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\0') {
      diagnostics.error(Diag::bad_character, token.span, "a string cannot hold a zero byte");
    } else if (text[i] != '\\') {
      value += text[i];
    } else if (const std::size_t escape = kEscapes.find(text[++i]); escape != std::string_view::npos) {
      value += kMeanings[escape];
    } else if (text[i] != '\n') {
      diagnostics.error(Diag::bad_character, token.span, "a backslash cannot escape {}; write `\\\\` for a backslash",
                        describe_character(text.substr(i)));
      break;
    }
  }
  return value;
}

}  // namespace

std::optional<std::vector<Token>> tokenize(const ExpandedText& text, std::uint32_t file, Diagnostics& diagnostics,
                                           AfterError after_error) {
  std::vector<Token> tokens;
  std::size_t errors = 0;
  for (std::string_view rest = trim(text.text()); !rest.empty() && errors <= Diagnostics::kDefaultLimit;) {
    Token token = leading_token(rest);
    if (token.text.empty()) {
      // A word in another alphabet is one mistake.
      token.text = {rest.begin(), std::find_if(rest.begin() + 1, rest.end(), is_ascii)};
      diagnostics.error(Diag::bad_character, text.locate(token.text), "{} can appear only in a string or a comment",
                        describe_character(rest));
      ++errors;
      rest = trim(rest.substr(token.text.size()));
      continue;
    }
    token.span = text.locate(token.text);
    if (tokens.size() == kMaxTokens) {
      diagnostics.error(Diag::limit_exceeded, token.span, "this file comes to more than {} tokens", kMaxTokens);
      return std::nullopt;
    }
    tokens.push_back(token);
    rest = trim(rest.substr(token.text.size()));
  }
  if (errors > 0 && after_error == AfterError::give_up) return std::nullopt;
  tokens.push_back({Token::Kind::end, tokens.empty() ? Span{file} : end_of(tokens.back().span), {}});
  return tokens;
}

Literal literal_value(const Token& token, Diagnostics& diagnostics) {
  if (token.kind == Token::Kind::string) return string_value(token, diagnostics);
  if (std::ranges::all_of(token.text, is_digit))
    return number_value<std::int64_t>(token, "a 64-bit integer", diagnostics);
  return number_value<double>(token, "a 64-bit real", diagnostics);
}

}  // namespace frag::lang
