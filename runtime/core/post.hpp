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

/// The packets that a worker is still filling, by destination rank.
using Outbox = std::vector<std::pair<int, Packet>>;

/// Sends a copy to each of `count` workers from `first` on, other than the sender: once to each rank, along a
/// binomial tree. Charges the letter's debtor for every copy.
void post(Worker& sender, LetterPtr letter, int first, int count = 1);

/// Sends what the worker has batched, and hands out what has arrived. Returns whether a packet arrived.
bool exchange_packets(Worker& worker);

}  // namespace frag::rt
