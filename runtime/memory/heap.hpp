// Pooled memory: a private heap for each worker, over one pool of large buffers for each rank.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include <frag/detail/value.hpp>

#include "runtime/memory/buffer_pool.hpp"
#include "runtime/memory/pages.hpp"
#include "runtime/memory/size_classes.hpp"

namespace frag::rt {

/// AddressSanitizer must see every allocation and every release, so under it nothing is kept for reuse.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kReusesMemory = false;
#else
inline constexpr bool kReusesMemory = true;
#endif

/// While it lives, the constructing thread's values and records come from it. A thread without a heap uses the
/// system's memory directly, and memory from either source may be freed on any thread, also after the run.
class Heap {
 public:
  /// `numa_node` is where the thread runs, and so where the pages that it touches first will lie.
  explicit Heap(BufferPool& pool, int numa_node = 0, int threads = 1);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  [[nodiscard]] std::uint64_t shared_accesses() const { return pool_.shared_accesses(); }

  /// For the runtime's records (regions, messages): aligned to 16, and freed with the size that they were asked with.
  [[gnu::always_inline]] static void* allocate_record(std::size_t bytes) {
    if (Heap* const heap = current_; heap != nullptr && bytes <= kLargestKeptRecord) [[likely]] {
      if (void* const record = heap->records_[size_class(bytes)].pop()) [[likely]] {
        return record;
      }
    }
    return new_record(bytes);
  }
  static void free_record(void* record, std::size_t bytes) noexcept {
    Heap* const heap = current_;
    if (heap == nullptr || bytes > kLargestKeptRecord || !heap->records_[size_class(bytes)].push(record)) [[unlikely]] {
      delete_record(record, bytes);
    }
  }

  /// For Value. The buffer has one holder, no debtor and the given size; its element type is the caller's to set.
  static Buffer* allocate_buffer(std::size_t bytes);
  static void free_buffer(Buffer* buffer) noexcept;

 private:
  static constexpr std::size_t kLargestKeptRecord = std::size_t{1} << 20;
  static constexpr std::size_t kLargestSmallBuffer = std::size_t{60} << 10;

  /// A bounded stack of free allocations, linked through their first eight bytes.
  struct FreeList {
    void* top = nullptr;
    std::uint32_t room = 0;
    bool overflowed = false;

    void* pop() {
      void* const item = top;
      if (item == nullptr) return nullptr;
      std::memcpy(&top, item, sizeof top);
      ++room;
      return item;
    }
    bool push(void* item) {
      if (room == 0) {
        overflowed = true;
        return false;
      }
      std::memcpy(item, &top, sizeof top);
      top = item;
      --room;
      return true;
    }
  };

  static std::size_t record_footprint(std::size_t bytes);
  static void* new_record(std::size_t bytes);
  static void require_room(std::size_t bytes);
  static void delete_record(void* record, std::size_t bytes) noexcept;
  static Buffer* new_buffer(std::size_t bytes);
  Buffer* find_buffer(std::size_t bytes);
  void note_miss(FreeList& list, std::size_t item_bytes);

  static constinit inline thread_local Heap* current_ = nullptr;

  std::array<FreeList, size_class(kLargestKeptRecord) + 1> records_;
  std::array<FreeList, size_class(kLargestSmallBuffer) + 1> buffers_;
  std::size_t growth_left_;  ///< Bytes by which the free lists together may still grow.
  PageSource pages_;
  BufferPool::Client pool_;
  Heap* outer_;  ///< The thread's heap before this one.
};

/// A base for records that are made with `new`.
struct InHeap {
  // NOLINTNEXTLINE(misc-new-delete-overloads): it does not know the sized `delete`.
  static void* operator new(std::size_t bytes) { return Heap::allocate_record(bytes); }
  static void operator delete(void* record, std::size_t bytes) noexcept { Heap::free_record(record, bytes); }
};

}  // namespace frag::rt
