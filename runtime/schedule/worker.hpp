// A worker: one share of the program's control, and the fragments that are at home there.
//
// Each worker has a thread, but its state belongs to whoever holds its lock. The lock is free while a code fragment
// runs, and an idle thread of the rank may then take it and do the worker's work: that is all there is to stealing.
#pragma once

#include <atomic>
#include <random>

#include "runtime/dataflow/unfolder.hpp"

namespace frag::rt {

class Rank;

class Worker {
 public:
  /// Hints for other threads, all relaxed: each is checked again under the lock. They have a cache line of their own.
  struct alignas(64) Signs {
    std::atomic<std::uint32_t> beat{0};    ///< Changes with each fragment started.
    std::atomic<bool> has_backlog{false};  ///< Work is waiting that is worth stealing.
    std::atomic<bool> is_idle{false};
    std::atomic<int> keeper{-1};  ///< Of a worker with instances: the one whose thread alone serves it. Set once.
  };

  Worker(Rank& rank, int number);

  // These need no lock.
  /// Across all ranks.
  [[nodiscard]] int id() const { return unfolder_.id; }
  [[nodiscard]] Rank& rank() const { return rank_; }
  SpinLock& lock() { return lock_; }
  Signs& signs() { return signs_; }
  [[nodiscard]] bool is_stopping() const {
    // Relaxed: the lock orders this after any failure that has left the worker's state half changed.
    return ending_.is_stopping(std::memory_order_relaxed);
  }

  // The rest is under the lock. Its parts:
  Mailbox& mailbox() { return mailbox_; }
  Unfolder& unfolder() { return unfolder_; }
  Services& services() { return services_; }
  Timings& timings() { return timings_; }
  RankStats& stats() { return stats_; }

  /// Works until there is nothing to do. A `helper` is another worker's thread, and stops after one fragment. Returns
  /// whether there was anything. Throws RunError.
  bool serve(bool helper);
  /// Whether `serve` would find something to do. It may move a fragment that can go on to the ready stack.
  bool has_work();
  /// For a thread whose own worker has been idle for so many nanoseconds. Returns whether that leaves it work.
  bool look_around(Int idle);
  [[nodiscard]] bool is_running() const { return running_ > 0; }
  /// It rises with whatever the worker does, every message included. The waves of termination rely on that.
  [[nodiscard]] std::uint64_t steps() const {
    return stats_.fragments + unfolder_.regions_opened() + stats_.traffic.messages;
  }

  // For services that run code.
  /// What must be done regularly, but not for every short fragment.
  void tick();
  /// Runs a fragment's code, and learns what it costs. Returns the nanoseconds, with those of the untimed
  /// ones before it.
  Int call_timed(NodeState& fragment);
  // These are in running.hpp. Each runs `code` as that of the fragment.
  template <class Code>
  Int call_timed(const NodeState& fragment, bool frees_lock, const Code& code);
  /// Returns its nanoseconds. In a traced run, the fragment has been begun.
  template <class Code>
  Int run_timed(const NodeState& fragment, const Code& code, bool frees_lock = true);
  template <class Code>
  void run(const NodeState& fragment, bool frees_lock, const Code& code);

 private:
  class Running;

  void read_message();
  void unfold();
  bool should_look_further();
  bool run_ready(bool helper);
  bool prepare(NodeState& node);
  bool postpone(NodeState& fragment);
  bool tick_before_fragment(NodeState& fragment);
  void release_held();
  void begin_timing(const NodeState& fragment);
  Int end_timing(const NodeState& fragment, Int elapsed);
  template <bool kHasBudget>
  bool run_fragment(NodeState& fragment);

  Rank& rank_;
  const Tuning& tuning_;
  const Ending& ending_;
  RankStats stats_;
  Timings timings_;
  int running_ = 0;
  SpinLock lock_;
  Mailbox mailbox_;
  Services services_;
  Unfolder unfolder_;
  std::minstd_rand dice_;  ///< For a shuffled run.
  Signs signs_;
};

/// For a fragment's code: the worker that its thread is serving.
Worker& served_worker();

}  // namespace frag::rt
