// Where messages wait.
#pragma once

#include <algorithm>
#include <utility>

#include "runtime/messages/message.hpp"

namespace frag::rt {

// The two containers are part of regions: zero bytes are an empty one, and it must be emptied before it is freed.

/// First in, first out.
class MessageQueue {
 public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }

  /// The others follow by `next`.
  [[nodiscard]] const Message* front() const { return first_; }
  [[nodiscard]] const Message* back() const { return last_; }

  void push(MessagePtr message) {
    message->next = nullptr;
    Message*& end = first_ == nullptr ? first_ : last_->next;
    end = last_ = message.release();
  }

  /// Leaves `other` empty.
  void append(MessageQueue& other) {
    if (other.empty()) return;
    (first_ == nullptr ? first_ : last_->next) = std::exchange(other.first_, nullptr);
    last_ = other.last_;
  }

  MessagePtr pop() {
    Message* const message = first_;
    if (message != nullptr) first_ = message->next;
    return MessagePtr(message);
  }

 private:
  Message* first_;
  Message* last_;
};

/// Lowest position first, and within a position first in, first out. Most come in that order, and pass through a queue.
/// Among bundled messages, a position has no order.
class MessageHeap {
 public:
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] bool has_due(Int position) const {
    return (!in_order_.empty() && in_order_.front()->due <= position) ||
           (size_ != 0 && entries_[0].position <= position);
  }
  /// A bundle counts as one message.
  template <class Predicate>
  [[nodiscard]] bool any_of(const Predicate& holds) const {
    for (const Message* message = in_order_.front(); message != nullptr; message = message->next) {
      if (holds(*message)) return true;
    }
    return std::any_of(entries_, entries_ + size_, [&](const Entry& entry) { return holds(*entry.message); });
  }
  template <class Visitor>
  void for_each(const Visitor& visit) const {
    (void)any_of([&](const Message& message) { return visit(message), false; });
  }
  void push(Int position, MessagePtr message);
  /// Behind all that have been pushed in this way.
  [[gnu::always_inline]] void push(MessagePtr message) {
    message->due = static_cast<Int>(pushed_++);
    in_order_.push(std::move(message));
    ++count_;
  }
  /// It must not be empty.
  [[gnu::always_inline]] MessagePtr pop() {
    --count_;
    if (size_ != 0 && (in_order_.empty() || in_order_.front()->due > entries_[0].position)) [[unlikely]]
      return pop_entry();
    MessagePtr message = in_order_.pop();
    if (Message* const next = message->next; count_ > kFew && next != nullptr) {  // A long queue has left the cache.
      __builtin_prefetch(next);
      __builtin_prefetch(&next->next);
      __builtin_prefetch(next->words());
    }
    return message;
  }
  /// Whether all came in order, and are no more than `most`. Then `pop_in_order` may stand for `pop`.
  [[nodiscard]] bool is_short_queue(Int most) const { return size_ == 0 && count_ <= most; }
  /// Null if there is none.
  [[gnu::always_inline]] MessagePtr pop_in_order() {
    if (!in_order_.empty()) --count_;
    return in_order_.pop();
  }
  [[gnu::always_inline]] void clear() noexcept {
    if (count_ != 0 || entries_ != nullptr) free_all();
  }

  /// Makes bundles (see bundles.hpp) if there are so many messages. Once it has some, a few more are enough.
  [[gnu::always_inline]] void bundle_beyond(Int most) {
    if (count_ > most || bundled_ != 0) [[unlikely]]
      bundle_if_due(most);
  }
  [[nodiscard]] bool has_bundles() const { return bundled_ != 0; }
  static constexpr Int kFew = 64;

 private:
  struct Entry {
    Int position;
    std::uint64_t order;
    Message* message;
  };
  static bool comes_later(const Entry& a, const Entry& b);
  void add_entry(MessagePtr message);
  MessagePtr pop_entry();
  void bundle_if_due(Int most);
  void free_all() noexcept;

  MessageQueue in_order_;
  Entry* entries_;  ///< A heap of the others.
  std::uint32_t size_;
  std::uint32_t capacity_;
  std::uint32_t count_;    ///< In the queue and the heap.
  std::uint32_t bundled_;  ///< At most so many of those have been through `make_bundles`.
  std::uint64_t pushed_;
};

}  // namespace frag::rt
