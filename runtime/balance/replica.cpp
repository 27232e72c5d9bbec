#include "runtime/balance/replica.hpp"

#include <algorithm>

#include "runtime/regions/element.hpp"
#include "runtime/regions/tracing.hpp"

namespace frag::rt {
namespace {

/// What expressions below a node can see of its region: the variables, and the node's own inputs.
template <class Visitor>
void for_each_visible_slot(const NodeState& node, const Visitor& visit) {
  for (Value& slot : std::span(node.region->slots, node.region->block->variable_count)) visit(slot);
  for (Value& slot : slots_of(node)) visit(slot);
}

bool is_list(const NodeState& node, const Value& slot) {
  return std::any_of(node.plan->accesses, node.plan->outputs, [&](const AccessPlan& input) {
    return (input.flags & AccessInfo::kList) != 0 && &node.region->slots[input.slot] == &slot;
  });
}

}  // namespace

bool may_be_replicated(const NodeState& node) {
  constexpr std::size_t kLongestSet = 1024;
  int depth = 0;
  for (const NodeState* level = &node; level != nullptr; level = level->region->owner) {
    if (++depth > kDeepestReplica || level->plan->locator != nullptr) return false;
    const auto is_long_set = [](const Value& slot) {
      return slot.kind() == Value::Kind::set && slot.member_count() > kLongestSet;
    };
    if (level != &node && std::ranges::any_of(slots_of(*level), is_long_set)) return false;
  }
  return true;
}

Value surroundings_of(const NodeState& node) {
  constexpr std::size_t kLargestNumber = 64;  // A block of one element counts as a number.
  std::size_t count = 0;
  for (const NodeState* level = &node; level != nullptr; level = level->region->owner)
    count += level->region->block->variable_count + level->plan->slot_count;
  Value set = Value::set(count);
  // Only a fragment, in its own sub, can use a gate's input as a block that is no list.
  bool needs_blocks = node.plan->is_fragment();
  for (const NodeState* level = &node; level != nullptr; level = level->region->owner) {
    needs_blocks &= !level->plan->is_call();
    count -= level->region->block->variable_count + level->plan->slot_count;
    Value* member = set.members() + count;
    for_each_visible_slot(*level, [&](const Value& slot) {
      if (needs_blocks || is_list(*level, slot) || slot.kind() != Value::Kind::block ||
          slot.buffer().size <= kLargestNumber)
        *member = slot;
      ++member;
    });
  }
  return set;
}

Replica::Replica(Unfolder& unfolder, std::span<const Int> path, const Value& surroundings) {
  Value* member = surroundings.members();
  for (std::size_t step = 0; step < path.size(); step += 2) {
    auto* const owner = static_cast<Control*>(node_);
    const BlockPlan& block = owner == nullptr ? unfolder.plan.block(unfolder.program.main) : *owner->body;
    Region& region = *regions_.emplace_back(&unfolder.new_replica(block, owner));

    const NodePlan& plan = block.nodes[path[step]];
    node_ = &region.state(plan);
    node_->plan = &plan;
    node_->region = &region;
    node_->team = region.team;
    if (!plan.is_fragment()) unfolder.attach_body(static_cast<Control&>(*node_));
    for_each_visible_slot(*node_, [&](Value& slot) { slot = std::move(*member++); });
    if (owner != nullptr && owner->plan->is_call()) bind_names(unfolder, *owner, region);
    if (owner != nullptr && owner->plan->kind == NodeKind::while_loop) {
      std::array<Value, 2> bounds;
      owner->plan->evaluate(unfolder, *owner->region, bounds.data());
      region.position = region.counter() - bounds[0].integer();
    }
    if (Recorder::current != nullptr) give_keys(region);
  }
}

void Replica::lead_home(int home, NodeState* node_at_home, Region& holder) {
  ways_.reserve(regions_.size());
  for (int levels = static_cast<int>(regions_.size()); const auto& region : regions_)
    region->way_home = &ways_.emplace_back(WayHome{home, node_at_home, --levels});
  names_.reserve(holder.block->name_count);
  for (NameBinding& binding : std::span(holder.names(), holder.block->name_count)) {
    names_.emplace_back(*binding.name).needs_put = true;
    binding.name = &names_.back();
  }
}

}  // namespace frag::rt
