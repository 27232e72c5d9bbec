// Sums that vectorise, and yet have the same bits on every processor.
#pragma once

#include <array>
#include <cstddef>

namespace frag::vector {

/// Calls `visit(i, lane)` for i = 0..count-1. A sum with a part for each lane does not wait for its last addition, and
/// is vectorised without a change to its bits.
template <std::size_t kLanes, class Visit>
void in_lanes(std::size_t count, Visit visit) {
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) visit(i + lane, lane);
  }
  for (; i < count; ++i) visit(i, 0);
}

using Lanes = std::array<double, 4>;

inline double total(const Lanes& parts) { return (parts[0] + parts[1]) + (parts[2] + parts[3]); }

}  // namespace frag::vector
