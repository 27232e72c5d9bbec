#pragma once

#include <cstdint>
#include <fstream>
#include <string>

namespace frag {

/// The most memory that this process has had resident. That of `getrusage` would include the parent's, as of the fork.
inline std::int64_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

}  // namespace frag
