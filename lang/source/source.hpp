// Source files and positions in them.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace frag::lang {

/// Bytes [begin, end) of a file. Text that a macro produced has the span of the macro's use.
struct Span {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t via = 0;  ///< For `Sources::origin`: the macro or the inclusion that brought the text, if not 0.
};

/// From the start of `first` to the end of `last`; just `first` if an `#include` lies between them.
inline Span join(Span first, Span last) {
  if (first.file == last.file && first.end <= last.end) first.end = last.end;
  return first;
}

/// The empty span where `span` ends.
inline Span end_of(Span span) { return {span.file, span.end, span.end, span.via}; }

/// Words about a place.
struct Note {
  Span span;
  std::string message;
};

/// The start of a span as a user counts it: from 1, the column in characters.
struct Position {
  std::string_view path;
  int line = 0;
  int column = 0;
  std::string_view line_text;  ///< Without its line end.
};

/// The bytes in the first UTF-8 character of `text`, which is not empty. A malformed byte is one character.
std::size_t character_length(std::string_view text);

/// False for a control character or a malformed byte, which a message must not send to a terminal.
bool is_printable(std::string_view character);

/// Owns the text of every file of a program. Views into it stay valid while it lives.
class Sources {
 public:
  /// Drops a byte-order mark and turns CRLF and CR into LF. Returns the value for `Span::file`.
  std::uint32_t add(std::string path, std::string text);

  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] std::string_view path(std::uint32_t file) const { return files_[file].path; }
  [[nodiscard]] std::string_view text(std::uint32_t file) const { return files_[file].text; }
  [[nodiscard]] std::string_view text(Span span) const;
  [[nodiscard]] Position position(Span span) const;

  /// One step back along the way that text took to its place.
  struct Origin {
    Span site;  ///< The macro's use or the `#include`, which may have an origin of its own.
    Span name;  ///< Of the macro, in its definition; empty for an inclusion.
    Span text;  ///< The part of the macro's body.
  };

  /// Returns the `Span::via` of the first byte of `origin.text`. Each later byte has one more.
  std::uint32_t add_origin(const Origin& origin);
  [[nodiscard]] std::optional<Origin> origin(Span span) const;

  /// The file name of a `use` or an `#include`, and the file that was found for it.
  struct Link {
    Span name;
    std::uint32_t file = 0;
  };

  void add_link(const Link& link) { links_.push_back(link); }
  /// In the order of reading, so the first link to a file is in a file with a lower number.
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }

 private:
  struct File {
    std::string path;
    std::string text;
    std::vector<std::uint32_t> line_starts;
  };
  struct NumberedOrigin {
    std::uint32_t first_via = 0;
    Origin origin;
  };

  std::deque<File> files_;
  std::vector<NumberedOrigin> origins_;
  std::vector<Link> links_;
  std::uint32_t next_via_ = 1;
};

}  // namespace frag::lang
