// How ranks reach each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/values/packet.hpp"

namespace frag::rt {

enum class Gathering : std::uint8_t {
  to_all,
  to_first,        ///< The other ranks get nothing.
  within_machine,  ///< Each rank gets the texts of those that share its memory.
};

enum class Reduction : std::uint8_t { least, sum };

/// Packets from one rank to another arrive once, whole, and in order, whatever their size. The exception is one that
/// `may_overtake`.
///
/// Threads: one thread at a time, not always the same one.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int ranks() const = 0;

  /// Never waits. `destination` is another rank.
  virtual void send(int destination, Packet packet) = 0;

  /// A hint that a small packet for that rank will soon follow. Any thread may call this at any time.
  virtual void expect_to_send(int /*destination*/) const {}

  /// Moves transfers along, and returns a packet that has arrived, if any. Never waits.
  virtual std::optional<Packet> poll() = 0;

  /// For a thread that stands in while the workers are busy: moves transfers along, and keeps the packets that have
  /// arrived for `poll`. Like that, it makes and releases attachments. Returns whether anything has happened since the
  /// last poll, and until the next one that counts as a transfer.
  virtual bool advance() { return false; }

  /// Whether a send or a receive has begun that later calls of poll() must finish.
  [[nodiscard]] virtual bool is_transferring() const = 0;

  /// Between ranks of one machine a large message is a copy that both processors make, and it stops when either turns
  /// to other work. This goes on with such transfers for as long as the other side does.
  virtual void finish_copies() {}

  /// A transport that can do so calls `ring`, on any thread, after each arrival; an empty one ends that. Returns how
  /// many times longer than usual the rank's idle threads should sleep.
  virtual int set_doorbell(std::function<void()> /*ring*/) { return 1; }  // NOLINT(performance-unnecessary-value-param)

  // Every rank must call these, in the same order. They are for use when no packet is under way.

  /// The texts by rank. Only `Gathering::within_machine` has a cost that does not grow with the job.
  virtual std::vector<std::string> gather(const std::string& text, Gathering gathering) = 0;
  std::vector<std::string> all_gather(const std::string& text) { return gather(text, Gathering::to_all); }

  /// The text of rank `root`.
  virtual std::string broadcast(const std::string& text, int root) = 0;

  /// Replaces each number by the reduction of all ranks' numbers in its place. No rank returns before all have called.
  virtual void reduce(std::span<Int> numbers, Reduction reduction) = 0;
};

}  // namespace frag::rt
