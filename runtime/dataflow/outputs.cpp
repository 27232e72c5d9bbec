// Checks and writes the outputs of nodes.
#include "runtime/dataflow/fast_paths.hpp"
#include "runtime/dataflow/inspector.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/tracing.hpp"

namespace frag::rt {

void Unfolder::check_outputs(const NodeState& fragment) {
  for (const AccessPlan& output : std::span(fragment.plan->outputs, fragment.plan->outputs_end)) {
    const auto blame_unset = [&](Int member) {
      blame(
          program, fragment,
          fmt::format("its output `{}` was left unset", element_text(*this, program, fragment, output.number, member)),
          output.number);
    };
    const Value& value = fragment.region->own_slots()[output.slot];
    if (value.kind() <= Value::Kind::absent) [[unlikely]]
      blame_unset(0);
    if (value.kind() != Value::Kind::set) continue;
    if (target_of(fragment, output).second->check == WriteCheck::members)
      check_members(*this, program, fragment, output);
    for (std::size_t k = 0; k < value.member_count(); ++k) {
      if (value.members()[k].kind() <= Value::Kind::absent)
        blame_unset(members_of(*this, fragment, output.number).first + static_cast<Int>(k));
    }
  }
}

/// The readers of the first member run first.
[[gnu::noinline]] bool Unfolder::publish_set(NodeState& fragment, const AccessPlan& output) {
  const NodeState* const earlier = queues_.ready.top();
  const Int first = members_of(*this, fragment, output.number).first;
  const Value& set = fragment.region->slots[output.slot];
  for (std::size_t k = 0; k < set.member_count(); ++k) {
    if (!publish(fragment, output, first + static_cast<Int>(k), set.members()[k])) return false;
  }
  queues_.ready.reverse_since(earlier);
  return true;
}

/// Returns false if the fragment has failed instead.
[[gnu::always_inline]] inline bool Unfolder::publish_all(NodeState& fragment) {
  for (const AccessPlan& output : std::span(fragment.plan->outputs, fragment.plan->outputs_end)) {
    const bool is_set = (output.flags & AccessInfo::kSet) != 0;
    if (!(is_set ? publish_set(fragment, output)
                 : publish(fragment, output, 0, fragment.region->own_slots()[output.slot])))
      return false;
  }
  return true;
}

[[gnu::noinline]] void Unfolder::complete(NodeState& fragment, bool is_repeatable) {
  const NodePlan& node = *fragment.plan;
  // Nothing that depends on a failed fragment may run, so all are checked before any is written.
  if (!faults_.attempt(fragment, [&] { check_outputs(fragment); })) return;
  if (node.hint_count != 0)
    send_hints(fragment);  // Ahead of the outputs, so that a reader which they lead to comes later.
  if (checkpointer != nullptr) checkpointer->begin_outputs(fragment, is_repeatable);
  const bool is_sound = publish_all(fragment);
  if (checkpointer != nullptr) checkpointer->end_outputs();
  if (!is_sound) return;
  for (Value& slot : slots_of(fragment)) slot.reset();
  finish(fragment);
}

void Unfolder::publish_recorded(NodeState& writer, const AccessPlan& output, Int member, const Value& value) {
  if (Recorder::current != nullptr) charge_offers_to(writer.plan->statement);
  publish(writer, output, member, value);
}

void Unfolder::publish_control(Control& writer, const AccessPlan& output, const Value& value) {
  if (Inspector* const inspector = settings.hooks.inspector) inspector->see_output(*this, writer, output.number, value);
  publish(writer, output, 0, value);
}

}  // namespace frag::rt
