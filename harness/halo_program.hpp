// The LuNA example `halo` at any size of source, and what it must print.
#pragma once

#include <array>
#include <string>

#include "harness/large_program.hpp"

namespace harness {

struct HaloProblem {
  std::array<int, 3> cubes;
  int edge;
  int steps;

  [[nodiscard]] Words arguments() const;
  /// Worked out on one array, with no cubes and no ghost cells.
  [[nodiscard]] std::string output() const;
};

/// The example as one file, with `copies` of its exchange libraries. Each time step uses another copy.
/// With its macros written out, a copy has 52 subs of a direction, 210 calls and about 800 lines.
SourceProgram halo_program(int copies);

}  // namespace harness
