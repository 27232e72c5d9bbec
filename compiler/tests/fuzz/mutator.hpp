// Random edits of a program's text, most of which keep to the grammar and so reach the later stages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace frag::fuzz {

/// `text` after one to three edits of its tokens, expressions or statements. Any bytes will do as `text`.
std::string mutate(std::string_view text, std::uint32_t seed);

}  // namespace frag::fuzz
