#include "runtime/regions/region.hpp"

#include <cstring>

#include "runtime/memory/heap.hpp"

namespace frag::rt {
namespace {

/// Moves the regions under `region` to the list `doomed`, and frees what its control nodes hold.
void dismantle_control(Region& region, Region*& doomed) {
  const auto doom = [&](Region* child) {
    if (child == nullptr) return;
    child->next = doomed;
    doomed = child;
  };
  for (int number = 0; number < region.block->node_count; ++number) {
    const NodePlan& node = region.block->nodes[number];
    if (!node.is_fragment()) delete region.state<Control>(node).own_map;
    if (node.is_loop()) {
      auto& loop = region.state<Loop>(node);
      for (Int position = loop.kept; position < loop.cursor; ++position) doom(loop.at(position));
      if (loop.ring != nullptr) Heap::free_record(loop.ring, loop.ring_size * sizeof(Region*));
      delete loop.nest;
      loop.waiting.clear();
      loop.exits.clear();
    } else if (!node.is_fragment()) {
      auto& branch = region.state<Branch>(node);
      doom(branch.child);
      branch.waiting.clear();
    }
  }
}

}  // namespace

[[gnu::noinline]] Range Loop::listed_positions_of(const Range& some) const {
  const Range numbers = list->numbers_in(some);
  if (numbers.empty()) return numbers;
  const Int a = position_of_number(numbers.first);
  const Int b = position_of_number(numbers.last);
  return {std::min(a, b), std::max(a, b)};
}

Path path_of(const Region& region) {
  Path path(path_size(region));
  write_path(region, path.data() + path.size());
  return path;
}

Path path_of(const NodeState& node) {
  Path path = path_of(*node.region);
  path.push_back(node.plan->number);
  return path;
}

Region& allocate_region(const BlockPlan& block, Control* owner) {
  auto& region = *static_cast<Region*>(std::memset(Heap::allocate_record(block.bytes), 0, block.bytes));
  region.parent = owner == nullptr ? nullptr : owner->region;
  region.slots = region.own_slots();
  region.heads = block.heads;
  region.block = &block;
  region.owner = owner;
  return region;
}

void destroy(Region* root) noexcept {
  root->next = nullptr;
  for (Region* doomed = root; doomed != nullptr;) {
    Region& region = *doomed;
    doomed = region.next;
    const BlockPlan& block = *region.block;
    if (block.has_control) dismantle_control(region, doomed);
    release_values(region);
    Heap::free_record(&region, block.bytes);
  }
}

}  // namespace frag::rt
