// Sessions on the MPI communicator of a host in C; docs/c-and-fortran.md is the manual.
#ifndef FRAG_MPI_H
#define FRAG_MPI_H

#include <mpi.h>

#include <frag/library.h>

/// Every rank of the communicator must call it, with equal `threads`. The session works on a copy of the communicator.
static inline frag_status frag_session_create_on(MPI_Comm communicator, int threads, frag_session** session,
                                                 char** message) {
  return frag_session_create_at(&communicator, threads, session, message);
}

#endif
