#pragma once

#include <compare>

namespace frag::tools {

/// A split of the CPUs into processes and threads.
struct Layout {
  int ranks = 1;
  int threads = 1;  ///< Of each rank.

  auto operator<=>(const Layout&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 sees a 0 in it.
};

}  // namespace frag::tools
