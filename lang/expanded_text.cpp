#include "lang/expanded_text.hpp"

#include <algorithm>
#include <cstdint>

namespace frag::lang {

void ExpandedText::append(std::string_view text, Span origin, bool verbatim) {
  if (text.empty()) return;
  Piece* last = pieces_.empty() ? nullptr : &pieces_.back();
  if (last != nullptr && last->verbatim == verbatim && last->origin.file == origin.file &&
      origin.begin == (verbatim ? last->origin.end : last->origin.begin)) {
    last->origin.end = origin.end;
  } else {
    pieces_.push_back({text_.size(), origin, verbatim});
  }
  text_ += text;
}

Span ExpandedText::locate(std::string_view part) const {
  const auto offset = static_cast<std::size_t>(part.data() - text_.data());
  return join(locate_byte(offset), locate_byte(offset + part.size() - 1));
}

Span ExpandedText::locate_byte(std::size_t offset) const {
  const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset));
  if (!piece.verbatim) return piece.origin;
  const auto begin = static_cast<std::uint32_t>(piece.origin.begin + (offset - piece.offset));
  return {piece.origin.file, begin, begin + 1};
}

}  // namespace frag::lang
