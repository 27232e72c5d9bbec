// Draws a tuning file for the terminal.
#pragma once

#include <string>

#include "tools/tune/results.hpp"

namespace frag::tune {

/// For each problem, a curve for each layout and a table that compares the layouts. Ends with a newline.
std::string curve_text(const Tuning& tuning);

}  // namespace frag::tune
