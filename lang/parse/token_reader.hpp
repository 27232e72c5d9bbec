// A position in a list of tokens, and the reporting of what was expected there.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include "lang/source/diagnostics.hpp"
#include "lang/text/lexer.hpp"

namespace frag::lang {

/// Thrown, after the error is reported, to where a parser can recover.
struct SyntaxError {};

/// Thrown, after the error is reported, to end the parsing of a file.
struct ParsingStopped {};

class TokenReader {
 public:
  /// The last of `tokens` is an `end` token.
  TokenReader(std::span<const Token> tokens, Diagnostics& diagnostics) : tokens_(tokens), diagnostics_(diagnostics) {}

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
  }
  [[nodiscard]] const Token& token(std::size_t position) const { return tokens_[position]; }
  [[nodiscard]] const Token& previous() const { return tokens_[position_ > 0 ? position_ - 1 : 0]; }
  [[nodiscard]] bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  [[nodiscard]] bool at(Token::Kind kind, std::size_t ahead = 0) const { return peek(ahead).kind == kind; }

  /// From the start of `first` to the end of the last token taken.
  [[nodiscard]] Span since(Span first) const { return join(first, previous().span); }

  [[nodiscard]] std::size_t position() const { return position_; }
  void rewind(std::size_t position) { position_ = position; }

  const Token& take();
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  const Token& expect(Token::Kind kind, std::string_view what);

  /// Parses definitions up to the end, and has `recover` skip the one with an error from its start. False if stopped.
  bool definitions(const std::function<void()>& parse, const std::function<void(std::size_t)>& recover);

  /// Reports that `what` should have come instead of the next token, and throws `SyntaxError`.
  [[noreturn]] void expected(std::string_view what);

  template <typename... Args>
  [[noreturn]] void fail(Diag kind, Span span, fmt::format_string<Args...> format, Args&&... args) {
    diagnostics_.error(kind, span, format, std::forward<Args>(args)...);
    throw SyntaxError{};
  }

 private:
  std::span<const Token> tokens_;
  Diagnostics& diagnostics_;
  std::size_t position_ = 0;
};

}  // namespace frag::lang
