#include "runtime/regions/tracing.hpp"

#include <algorithm>

#include "runtime/regions/element.hpp"

namespace frag::rt {
namespace {

constexpr int kMostLevels = 32;
constexpr int kMostParameters = 8;
/// Of a step's indices and cause.
constexpr std::size_t kMostLeadingWords = 2 * (1 + kMostLevels + kMostParameters) + 1;

/// The counters as far up as a few levels go, and the first integer parameters of the node's own sub.
Int* put_indices(Int* out, const Program& program, const NodeState& node) {
  bool is_own_sub = true;
  int levels = 0;
  for (const Region* region = node.region; region->owner != nullptr && levels++ < kMostLevels; region = region->up()) {
    const NodePlan& owner = *region->owner->plan;
    const int count = is_own_sub || owner.is_loop() ? std::min(region->block->variable_count, kMostParameters) : 0;
    for (int k = count - 1; k >= 0; --k) {
      const int variable = region->block->first_variable + k;
      if (region->slots[k].kind() != Value::Kind::integer || *program.variables[variable] == '\0') continue;
      *out++ = variable;
      *out++ = region->slots[k].integer();
    }
    is_own_sub &= !owner.is_call();
  }
  return out;
}

/// `draft` has room for one word an access, and is given more for sets.
Int* put_keys(std::vector<Int>& draft, Int* out, const Context& context, const NodeState& node,
              std::span<const AccessPlan> accesses) {
  for (const AccessPlan& access : accesses) {
    if ((access.flags & AccessInfo::kSet) == 0) [[likely]] {
      const bool is_absent =
          (access.flags & AccessInfo::kOptional) != 0 && node.region->slots[access.slot].kind() == Value::Kind::absent;
      if (!is_absent) *out++ = key_of(context, node, access, 0);
      continue;
    }
    const Range members = members_of(context, node, access.number);
    if (members.empty()) continue;
    const std::ptrdiff_t used = out - draft.data();
    draft.resize(draft.size() + size_of(members) - 1);
    out = draft.data() + used;
    for (Int k = 0; k < size_of(members); ++k) *out++ = key_of(context, node, access, members.first + k);
  }
  return out;
}

void add_inputs(trace::Routing& routing, const Context& context, const NodeState& node) {
  for (const AccessPlan& input : std::span(node.plan->accesses, node.plan->outputs)) {
    const Int members = size_of(members_of(context, node, input.number));
    routing.arcs += members;
    if (keeper_of(*node.region, input).scope != nullptr) routing.stored_arcs += members;
  }
}

}  // namespace

trace::Step step_of(Recorder& recorder, const Context& context, const Program& program, const NodeState& node,
                    const StepExtras& extras) {
  const NodePlan& plan = *node.plan;
  add_inputs(recorder.routing_of(plan.statement), context, node);
  std::vector<Int>& draft = recorder.draft;
  draft.resize(kMostLeadingWords + plan.input_count + plan.output_count + extras.reads.size() + extras.writes.size());
  Int* out = draft.data();
  if (extras.piece >= 0) {
    *out++ = trace::kPiece;
    *out++ = extras.piece;
  }
  out = put_indices(out, program, node);
  const auto index_words = static_cast<std::uint8_t>(out - draft.data());
  if (node.region->is_simple) give_keys(*node.region);  // It is used again without being started again.
  if (node.region->keys.cause != 0) *out++ = node.region->keys.cause;
  for (const Key key : extras.reads) *out++ = key;
  out = put_keys(draft, out, context, node, {plan.accesses, plan.outputs});
  const auto read_words = static_cast<std::uint32_t>(out - draft.data() - index_words);
  for (const Key key : extras.writes) *out++ = key;
  out = put_keys(draft, out, context, node, {plan.outputs, plan.outputs_end});
  return {plan.statement, index_words, read_words, {draft.data(), out}};
}

void trace_gate(Recorder& recorder, const Context& context, const Program& program, const NodeState& gate) {
  if (gate.plan->kind == NodeKind::test) {
    const Region& iteration = iteration_of(gate);
    const Key opened[] = {key_of_child(gate, 0), key_of_child(*iteration.owner, iteration.counter() + 1)};
    recorder.add_gate(step_of(recorder, context, program, gate, {.writes = opened}));
  } else if (gate.plan->input_count + gate.plan->output_count > 0) {
    const Key opened[] = {key_of_child(gate, 0)};
    recorder.add_gate(step_of(recorder, context, program, gate, {.writes = opened}));
  }
}

void trace_exit(Recorder& recorder, const Context& context, const Program& program, const Loop& loop) {
  const Key refused[] = {key_of_child(loop, loop.counter_at(loop.end))};
  recorder.add_gate(step_of(recorder, context, program, loop, {.reads = refused}));
}

}  // namespace frag::rt
