#pragma once

#include <optional>

#include "tools/run/command.hpp"
#include "tools/tune/results.hpp"

namespace frag::tune {

/// The fastest layout that agrees with what is given, for the problem nearest to the `name=value` words of `program`.
std::optional<Layout> tuned_layout(const Tuning& tuning, const tools::Command& program, std::optional<int> ranks,
                                   std::optional<int> threads);

}  // namespace frag::tune
