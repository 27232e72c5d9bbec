#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <frag/detail/value.hpp>

namespace frag::rt {

/// A rank's large buffers. Idle ones wait in a list for their size and NUMA node, each with a lock of its own, and are
/// reused most recently freed first. With the live ones they stay within a quarter above the most that were ever live,
/// plus 8 MiB, plus the 2 MiB that each heap keeps to itself. Any thread may use it. It must outlive its heaps.
class BufferPool {
 public:
  /// Called, on the thread that frees it, for each buffer that has a debtor. It must not throw.
  using Repay = std::function<void(const Buffer&)>;

  explicit BufferPool(Repay repay);
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

  /// The most bytes that this rank's strings, blocks and sets held at one time, with their headers and rounding.
  /// Exact for one heap. With more, each may have kept 64 KiB for every heap, and at most 2 MiB, out of the count.
  [[nodiscard]] std::uint64_t peak_live_bytes() const;

  /// What they hold now, within as much.
  [[nodiscard]] std::int64_t live_bytes() const;

  /// The most bytes that the heaps had taken from the system for records, with those that wait to be reused. Each heap
  /// may have kept 64 KiB out of the count.
  [[nodiscard]] std::uint64_t peak_record_bytes() const;

  /// Of large buffers that wait to be reused by any heap.
  [[nodiscard]] std::size_t idle_bytes() const;

  class Client;

 private:
  struct List;
  struct State;
  std::unique_ptr<State> state_;
};

/// One heap's way to the pool. It keeps the last few buffers that its thread has freed, which may still be in that
/// thread's cache. So a thread that reuses its own buffers touches nothing that others do.
class BufferPool::Client {
 public:
  Client(BufferPool& pool, int numa_node);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  [[nodiscard]] int numa_node() const { return numa_node_; }

  /// An idle buffer of this NUMA node that holds `bytes` with little to spare. If there is none, makes room for a new
  /// one.
  Buffer* take(std::size_t bytes);
  void give(Buffer* buffer) noexcept;
  /// Gives the idle buffers back to the system, except those that other heaps keep.
  void release_idle();

  /// How often it has taken a lock of the pool, or changed the pool's count of live bytes.
  [[nodiscard]] std::uint64_t shared_accesses() const { return shared_accesses_; }

  void repay(const Buffer& buffer) const;
  void count_live(std::int64_t change) noexcept {
    unreported_ += change;
    if (unreported_ > headroom_ || unreported_ < -kReportStep) report_live();
  }
  void count_records(std::int64_t change) noexcept;

 private:
  /// The change in live bytes that a client keeps to itself.
  static constexpr std::int64_t kReportStep = std::int64_t{64} << 10;

  List& list_for(int numa_node, std::size_t size_class);
  void share(Buffer* buffer) noexcept;
  Buffer* stop_keeping(std::size_t index);
  void report_live() noexcept;
  void publish_live() noexcept;

  State& pool_;
  int numa_node_;
  std::vector<Buffer*> kept_;  ///< The most recently freed last.
  std::size_t kept_bytes_ = 0;
  std::vector<std::vector<List*>> lists_;  ///< Those that it has used, by NUMA node and size class.

  std::int64_t unreported_ = 0;          ///< The change in live bytes that the pool has yet to hear of.
  std::int64_t headroom_ = 0;            ///< How far that may rise without making a new peak, as of the last report.
  std::int64_t unreported_records_ = 0;  ///< Likewise, for the bytes of records.
  std::uint64_t shared_accesses_ = 0;
};

}  // namespace frag::rt
