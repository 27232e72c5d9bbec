// `--run`: a cache of built programs, and the step from mdl-fragc into one of them.
#pragma once

#include <functional>

#include "compiler/driver/options.hpp"

namespace frag::driver {

/// Replaces this process with the program. Unless the cache has it up to date, `build` makes it first, from options
/// that have an output and a depfile. Returns only if that reports errors and gives false.
void build_and_execute(Options options, const std::function<bool(const Options&)>& build);

}  // namespace frag::driver
