// What every transport sends so that the receiver can rebuild a packet: its bytes, then the shapes of its
// attachments, its loans, and a footer. The contents of attachments and loans follow separately.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/transport/transport.hpp"

namespace frag::rt {

struct Footer {
  std::uint64_t body_bytes;  ///< Of the packet's own bytes, the shapes and the loans.
  std::uint32_t attachments;
  std::uint32_t loans;
};

/// Appends the shapes, the loans and the footer to the packet's bytes.
void frame(Packet& packet);

/// The footer that ends at `end`.
Footer footer_before(const std::byte* end);

/// Cuts the shapes and loans off a packet whose bytes are a body, and gives it attachments to be filled. If there is no
/// memory for those, it fails and leaves the packet as it was.
void unframe(Packet& packet, const Footer& footer);

}  // namespace frag::rt
