// Many waiting messages with small values, in little more memory than those values take.
//
// A bundle is a message that stands for a run of others, which have the same header and come in the order of `due`. Its
// own words and `due` are those of the first. Its value is a block of bytes that has their values, and for each what
// cannot be foretold from the two before it. So an element of a series costs its number and one byte.
#pragma once

#include <vector>

#include "runtime/messages/message.hpp"

namespace frag::rt {

inline bool is_bundle(const Message& message) { return message.service == ServiceId::count; }

/// Replaces as many as it can with bundles, and changes the order.
void make_bundles(std::vector<MessagePtr>& messages);

/// Removes the first message of a bundle, which becomes null after the last.
MessagePtr take_from_bundle(MessagePtr& bundle);

}  // namespace frag::rt
