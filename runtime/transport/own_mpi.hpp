// The start and the end of MPI in a compiled program. For a library, see hosts_mpi.hpp.
#pragma once

#include <exception>

namespace frag::rt {

/// Initialises MPI unless somebody has, and then finalises it too. One thread must make it and destroy it.
///
/// If an exception destroys it, the other ranks may be waiting for this one, and not every launcher ends a job whose
/// rank has left. So the job is aborted when the process exits, by which time the error has been shown.
class OwnMpi {
 public:
  /// With `has_threads`, threads may take turns to call MPI.
  explicit OwnMpi(bool has_threads);
  OwnMpi(const OwnMpi&) = delete;
  OwnMpi& operator=(const OwnMpi&) = delete;
  ~OwnMpi();

  [[nodiscard]] bool is_abandoned() const { return std::uncaught_exceptions() > exceptions_at_start_; }

 private:
  int exceptions_at_start_ = std::uncaught_exceptions();
  bool owns_mpi_ = false;
};

}  // namespace frag::rt
