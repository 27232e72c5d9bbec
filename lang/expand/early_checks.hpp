// A call begins when its indices are known, so `save(path, u[steps])` after a `while` would check its path last of all.
#pragma once

#include "lang/program/program.hpp"

namespace frag::lang {

/// Repeats at the start of `main` each statement that `is_early` and lies in such a call, if the parameters alone
/// decide its arguments and that it will run. Nothing is taken out of a loop, or from behind a `request`.
void add_early_checks(Program& program);

}  // namespace frag::lang
