// The writers' and readers' side of the general path: see store.hpp.
#include <bit>

#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/element.hpp"

namespace frag::rt {
namespace {

/// A scope that one worker has to itself goes by its address, which costs the same at any depth of recursion.
/// It is one word, and every path has an even number.
Path identity_of(const Region& scope) {
  return scope.team.size == 1 ? Path{std::bit_cast<Int>(&scope)} : path_of(scope);
}

int home_of(const Element& element) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  auto hash = static_cast<std::uint64_t>(element.name->id);
  for (const Int index : element.indices()) hash = (hash ^ static_cast<std::uint64_t>(index)) * kGoldenRatio;
  return element.scope->team.first +
         static_cast<int>((hash >> 32) % static_cast<std::uint64_t>(element.scope->team.core().size));
}

template <class Request>
void send_to_store(Mailbox& mailbox, const Element& element, const Request& request, const Value& value = {}) {
  mailbox.send(StoreRequests::make(request, identity_of(*element.scope), element.indices(), value), home_of(element));
}

[[noreturn]] void blame_hint(const Program& program, const Freed& freed, std::span<const Int> indices) {
  const NodeInfo& statement = program.nodes[freed.statement];
  const AccessInfo& hint = program.accesses[statement.first_access + freed.access];
  const bool is_counted = (hint.flags & AccessInfo::kCounted) != 0;
  blame(program, **freed.fetch.reader,
        fmt::format("its input `{}` has been freed\n{}:{}:{}: note: {}; no hint is needed, so it can be removed",
                    element_text(program, freed.fetch.name, indices), statement.location.file, hint.line, hint.column,
                    is_counted ? "this `req_count` hint allows too few readers" : "this hint freed it"),
        freed.fetch.input);
}

}  // namespace

/// Does all but the routing for a write whose name `needs_put`. Returns false if another worker is to route it.
/// The writer's region stays open until the store has answered, so no element arrives after its scope has ended.
bool Unfolder::put(NodeState& writer, const AccessPlan& output, Int member, const Value& value) {
  IndexBuffer buffer;
  const Element element = find_element(*this, writer, output, member, buffer);
  const NamePlan& name = *element.name;
  if (element.scope->is_replica) {
    write_home(*element.scope->way_home, name.id, site_of(writer, output),
               {element.index, &value, nullptr, element.count, id, writer.plan->statement, false, false});
    return false;
  }
  if (name.check == WriteCheck::elements)
    write_log_.enter(*element.scope, name.id, element.indices(), site_of(writer, output));
  if (!name.stored) return true;
  ++stats_.values_stored;
  ++writer.region->pending;
  send_to_store(mailbox_, element, Put{name.id, writer.plan->statement, output.number, &writer}, value);
  return true;
}

void Unfolder::write_home(const WayHome& way, int name, WriteSite site, const RoutedValue& routed) {
  mailbox_.send(carry(WriteHome{way.node, way.levels, name, site.statement, site.access, site.call}, routed,
                      /*is_settled=*/false),
                way.worker);
}

/// Asks for the inputs that are not pushed.
[[gnu::noinline]] void Unfolder::fetch_inputs(NodeState& reader) {
  ++readers_started_;
  const Int number = reader.team.anchor == id ? readers_started_ : 0;  // A team's gate is one reader.
  for (const AccessPlan& input : std::span(reader.plan->accesses, reader.plan->outputs)) {
    if (!is_stored(*reader.region, input)) continue;
    const Range members = members_of(*this, reader, input.number);
    for (Int member = 0; member < size_of(members); ++member) {
      IndexBuffer buffer;
      const Element element = find_element(*this, reader, input, members.first + member, buffer);
      send_to_store(
          mailbox_, element,
          Fetch{element.name->id, input.number, &reader, member, number, (input.flags & AccessInfo::kIndirect) != 0});
    }
  }
}

/// For a node that has hints, and is over on this worker. Its region stays open as a writer's does.
void Unfolder::send_hints(NodeState& node) {
  for (const AccessPlan& hint : std::span(node.plan->outputs_end, node.plan->hint_count)) {
    IndexBuffer buffer;
    const Element element = find_element(*this, node, hint, 0, buffer);
    if (!element.name->stored) continue;
    const bool is_counted = (hint.flags & AccessInfo::kCounted) != 0;
    const Int awaited = is_counted ? node.plan->extent(*this, *node.region, hint.number).last : node.team.size;
    ++node.region->pending;
    send_to_store(mailbox_, element, Hint{element.name->id, node.plan->statement, hint.number, &node, awaited});
  }
}

void Unfolder::accept_fetched(const Fetched& fetched, Value value) {
  NodeState& reader = **fetched.reader;
  const AccessInfo& input = reader.plan->accesses[fetched.input];
  if (reader.phase == Phase::failed) return;
  const auto cut = [&] { value = cut_slice(value, program.cuts[input.cut](*this, *reader.region)); };
  if (input.cut >= 0 && !faults_.attempt(reader, cut)) return;
  // The store keeps its own share to the end of the scope, so waiting to be the last holder is of no use.
  if ((input.flags & AccessInfo::kInPlace) != 0) blaming(program, reader, [&] { unshare(value); });
  fill(reader, fetched.input, fetched.member, std::move(value));
}

/// For a finished region that declares stored or recorded names.
void Unfolder::leave_scope(const Region& scope) {
  if (scope.team.size == 1) {
    faults_.report(write_log_.close(scope));
    return store_.end_scope(identity_of(scope));
  }
  const Members members(scope.team);
  mailbox_.send(StoreAnswers::make(ScopeLeft{members}, path_of(scope), {}, write_log_.leave(scope)),
                tree_over(members.team()).first_stop(id));
}

void Unfolder::count_leaver(const ScopeLeft& left, const Message& message) {
  const Tree tree = tree_over(left.members.team());
  const std::span<const Int> scope = message.path();
  write_log_.receive(scope, message.value);
  if (!store_.count_leaver(scope, 1 + tree.children(id))) return;
  if (id != tree.root)
    return mailbox_.send(StoreAnswers::make(left, scope, {}, write_log_.pass_on(scope)), tree.parent(id));
  if (end_shared_scope(scope)) multicast(StoreAnswers::make(ScopeEnded{}, scope), left.members.team());
}

/// Returns false after a second write. The logs of the scope then stay with their workers.
bool Unfolder::end_shared_scope(std::span<const Int> scope) {
  const Fault fault = write_log_.end_scope(scope);
  faults_.report(fault);
  store_.end_scope(scope);
  return !fault.exists();
}

void Unfolder::hear_store(Message& message) {
  StoreAnswers::visit(
      message, [&](const Received& answer) { release(*(*answer.node)->region); },
      [&](const Fetched& answer) { accept_fetched(answer, std::move(message.value)); },
      [&](const ScopeLeft& left) { count_leaver(left, message); },
      [&](const ScopeEnded&) { end_shared_scope(message.path()); },
      [&](const PutTwice& answer) {
        const std::string element = element_text(program, answer.put.name, message.indices());
        faults_.report(**answer.put.writer, fmt::format("`{}` is written twice", element), answer.put.output);
      },
      [&](const Freed& answer) { blame_hint(program, answer, message.indices()); });
}

}  // namespace frag::rt
