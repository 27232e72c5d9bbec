#include "runtime/memory/heap.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

#include "runtime/memory/shortage.hpp"

/// Null unless some of the program is built with AddressSanitizer.
extern "C" [[gnu::weak]] void address_sanitizer() asm("__asan_init");

namespace frag::rt {
namespace {

/// What one free list keeps at first: this many bytes, or this many items if that is more.
constexpr std::size_t kRecordListBytes = std::size_t{512} << 10;
constexpr std::size_t kBufferListBytes = std::size_t{128} << 10;
constexpr std::size_t kFewestKept = 4;
/// By how much the lists of a rank's threads may grow together, unless that leaves each less than the least.
constexpr std::size_t kListGrowthBytes = std::size_t{64} << 20;
constexpr std::size_t kLeastListGrowth = std::size_t{1} << 20;

/// Beyond any machine's memory, and low enough that no sum of sizes overflows.
constexpr std::size_t kImpossibleBytes = std::size_t{1} << 56;

std::int64_t footprint(const Buffer& buffer) { return static_cast<std::int64_t>(sizeof(Buffer) + buffer.capacity); }

/// Aligns by hand, because aligned_alloc bypasses the C library's per-thread caches and leaves splinters behind.
Buffer* malloc_buffer(std::size_t capacity) {
  constexpr std::size_t kMostPadding = alignof(Buffer) - alignof(std::max_align_t);
  auto* const start = static_cast<std::byte*>(std::malloc(kMostPadding + sizeof(Buffer) + capacity));
  if (start == nullptr) return nullptr;
  const auto padding = static_cast<std::uint32_t>(-reinterpret_cast<std::uintptr_t>(start) % alignof(Buffer));
  return new (start + padding) Buffer{.padding = padding, .capacity = capacity};
}

/// With nothing to spare, so that a memory checker sees any access past its end.
Buffer* exact_buffer(std::size_t bytes) {
  void* start = nullptr;
  if (posix_memalign(&start, alignof(Buffer), sizeof(Buffer) + bytes) != 0) return nullptr;
  return new (start) Buffer{.is_exact = true, .capacity = bytes};
}

void free_malloced_buffer(Buffer* buffer) { std::free(reinterpret_cast<std::byte*>(buffer) - buffer->padding); }

}  // namespace

Heap::Heap(BufferPool& pool, int numa_node, int threads)
    : growth_left_(kReusesMemory ? std::max(kLeastListGrowth, kListGrowthBytes / std::max(threads, 2)) : 0),
      pool_(pool, numa_node),
      outer_(std::exchange(current_, this)) {
  const auto open = [](auto& lists, std::size_t list_bytes) {
    for (std::size_t index = 0; index < lists.size(); ++index) {
      lists[index].room = std::max(kFewestKept, list_bytes / (class_bytes(index) + sizeof(Buffer)));
    }
  };
  if (kReusesMemory) {
    open(records_, kRecordListBytes);
    open(buffers_, kBufferListBytes);
  }
}

Heap::~Heap() {
  current_ = outer_;
  for (FreeList& list : records_) {
    while (void* const record = list.pop()) std::free(record);
  }
  for (FreeList& list : buffers_) {
    while (void* const buffer = list.pop()) free_malloced_buffer(static_cast<Buffer*>(buffer));
  }
}

/// Rounded up also on a thread without a heap, since the record may end in another thread's free list.
std::size_t Heap::record_footprint(std::size_t bytes) {
  return std::max(kReusesMemory && bytes <= kLargestKeptRecord ? class_bytes(size_class(bytes)) : bytes, sizeof(void*));
}

void* Heap::new_record(std::size_t bytes) {
  require_room(bytes);
  void* const record = std::malloc(record_footprint(bytes));
  if (record == nullptr) fail_out_of_memory(bytes);
  if (current_ == nullptr) return record;
  current_->pool_.count_records(static_cast<std::int64_t>(record_footprint(bytes)));
  if (kReusesMemory && bytes <= kLargestKeptRecord) current_->note_miss(current_->records_[size_class(bytes)], bytes);
  return record;
}

void Heap::require_room(std::size_t bytes) {
  if (system_has_room_for(bytes)) return;
  if (current_ != nullptr) current_->pool_.release_idle();
  if (!system_has_room_for(bytes)) fail_out_of_memory(bytes);
}

void Heap::delete_record(void* record, std::size_t bytes) noexcept {
  if (current_ != nullptr) current_->pool_.count_records(-static_cast<std::int64_t>(record_footprint(bytes)));
  std::free(record);
}

Buffer* Heap::allocate_buffer(std::size_t bytes) {
  if (bytes >= kImpossibleBytes) fail_out_of_memory(bytes);
  Heap* const heap = current_;
  Buffer* buffer = heap != nullptr ? heap->find_buffer(bytes) : nullptr;
  if (buffer == nullptr) buffer = new_buffer(bytes);
  buffer->holders = 1;
  buffer->size = bytes;
  buffer->debtor_worker = -1;
  buffer->debtor_account = -1;
  buffer->serial = 0;
  buffer->start = reinterpret_cast<std::byte*>(buffer + 1);
  if (heap != nullptr) heap->pool_.count_live(footprint(*buffer));
  return buffer;
}

void Heap::free_buffer(Buffer* buffer) noexcept {
  Heap* const heap = current_;
  const std::int64_t freed = footprint(*buffer);
  if (heap != nullptr && buffer->debtor_account >= 0) heap->pool_.repay(*buffer);
  if (buffer->is_exact) {
    free_malloced_buffer(buffer);
  } else if (buffer->capacity <= kLargestSmallBuffer) {
    static_assert(offsetof(Buffer, padding) >= sizeof(void*), "A free list's link must spare padding and capacity.");
    if (heap == nullptr || !heap->buffers_[size_class(buffer->capacity)].push(buffer)) free_malloced_buffer(buffer);
  } else if (heap != nullptr) {
    heap->pool_.give(buffer);
  } else {
    unmap_buffer(buffer);
  }
  if (heap != nullptr) heap->pool_.count_live(-freed);
}

Buffer* Heap::find_buffer(std::size_t bytes) {
  if (bytes > kLargestSmallBuffer) return pool_.take(bytes);
  FreeList& list = buffers_[size_class(bytes)];
  if (list.top == nullptr) note_miss(list, bytes);
  return static_cast<Buffer*>(list.pop());
}

/// A list that runs empty after it has overflowed is too short for the program's rhythm. The C library would hand the
/// overflow back to the system in every round, and the next would pay for it in page faults.
void Heap::note_miss(FreeList& list, std::size_t item_bytes) {
  const std::size_t cost = item_bytes + sizeof(Buffer);  // Near enough for the header and the rounding.
  if (!list.overflowed || cost > growth_left_) return;
  growth_left_ -= cost;
  ++list.room;
}

Buffer* Heap::new_buffer(std::size_t bytes) {
  static_assert(class_bytes(size_class(kLargestSmallBuffer)) == kLargestSmallBuffer);
  require_room(bytes);
  Buffer* buffer = nullptr;
  if (current_ == nullptr || address_sanitizer != nullptr) {
    buffer = exact_buffer(bytes);
  } else if (bytes <= kLargestSmallBuffer) {
    buffer = malloc_buffer(class_bytes(size_class(bytes)));
  } else {
    buffer = current_->pages_.map_buffer(bytes);
    if (buffer != nullptr) buffer->numa_node = current_->pool_.numa_node();
  }
  if (buffer == nullptr) fail_out_of_memory(bytes);
  return buffer;
}

}  // namespace frag::rt
