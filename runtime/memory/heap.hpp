// Pooled memory: a private heap for each worker, over one pool of large buffers for each rank.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include <frag/detail/value.hpp>

namespace frag::rt {

/// A rank's large buffers, kept by size class and reused most recently freed first. Any thread may use it.
class BufferPool {
 public:
  /// Called, on the thread that frees it, for each buffer that has a debtor.
  using Repay = std::function<void(const Buffer&)>;

  explicit BufferPool(Repay repay);
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

  /// The most bytes that this rank's strings, blocks and sets held at one time.
  [[nodiscard]] std::uint64_t peak_live_bytes() const;

 private:
  friend class Heap;
  struct State;
  std::unique_ptr<State> state_;
};

/// While it lives, the constructing thread's values and records come from it. A thread without a heap uses the C
/// library, and memory from either source may be freed on any thread, also after the run.
class Heap {
 public:
  explicit Heap(BufferPool& pool);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// For the runtime's records (regions, letters): aligned to 16, and freed with the size that they were asked with.
  static void* allocate_record(std::size_t bytes);
  static void free_record(void* record, std::size_t bytes) noexcept;
};

}  // namespace frag::rt
