// The CPUs that the calling thread may run on.
#pragma once

#include <sched.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <vector>

namespace frag {

/// Room for the 8192 CPUs that Linux supports; one cpu_set_t holds 1024.
using CpuMask = std::array<cpu_set_t, 8>;

/// Throws `std::system_error`.
inline CpuMask current_cpu_mask() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot read the CPU mask");
  return mask;
}

inline std::vector<int> allowed_cpus() {
  const CpuMask mask = current_cpu_mask();
  std::vector<int> cpus;
  for (int cpu = 0; cpu < static_cast<int>(mask.size()) * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

/// Moves the calling thread elsewhere if it is on `cpu` and may use another. Its mask stays as it was.
inline void leave_cpu(int cpu) {
  if (sched_getcpu() != cpu) return;
  const CpuMask mask = current_cpu_mask();
  CpuMask others = mask;
  CPU_CLR_S(cpu, sizeof others, others.data());
  if (sched_setaffinity(0, sizeof others, others.data()) == 0) sched_setaffinity(0, sizeof mask, mask.data());
}

/// As by a launcher or taskset. A container's or a job's CPU set also narrows the mask, but cannot be widened.
inline bool is_bound_to_cpus() {
  const CpuMask mask = current_cpu_mask();
  CpuMask all;
  std::memset(all.data(), 0xFF, sizeof all);
  if (sched_setaffinity(0, sizeof all, all.data()) != 0) return false;
  all = current_cpu_mask();
  sched_setaffinity(0, sizeof mask, mask.data());
  return !CPU_EQUAL_S(sizeof mask, mask.data(), all.data());
}

}  // namespace frag
