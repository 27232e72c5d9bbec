#include "runtime/limits/ensembles.hpp"

#include <algorithm>

namespace frag::rt {
namespace {

/// Null if the user has placed the loops on the way there.
const Region* step_around(const Branch& member) {
  const Region* region = member.region;
  for (; region->owner != nullptr; region = region->up()) {
    const NodePlan& owner = *region->owner->plan;
    if (!owner.is_loop()) {
      if (owner.has(NodeInfo::kMovable) || owner.kind == NodeKind::recursive_call) break;
    } else if (owner.spread == Spread::none) {
      break;
    } else if (const Map* const map = static_cast<const Loop*>(region->owner)->map; map != nullptr && map->rule) {
      return nullptr;
    }
  }
  return region;
}

/// The innermost that is the node or lies around it, and is not far up a recursion.
const Branch* member_around(const NodeState* node) {
  constexpr int kMostLevels = 64;
  for (int level = 0; node != nullptr && level < kMostLevels; ++level, node = node->region->owner) {
    if (node->plan->is_member() && static_cast<const Branch*>(node)->ensemble != nullptr)
      return static_cast<const Branch*>(node);
  }
  return nullptr;
}

}  // namespace

Ensembles::Ensembles(const Plan& plan, const Tuning& tuning, ControlList& unfoldable)
    : tuning_(tuning), unfoldable_(unfoldable), statements_(plan.nodes().size()) {}

bool Ensembles::admit(Branch& member) {
  const Region* const step = is_enabled_ && member.team.size == 1 ? step_around(member) : nullptr;
  if (step == nullptr) return true;
  const int statement = member.plan->statement;
  const auto found = std::ranges::find_if(
      ensembles_, [&](const Ensemble& each) { return each.step == step && each.statement == statement; });
  Ensemble& ensemble = found != ensembles_.end() ? *found : ensembles_.emplace_back(step, statement);
  member.ensemble = &ensemble;
  ++changes_;
  member.awaits_turn = ensemble.open >= statements_[statement].room;
  if (member.awaits_turn) {
    ensemble.waiting.push_front(member);
  } else {
    ++ensemble.open;
  }
  return !member.awaits_turn;
}

void Ensembles::leave(Branch& member) {
  Ensemble& ensemble = *std::exchange(member.ensemble, nullptr);
  Statement& statement = statements_[ensemble.statement];
  ++changes_;
  statement.last_cost = std::max<Int>(std::exchange(ensemble.cost, 0), 0);
  if (--ensemble.open < statement.room && !ensemble.waiting.empty()) begin_next(ensemble);
  if (ensemble.open == 0) ensembles_.remove_if([&](const Ensemble& each) { return &each == &ensemble; });
}

void Ensembles::begin_next(Ensemble& ensemble) {
  auto& member = static_cast<Branch&>(*ensemble.waiting.before(nullptr));
  member.awaits_turn = false;
  ++ensemble.open;
  unfoldable_.push_front(member);
}

void Ensembles::remove(Branch& member) {
  member.unlink();
  member.awaits_turn = false;
  member.ensemble = nullptr;
  ++changes_;
}

Ensemble* Ensembles::around(const NodeState& fragment) {
  const Branch* const member = member_around(&fragment);
  return member != nullptr ? member->ensemble : nullptr;
}

void Ensembles::add_cost(const NodeState& fragment, Int nanoseconds) {
  for (const Branch* member = member_around(&fragment); member != nullptr;
       member = member_around(member->region->owner))
    member->ensemble->cost = std::max<Int>(member->ensemble->cost, 0) + nanoseconds;
}

Int Ensembles::cost_of(const Ensemble& ensemble) const {
  return ensemble.cost < 0 ? 0 : std::max(ensemble.cost, statements_[ensemble.statement].last_cost);
}

bool Ensembles::begin_a_short_one() {
  for (Ensemble& ensemble : ensembles_) {
    const Int last = statements_[ensemble.statement].last_cost;
    if (ensemble.waiting.empty() || last < 0 || std::max(last, ensemble.cost) >= tuning_.least_lent_member) continue;
    begin_next(ensemble);
    return true;
  }
  return false;
}

void Ensembles::widen() {
  for (Ensemble& ensemble : ensembles_) {
    if (ensemble.waiting.empty()) continue;
    Int& room = statements_[ensemble.statement].room;
    room = std::max(room, 2 * ensemble.open);
    while (ensemble.open < room && !ensemble.waiting.empty()) begin_next(ensemble);
  }
}

}  // namespace frag::rt
