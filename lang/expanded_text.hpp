// Preprocessed text that remembers where each part came from.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lang/source.hpp"

namespace frag::lang {

class ExpandedText {
 public:
  /// Text as long as its origin maps to it byte by byte if it is `verbatim`; otherwise every byte maps to all of it.
  void append(std::string_view text, Span origin, bool verbatim);

  [[nodiscard]] std::string_view text() const { return text_; }

  /// The origin of `part`, which is a view into `text()` and not empty.
  [[nodiscard]] Span locate(std::string_view part) const;

  /// The macros that are defined where the text ends, for messages.
  void add_macro(const std::string& name) { macros_.insert(name); }
  [[nodiscard]] bool has_macro(std::string_view name) const { return macros_.contains(name); }

 private:
  struct Piece {
    std::size_t offset = 0;
    Span origin;
    bool verbatim = false;
  };

  [[nodiscard]] Span locate_byte(std::size_t offset) const;

  std::string text_;
  std::vector<Piece> pieces_;
  std::set<std::string, std::less<>> macros_;
};

}  // namespace frag::lang
