// What the unfolder does for checkpoints.
//
// A probe goes down a value's route, and only tells the checkpointer where that leads. Where the next region is not
// open on this worker, it says that there may be a reader.
#include "runtime/dataflow/fast_paths.hpp"

namespace frag::rt {

void Unfolder::resume_loop(Loop& loop) {
  const auto [first, first_recorded] = checkpointer->begin(loop);
  loop.horizon = std::max(loop.horizon, first_recorded);
  if (first == 0) return;
  loop.start = loop.cursor = std::clamp(first, loop.cursor, loop.end);
  loop.replayed = first;
  if (loop.plan->kind == NodeKind::while_loop) loop.allowed = first + 1;
}

void Unfolder::skip_iteration(Loop& loop) {
  const Int position = loop.cursor++;
  loop.at(position) = nullptr;
  while (loop.waiting.has_due(position)) {
    MessagePtr message = loop.waiting.pop();
    const Range rest = message->has(Header::kRepeats) ? RouteMessages::get<Resume>(*message).positions : kNoIntegers;
    position + rest.step <= rest.last ? loop.waiting.push(position + rest.step, std::move(message))
                                      : mailbox_.discard(std::move(message));
  }
  if (loop.oldest == position && loop.kept == loop.oldest++) ++loop.kept;
  if (loop.oldest == loop.end) finish_loop(loop);
}

void Unfolder::skip(NodeState& fragment) {
  if (fragment.plan->hint_count != 0) send_hints(fragment);
  for (Value& slot : slots_of(fragment)) slot.reset();
  finish(fragment);
}

void Unfolder::restore(const Element& element, const Value& value, int statement) {
  const RoutedValue routed{element.index, &value, nullptr, element.count, id, statement, false, false};
  if (element.name->stored) keep({element.scope, element.name->id}, routed);
  if (element.name->route != nullptr) element.name->route(*this, *element.scope, routed);
}

// As a failed value, it passes no reader by the short way.
void Unfolder::probe(const Element& element, const Value& value) {
  if (element.name->stored) checkpointer->find_reader(*element.scope);
  if (element.name->route == nullptr) return;
  element.name->route(
      *this, *element.scope,
      {.index = element.index, .value = &value, .count = element.count, .failed = true, .is_probe = true});
}

void Unfolder::probe(Branch& branch, int route, int matched, RoutedValue routed) {
  if (branch.phase == Phase::skipped) return;
  Region* const child = branch.plan->kind == NodeKind::recursive_call ? nullptr : child_of(branch);
  if (child == nullptr) return checkpointer->find_reader(*branch.region);
  routed.index += matched;
  routed.count -= matched;
  program.routes[route](*this, *child, routed);
}

void Unfolder::probe(Loop& loop, int route, Range counters, const RoutedValue& routed) {
  if (counters.empty()) return;
  if (loop.phase == Phase::elsewhere || loop.phase == Phase::failed) return checkpointer->find_reader(*loop.region);
  if (Region* const open = counters.first == counters.last ? loop.open_at(loop.position_of(counters.first)) : nullptr)
    return program.routes[route](*this, *open, routed);
  if (loop.stage != 0) return checkpointer->find_reader(loop, counters);
  range::narrow(counters, loop.counters.first, loop.counters.last);
  if (!counters.empty()) checkpointer->find_reader(*loop.region);
}

void Unfolder::probe_exit(Region& region, std::span<const int> nodes, int route, Int counter,
                          const RoutedValue& routed) {
  const Loop* const loop = find_while(region, nodes);
  if (loop != nullptr && loop->stage != 0) return checkpointer->find_reader(*loop, range::point(counter));
  program.routes[route](*this, region, routed);
}

}  // namespace frag::rt
