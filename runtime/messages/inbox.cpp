#include "runtime/messages/inbox.hpp"

#include <cstring>
#include <utility>

namespace frag::rt {

[[gnu::noinline, gnu::flatten]] void Inbox::push(MessagePtr message) {
  // Written piece by piece, the slot would go back and forth between the cores.
  std::array<std::byte, kMostBytes> bytes;
  std::byte* end = bytes.data();
  // The routes' blocks are not copied, since the workers find a list's table of readers by its buffer.
  const bool copies = message->service > ServiceId::stored_arcs && message->has_short_block() &&
                      message->most_encoded_bytes(/*with_block=*/true) <= kMostBytes;
  const bool fits = message->most_encoded_bytes(/*with_block=*/false) <= kMostBytes;
  if (fits) message->encode(end, copies);
  const std::size_t size = end - bytes.data();
  // Now, since that may be an atomic operation, which would later wait for the slot's cache line.
  if (copies) message->value.reset();
  const auto overflow = [&] {
    const std::byte* next = bytes.data();
    overflow_.push(copies ? Message::decode(next) : std::move(message));
  };
  {
    const std::lock_guard lock(senders_);
    if (!overflow_.empty()) return overflow();
    const std::uint64_t filled = filled_.load(std::memory_order_relaxed);
    // The last free slot is for a mark. Acquire: the reader has finished with the slots before.
    const auto is_full = [&] { return filled - known_taken_ >= kSlots - 1; };
    if (is_full()) known_taken_ = taken_.load(std::memory_order_acquire);
    Slot& slot = slots_[filled % kSlots];
    const bool overflows = is_full() || !fits;
    if (overflows) {
      overflow();
    } else {
      if (size > kBytesInFirstLine)
        std::memcpy(&slot.message[kBytesInFirstLine], &bytes[kBytesInFirstLine], size - kBytesInFirstLine);
      std::memcpy(slot.message.data(), bytes.data(), kBytesInFirstLine);
      new (&slot.value) Value(std::move(message->value));
    }
    slot.is_mark = overflows;
    filled_.store(filled + 1, std::memory_order_relaxed);
    slot.turn.store(filled + 1, std::memory_order_release);
  }
  if (sleeping_.load(std::memory_order_relaxed)) notify();
}

template <class Action>
void Inbox::read(MessageQueue& queue, const Action& read_slot) {
  const std::uint64_t first = taken_.load(std::memory_order_relaxed);
  for (std::uint64_t turn = first + 1; turn <= first + kSlots; ++turn) {
    Slot& slot = slots_[(turn - 1) % kSlots];
    if (slot.turn.load(std::memory_order_acquire) != turn) return;
    std::unique_lock lock(senders_, std::defer_lock);
    if (slot.is_mark) {
      lock.lock();
      queue.append(overflow_);
    } else {
      read_slot(slot);
    }
    taken_.store(turn, std::memory_order_release);
  }
}

[[gnu::noinline, gnu::flatten]] void Inbox::take(MessageQueue& queue) {
  read(queue, [&](Slot& slot) {
    const std::byte* next = slot.message.data();
    MessagePtr message = Message::decode(next);
    // A number is left in the slot, since writing there would cost another trip of its cache line.
    if (!message->value.has_buffer()) message->value = slot.value.has_buffer() ? std::move(slot.value) : slot.value;
    queue.push(std::move(message));
  });
}

void Inbox::discard() noexcept {
  MessageQueue queue{};
  read(queue, [](Slot& slot) { slot.value.reset(); });
  while (queue.pop()) {
  }
}

void Inbox::sleep(std::chrono::nanoseconds longest) {
  std::unique_lock lock(mutex_);
  {
    const std::lock_guard senders(senders_);
    if (filled_.load(std::memory_order_relaxed) != taken_.load(std::memory_order_relaxed)) return;
    sleeping_ = true;
  }
  if (!is_woken_) woken_.wait_for(lock, longest);
  is_woken_.exchange(false);
  sleeping_.store(false, std::memory_order_relaxed);
}

void Inbox::wake() {
  is_woken_ = true;
  if (sleeping_) notify();
}

[[gnu::noinline]] void Inbox::notify() {
  const std::lock_guard lock(mutex_);
  woken_.notify_one();
}

}  // namespace frag::rt
