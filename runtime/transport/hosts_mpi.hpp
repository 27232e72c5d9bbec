// MPI in a library's host, which starts and ends it itself.
#pragma once

#include <functional>
#include <memory>

namespace frag::rt {

bool has_host_started_mpi();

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

/// A copy of a communicator, which the host may then free. Every rank of that must make it. The functions that do so
/// fail unless MPI is running, and a transport can be made over it.
class HostsCommunicator {
 public:
  /// Of the `MPI_Comm` at this address.
  static std::unique_ptr<HostsCommunicator> at(const void* communicator);
  /// Of the one with this handle in Fortran.
  static std::unique_ptr<HostsCommunicator> by_handle(int communicator);

  virtual ~HostsCommunicator() = default;

  /// Of the copy's `MPI_Comm`.
  [[nodiscard]] virtual const void* address() const = 0;
};

}  // namespace frag::rt
