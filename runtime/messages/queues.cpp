#include "runtime/messages/queues.hpp"

#include "runtime/messages/bundles.hpp"

namespace frag::rt {

bool MessageHeap::comes_later(const Entry& a, const Entry& b) {
  return a.position != b.position ? a.position > b.position : a.order > b.order;
}

void MessageHeap::push(Int position, MessagePtr message) {
  message->due = position;
  if (!in_order_.empty() && in_order_.back()->due > position) return add_entry(std::move(message));
  in_order_.push(std::move(message));
  ++count_;
}

void MessageHeap::add_entry(MessagePtr message) {
  if (size_ == capacity_) {
    const std::uint32_t capacity = std::max<std::uint32_t>(8, 2 * capacity_);
    auto* const entries = static_cast<Entry*>(Heap::allocate_record(capacity * sizeof(Entry)));
    std::copy_n(entries_, size_, entries);
    if (entries_ != nullptr) Heap::free_record(entries_, capacity_ * sizeof(Entry));
    entries_ = entries;
    capacity_ = capacity;
  }
  ++count_;
  entries_[size_++] = {message->due, pushed_++, message.release()};
  std::push_heap(entries_, entries_ + size_, [](const Entry& a, const Entry& b) { return comes_later(a, b); });
}

MessagePtr MessageHeap::pop_entry() {
  std::pop_heap(entries_, entries_ + size_, [](const Entry& a, const Entry& b) { return comes_later(a, b); });
  MessagePtr entry(entries_[--size_].message);
  MessagePtr message = is_bundle(*entry) ? take_from_bundle(entry) : std::exchange(entry, nullptr);
  if (entry) add_entry(std::move(entry));
  bundled_ = std::min(bundled_, size_);
  return message;
}

void MessageHeap::bundle_if_due(Int most) {
  if (bundled_ != 0 && count_ <= std::min(most, kFew) + 3 * Int{bundled_}) return;
  std::vector<MessagePtr> messages;
  messages.reserve(count_);
  while (size_ != 0) messages.emplace_back(entries_[--size_].message);
  while (!in_order_.empty()) messages.push_back(in_order_.pop());
  count_ = 0;
  make_bundles(messages);
  for (MessagePtr& message : messages) add_entry(std::move(message));
  bundled_ = size_;
}

void MessageHeap::free_all() noexcept {
  while (in_order_.pop()) {
  }
  for (std::size_t k = 0; k < size_; ++k) MessageDeleter()(entries_[k].message);
  if (entries_ != nullptr) Heap::free_record(entries_, capacity_ * sizeof(Entry));
  *this = {};
}

}  // namespace frag::rt
