// What the routes of a control program call.
#include <algorithm>
#include <cstring>

#include "runtime/dataflow/unfolder.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {

void feed_any(Context& context, Frame& region, int node, int input, Int member, const RoutedValue& routed) {
  auto& unfolder = static_cast<Unfolder&>(context);
  if (routed.is_probe) return unfolder.checkpointer->find_reader(static_cast<Region&>(region));
  unfolder.feed(static_cast<Region&>(region).state(node), input, member, routed);
}

void last_input_has_come(Context& context, Reader& fragment) {
  static_cast<Unfolder&>(context).queues().make_ready(static_cast<NodeState&>(fragment));
}

void enter(Context& context, Frame& region, int node, int route, int matched, const RoutedValue& routed) {
  auto& unfolder = static_cast<Unfolder&>(context);
  auto& branch = static_cast<Region&>(region).state<Branch>(node);
  routed.is_probe ? unfolder.probe(branch, route, matched, routed) : unfolder.enter(branch, route, matched, routed);
}

Frame* open_or_offer(Context& context, Frame& region, int node, int route, Int counter, const RoutedValue& routed) {
  auto& loop = static_cast<Loop&>(head_of<Iterations>(region, node));
  auto& unfolder = static_cast<Unfolder&>(context);
  if (!routed.is_probe) [[likely]]
    return unfolder.open_or_offer(loop, route, counter, routed);
  unfolder.probe(loop, route, range::point(counter), routed);
  return nullptr;
}

void offer(Context& context, Frame& region, int node, int route, Range* counters, int count,
           const RoutedValue& routed) {
  auto& unfolder = static_cast<Unfolder&>(context);
  auto& loop = static_cast<Loop&>(head_of<Iterations>(region, node));
  if (routed.is_probe) {
    for (const Range& asked : std::span(counters, count)) unfolder.probe(loop, route, asked, routed);
    return;
  }
  constexpr int kLargestStencil = 32;
  if (count <= kLargestStencil &&
      std::all_of(counters, counters + count, [](const Range& asked) { return asked.first >= asked.last; })) {
    for (const Range* point = counters; point != counters + count; ++point) {  // A stencil.
      const auto is_same = [&](const Range& earlier) { return !earlier.empty() && earlier.first == point->first; };
      if (!point->empty() && std::none_of<const Range*>(counters, point, is_same))
        offer(unfolder, region, node, route, unfolder.program.routes[route], point->first, routed);
    }
    return;
  }
  if (count == 1 && counters->step == 1) return unfolder.offer(loop, route, *counters, routed);
  Range* const end = counters + count;
  for (Range& asked : std::span(counters, end)) {
    if (loop.phase != Phase::elsewhere) range::narrow(asked, loop.counters.first, loop.counters.last);
  }
  const auto starts_earlier = [](const Range& a, const Range& b) { return a.first < b.first; };
  if (!std::is_sorted(counters, end, starts_earlier)) std::sort(counters, end, starts_earlier);
  for (Range* next = counters; next != end;) {
    Range& merged = *next++;
    if (merged.empty()) continue;
    for (; next != end && next->first <= merged.last; ++next) {
      if (!next->empty()) merged = range::hull(merged, *next);
    }
    // Two far ends, as a periodic boundary gives, concern nobody between them.
    if (merged.step > 1 && merged.first != merged.last && merged.first + merged.step == merged.last) {
      Range near = range::point(std::exchange(merged.first, merged.last));
      unfolder.offer(loop, route, near, routed);
    }
    unfolder.offer(loop, route, merged, routed);
  }
}

void find_readers(Context& context, const Inspection& inspection, Int key, Ranges& found) {
  look_up_readers(context, static_cast<Unfolder&>(context).tables, inspection, key, found);
}

void offer_at_exit(Context& context, Frame& region, const int* nodes, int depth, int route, Int counter,
                   const RoutedValue& routed) {
  auto& unfolder = static_cast<Unfolder&>(context);
  const std::span way(nodes, depth + 1);
  routed.is_probe ? unfolder.probe_exit(static_cast<Region&>(region), way, route, counter, routed)
                  : unfolder.offer_at_exit(static_cast<Region&>(region), way, route, counter, routed);
}

void keep(Context& context, Frame& region, int keeping, const RoutedValue& routed) {
  auto& unfolder = static_cast<Unfolder&>(context);
  if (routed.is_probe) return unfolder.checkpointer->find_reader(static_cast<Region&>(region));
  unfolder.keep({&static_cast<Region&>(region), ~keeping}, routed);
}

void cut(Context& context, Frame& region, Int first, Int last, int route, const RoutedValue& routed) {
  auto& unfolder = static_cast<Unfolder&>(context);
  if (routed.is_probe) return unfolder.program.routes[route](unfolder, region, routed);
  RoutedValue sliced = routed;
  Value part;
  try {
    part = unfolder.cut_slice(*routed.value, {first, last});
  } catch (const Failure& failure) {
    part = Value::string(failure.what(), std::strlen(failure.what()));
    sliced.failed = true;
  }
  sliced.value = &part;
  unfolder.program.routes[route](unfolder, region, sliced);
}

}  // namespace frag::rt
