// What the kernels of loops.fa count, for the tests in the same process.
#pragma once

#include <atomic>
#include <cstdint>

namespace probes {

inline std::atomic<std::int64_t> block_steps{0};
inline std::atomic<std::int64_t> tickets{0};

}  // namespace probes
