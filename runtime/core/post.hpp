// Carries letters between workers: through inboxes within a rank, and in packets between ranks.
#pragma once

#include <utility>
#include <vector>

#include "runtime/core/letter.hpp"
#include "runtime/transport/transport.hpp"

namespace frag::rt {

struct Worker;

/// The first byte of a packet.
enum class PacketKind : std::uint8_t { letters, report, verdict, abort };

/// Workers [first, end).
struct Recipients {
  int first;
  int end;
};

struct Postbag {
  std::vector<std::pair<int, Packet>> outgoing;  ///< The packets that a worker is still filling, by destination rank.
  std::vector<std::pair<Recipients, LetterPtr>> arrived;  ///< The letters of the packet that it is reading.
};

/// Sends a copy to each of `count` workers from `first` on, other than the sender: once to each rank, along a
/// binomial tree. Charges the letter's debtor for every copy.
void post(Worker& sender, LetterPtr letter, int first, int count = 1);

/// Sends what the worker has batched, and hands out what has arrived.
void exchange_packets(Worker& worker);

}  // namespace frag::rt
