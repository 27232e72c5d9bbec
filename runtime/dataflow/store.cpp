#include "runtime/dataflow/store.hpp"

#include "runtime/values/failure.hpp"

namespace frag::rt {
namespace {

/// A block that carries its own debt is paid for already.
Int cost_of_holding(const Value& value) {
  constexpr Int kOfAnEntry = 128;
  return charge_for(value) - kMessageCharge + kOfAnEntry;
}

Int cost_of_retaining(const Value& value) {
  return kMessageCharge + static_cast<Int>(value.has_buffer() ? value.buffer().size : 0);
}

}  // namespace

StoreScope& Store::open(std::span<const Int> identity) {
  if (StoreScope* const scope = find(identity)) return *scope;
  auto& [path, scope] = *scopes_.try_emplace({identity.begin(), identity.end()}).first;
  scope.identity = path;
  return scope;
}

StoreScope* Store::find(std::span<const Int> identity) {
  const auto entry = scopes_.find(identity);
  return entry == scopes_.end() ? nullptr : &entry->second;
}

void Store::end_scope(std::span<const Int> identity) {
  const auto entry = scopes_.find(identity);
  if (entry == scopes_.end()) return;
  free_retained(entry->second);
  entry->second.held.for_each([&](const HeldElement& held) {
    if (held.is_charged) mailbox_.debts().charge(held.writer, -cost_of_holding(held.value));
  });
  scopes_.erase(entry);
}

void Store::charge(HeldElement& held) {
  held.is_charged = held.writer.exists();
  if (held.is_charged) mailbox_.debts().charge(held.writer, cost_of_holding(held.value));
}

void Store::receive(StoreScope& scope, MessagePtr message) {
  StoreRequests::visit(
      *message, [&](const Put& request) { put(scope, request, *message); },
      [&](const Fetch& request) { fetch(scope, request, message); },
      [&](const FetchFromHolder& passed) {
        send_value(passed.fetch, *message, scope.held[{passed.fetch.name, message->indices()}].value);
      },
      [&](const Hint& request) { hint(scope, request, *message); });
}

void Store::send_value(const Fetch& request, const Message& message, const Value& value) {
  Value part;
  try {
    if (request.is_cut) part = slice(value, request.first, request.last);
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the reader gets the whole, and fails at its own line.
  }
  const bool is_cut = part.kind() != Value::Kind::unset;
  stats_.bytes_sliced += part.has_buffer() ? part.buffer().size : 0;
  mailbox_.send(StoreAnswers::make(Fetched{request.name, request.ticket, is_cut}, message.path(), message.indices(),
                                   is_cut ? part : value),
                request.asker);
}

void Store::answer(Listing& listing, const Message& fetch) {
  const auto& request = StoreRequests::get<Fetch>(fetch);
  if (listing.value.kind() != Value::Kind::unset) {
    send_value(request, fetch, listing.value);
  } else if (listing.holder != request.asker) {
    mailbox_.send(StoreRequests::make(FetchFromHolder{request}, fetch.path(), fetch.indices()), listing.holder);
  }
  Countdown* const countdown = listing.countdown.get();
  if (countdown == nullptr || !countdown->of_readers || request.reader_number == 0) return;
  if (countdown->readers.emplace(request.asker, request.reader_number).second && --countdown->left == 0)
    listing.countdown.reset();
}

void Store::retain(StoreScope& scope, Listing& listing) {
  mailbox_.debts().charge(listing.writer, cost_of_retaining(listing.value));
  scope.retained.push_back(&listing);
  ++retained_;
}

// A second write is the `WriteLog`'s to find.
void Store::put(StoreScope& scope, const Put& request, Message& message) {
  Listing& listing = scope.listings[{request.name, message.indices()}];
  if (listing.is_written()) return;
  listing.value = std::move(message.value);
  listing.holder = message.sender;
  listing.writer = {message.sender, request.counted_statement};
  for (const MessagePtr& waiting : std::exchange(listing.fetches, {})) answer(listing, *waiting);
  if (listing.is_given_up()) retain(scope, listing);
  // The home's own readers have not asked, since most often it writes the value itself.
  if (HeldElement* const held = scope.held.find({request.name, message.indices()});
      held != nullptr && held->waiters.first() != nullptr && !std::exchange(held->is_asked_for, true)) {
    MessagePtr fetch = StoreRequests::make(Fetch{request.name, mailbox_.worker()}, message.path(), message.indices());
    answer(listing, *fetch);
  }
}

void Store::fetch(StoreScope& scope, const Fetch& request, MessagePtr& message) {
  const ElementKey key{request.name, message->indices()};
  if (const HeldElement* const held = scope.held.find(key); held != nullptr && held->value.kind() != Value::Kind::unset)
    return send_value(request, *message, held->value);
  Listing& listing = scope.listings[key];
  if (!listing.is_written()) {
    listing.fetches.push_back(std::move(message));
  } else if (!listing.is_given_up()) {
    answer(listing, *message);
    if (listing.is_given_up()) retain(scope, listing);
  } else if (listing.value.kind() != Value::Kind::unset && !request.is_indirect) {
    answer(listing, *message);
  } else {
    // An index from an array can come at any time, so serving such a reader would only hide the fault in small runs.
    mailbox_.send(
        StoreAnswers::make(Freed{request, listing.hint_statement, listing.hint_access}, {}, message->indices()),
        request.asker);
  }
}

void Store::hint(StoreScope& scope, const Hint& request, const Message& message) {
  Listing& listing = scope.listings[{request.name, message.indices()}];
  if (listing.is_given_up()) return;

  const AccessInfo& access = program_.accesses[program_.nodes[request.statement].first_access + request.access];
  if (listing.hint_statement != request.statement || listing.hint_access != request.access) {  // The newest takes over.
    listing.hint_statement = request.statement;
    listing.hint_access = request.access;
    listing.countdown =
        std::make_unique<Countdown>(Countdown{request.awaited, (access.flags & AccessInfo::kCounted) != 0});
  }
  if (!listing.countdown->of_readers) --listing.countdown->left;
  if (listing.countdown->left > 0) return;
  listing.countdown.reset();
  if (listing.is_written()) retain(scope, listing);
}

void Store::free_retained(StoreScope& scope) {
  for (Listing* listing : scope.retained) {
    mailbox_.debts().charge(listing->writer, -cost_of_retaining(listing->value));
    listing->value.reset();
  }
  retained_ -= scope.retained.size();
  scope.retained.clear();
}

void Store::obey_hints() {
  for (auto& [identity, scope] : scopes_) free_retained(scope);
}

}  // namespace frag::rt
