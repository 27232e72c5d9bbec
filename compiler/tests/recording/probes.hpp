// What the code fragments of loops.fa have been called for, also in iterations that were undone.
#pragma once

#include <atomic>
#include <cstdint>

namespace frag::probes {

inline std::atomic<std::int64_t> counted_steps;
inline std::atomic<std::int64_t> steps_past_limit;

}  // namespace frag::probes
