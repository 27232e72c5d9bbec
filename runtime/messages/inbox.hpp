#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "runtime/memory/spin_lock.hpp"
#include "runtime/messages/queues.hpp"
#include "runtime/transport/prefetch.hpp"

namespace frag::rt {

/// The messages on their way to a worker from the others of its rank, and the place where its thread sleeps.
///
/// A message is encoded into a ring, and so is a service's short block. Then the only memory that changes cores is, for
/// most, the cache line that the reader is already watching. One that is too long, or finds the ring full, goes to a
/// queue, and so do all after it until the reader has come to its mark in the ring.
///
/// Threads: any may push and wake; the holder of the worker's lock takes; the worker's own thread sleeps.
class Inbox {
 public:
  Inbox() = default;
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() { discard(); }

  /// Relaxed: a hint, unless every worker of the rank is locked.
  [[nodiscard]] bool empty() const {
    const std::uint64_t taken = taken_.load(std::memory_order_relaxed);
    return slots_[taken % kSlots].turn.load(std::memory_order_relaxed) <= taken;
  }

  void push(MessagePtr message);
  /// A hint that the calling thread will push soon, while the reader is busy.
  void expect_push() const { prefetch_for_writing(&slots_[filled_.load(std::memory_order_relaxed) % kSlots]); }

  /// Appends to `queue` at least what was pushed before, oldest first.
  void take(MessageQueue& queue);
  void discard() noexcept;

  void sleep(std::chrono::nanoseconds longest);
  /// Ends the thread's sleep, or else its next one.
  void wake();

 private:
  static constexpr std::size_t kSlots = 64;
  static constexpr std::size_t kMostBytes = 359;
  static constexpr std::size_t kBytesInFirstLine = 39;

  struct alignas(128) Slot {
    std::atomic<std::uint64_t> turn{0};  ///< How many had been filled, with this one. It publishes the rest.
    Value value;
    bool is_mark = false;
    std::array<std::byte, kMostBytes> message;
  };

  void notify();
  template <class Action>
  void read(MessageQueue& queue, const Action& read_slot);

  std::array<Slot, kSlots> slots_{};
  alignas(128) std::atomic<std::uint64_t> taken_{0};

  alignas(128) SpinLock senders_{true};   ///< Guards the next three.
  std::atomic<std::uint64_t> filled_{0};  ///< Relaxed: without the lock it is only a hint.
  std::uint64_t known_taken_ = 0;
  MessageQueue overflow_{};
  std::atomic<bool> sleeping_{false};  ///< Set under `senders_`, so that whoever pushes next sees it.

  std::mutex mutex_;  ///< Held from the sleeper's check to its wait.
  std::condition_variable woken_;
  std::atomic<bool> is_woken_{false};  ///< Sequentially consistent with `sleeping_`, so one side sees the other.
};

}  // namespace frag::rt
