#pragma once

#include <cstdint>

#include "lang/medley/specification.hpp"

namespace frag::lang::medley {

/// A hash of what the specification declares, after macros. Its file's name, comments and spacing do not count. It
/// tells a program from another that was built by mistake, and is no secret.
std::uint64_t fingerprint(const Specification& specification);

}  // namespace frag::lang::medley
