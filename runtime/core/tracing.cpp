#include "runtime/core/tracing.hpp"

#include "runtime/core/element.hpp"

namespace frag::rt {
namespace {

using trace::Key;
using trace::mix;

/// The owner's region is never a simple one, so its key is up to date.
Key key_of_child(const NodeState& owner, Int counter) {
  return mix(mix(owner.region->keys.own, owner.plan->number), counter);
}

/// A simple region is used again without being started again.
RegionKeys keys_of(const Region& region) {
  if (region.owner == nullptr) return {.own = 1};
  const NodePlan& owner = *region.owner->plan;
  const Key own = key_of_child(*region.owner, owner.is_loop() ? region.counter() : 0);
  const bool is_decided = owner.kind == NodeKind::test || (owner.kind == NodeKind::gate && owner.input_count > 0) ||
                          (owner.kind == NodeKind::while_loop && region.position > 0);
  return {own, is_decided ? own : region.up()->keys.cause};
}

/// The integer variables of the node's own sub, and the counters of its callers as far as a few levels go.
void add_indices(trace::Step& step, const NodeState& node) {
  constexpr std::size_t kMostWords = 24;
  constexpr int kMostLevels = 32;
  bool is_own_sub = true;
  int levels = 0;
  for (const Region* region = node.region; region->owner != nullptr && levels++ < kMostLevels; region = region->up()) {
    const NodePlan& owner = *region->owner->plan;
    const int count = is_own_sub || owner.is_loop() ? region->block->variable_count : 0;
    for (int k = count - 1; k >= 0 && step.indices.size() < kMostWords; --k) {
      if (region->slots[k].kind() != Value::Kind::integer) continue;
      step.indices.push_back(region->block->first_variable + k);
      step.indices.push_back(region->slots[k].integer());
    }
    is_own_sub &= !owner.is_call();
  }
}

}  // namespace

void give_keys(Region& region) { region.keys = keys_of(region); }

trace::Step& step_of(Recorder& recorder, const Worker& worker, const NodeState& node) {
  trace::Step& step = recorder.new_step();
  add_indices(step, node);
  if (node.region->is_simple) give_keys(*node.region);
  if (node.region->keys.cause != 0) step.reads.push_back(node.region->keys.cause);
  for (const AccessPlan& access : std::span(node.plan->accesses, node.plan->outputs_end)) {
    const Range members = members_of(worker, node, access.number);
    for (Int member = members.first; member <= members.last; ++member) {
      IndexBuffer buffer;
      const Element element = find_element(worker, node, access, member, buffer);
      Key key = mix(element.scope->keys.own, -1 - element.name->id);
      for (const Int index : element.indices()) key = mix(key, index);
      (&access < node.plan->outputs ? step.reads : step.writes).push_back(key);
    }
  }
  return step;
}

void trace_gate(Recorder& recorder, const Worker& worker, const NodeState& gate) {
  const bool is_test = gate.plan->kind == NodeKind::test;
  if (!is_test && gate.plan->input_count == 0) return;
  trace::Step& step = step_of(recorder, worker, gate);
  step.writes.push_back(key_of_child(gate, 0));
  if (is_test) {
    const Region& iteration = iteration_of(gate);
    step.writes.push_back(key_of_child(*iteration.owner, iteration.counter() + 1));
  }
  recorder.add_gate(gate.plan->statement);
}

void trace_exit(Recorder& recorder, const Worker& worker, const Loop& loop) {
  step_of(recorder, worker, loop).reads.push_back(key_of_child(loop, loop.counter_at(loop.end)));
  recorder.add_gate(loop.plan->statement);
}

}  // namespace frag::rt
