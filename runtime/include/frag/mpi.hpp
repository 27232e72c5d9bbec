// Sessions on a host program's own MPI communicator; docs/library.md is the manual.
#pragma once

#include <mpi.h>

#include <frag/library.hpp>

namespace frag {

/// Every rank of the communicator must call it, with equal options. The session works on a copy of the communicator, so
/// its messages never meet the host's. It may outlive `MPI_Finalize`, but a call fails then. Throws `frag::Error`.
inline Session session_on(MPI_Comm communicator, const SessionOptions& options = {}) {
  frag_session* session = nullptr;
  detail::checked(frag_session_create_at, &communicator, options.threads, &session);
  return Session(detail::Owned<frag_session>(session));
}

}  // namespace frag
