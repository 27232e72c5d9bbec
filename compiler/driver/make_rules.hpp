// Lists of files in the syntax of make, which C++ compilers write and build systems read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace frag::driver {

/// Each prerequisite comes once.
std::string make_rule(std::string_view target, std::vector<std::string> prerequisites);

/// Of one rule.
std::vector<std::string> prerequisites_in(std::string_view rule);

}  // namespace frag::driver
