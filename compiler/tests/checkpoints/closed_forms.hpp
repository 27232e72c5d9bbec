// What the programs of loops.fa must print, with their default of six columns.
#pragma once

#include <cstdint>
#include <string>

#include <fmt/format.h>

namespace closed_forms {

using Int = std::int64_t;

inline constexpr Int kModulus = 1000003;
inline constexpr Int kColumns = 6;
inline constexpr Int kFirstTotal = kColumns * (kColumns + 1) / 2;

inline Int doubled(Int steps, Int number = kFirstTotal) {
  for (; steps > 0; --steps) number = 2 * number % kModulus;
  return number;
}

inline std::string end(Int number) { return fmt::format("end = {}\n", number); }

/// Of `ring`, from step `first` on, with a line for `every` so many.
inline std::string ring_lines(Int first, Int steps, Int every) {
  std::string lines = first == 0 ? "start\n" : "";
  for (Int t = (first / every + 1) * every; t <= steps; t += every) lines += fmt::format("{} = {}\n", t, doubled(t));
  return lines + end(doubled(steps));
}

inline std::string frame_lines(Int steps) {
  return end(doubled(steps)) + end(doubled(2 * steps)) + end(doubled(3 * steps));
}

}  // namespace closed_forms
