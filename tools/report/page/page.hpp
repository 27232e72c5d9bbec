// The HTML pages. Each is one file that asks for no other.
#pragma once

#include <string>

#include "tools/report/analysis/analysis.hpp"
#include "tools/tune/results.hpp"

namespace frag::tools {

std::string trace_page(const Trace& trace, const Analysis& analysis);
std::string tuning_page(const tune::Tuning& tuning);

}  // namespace frag::tools
