#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "runtime/core/letter.hpp"

namespace frag::rt {

/// The letters on their way to a worker from the others of its rank, and the place where its thread sleeps.
///
/// Threads: any may push and wake; the holder of the worker's lock takes; the worker's own thread sleeps.
/// No wake-up is lost: a pusher writes `top_` and then reads `sleeping_`, a sleeper does the reverse, and all four are
/// sequentially consistent, so one of them sees the other. The mutex is held from the sleeper's check to its wait.
class alignas(64) Inbox {
 public:
  Inbox() = default;
  Inbox(const Inbox&) = delete;
  Inbox& operator=(const Inbox&) = delete;
  ~Inbox() { discard(); }

  /// Relaxed: a hint, unless every worker of the rank is locked.
  [[nodiscard]] bool empty() const { return top_.load(std::memory_order_relaxed) == nullptr; }

  void push(LetterPtr owned) {
    Letter* const letter = owned.release();
    letter->next = top_.load(std::memory_order_relaxed);
    while (!top_.compare_exchange_weak(letter->next, letter)) {
    }
    wake();
  }

  /// Appends everything to `queue`, oldest first.
  void take(LetterQueue& queue) {
    Letter* oldest = nullptr;
    for (Letter* letter = top_.exchange(nullptr); letter != nullptr;) {
      oldest = std::exchange(letter, std::exchange(letter->next, oldest));
    }
    while (oldest != nullptr) queue.push(LetterPtr(std::exchange(oldest, oldest->next)));
  }

  void discard() {
    LetterQueue queue{};
    take(queue);
    while (queue.pop()) {
    }
  }

  void sleep(std::chrono::nanoseconds longest) {
    std::unique_lock lock(mutex_);
    sleeping_ = true;
    if (top_.load() == nullptr) woken_.wait_for(lock, longest);
    sleeping_ = false;
  }

  void wake() {
    if (!sleeping_) return;
    const std::lock_guard lock(mutex_);
    woken_.notify_one();
  }

 private:
  std::atomic<Letter*> top_{nullptr};
  std::atomic<bool> sleeping_{false};
  std::mutex mutex_;
  std::condition_variable woken_;
};

}  // namespace frag::rt
