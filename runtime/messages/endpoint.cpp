#include "runtime/messages/endpoint.hpp"

namespace frag::rt {

Endpoint::Endpoint(Transport& transport, const Context& context, const Settings& chosen)
    : settings(chosen),
      rank(transport.rank()),
      ranks(transport.ranks()),
      workers(static_cast<int>(context.workers)),
      first_worker(rank * workers),
      ending(chosen.hooks.watcher),
      transport_(transport),
      lock_(workers > 1),
      termination_(transport, chosen.tuning.tree_radix) {}

[[gnu::noinline]] void Endpoint::change_debt(Debtor debtor, Int change) {
  if (ending.is_stopping()) return;
  if (has_worker(debtor.worker))
    return addresses_[debtor.worker - first_worker].second->charge_shared(debtor.account, change);
  const std::lock_guard lock(mutex_);
  notices_.debt_changes[debtor] += change;
  has_notices_ = true;
}

void Endpoint::announce(Int key, MessagePtr message) {
  message->flags |= Header::kForRank;
  const std::lock_guard lock(mutex_);
  std::swap(notices_.announcements[key],
            message);  // The older one is freed after the lock, since that may change a debt.
  has_notices_ = true;
}

Endpoint::Notices Endpoint::take_notices() {
  const std::lock_guard lock(mutex_);
  has_notices_ = false;
  return std::exchange(notices_, {});
}

void Endpoint::abort(std::string message) {
  const std::lock_guard lock(lock_);
  const bool is_failure = message != kInterruption;
  ending.note_error(std::move(message));
  if (!ending.stop()) return;
  for (int other = 0; other < ranks; ++other) {
    if (other != rank) send(other, packet_of(PacketKind::abort, is_failure));
  }
}

[[gnu::noinline]] void Endpoint::enqueue(int destination, Packet packet) {
  const std::lock_guard lock(mutex_);
  queue_.emplace_back(destination, std::move(packet));
  queued_.fetch_add(1, std::memory_order_acq_rel);
}

[[gnu::noinline]] void Endpoint::empty_queue() {
  std::unique_lock lock(mutex_);
  auto packets = std::exchange(queue_, {});
  queued_.exchange(0, std::memory_order_acq_rel);
  lock.unlock();
  for (auto& [destination, packet] : packets) send(destination, std::move(packet));
}

[[gnu::noinline]] void Endpoint::obey(const Packet& packet) {
  WireReader reader(packet);
  const auto kind = reader.get<PacketKind>();
  if (kind == PacketKind::abort) {
    termination_.count_received();
    if (reader.get<bool>()) ending.hear_alarm();
    ending.hear_abort();
  } else {
    termination_.receive(kind, reader);
    inbox(first_worker).wake();
  }
}

}  // namespace frag::rt
