// MPI in a library's host, which starts and ends it itself.
#pragma once

#include <functional>

namespace frag::rt {

/// Fails unless MPI is running, and a transport can be made over the `MPI_Comm` at this address.
void check_hosts_communicator(const void* communicator);

/// Whether threads may take turns to call MPI.
bool hosts_mpi_allows_threads();

/// Calls `close` once, while MPI still works: when the host finalises that, or else when this is destroyed.
class FinalisationHook {
 public:
  explicit FinalisationHook(std::function<void()> close);
  FinalisationHook(const FinalisationHook&) = delete;
  FinalisationHook& operator=(const FinalisationHook&) = delete;
  ~FinalisationHook();

 private:
  std::function<void()> close_;  ///< Empty once it has been called.
  int key_ = 0;
};

}  // namespace frag::rt
