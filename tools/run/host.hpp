#pragma once

namespace frag::tools {

/// What decides the binding of ranks that start from this process.
struct Host {
  int hardware_threads = 1;    ///< In the affinity mask.
  int cores = 1;               ///< That those belong to.
  bool confined = false;       ///< To fewer CPUs than the system would allow, as by taskset.
  bool in_allocation = false;  ///< A batch system or a default host file gives mpirun its nodes.
};

Host inspect_host();

}  // namespace frag::tools
