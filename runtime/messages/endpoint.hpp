// A rank's end of the network, which its workers share.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include <frag/detail/parameters.hpp>

#include "runtime/memory/spin_lock.hpp"
#include "runtime/messages/debts.hpp"
#include "runtime/messages/ending.hpp"
#include "runtime/messages/inbox.hpp"
#include "runtime/messages/termination.hpp"

namespace frag::rt {

/// Workers are numbered across ranks: rank times workers of a rank, plus the thread.
///
/// Threads: any, but the transport and the termination are for whoever holds the endpoint's lock. A worker never waits
/// for that to send: it leaves its packets in a queue, which each holder empties.
class Endpoint {
 public:
  struct Notices {
    std::map<Debtor, Int> debt_changes;
    std::map<Int, MessagePtr> announcements;
  };

  Endpoint(Transport& transport, const Context& context, const Settings& chosen);

  [[nodiscard]] int rank_of(int worker) const { return worker / workers; }
  [[nodiscard]] bool has_worker(int worker) const { return worker >= first_worker && worker < first_worker + workers; }
  /// For each worker in turn, before any thread starts.
  void attach(Inbox& inbox, Debts& debts) { addresses_.emplace_back(&inbox, &debts); }
  [[nodiscard]] Inbox& inbox(int worker) const { return *addresses_[worker - first_worker].first; }

  // Notices need no worker's lock. The next worker that exchanges packets sends them.
  /// Wherever the debtor is.
  void change_debt(Debtor debtor, Int change);
  /// To the other ranks, which `hear` it as it arrives, also in the middle of a fragment. It replaces an unsent one of
  /// the same `key`.
  void announce(Int key, MessagePtr message);
  /// Relaxed: a hint to take them.
  [[nodiscard]] bool has_notices() const { return has_notices_.load(std::memory_order_relaxed); }
  Notices take_notices();

  /// Stops every rank: see `Ending::note_error`. The caller must not hold the lock.
  void abort(std::string message);

  // One idle worker polls for all. Relaxed: a second poller would only meet the lock.
  void volunteer(int worker) {
    if (int nobody = -1; poller_.load(std::memory_order_relaxed) < 0)
      poller_.compare_exchange_strong(nobody, worker, std::memory_order_relaxed);
  }
  void resign(int worker) {
    if (poller_.load(std::memory_order_relaxed) == worker) poller_.store(-1, std::memory_order_relaxed);
  }
  [[nodiscard]] bool is_polled_by_other_than(int worker) const {
    const int poller = poller_.load(std::memory_order_relaxed);
    return poller >= 0 && poller != worker;
  }

  SpinLock& lock() { return lock_; }
  /// For a worker that could not get the lock.
  void enqueue(int destination, Packet packet);
  /// After `enqueue`, and for whoever has let the lock go. Either the latter sees a packet here, or the former finds
  /// the lock free, since both change `queued_` and so the later acquires what the earlier did.
  void flush_queue() {
    while (workers > 1 && queued_.fetch_add(0, std::memory_order_acq_rel) > 0) {
      const std::unique_lock lock(lock_, std::try_to_lock);
      if (!lock) break;
      send_queued();
    }
  }
  /// The transport's, as of the last poll. A relaxed hint.
  [[nodiscard]] bool is_transferring() const { return is_transferring_.load(std::memory_order_relaxed); }

  // Under the lock.
  /// Before the holder's own, which keeps each worker's packets in order.
  void send_queued() {
    if (queued_.load(std::memory_order_relaxed) != 0) empty_queue();  // Relaxed: see `flush_queue`.
  }
  void send(int destination, Packet&& packet) {
    termination_.count_sent();
    transport_.send(destination, std::move(packet));
  }
  /// Calls `read(Packet&)` for the next packet of messages, and returns whether there was one. It deals with the
  /// packets of waves and aborts itself.
  template <class Read>
  [[gnu::always_inline]] bool poll(const Read& read) {
    for (;;) {
      std::optional<Packet> packet = transport_.poll();
      const bool has_messages = packet && !deal_with(*packet);
      if (const bool transfers = transport_.is_transferring(); transfers != is_transferring())
        is_transferring_.store(transfers, std::memory_order_relaxed);
      if (has_messages) read(*packet);
      if (has_messages || !packet) return has_messages;
    }
  }
  [[nodiscard]] Transport& transport() const { return transport_; }
  [[nodiscard]] Termination& termination() { return termination_; }

  const Settings& settings;
  const int rank;
  const int ranks;
  const int workers;  ///< Of each rank.
  const int first_worker;
  Ending ending;
  std::function<void(Message& announcement)> hear;  ///< Set before any thread starts.

 private:
  void empty_queue();
  /// Counts the packet, and returns whether that is the end of it.
  bool deal_with(const Packet& packet) {
    if (static_cast<PacketKind>(*packet.bytes.data()) != PacketKind::messages) return obey(packet), true;
    termination_.count_received();
    return ending.is_stopping();
  }
  void obey(const Packet& packet);

  Transport& transport_;
  std::vector<std::pair<Inbox*, Debts*>> addresses_;

  alignas(64) std::atomic<int> poller_{-1};
  std::atomic<bool> has_notices_{false};
  std::atomic<bool> is_transferring_{false};

  alignas(64) SpinLock lock_;
  std::atomic<int> queued_{0};  ///< The size of `queue_`.
  Termination termination_;

  alignas(64) std::mutex mutex_;
  std::vector<std::pair<int, Packet>> queue_;  ///< Under `mutex_`,
  Notices notices_;                            ///< as are these.
};

}  // namespace frag::rt
