#include "runtime/transport/hosts_mpi.hpp"

#include <utility>

#include <mpi.h>

#include <frag/detail/value.hpp>

namespace frag::rt {

void check_hosts_communicator(const void* communicator) {
  int is_started = 0;
  int is_finalised = 0;
  MPI_Initialized(&is_started);
  MPI_Finalized(&is_finalised);
  if (is_started == 0 || is_finalised != 0)
    fail("a session on a communicator needs MPI_Init before it, and no MPI_Finalize");
  MPI_Comm parent = *static_cast<const MPI_Comm*>(communicator);
  if (parent == MPI_COMM_NULL) fail("this rank is not in the session's communicator, which is MPI_COMM_NULL");
  int is_between_groups = 0;
  MPI_Comm_test_inter(parent, &is_between_groups);
  if (is_between_groups != 0) fail("a session cannot use an intercommunicator");
}

bool hosts_mpi_allows_threads() {
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  return level >= MPI_THREAD_SERIALIZED;
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
FinalisationHook::FinalisationHook(std::function<void()> close) : close_(std::move(close)) {
  const auto on_deletion = [](MPI_Comm, int, void* hook, void*) {
    std::exchange(static_cast<FinalisationHook*>(hook)->close_, nullptr)();
    return int{MPI_SUCCESS};
  };
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_deletion, &key_, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key_, this);
}

FinalisationHook::~FinalisationHook() {
  if (!close_) return;
  MPI_Comm_delete_attr(MPI_COMM_SELF, key_);
  MPI_Comm_free_keyval(&key_);
}

}  // namespace frag::rt
