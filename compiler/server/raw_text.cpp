#include "compiler/server/raw_text.hpp"

#include <algorithm>
#include <iterator>

#include "lang/text/scan.hpp"

namespace frag::server {

RawText::RawText(std::string_view text) : text_(text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const lang::Opaque found = lang::leading_opaque(rest);
    if (found.length > 0)
      opaque_.push_back({at, at + found.length, rest.front() == '/', rest.starts_with("//") || !found.missing.empty()});
    at += std::max<std::size_t>(1, found.length);
  }
}

bool RawText::is_opaque(std::size_t offset) const {
  return std::ranges::any_of(opaque_, [&](const Stretch& each) {
    return each.begin < offset && (offset < each.end || (offset == each.end && each.is_open));
  });
}

std::string RawText::code() const {
  std::string result(text_);
  for (const Stretch& each : opaque_) std::fill_n(&result[each.begin], each.end - each.begin, ' ');
  return result;
}

std::string_view RawText::word_at(std::size_t offset) const {
  std::size_t begin = offset;
  while (begin > 0 && lang::is_word_part(text_[begin - 1])) --begin;
  return text_.substr(begin, lang::leading_word(text_.substr(begin)).size());
}

std::string_view RawText::before(std::string_view word) const { return lang::trim(text_.substr(0, offset_of(word))); }

std::string_view RawText::after(std::string_view word) const {
  return lang::trim(text_.substr(offset_of(word) + word.size()));
}

std::string_view RawText::qualifier_of(std::string_view word) const {
  // The point must touch the word: an unfinished `module.` has nothing to do with the next line.
  std::string_view rest = text_.substr(0, offset_of(word));
  if (!rest.ends_with('.')) return {};
  rest.remove_suffix(1);
  while (rest.ends_with(']') && rest.find('[') != std::string_view::npos) rest = rest.substr(0, rest.rfind('['));
  return word_at(rest.size());
}

std::string RawText::comment_above(std::size_t offset) const {
  std::string lines;
  std::size_t next_line = line_start(offset);
  const auto first_after = std::ranges::lower_bound(opaque_, next_line, {}, &Stretch::begin);
  for (auto each = std::make_reverse_iterator(first_after); each != opaque_.rend() && each->is_comment; ++each) {
    if (each->end >= next_line || line_start(each->end) != line_start(next_line - 1)) break;
    const std::size_t start = line_start(each->begin);
    const std::string_view whole = lang::trim(text_.substr(start, next_line - start));
    if (whole != lang::trim(text_.substr(each->begin, each->end - each->begin))) break;  // It is about other code.
    lines.insert(0, std::string(whole) + (lines.empty() ? "" : "\n"));
    next_line = start;
  }
  return lines;
}

std::string RawText::comment_after(std::size_t offset) const {
  const std::size_t line_end = text_.find('\n', offset);
  for (auto each = std::ranges::lower_bound(opaque_, offset, {}, &Stretch::begin);
       each != opaque_.end() && each->begin < line_end; ++each) {
    if (each->is_comment && each->end >= std::min(line_end, text_.size()))
      return std::string(lang::trim(text_.substr(each->begin, each->end - each->begin)));
  }
  return {};
}

std::string RawText::opening_comment() const {
  std::size_t end = 0;
  for (const Stretch& each : opaque_) {
    if (!each.is_comment || each.begin > end + 1 || lang::trim(text_.substr(each.begin, each.end - each.begin)) == "//")
      break;
    end = each.end;
  }
  return std::string(lang::trim(text_.substr(0, end)));
}

}  // namespace frag::server
