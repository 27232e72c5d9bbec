// The messages that carry values along arcs.
#pragma once

#include <frag/detail/control.hpp>

#include "runtime/messages/debts.hpp"
#include "runtime/messages/protocol.hpp"
#include "runtime/regions/team.hpp"
#include "runtime/regions/write_log.hpp"

namespace frag::rt {

/// The members of a team, in a message.
struct Members {
  explicit Members(Team team) : first(team.first), size(team.size), adds_io(team.adds_io) {}
  [[nodiscard]] Team team(int anchor) const { return {first, size, anchor, adds_io}; }
  [[nodiscard]] Team team() const { return team(first); }

  Word<int> first, size;
  Word<bool> adds_io;
};

// Each of these repeats a step of a route, for a `node` of the region at the message's path.
struct Feed {
  Word<int> node, input;
  Int member;
};
struct Enter {
  Word<int> node, route;
};
struct Offer {
  Word<int> node, route;
  Int counter;
};
struct OfferRange {
  Word<int> node, route;
  Range counters;
};
/// An offer to one member of the iteration's team, which routes it as if it had written it.
struct HandOver {
  Offer offer;
  Members members;
};
/// Some members of a gate's team have finished it.
struct Signal {
  Word<int> node, anchor;
  Members members;
};

// These wait on their worker, for a region to open.
struct Resume {
  Word<int> route;
  Range positions;  ///< In a loop.
};
/// For the end of a `while`.
struct ResumeAbove {
  Word<int> route, levels;
};

/// An element that a migrated call or gate writes outside itself, on its `WayHome`.
struct WriteHome {
  Word<NodeState*> node;
  Word<int> levels, name, statement, access, outer_call;  ///< The last three are a `WriteSite`.
};

using RouteMessages =
    Protocol<ServiceId::routes, 0, Offer, Resume, Feed, OfferRange, Enter, HandOver, ResumeAbove, Signal, WriteHome>;

// The flags of a `RoutedValue`.
inline constexpr int kSettled = Header::kFirstOwnFlag;
inline constexpr int kFailed = 2 * Header::kFirstOwnFlag;

/// Puts a value that cannot go on at once into a message, which its writer's credit pays for. It has room for a path.
template <class Messages = RouteMessages, class Body>
[[gnu::always_inline]] inline MessagePtr carry(const Body& body, const RoutedValue& routed, bool is_settled,
                                               int path_size = 0) {
  MessagePtr message = Messages::allocate(body, path_size, routed.count);
  message->flags |= (is_settled ? kSettled : 0) | (routed.failed ? kFailed : 0);
  message->debtor = {routed.debtor_worker, routed.debtor_account};
  message->charge = charge_for(*routed.value);
  message->value = *routed.value;
  std::copy_n(routed.index, routed.count, message->words() + message->body_size + path_size);
  return message;
}

inline RoutedValue carried_by(const Message& message) {
  return {message.indices().data(), &message.value,         message.subscription.get(), message.index_count,
          message.debtor.worker,    message.debtor.account, message.has(kSettled),      message.has(kFailed)};
}

// For the `Store` at an element's home. The path is its scope's, and the indices are its own.
struct Put {
  Word<int> name, statement, output;
  Word<NodeState*> writer;
};
struct Fetch {
  Word<int> name, input;
  Word<NodeState*> reader;
  Int member;
  Int reader_number;  ///< At the sender, or 0 if it is not to be counted.
  Word<bool> is_indirect;
};
struct Hint {
  Word<int> name, statement, access;
  Word<NodeState*> node;
  Int awaited;  ///< Readers or workers.
};
using StoreRequests = Protocol<ServiceId::store, 0, Put, Fetch, Hint>;

// Its answers.
struct Received {
  Word<NodeState*> node;
};
struct PutTwice {
  Put put;
};
struct Fetched {
  Word<NodeState*> reader;
  Word<int> input;
  Int member;
};
/// By a hint.
struct Freed {
  Fetch fetch;
  Word<int> statement, access;
};
// About the scope at the path.
/// Some of its team have finished it. The value is their `WriteLog`.
struct ScopeLeft {
  Members members;
};
struct ScopeEnded {};
using StoreAnswers = Protocol<ServiceId::stored_arcs, 0, Received, Fetched, ScopeLeft, ScopeEnded, PutTwice, Freed>;

}  // namespace frag::rt
