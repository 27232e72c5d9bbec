#include "runtime/transport/hosts_mpi.hpp"

#include <array>
#include <string_view>
#include <utility>

#include <mpi.h>

#include <frag/detail/value.hpp>

namespace frag::rt {

namespace {

/// The two families differ in what a communicator is, so a call of the wrong one would crash.
void check_family() {
  std::array<char, 8192> version{};  // MPICH's is the longest.
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  const std::string_view text(version.data());
#ifdef OPEN_MPI
  const bool is_other = text.starts_with("MPICH") || text.starts_with("MVAPICH") || text.starts_with("Intel");
#else
  const bool is_other = text.starts_with("Open MPI");
#endif
  if (is_other)
    fail("the host uses another MPI than mdl-frag was built with: %.*s", int(text.find_first_of(",\n")), text.data());
}

void check_running() {
  check_family();
  int is_finalised = 0;
  MPI_Finalized(&is_finalised);
  if (!has_host_started_mpi() || is_finalised != 0)
    fail(
        "a session on a communicator needs MPI_Init before it, and no MPI_Finalize, of the MPI that mdl-frag was built "
        "with");
}

MPI_Comm checked_copy(MPI_Comm parent) {
  if (parent == MPI_COMM_NULL) fail("this rank is not in the session's communicator, which is MPI_COMM_NULL");
  int is_between_groups = 0;
  MPI_Comm_test_inter(parent, &is_between_groups);
  if (is_between_groups != 0) fail("a session cannot use an intercommunicator");
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(parent, &copy);
  return copy;
}

class CommunicatorCopy final : public HostsCommunicator {
 public:
  explicit CommunicatorCopy(MPI_Comm parent) : copy_(checked_copy(parent)) {}
  [[nodiscard]] const void* address() const override { return &copy_; }

 private:
  MPI_Comm copy_;
  FinalisationHook end_{[this] { MPI_Comm_free(&copy_); }};
};

}  // namespace

std::unique_ptr<HostsCommunicator> HostsCommunicator::at(const void* communicator) {
  check_running();
  return std::make_unique<CommunicatorCopy>(*static_cast<const MPI_Comm*>(communicator));
}

std::unique_ptr<HostsCommunicator> HostsCommunicator::by_handle(int communicator) {
  check_running();
  return std::make_unique<CommunicatorCopy>(MPI_Comm_f2c(communicator));
}

bool has_host_started_mpi() {
  int has_started = 0;
  MPI_Initialized(&has_started);
  return has_started != 0;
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
