#pragma once

#include <array>

#include "runtime/messages/mailbox.hpp"
#include "runtime/records/protocol.hpp"
#include "runtime/records/record.hpp"

namespace frag::rt {

/// The next `Transfer` of a replay. It collects numbers for the same subscribers, until any other value ends it.
///
/// Its indices are a tag and the bits of each number, and then the tag of the message's own value, if it has one. A tag
/// is twice the channel, plus one for a real.
class Parcel {
 public:
  explicit Parcel(Mailbox& mailbox) : mailbox_(mailbox) {}

  /// Sets for how many numbers each tap's parcel waits: those that one statement gives the same workers in an
  /// iteration. If no other worker can hold this one up, it waits until it is full.
  static void set_sizes(Record& record);

  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// Of an `empty` one.
  void address(const Transfer& transfer) { transfer_ = transfer; }

  void add(const Tap& tap, const Value& value);
  void add_failure(const Tap& tap, const Value& cause);
  void send() {
    if (!empty()) send({});
  }

  /// Calls `take(channel, value)` for each value of a message, in their order. It may move them.
  template <class Take>
  static void open(Message& message, const Take& take) {
    std::span<const Int> words = message.indices();
    for (; words.size() > 1; words = words.subspan(2)) {
      Value number = words[0] % 2 != 0 ? Value(std::bit_cast<double>(words[1])) : Value(words[1]);
      take(static_cast<int>(words[0] / 2), number);
    }
    if (!words.empty()) take(static_cast<int>(words[0] / 2), message.value);
  }

 private:
  static constexpr std::size_t kMostWords = 28;  // They fit a slot of an inbox.

  void send(const Value& last);
  void post(MessagePtr message, const std::vector<int>& workers);

  Mailbox& mailbox_;
  Transfer transfer_{};
  const std::vector<int>* subscribers_ = nullptr;
  std::size_t size_ = 0;
  std::array<Int, kMostWords> words_{};
};

}  // namespace frag::rt
