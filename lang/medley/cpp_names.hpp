#pragma once

#include <string_view>

namespace frag::lang::medley {

/// Whether the headers of a task cannot use the name for a member: it is a keyword, a macro of the standard headers
/// that they include, or reserved.
bool is_taken_in_cpp(std::string_view name);

/// Likewise for a structure, which is global.
bool is_taken_globally(std::string_view name);

}  // namespace frag::lang::medley
