// Ranks that are the processes of an MPI job.
#pragma once

#include <climits>
#include <cstddef>
#include <memory>

#include "runtime/transport/transport.hpp"

namespace frag::rt {

/// The same on all ranks. Tests lower them, so that small packets take the paths of large ones.
struct MpiLimits {
  std::size_t piece_bytes = std::size_t{1} << 30;  ///< Of one MPI message, whose length is an `int`.
  std::size_t head_bytes = std::size_t{16} << 10;  ///< Of the first message of a packet; at least 17.
  std::size_t packets_in_flight = 64;              ///< To one rank; later ones wait in the transport.
  int ranks_on_a_machine = INT_MAX;                ///< Each so many act as if the others were on other machines.
};

/// A transport over its own copy of MPI_COMM_WORLD. It initialises MPI unless somebody has, and then finalises it too.
///
/// Every rank must make it and destroy it. Destruction finishes all transfers and drops the packets that nobody has
/// polled. During unwinding it waits for nobody, and the process should exit, which then aborts the job.
/// Without `has_threads`, only the calling thread may use it.
std::unique_ptr<Transport> make_mpi_transport(const MpiLimits& limits = {}, bool has_threads = true);

class HostsCommunicator;

/// A transport over a copy of a communicator, in a program that starts and ends MPI itself. Every rank of it must call
/// this. Destruction waits for nobody, so every packet must have arrived by then, as after a run. Once the host has
/// finalised MPI, the operations of all ranks fail.
std::unique_ptr<Transport> make_hosts_mpi_transport(const HostsCommunicator& communicator);

}  // namespace frag::rt
