// The MeDLey front end as one call: from a .mdl file to a checked specification.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lang/front_end.hpp"
#include "lang/medley/specification.hpp"

namespace frag::lang::medley {

/// Preprocesses, parses and checks `file`. Empty if an error was reported.
std::optional<Specification> load_specification(std::uint32_t file, const LoadOptions& options, Sources& sources,
                                                Diagnostics& diagnostics);

/// For users: each task's layout, what each message holds and whether it is packed, and what each receive takes.
std::string explain(const Specification& specification);

}  // namespace frag::lang::medley
