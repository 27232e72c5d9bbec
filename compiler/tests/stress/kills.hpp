// Kills a run again and again, and lets its checkpoints carry it to the end.
#pragma once

#include "compiler/tests/stress/workloads.hpp"

namespace frag::stress {

/// Each run is on other ranks and threads. Returns how the outcome differs from an uninterrupted run's, or nothing.
std::string fault_under_kills(const Workload& workload, int kills, std::uint64_t seed);

}  // namespace frag::stress
