// The steps of which a control program's routes are made. `node` counts within the region's block.
//
// The commonest two have their usual case here, so that a route through open regions compiles to straight code.
#pragma once

#include <frag/detail/control.hpp>
#include <frag/detail/inspection.hpp>

namespace frag::rt {

enum class Phase : std::uint8_t {
  waiting,   ///< For inputs, or (a call) for its turn.
  active,    ///< Ready, running, or with regions open.
  chosen,    ///< Ready again, since nothing on the agenda is more urgent.
  released,  ///< Ready again, after its statement's credit held it back.
  kept,      ///< Ready again, after a service kept it. Its credit has let it pass before.
  away,      ///< It runs on another worker.
  filing,    ///< Its code has run, and a file that it has made waits for its turn.
  failed,
  done,
  skipped,    ///< A gate whose condition was false.
  elsewhere,  ///< This worker is not in the node's team.
};

struct NodeState;
struct Region;

/// What routes see of a node.
struct Reader {
  union {
    Int missing;       ///< Inputs still to come, while it waits;
    NodeState* below;  ///< then the next on the ready stack;
    Int thief;         ///< or the worker that has it, while it is away.
  };
  Phase phase = Phase::waiting;  // With an initialiser, a derived class may use the padding.
};

/// What they see of a loop. Iterations are numbered by position, from 0 in the order in which they open.
struct Iterations {
  Int origin;     ///< The counter at position 0,
  Int direction;  ///< and its step: 1 or -1; or 0, if only the runtime can find positions.
  Int kept;       ///< The first that may still have a region.
  Int cursor;     ///< The first that is unopened.
  Region** ring;  ///< Holds [kept, cursor), with null for what is freed.
  Int ring_size;

  /// For a value outside the loop's range, it is negative or past the last.
  [[nodiscard]] Int position_of(Int counter) const {
    using Bits = std::uint64_t;
    return static_cast<Int>((static_cast<Bits>(counter) - static_cast<Bits>(origin)) * static_cast<Bits>(direction));
  }
  [[nodiscard]] Region*& at(Int position) const { return ring[position & (ring_size - 1)]; }
  [[nodiscard]] Region* open_at(Int position) const {
    return position >= kept && position < cursor ? at(position) : nullptr;
  }
};

template <class Head>
Head& head_of(Frame& region, int node) {
  return *reinterpret_cast<Head*>(reinterpret_cast<std::byte*>(&region) + region.heads[node]);
}

/// Gives the value to an input of a fragment or gate, or to a `member` of it, counted from 0.
void feed_any(Context& context, Frame& region, int node, int input, Int member, const RoutedValue& routed);
void last_input_has_come(Context& context, Reader& fragment);

/// Returns false if there is more to it. An absent input has its place filled already.
inline bool try_to_fill(Context& context, Reader& fragment, Value& place, const RoutedValue& routed) {
  if (place.kind() != Value::Kind::unset || routed.failed) return false;
  new (&place) Value(*routed.value);
  if (--fragment.missing == 0) last_input_has_come(context, fragment);
  return true;
}

/// `feed_any` for a fragment. The input's `slot` saves looking that up.
inline void feed(Context& context, Frame& region, int node, int input, int slot, const RoutedValue& routed) {
  auto& reader = head_of<Reader>(region, node);
  if (reader.phase != Phase::waiting || !try_to_fill(context, reader, region.slots[slot], routed)) [[unlikely]]
    feed_any(context, region, node, input, 0, routed);
}

inline void feed_member(Context& context, Frame& region, int node, int input, int slot, Int member,
                        const RoutedValue& routed) {
  auto& reader = head_of<Reader>(region, node);
  if (reader.phase != Phase::waiting || !try_to_fill(context, reader, region.slots[slot].members()[member], routed))
      [[unlikely]]
    feed_any(context, region, node, input, member, routed);
}

/// Returns the iteration if it is this worker's and can open now. Otherwise it posts the value or leaves it waiting,
/// to go on with `route`, and returns null.
Frame* open_or_offer(Context& context, Frame& region, int node, int route, Int counter, const RoutedValue& routed);

/// Goes on with `route`, which is `go_on`, in one iteration of a loop, once that is open.
inline void offer(Context& context, Frame& region, int node, int route, Route go_on, Int counter,
                  const RoutedValue& routed) {
  const auto& loop = head_of<Iterations>(region, node);
  auto* iteration = reinterpret_cast<Frame*>(loop.open_at(loop.position_of(counter)));
  if (iteration == nullptr) iteration = open_or_offer(context, region, node, route, counter, routed);
  if (iteration != nullptr) go_on(context, *iteration, routed);
}

/// Goes on with `route` inside a gate or call, without the first `matched` indices, once that is open.
void enter(Context& context, Frame& region, int node, int route, int matched, const RoutedValue& routed);
/// Goes on with `route` once in each iteration that any of the ranges holds, once that is open. Changes the ranges.
void offer(Context& context, Frame& region, int node, int route, Range* counters, int count, const RoutedValue& routed);
/// Goes on with `route` in the same region, unless a `while` turns out to end at another counter value. `nodes` leads
/// to that loop through `depth` gates and calls.
void offer_at_exit(Context& context, Frame& region, const int* nodes, int depth, int route, Int counter,
                   const RoutedValue& routed);
/// Leaves the value for the stored readers under the region, whose `AccessInfo::kept_as` is `keeping`.
void keep(Context& context, Frame& region, int keeping, const RoutedValue& routed);
/// Goes on with `route` in the same region, with a slice of the value.
void cut(Context& context, Frame& region, Int first, Int last, int route, const RoutedValue& routed);

}  // namespace frag::rt
