#pragma once

#include <optional>

#include "tools/tune/results.hpp"

namespace frag::tune {

/// The fastest layout that agrees with what is given, for the nearest problem.
std::optional<Layout> tuned_layout(const Tuning& tuning, const Values& problem, std::optional<int> ranks,
                                   std::optional<int> threads);

}  // namespace frag::tune
