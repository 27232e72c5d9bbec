#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include <mpi.h>

#include "runtime/transport/mpi.hpp"
#include "runtime/transport/mpi_shared_memory.hpp"
#include "runtime/transport/ring.hpp"

namespace frag::rt {

inline constexpr int kHeadTag = 1;

inline bool is_complete(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE) {
  int complete = request == MPI_REQUEST_NULL ? 1 : 0;
  if (complete == 0) MPI_Test(&request, &complete, status);
  return complete != 0;
}

/// Carries the heads of packets between the ranks of an MPI job, in the order in which each rank sends them.
///
/// Within a machine a head goes into its destination's `Ring`, which spares it MPI's matching. Otherwise it lands in
/// one of some receives that are posted in advance.
class Heads {
 public:
  /// Every rank of the communicator must make one. `machine` has those that share its memory.
  Heads(MPI_Comm communicator, MPI_Comm machine, const MpiLimits& limits);

  /// Takes back the receives. Nothing else may be called afterwards.
  void close();

  [[nodiscard]] bool is_on_this_machine(int rank) const { return place_on_machine_[rank] >= 0; }

  /// Of up to `MpiLimits::head_bytes`. They must stay as they are until the request is complete.
  MPI_Request send(int destination, std::span<const std::byte> bytes);

  /// For any thread.
  void expect_to_send(int destination) const {
    if (own_ring_ != nullptr && is_on_this_machine(destination)) rings_[place_on_machine_[destination]].expect_push();
  }

  /// Whether some wait for room in a ring, and so for calls of `advance_sends`.
  [[nodiscard]] bool is_sending() const { return !waiting_.empty(); }
  /// Returns how many have gone.
  std::size_t advance_sends();

  /// Valid until the next call. It gives MPI a turn to make progress, but only now and then if no head can come that
  /// way: a turn takes longer than a head does, and a transfer tests its own requests.
  std::optional<Head> receive() {
    return own_ring_has_all_ && ++looks_ % kLooksToATurnOfMpi != 0 ? own_ring_->take() : receive_from_either();
  }

 private:
  static constexpr std::size_t kSlots = 16;
  static constexpr unsigned kLooksToATurnOfMpi = 64;

  void wait_for_room(int place, std::span<const std::byte> bytes);
  std::optional<Head> receive_from_either();
  std::optional<Head> receive_from_ring();
  std::optional<Head> receive_from_slot();
  void repost_spent_slot();
  std::byte* slot(std::size_t index) { return &slot_memory_[index * head_bytes_]; }

  MPI_Comm communicator_;
  std::size_t head_bytes_;
  int rank_ = 0;
  std::vector<int> place_on_machine_;  ///< By rank; negative on another.

  SharedMemory ring_memory_;
  std::vector<Ring> rings_;  ///< By place; none if the machine's ranks share no memory.
  Ring* own_ring_ = nullptr;
  bool own_ring_has_all_ = false;  ///< The job has no other machine.
  unsigned looks_ = 0;
  std::map<int, std::deque<Bytes>> waiting_;  ///< By place.
  bool ring_was_last_ = false;                ///< The two take turns, so that neither can starve the other.

  std::unique_ptr<std::byte[]> slot_memory_;
  std::array<MPI_Request, kSlots> slot_requests_{};
  std::size_t oldest_slot_ = 0;  ///< MPI fills the slots in the order of their posting, so only this one is tested.
  bool has_spent_slot_ = false;  ///< The one before it is posted again when its head has been acted on.
};

}  // namespace frag::rt
