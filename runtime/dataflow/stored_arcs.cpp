// The writers' and readers' side of the general path: see store.hpp.
#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/element.hpp"

namespace frag::rt {
namespace {

Waiter& add_waiter(Waiters& waiters, NodeState& reader, int input, Int member) {
  auto& waiter = *new (Heap::allocate_record(sizeof(Waiter))) Waiter{{}, &reader, member, input};
  waiter.link_after(*waiters.previous);
  return waiter;
}

[[noreturn]] void blame_hint(const Program& program, const Freed& freed, std::span<const Int> indices) {
  const NodeInfo& statement = program.nodes[freed.statement];
  const AccessInfo& hint = program.accesses[statement.first_access + freed.access];
  const bool is_counted = (hint.flags & AccessInfo::kCounted) != 0;
  const Waiter& waiter = **freed.fetch.ticket;
  blame(program, *waiter.reader,
        fmt::format("its input `{}` has been freed\n{}:{}:{}: note: {}; no hint is needed, so it can be removed",
                    element_text(program, freed.fetch.name, indices), statement.location.file, hint.line, hint.column,
                    is_counted ? "this `req_count` hint allows too few readers" : "this hint freed it"),
        waiter.input);
}

}  // namespace

int Unfolder::home_of(const Region& scope, ElementKey key) const {
  const Team core = scope.team.core();
  if (core.size == 1) return core.first;
  const KeepingInfo* const keeping = key.name < 0 ? &program.keepings[~key.name] : nullptr;
  if (keeping != nullptr && static_cast<std::size_t>(keeping->position) < key.indices.size()) {
    const Range columns = keeping->columns(*this, scope);
    if (const Int column = key.indices[keeping->position]; range::contains(columns, column))
      return Blocks{columns.first, size_of(columns)}.team_of(column, core, Spread::workers).anchor;
  }
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const std::uint64_t hash = static_cast<std::uint64_t>(key.hash()) * kGoldenRatio;
  return core.first + static_cast<int>((hash >> 32) % static_cast<std::uint64_t>(core.size));
}

/// Does all but the routing for a write whose name `needs_put`. Returns false if another worker is to route it.
bool Unfolder::put(NodeState& writer, const AccessPlan& output, Int member, const Value& value) {
  IndexBuffer buffer;
  const Element element = find_element(*this, writer, output, member, buffer);
  const NamePlan& name = *element.name;
  const RoutedValue routed{element.index, &value, nullptr, element.count, id, writer.plan->statement, false, false};
  if (element.scope->is_replica) {
    write_home(*element.scope->way_home, name.id, site_of(writer, output), routed);
    return false;
  }
  if (checkpointer != nullptr) checkpointer->write(writer, element, value);
  if (name.check == WriteCheck::elements)
    write_log_.enter(*element.scope, name.id, element.indices(), site_of(writer, output));
  if (name.stored) keep({element.scope, name.id}, routed);
  return true;
}

void Unfolder::write_home(const WayHome& way, int name, WriteSite site, const RoutedValue& routed) {
  mailbox_.send(carry(WriteHome{way.node, way.levels, name, site.statement, site.access, site.call}, routed,
                      /*is_settled=*/false),
                way.worker);
}

void Unfolder::keep(const Keeper& keeper, const RoutedValue& routed) {
  StoreScope* const scope = scope_of(*keeper.scope);
  if (scope == nullptr) return;  // All its readers are over.
  const ElementKey key{keeper.name, {routed.index, routed.index + routed.count}};
  const Value& value = *routed.value;
  ++stats_.values_stored;
  const int home = home_of(*keeper.scope, key);
  if (counts_readers(keeper))
    return mailbox_.send(StoreRequests::make(Put{key.name, routed.debtor_account}, scope->identity, key.indices, value),
                         home);

  HeldElement& held = scope->held[key];
  const bool is_new = held.value.kind() == Value::Kind::unset;
  // At its own home, it needs a listing only if another worker has asked for it.
  if (home == id ? scope->listings.find(key) != nullptr : !routed.settled) {
    constexpr std::size_t kCheaperThanAHop = 256;
    const bool is_small = !value.has_buffer() || value.buffer().size <= kCheaperThanAHop;
    mailbox_.send(StoreRequests::make(Put{key.name, -1}, scope->identity, key.indices, is_small ? value : Value()),
                  home);
  }
  if (!is_new) return;
  held.value = value;
  held.writer = {routed.debtor_worker, routed.debtor_account};
  if (!keeper.is_declared() && program.keepings[~keeper.name].is_short_lived) store_.charge(held);
  serve_waiters(*scope, held);
}

void Unfolder::serve_waiters(StoreScope& scope, HeldElement& held) {
  while (Waiter* const next = held.waiters.first()) {
    const Waiter waiter = *next;
    next->reader = nullptr;
    waiter.has_ticket ? next->link_after(scope.with_tickets) : Waiter::free(*next);
    accept_stored(waiter, held.value, /*is_cut=*/false);
  }
}

/// Takes or asks for the inputs that are not pushed. The caller activates the reader if none is missing then.
[[gnu::noinline]] void Unfolder::fetch_inputs(NodeState& reader) {
  ++readers_started_;
  ++reader.missing;
  for (const AccessPlan& input : std::span(reader.plan->accesses, reader.plan->outputs)) {
    const Keeper keeper = keeper_of(*reader.region, input);
    if (keeper.scope == nullptr) continue;
    const Range members = members_of(*this, reader, input.number);
    for (Int member = 0; member < size_of(members); ++member) {
      IndexBuffer buffer;
      const Element element = find_element(*this, reader, input, members.first + member, buffer);
      fetch(keeper, {keeper.name, element.indices().subspan(keeper.skipped)}, {{}, &reader, member, input.number});
    }
  }
  --reader.missing;
}

// A worker asks once for a whole value, whatever its number of readers. A slice, or a read that counts, has a ticket.
void Unfolder::fetch(const Keeper& keeper, ElementKey key, const Waiter& wish) {
  StoreScope& scope = *scope_of(*keeper.scope);
  HeldElement* const held = counts_readers(keeper) ? nullptr : &scope.held[key];
  if (held != nullptr && held->value.kind() != Value::Kind::unset)
    return accept_stored(wish, held->value, /*is_cut=*/false);

  NodeState& reader = *wish.reader;
  Waiter& waiter = add_waiter(held != nullptr ? held->waiters : scope.with_tickets, reader, wish.input, wish.member);
  const int home = home_of(*keeper.scope, key);
  if (held != nullptr && home == id && scope.listings.find(key) == nullptr) return;  // See `Store::put`.
  const AccessInfo& input = reader.plan->accesses[wish.input];
  waiter.has_ticket = held == nullptr || input.cut >= 0;
  if (!waiter.has_ticket && std::exchange(held->is_asked_for, true)) return;
  const Range cut = input.cut >= 0 ? program.cuts[input.cut](*this, *reader.region) : Range{0, 0};
  const bool is_counted = held == nullptr && reader.team.anchor == id;  // A team's gate is one reader.
  const Fetch request{
      key.name,  id,       waiter.has_ticket ? &waiter : nullptr, input.cut >= 0,
      cut.first, cut.last, is_counted ? readers_started_ : 0,     (input.flags & AccessInfo::kIndirect) != 0};
  mailbox_.send(StoreRequests::make(request, scope.identity, key.indices), home);
}

/// For a node that has hints, and is over on this worker.
void Unfolder::send_hints(NodeState& node) {
  for (const AccessPlan& hint : std::span(node.plan->outputs_end, node.plan->hint_count)) {
    IndexBuffer buffer;
    const Element element = find_element(*this, node, hint, 0, buffer);
    if (!element.name->stored) continue;
    const bool is_counted = (hint.flags & AccessInfo::kCounted) != 0;
    const Int awaited = is_counted ? node.plan->extent(*this, *node.region, hint.number).last : node.team.size;
    const ElementKey key{element.name->id, element.indices()};
    mailbox_.send(StoreRequests::make(Hint{key.name, node.plan->statement, hint.number, awaited},
                                      scope_of(*element.scope)->identity, key.indices),
                  home_of(*element.scope, key));
  }
}

void Unfolder::accept_stored(const Waiter& waiter, Value value, bool is_cut) {
  NodeState& reader = *waiter.reader;
  const AccessInfo& input = reader.plan->accesses[waiter.input];
  if (reader.phase == Phase::failed) return;
  const auto cut = [&] { value = cut_slice(value, program.cuts[input.cut](*this, *reader.region)); };
  if (input.cut >= 0 && !is_cut && !faults_.attempt(reader, cut)) return;
  // The store keeps its own share to the end of the scope, so waiting to be the last holder is of no use.
  if ((input.flags & AccessInfo::kInPlace) != 0) blaming(program, reader, [&] { unshare(value); });
  fill(reader, waiter.input, waiter.member, std::move(value));
}

void Unfolder::accept_fetched(const Fetched& fetched, Message& message) {
  StoreScope* const scope = store_.find(message.path());
  if (scope == nullptr) return;  // Its readers got the value another way.
  if (Waiter* const ticket = fetched.ticket) {
    const Waiter waiter = *ticket;
    Waiter::free(*ticket);
    if (waiter.reader != nullptr) accept_stored(waiter, std::move(message.value), fetched.is_cut);
  } else if (HeldElement& held = scope->held[{fetched.name, message.indices()}];
             held.value.kind() == Value::Kind::unset) {
    held.value = std::move(message.value);
    serve_waiters(*scope, held);
  }
}

void Unfolder::hear_store(Message& message) {
  StoreAnswers::visit(
      message, [&](const Fetched& answer) { accept_fetched(answer, message); },
      [&](const ScopeLeft& left) { count_leaver(left, message); },
      [&](const ScopeEnded&) { end_shared_scope(message.path()); },
      [&](const Freed& answer) { blame_hint(program, answer, message.indices()); });
}

}  // namespace frag::rt
