// What is read from a file's text as it stands, since tokens lack it: comments, and the word that is being typed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace frag::server {

/// Every view that it takes or gives is a part of its text.
class RawText {
 public:
  explicit RawText(std::string_view text);

  /// Whether a cursor at `offset` is in a comment, a string or a C++ block.
  [[nodiscard]] bool is_opaque(std::size_t offset) const;
  /// With spaces in place of those.
  [[nodiscard]] std::string code() const;

  /// The word that the cursor touches. Without one, it is empty and at the cursor.
  [[nodiscard]] std::string_view word_at(std::size_t offset) const;
  /// What comes before `word`, without the spaces between.
  [[nodiscard]] std::string_view before(std::string_view word) const;
  [[nodiscard]] std::string_view after(std::string_view word) const;
  /// The `a` of `a.word` or `a[i].word`, or else nothing.
  [[nodiscard]] std::string_view qualifier_of(std::string_view word) const;

  // These give the comment with its slashes, or nothing.
  /// The comments on the lines right above that of `offset`.
  [[nodiscard]] std::string comment_above(std::size_t offset) const;
  /// The comment that ends the line of `offset`.
  [[nodiscard]] std::string comment_after(std::size_t offset) const;
  /// The first paragraph of the comments with which the text opens.
  [[nodiscard]] std::string opening_comment() const;

  [[nodiscard]] std::size_t offset_of(std::string_view part) const { return part.data() - text_.data(); }

 private:
  [[nodiscard]] std::size_t line_start(std::size_t offset) const { return text_.substr(0, offset).rfind('\n') + 1; }

  struct Stretch {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool is_comment = false;
    bool is_open = false;  ///< What is typed at its end still belongs to it.
  };

  std::string_view text_;
  std::vector<Stretch> opaque_;
};

}  // namespace frag::server
