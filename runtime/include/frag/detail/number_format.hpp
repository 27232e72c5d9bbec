// The second argument of `format`, which the front end checks if it is a literal, and otherwise the run.
#pragma once

#include <algorithm>
#include <string_view>

namespace frag::rt {

inline constexpr const char* kNumberFormatAdvice =
    "a format is an optional width and precision of up to three digits each, and then d, f, e or g, as in \"05d\" or "
    "\"8.3f\"";

/// `[%][<][+][0][width][.precision]` and a letter. With `d`, there is no precision.
constexpr bool is_number_format(std::string_view text) {
  const auto skip = [&](char mark) {
    const bool is_there = text.starts_with(mark);
    text.remove_prefix(is_there ? 1 : 0);
    return is_there;
  };
  const auto skip_digits = [&] {
    const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(count);
    return count;
  };
  for (const char flag : {'%', '<', '+', '0'}) skip(flag);
  if (text.starts_with('0') || skip_digits() > 3) return false;
  const bool has_precision = skip('.');
  if (const std::size_t digits = skip_digits(); has_precision && (digits == 0 || digits > 3)) return false;
  return text == "f" || text == "e" || text == "g" || (text == "d" && !has_precision);
}

}  // namespace frag::rt
