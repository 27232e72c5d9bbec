// Tells a runtime that is busy bringing values to their readers from one that has too many small fragments.
#pragma once

#include <optional>

#include "tools/report/analysis/analysis.hpp"

namespace frag::tools {

/// For a run whose runtime has this `cost`, and this `share` of the time. Empty if routing is not the cause.
std::optional<Diagnosis> blame_routing(const Trace& trace, const Analysis& analysis, double cost,
                                       const std::string& share);

}  // namespace frag::tools
