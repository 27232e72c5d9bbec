#include "runtime/transport/ring.hpp"

#include <atomic>
#include <bit>
#include <cstring>

#include "runtime/transport/prefetch.hpp"

namespace frag::rt {

/// Of cells, since the start. Processors fetch cache lines in pairs, so each count has two.
struct Ring::Counts {
  alignas(128) std::atomic<std::uint64_t> reserved;
  alignas(128) std::atomic<std::uint64_t> freed;
};

struct alignas(64) Ring::Cell {
  std::atomic<std::uint64_t> turn;  ///< One more than its position. It publishes the rest.
  std::int32_t source;
  std::uint32_t size;

  static constexpr std::size_t kBytesBeforeHead = 16;

  static std::uint64_t count_for(std::size_t bytes) { return (kBytesBeforeHead + bytes - 1) / sizeof(Cell) + 1; }
  /// In a whole ring.
  static std::uint64_t total_for(std::size_t longest) { return std::bit_ceil(4 * count_for(longest)); }

  std::byte* head() { return reinterpret_cast<std::byte*>(this) + kBytesBeforeHead; }
};

static_assert(std::atomic<std::uint64_t>::is_always_lock_free, "A lock would be private to each process.");

std::size_t Ring::bytes_for(std::size_t longest) {
  const std::uint64_t overhang = (Cell::count_for(longest) + 1) / 2 * 2;
  return sizeof(Counts) + (Cell::total_for(longest) + overhang) * sizeof(Cell);
}

Ring::Ring(std::byte* memory, std::size_t longest)
    : counts_(reinterpret_cast<Counts*>(memory)), cell_count_(Cell::total_for(longest)) {}

Ring::Cell& Ring::cell_at(std::uint64_t position) const {
  return reinterpret_cast<Cell*>(counts_ + 1)[position & (cell_count_ - 1)];
}

bool Ring::try_push(Head head) {
  const std::uint64_t cells = Cell::count_for(head.bytes.size());
  // Relaxed: a reservation publishes nothing.
  std::uint64_t position = counts_->reserved.load(std::memory_order_relaxed);
  do {
    const auto fits = [&] { return position + cells <= known_freed_ + cell_count_; };
    if (!fits()) known_freed_ = counts_->freed.load(std::memory_order_acquire);  // Pairs with `take`.
    if (!fits()) return false;
  } while (!counts_->reserved.compare_exchange_weak(position, position + cells, std::memory_order_relaxed));

  // The watched line goes last, or it would pass back and forth between the cores while the others are written.
  Cell& first = cell_at(position);
  constexpr std::size_t kInFirstCell = sizeof(Cell) - Cell::kBytesBeforeHead;
  if (cells > 1) std::memcpy(first.head() + kInFirstCell, &head.bytes[kInFirstCell], head.bytes.size() - kInFirstCell);
  std::memcpy(first.head(), head.bytes.data(), cells > 1 ? kInFirstCell : head.bytes.size());
  first.source = head.source;
  first.size = static_cast<std::uint32_t>(head.bytes.size());
  first.turn.store(position + 1, std::memory_order_release);
  return true;
}

void Ring::expect_push() const { prefetch_for_writing(&cell_at(counts_->reserved.load(std::memory_order_relaxed))); }

std::optional<Head> Ring::take() {
  if (known_freed_ != next_) {
    while (++known_freed_ != next_) cell_at(known_freed_).turn.store(0, std::memory_order_relaxed);
    counts_->freed.store(next_, std::memory_order_release);
  }
  Cell& first = cell_at(next_);
  if (first.turn.load(std::memory_order_acquire) != next_ + 1) return std::nullopt;
  next_ += Cell::count_for(first.size);
  return Head{first.source, {first.head(), first.size}};
}

}  // namespace frag::rt
