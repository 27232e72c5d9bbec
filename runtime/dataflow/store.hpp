// The general path, for readers that no route can find.
//
// A route takes the value as far as it can, often into one step of a time loop. That region is the value's scope: it is
// kept until every worker of the team has finished the region. It stays with the worker that brought it there, which
// tells the element's home, which is most often itself. A reader that does not find it on its own worker asks the home.
//
// In a program with hints, values in the scope that declares them lie at their homes instead, which count the readers.
// A hint gives a value up, but does not free it at once: a reader that the text of the program asks for may only be
// late in unfolding. The value is retained, at the expense of its writer's credit, until the whole run has gone idle
// for want of credit. By then every such reader within the windows has asked for it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "runtime/dataflow/element_table.hpp"
#include "runtime/dataflow/protocols.hpp"
#include "runtime/messages/mailbox.hpp"

namespace frag::rt {

/// An input that has not found its value.
struct Waiter : Link {
  NodeState* reader;  ///< Null once it has the value.
  Int member;
  int input;
  bool has_ticket;  ///< An answer will name it, so it must stay until then.

  static void free(Waiter& waiter) {
    waiter.unlink();
    Heap::free_record(&waiter, sizeof waiter);
  }
};

/// It owns them.
struct Waiters : Link {
  Waiters() : Link{this, this} {}
  Waiters(const Waiters&) = delete;
  Waiters& operator=(const Waiters&) = delete;
  ~Waiters() {
    while (Waiter* const waiter = first()) Waiter::free(*waiter);
  }

  [[nodiscard]] Waiter* first() const { return next == this ? nullptr : static_cast<Waiter*>(next); }
};

/// An element that the worker has, or waits for.
struct HeldElement {
  Value value;
  Waiters waiters;
  Debtor writer;  ///< Unless the value is a copy from another worker.
  bool is_asked_for = false;
  bool is_charged = false;
};
/// What a hint is still waiting for.
struct Countdown {
  Int left = 0;
  bool of_readers = false;                ///< Otherwise of the workers that share the hint's statement.
  std::set<std::pair<int, Int>> readers;  ///< One that takes the value twice counts once.
};
/// An element whose home it is.
struct Listing {
  Value value;                      ///< If it is small, or its readers are counted.
  std::vector<MessagePtr> fetches;  ///< That came before the value.
  std::unique_ptr<Countdown> countdown;
  Debtor writer;
  int holder = -1;
  int hint_statement = -1;
  int hint_access = 0;

  [[nodiscard]] bool is_written() const { return holder >= 0; }
  [[nodiscard]] bool is_given_up() const { return hint_statement >= 0 && !countdown; }
};

/// What one worker has of one scope.
struct StoreScope {
  std::span<const Int> identity;  ///< The same on all workers.
  ElementTable<HeldElement> held;
  Waiters with_tickets;  ///< Those that wait for their answer alone.
  ElementTable<Listing> listings;
  std::vector<Listing*> retained;
  int leavers = 0;
};

class Store {
 public:
  Store(const Program& program, Mailbox& mailbox, RankStats& stats)
      : program_(program), mailbox_(mailbox), stats_(stats) {}

  /// For a scope that has not ended.
  StoreScope& open(std::span<const Int> identity);
  /// Null if the worker has not needed it yet, or it has ended.
  StoreScope* find(std::span<const Int> identity);
  void end_scope(std::span<const Int> identity);

  /// Makes the writer's credit pay for the value until the end of its scope.
  void charge(HeldElement& held);
  /// Acts on one of the `StoreRequests`.
  void receive(StoreScope& scope, MessagePtr message);

  [[nodiscard]] bool is_retaining() const { return retained_ > 0; }
  /// Frees what is retained. A small record of each value stays, to name the hint to a later reader.
  void obey_hints();

  /// Calls `visit(statement, value)` for each value that no credit pays for, and its writer.
  template <class Visitor>
  void for_each_value(const Visitor& visit) const {
    for (const auto& [identity, scope] : scopes_) {
      scope.held.for_each([&](const HeldElement& held) {
        if (held.writer.exists() && !held.is_charged) visit(held.writer.account, held.value);
      });
      scope.listings.for_each([&](const Listing& listing) {
        if (listing.writer.exists()) visit(listing.writer.account, listing.value);
      });
    }
  }

 private:
  struct PathOrder {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    bool operator()(std::span<const Int> a, std::span<const Int> b) const {
      return std::ranges::lexicographical_compare(a, b);
    }
  };

  void put(StoreScope& scope, const Put& request, Message& message);
  void fetch(StoreScope& scope, const Fetch& request, MessagePtr& message);
  void hint(StoreScope& scope, const Hint& request, const Message& message);
  void answer(Listing& listing, const Message& fetch);
  void send_value(const Fetch& request, const Message& message, const Value& value);
  void retain(StoreScope& scope, Listing& listing);
  void free_retained(StoreScope& scope);

  const Program& program_;
  Mailbox& mailbox_;
  RankStats& stats_;
  std::map<Path, StoreScope, PathOrder> scopes_;
  std::size_t retained_ = 0;
};

}  // namespace frag::rt
