#pragma once

#include <cstddef>
#include <memory>

#include <mpi.h>

namespace frag::rt {

struct Unmap {
  std::size_t bytes;
  void operator()(std::byte* memory) const noexcept;
};
using SharedMemory = std::unique_ptr<std::byte, Unmap>;

/// Zeros that all ranks of `machine` see; each must call this. It is null on all of them if one cannot have it, as when
/// they are in different containers, or has MDLFRAG_MPI_ONLY set. Unlike a window of MPI, it is freed without waiting
/// for the others. It has a name in the file system only during this call.
SharedMemory share_memory(MPI_Comm machine, std::size_t bytes);

}  // namespace frag::rt
