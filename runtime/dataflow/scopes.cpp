// Begins and ends the scopes of stored values and of logs of writes. One that a team shares ends when all have left it.
#include "runtime/dataflow/fast_paths.hpp"

namespace frag::rt {
namespace {

/// A scope that one worker has to itself goes by a serial number, which costs the same at any depth of recursion.
/// It is one word, and every path has an even number.
bool is_private(std::span<const Int> identity) { return identity.size() == 1; }

}  // namespace

bool Unfolder::has_left(const Region& scope) const {
  const Region* finished = scope.pending == 0 ? finished_ : &scope;
  while (finished != nullptr && finished != &scope) finished = finished->next;
  return finished == nullptr;
}

/// It opens nothing.
bool Unfolder::has_left(std::span<const Int> path) const {
  Region* region = root_;
  for (; region != nullptr && !path.empty(); path = path.subspan(2)) {
    NodeState& node = region->state(static_cast<int>(path[0]));
    if (node.is_over()) return true;
    if (node.phase != Phase::active) return false;
    if (!node.plan->is_loop()) {
      region = static_cast<Branch&>(node).child;
      continue;
    }
    const auto& loop = static_cast<Loop&>(node);
    const Int position = loop.position_of(path[1]);
    region = loop.open_at(position);
    if (region == nullptr) return position < loop.cursor || position >= loop.end;
  }
  return region != nullptr && has_left(*region);
}

/// Null if it has ended.
StoreScope* Unfolder::scope_of(Region& region) {
  if (region.store != nullptr) [[likely]]
    return region.store;
  const bool is_shared = region.team.size > 1;
  if (has_left(region)) return is_shared ? store_.find(path_of(region)) : nullptr;
  return region.store = &store_.open(is_shared ? path_of(region) : Path{++private_scopes_});
}

// A request may come before the worker has opened the scope, or after its end.
void Unfolder::serve_store(MessagePtr request) {
  const std::span<const Int> identity = request->path();
  StoreScope* scope = store_.find(identity);
  if (scope == nullptr && !is_private(identity) && !has_left(identity)) scope = &store_.open(identity);
  if (scope != nullptr) store_.receive(*scope, std::move(request));
}

/// For a finished region that keeps stored values, or declares recorded names.
void Unfolder::leave_scope(Region& scope) {
  const StoreScope* const store = std::exchange(scope.store, nullptr);
  if (scope.team.size == 1) {
    faults_.report(write_log_.close(scope));
    if (store != nullptr) store_.end_scope(store->identity);
    return;
  }
  const Members members(scope.team);
  const std::span<const Int> path = store_.open(path_of(scope)).identity;
  mailbox_.send(StoreAnswers::make(ScopeLeft{members}, path, {}, write_log_.leave(scope)),
                tree_over(members.team()).first_stop(id));
}

void Unfolder::count_leaver(const ScopeLeft& left, const Message& message) {
  const Tree tree = tree_over(left.members.team());
  const std::span<const Int> scope = message.path();
  write_log_.receive(scope, message.value);
  if (++store_.open(scope).leavers <= tree.children(id)) return;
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

}  // namespace frag::rt
