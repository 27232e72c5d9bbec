// The ways in which a program can say which cells of an array a cell reads.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace frag::oracle {

/// The counters of the cells, and their ranges. The names are parameters of the program.
enum class Space : std::uint8_t {
  line,    ///< j below m, which is nx * ny.
  cube,    ///< j below p, which is 1 << bits.
  plane,   ///< i below nx, and j below ny.
  volume,  ///< i below cx, j below cy, and k below cz.
};

/// When a form's helping statements run.
enum class Rate : std::uint8_t {
  once,
  each_epoch,  ///< Of four steps.
  each_step,
  afterwards,  ///< Once, outside the time loop, whose steps they read.
};

/// In its texts, these stand for something:
///
///   $X      the array in the current step, as `x[t]`
///   $x      the array in all steps
///   $t      the step
///   $A, $B  names of the form's own, with fresh data fragments at its rate
///   #(e)    a salt that is different for each statement, step and value of `e`
struct Form {
  std::string_view name;
  Space space;
  std::string_view read;
  std::string_view tail = {};  ///< After the read and its slice: `if ...`, or the `for ...` of a set.
  std::string_view helpers = {};
  Rate rate = Rate::once;
};

std::span<const Form> all_forms();

}  // namespace frag::oracle
