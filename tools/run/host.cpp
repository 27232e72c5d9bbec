#include "tools/run/host.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <string>
#include <system_error>

namespace frag::tools {
namespace {

/// Room for the 8192 CPUs that Linux supports; one cpu_set_t holds 1024.
using CpuMask = std::array<cpu_set_t, 8>;

constexpr std::array kAllocationVariables = {"SLURM_JOB_ID", "PBS_NODEFILE", "LSB_JOBID", "PE_HOSTFILE",
                                             "OMPI_MCA_orte_default_hostfile"};

CpuMask own_mask() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot read the CPU mask");
  }
  return mask;
}

/// A container's CPU set also narrows the mask, but it cannot be widened, and mpirun keeps to it.
bool can_be_widened(const CpuMask& mask) {
  CpuMask all;
  std::memset(all.data(), 0xFF, sizeof all);
  if (sched_setaffinity(0, sizeof all, all.data()) != 0) return false;
  all = own_mask();
  sched_setaffinity(0, sizeof mask, mask.data());
  return !CPU_EQUAL_S(sizeof mask, mask.data(), all.data());
}

/// A text that the hardware threads of one core share.
std::string core_of(int cpu) {
  std::string siblings;
  std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >> siblings;
  return siblings.empty() ? std::to_string(cpu) : siblings;
}

}  // namespace

Host inspect_host() {
  const CpuMask mask = own_mask();
  std::set<std::string> cores;
  for (int cpu = 0; cpu < static_cast<int>(mask.size()) * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cores.insert(core_of(cpu));
  }
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  return {.hardware_threads = CPU_COUNT_S(sizeof mask, mask.data()),
          .cores = static_cast<int>(cores.size()),
          .confined = can_be_widened(mask),
          .in_allocation = std::ranges::any_of(kAllocationVariables, is_set)};
}

}  // namespace frag::tools
