#include "runtime/transport/mpi_heads.hpp"

#include <utility>

namespace frag::rt {

Heads::Heads(MPI_Comm communicator, MPI_Comm machine, const MpiLimits& limits)
    : communicator_(communicator),
      head_bytes_(limits.head_bytes),
      slot_memory_(std::make_unique_for_overwrite<std::byte[]>(kSlots * head_bytes_)) {
  int ranks = 0;
  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &ranks);

  int places = 0;
  MPI_Comm_size(machine, &places);
  std::vector<int> neighbours(places);
  MPI_Allgather(&rank_, 1, MPI_INT, neighbours.data(), 1, MPI_INT, machine);
  place_on_machine_.assign(ranks, -1);
  for (int place = 0; place < places; ++place) place_on_machine_[neighbours[place]] = place;

  const std::size_t ring_bytes = Ring::bytes_for(head_bytes_);
  if (places > 1) ring_memory_ = share_memory(machine, places * ring_bytes);
  for (int place = 0; ring_memory_ != nullptr && place < places; ++place)
    rings_.emplace_back(ring_memory_.get() + place * ring_bytes, head_bytes_);
  if (!rings_.empty()) own_ring_ = &rings_[place_on_machine_[rank_]];
  own_ring_has_all_ = own_ring_ != nullptr && places == ranks;

  // One by one, because MPI_Startall may post them in any order.
  for (std::size_t index = 0; index < kSlots; ++index) {
    MPI_Recv_init(slot(index), static_cast<int>(head_bytes_), MPI_BYTE, MPI_ANY_SOURCE, kHeadTag, communicator_,
                  &slot_requests_[index]);
    MPI_Start(&slot_requests_[index]);
  }
}

void Heads::repost_spent_slot() {
  if (std::exchange(has_spent_slot_, false)) MPI_Start(&slot_requests_[(oldest_slot_ + kSlots - 1) % kSlots]);
}

void Heads::close() {
  repost_spent_slot();
  for (MPI_Request& request : slot_requests_) {
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
  }
}

MPI_Request Heads::send(int destination, std::span<const std::byte> bytes) {
  MPI_Request request = MPI_REQUEST_NULL;
  const int place = place_on_machine_[destination];
  if (place < 0 || rings_.empty()) {
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, destination, kHeadTag, communicator_, &request);
  } else if (waiting_.contains(place) || !rings_[place].try_push({rank_, bytes})) {
    wait_for_room(place, bytes);
  }
  return request;
}

[[gnu::noinline]] void Heads::wait_for_room(int place, std::span<const std::byte> bytes) {
  waiting_[place].emplace_back(bytes);
}

std::size_t Heads::advance_sends() {
  std::size_t gone = 0;
  for (auto entry = waiting_.begin(); entry != waiting_.end();) {
    auto& [place, heads] = *entry;
    for (; !heads.empty() && rings_[place].try_push({rank_, {heads.front().data(), heads.front().size()}}); ++gone)
      heads.pop_front();
    entry = heads.empty() ? waiting_.erase(entry) : std::next(entry);
  }
  return gone;
}

[[gnu::noinline]] std::optional<Head> Heads::receive_from_either() {
  if (std::exchange(ring_was_last_, false)) {
    const std::optional<Head> head = receive_from_slot();
    return head ? head : receive_from_ring();
  }
  const std::optional<Head> head = receive_from_ring();
  return head ? head : receive_from_slot();
}

std::optional<Head> Heads::receive_from_ring() {
  const std::optional<Head> head = own_ring_ == nullptr ? std::nullopt : own_ring_->take();
  ring_was_last_ = head.has_value();
  return head;
}

std::optional<Head> Heads::receive_from_slot() {
  repost_spent_slot();
  MPI_Status status{};
  if (!is_complete(slot_requests_[oldest_slot_], &status)) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  has_spent_slot_ = true;
  const std::byte* const bytes = slot(std::exchange(oldest_slot_, (oldest_slot_ + 1) % kSlots));
  return Head{status.MPI_SOURCE, {bytes, static_cast<std::size_t>(size)}};
}

}  // namespace frag::rt
