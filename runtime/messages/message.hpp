// Messages: whatever one worker tells another, and any value that has to wait on its route.
//
// A message has a header, a body, a path, indices and a value. The body is a plain struct: see protocol.hpp.
#pragma once

#include <memory>
#include <span>

#include "runtime/memory/heap.hpp"
#include "runtime/values/wire.hpp"

namespace frag::rt {

class Subscription;

/// Which part of a worker reads a message.
enum class ServiceId : std::uint8_t {
  debts,
  routes,
  store,
  stored_arcs,
  // Those from here on are a `Service` each.
  faults,
  files,
  roll_calls,
  balancer,
  migration,
  columns,
  records,
  checkpoints,
  remote_steps,
  announcements,
  instances,
  status,
  count,
};

/// A statement or instance, whose credit pays for a message.
struct Debtor {
  int worker = 0;
  int account = -1;  ///< Negative for nobody.

  [[nodiscard]] bool exists() const { return account >= 0; }
  friend bool operator<(Debtor a, Debtor b) {
    return a.worker != b.worker ? a.worker < b.worker : a.account < b.account;
  }
};

struct Header {
  enum Flags : std::uint8_t {
    kUncounted = 1,      ///< It only keeps the output in order: it is no work, and `RankStats::messages` leaves it out.
    kAlarm = 2,          ///< It tells of a failure.
    kLoan = 4,           ///< Between ranks. Its last three indices are a `Loan`, which is complete when it arrives.
    kForRank = 8,        ///< See `Endpoint::announce`.
    kRepeats = 16,       ///< In a `MessageHeap`, it is for more than one position.
    kFirstOwnFlag = 32,  ///< The rest are the service's.
  };

  ServiceId service;
  std::uint8_t kind;
  std::uint8_t flags;
  std::uint8_t body_size;  ///< In words.
  int path_size;
  int index_count;
  int sender;
  int relay_end;  ///< The recipient passes it on to the workers after itself and before this one.
  Debtor debtor;
  Int charge;  ///< Repaid when the message ends.

  [[nodiscard]] bool has(int flag) const { return (flags & flag) != 0; }
  [[nodiscard]] int word_count() const { return body_size + path_size + index_count; }
};

struct Message;

struct MessageDeleter {
  void operator()(Message* message) const noexcept;
};
using MessagePtr = std::unique_ptr<Message, MessageDeleter>;

/// One allocation: the body, the path and the indices follow it, as words.
struct Message : Header {
  Message* next;
  Value value;
  std::shared_ptr<Subscription> subscription;  ///< It stays on its worker.
  Int due;                                     ///< The position that it waits for, in a `MessageHeap`.
  int path_done = 0;

  /// The caller sets the words and the whole header, in place: copying a header that has just been written field by
  /// field would stall the processor.
  [[gnu::always_inline]] static MessagePtr allocate(int word_count) {
    return MessagePtr(new (Heap::allocate_record(bytes_for(word_count))) Message);
  }
  static std::size_t bytes_for(int word_count) { return sizeof(Message) + word_count * sizeof(Int); }

  [[nodiscard]] MessagePtr clone() const { return clone(path()); }
  [[nodiscard]] MessagePtr clone(std::span<const Int> new_path) const;

  // How it travels. A short block may be copied along with it, and any other value is the caller's to carry.
  [[nodiscard]] bool has_short_block() const {
    constexpr std::size_t kMostBytes = 128;
    return value.kind() == Value::Kind::block && value.buffer().size <= kMostBytes &&
           value.buffer().element.size <= kMostBytes;
  }
  [[nodiscard]] std::size_t most_encoded_bytes(bool with_block) const {
    constexpr std::size_t kOfHeader = 4 + 6 * 5 + kMostBytesOfANumber;
    return kOfHeader + word_count() * kMostBytesOfANumber + (with_block ? 3 + value.buffer().size : 0);
  }
  void encode(std::byte*& end, bool with_block) const;
  /// Its value is that block, or unset.
  static MessagePtr decode(const std::byte*& next);

  [[nodiscard]] Int* words() { return reinterpret_cast<Int*>(this + 1); }
  [[nodiscard]] const Int* words() const { return reinterpret_cast<const Int*>(this + 1); }
  [[nodiscard]] std::span<const Int> path() const { return {words() + body_size, static_cast<std::size_t>(path_size)}; }
  [[nodiscard]] std::span<const Int> indices() const {
    return {words() + body_size + path_size, static_cast<std::size_t>(index_count)};
  }
};

inline void MessageDeleter::operator()(Message* message) const noexcept {
  const std::size_t bytes = Message::bytes_for(message->word_count());
  message->~Message();
  Heap::free_record(message, bytes);
}

}  // namespace frag::rt
