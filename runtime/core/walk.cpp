#include "runtime/core/walk.hpp"

namespace frag::rt {
namespace {

/// The nodes of a region from `next` on, or the iterations of a loop: `next` of them have been visited.
struct Cursor {
  Region* region;
  Loop* loop;
  Int next;
};

}  // namespace

void walk_unfinished(Region& root, const std::function<Visit(NodeState&, bool)>& visit) {
  std::vector<Cursor> stack{{&root, nullptr, 0}};
  while (!stack.empty()) {
    const auto [region, loop, next] = stack.back();
    ++stack.back().next;
    if (loop != nullptr) {
      const Int open = loop->cursor - loop->oldest;
      const Int position = loop->descends() ? loop->cursor - next : loop->oldest + next;
      if (next > open) {
        stack.pop_back();
      } else if (position == loop->cursor) {
        if (loop->cursor < loop->end && visit(*loop, true) == Visit::stop) return;
      } else if (Region* const iteration = loop->at(position)) {
        stack.push_back({iteration, nullptr, 0});
      }
      continue;
    }
    if (next == region->block->node_count) {
      stack.pop_back();
      continue;
    }
    NodeState& node = region->state(static_cast<int>(next));
    if (node.plan == nullptr) return;  // A failure cut the region's opening short.
    const Visit choice = node.is_over() ? Visit::skip : visit(node, false);
    if (choice == Visit::stop) return;
    if (choice == Visit::skip || node.plan->is_fragment()) continue;
    if (node.plan->is_loop()) {
      stack.push_back({nullptr, &static_cast<Loop&>(node), 0});
    } else if (Region* const child = static_cast<Branch&>(node).child) {
      stack.push_back({child, nullptr, 0});
    }
  }
}

}  // namespace frag::rt
