#pragma once

#include <compare>

namespace frag::tools {

/// A split of the CPUs into processes and threads.
struct Layout {
  int ranks = 1;
  int threads = 1;  ///< Of each rank.

  auto operator<=>(const Layout&) const = default;
};

}  // namespace frag::tools
