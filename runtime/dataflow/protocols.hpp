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
inline constexpr int kPreview = 4 * Header::kFirstOwnFlag;

/// Puts a value that cannot go on at once into a message, which its writer's credit pays for. It has room for a path.
template <class Messages = RouteMessages, class Body>
[[gnu::always_inline]] inline MessagePtr carry(const Body& body, const RoutedValue& routed, bool is_settled,
                                               int path_size = 0) {
  MessagePtr message = Messages::allocate(body, path_size, routed.count);
  message->flags |= (is_settled ? kSettled : 0) | (routed.failed ? kFailed : 0) | (routed.is_preview ? kPreview : 0);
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

// For the `Store`, as a rule at an element's home. The path is its scope's identity, and the indices are its own.
struct Waiter;
/// With no value, it says that the sender holds one.
struct Put {
  Word<int> name;
  Word<int> counted_statement;  ///< The writer, if hints may free the value; otherwise -1.
};
struct Fetch {
  Word<int> name, asker;
  Word<Waiter*> ticket;  ///< Null if the answer is for all the asker's readers.
  Word<bool> is_cut;
  Int first, last;    ///< Of that slice.
  Int reader_number;  ///< At the asker, or 0 if it is not to be counted.
  Word<bool> is_indirect;
};
struct FetchFromHolder {
  Fetch fetch;
};
struct Hint {
  Word<int> name, statement, access;
  Int awaited;  ///< Readers or workers.
};
using StoreRequests = Protocol<ServiceId::store, 0, Put, Fetch, FetchFromHolder, Hint>;

// Its answers.
struct Fetched {
  Word<int> name;
  Word<Waiter*> ticket;
  Word<bool> is_cut;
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
using StoreAnswers = Protocol<ServiceId::stored_arcs, 0, Fetched, ScopeLeft, ScopeEnded, Freed>;

}  // namespace frag::rt
