// What the compiler decides and the runtime obeys. Both include this.
#pragma once

#include <cstdint>

namespace frag::rt {

/// Which workers of a region's team a node involves.
enum class Share : std::uint8_t {
  team,          ///< All of them.
  anchor,        ///< Only the anchor. A locator first moves the anchor to its rank.
  first_worker,  ///< Worker 0 of rank 0, which prints.
  printing,      ///< That one and the anchor.
  located_rank,  ///< Those of the rank that the locator names.
};

/// How a `for` divides its iterations among the workers that it involves.
enum class Spread : std::uint8_t {
  none,      ///< Each worker opens every iteration.
  anchors,   ///< Likewise, but the iterations' anchors are spread in blocks.
  workers,   ///< Each iteration belongs to one worker, in blocks.
  subteams,  ///< Likewise, but spare workers join the iterations, for the loops inside.
};

/// Of the loops of a nest, so many can be dealt as one grid.
inline constexpr int kMostAxes = 4;

/// A recorded loop reads no value of its own that is more iterations old.
inline constexpr int kMostStepsBack = 16;
/// The graph of a recorded loop repeats after so many iterations at most.
inline constexpr int kLongestPeriod = 16;
/// As a number of steps: all.
inline constexpr int kEveryStep = -1;
/// As the shape of an iteration: it has a statement that cannot be recorded.
inline constexpr int kIrregular = -1;

/// What the run does to find a second write of a name.
enum class WriteCheck : std::uint8_t {
  none,      ///< The compiler has proved that there is none.
  members,   ///< It compares the members of each set that is written; nothing else can meet.
  elements,  ///< It records every element that is written.
};

}  // namespace frag::rt
