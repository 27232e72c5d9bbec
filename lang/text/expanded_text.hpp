// Preprocessed text that remembers where each part came from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lang/source/source.hpp"

namespace frag::lang {

/// How the bytes of a text relate to its span.
enum class Mapping : std::uint8_t {
  file,   ///< Byte by byte.
  macro,  ///< All have the span of the use, and `Span::via` counts the bytes of the body.
  whole,  ///< All have the same span.
};

/// What the preprocessor and the lexer give after an error: nothing, or all but the faulty text.
enum class AfterError : std::uint8_t { give_up, go_on };

class ExpandedText {
 public:
  void append(std::string_view text, Span origin, Mapping mapping);

  [[nodiscard]] std::string_view text() const { return text_; }

  /// The origin of `part`, which is a view into `text()` and not empty.
  [[nodiscard]] Span locate(std::string_view part) const;

  /// The macros that are defined where the text ends, for messages.
  void add_macro(const std::string& name) { macros_.insert(name); }
  [[nodiscard]] bool has_macro(std::string_view name) const { return macros_.contains(name); }

  /// A `#define` that stands in a file.
  struct Definition {
    Span name;
    Span whole;
  };

  void add_definition(const Definition& definition) { definitions_.push_back(definition); }
  /// In the order of reading, also those that were forgotten later.
  [[nodiscard]] const std::vector<Definition>& definitions() const { return definitions_; }

 private:
  struct Piece {
    std::size_t offset = 0;
    Span origin;
    Mapping mapping = Mapping::whole;

    /// The span of the byte at `position` in the whole text.
    [[nodiscard]] Span locate(std::size_t position) const;
  };

  [[nodiscard]] Span locate_byte(std::size_t offset) const;

  std::string text_;
  std::vector<Piece> pieces_;
  std::set<std::string, std::less<>> macros_;
  std::vector<Definition> definitions_;
};

}  // namespace frag::lang
