#pragma once

#include <string>

#include "lang/medley/specification.hpp"

namespace frag::lang::medley {

/// For users: each task's layout, what each message holds and whether it is packed, and what each receive takes.
std::string explain(const Specification& specification);

}  // namespace frag::lang::medley
