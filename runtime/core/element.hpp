// Finds the data fragment that an access means.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "runtime/core/region.hpp"

namespace frag::rt {

/// A name in the region that declares it, with all its indices: the prefix that callers gave, then the access's own.
class Element {
 public:
  /// `member` is a value of a set's counter. Fails if an index does.
  Element(const Context& context, const NodeState& node, int access, Int member = 0) {
    const AccessInfo& info = node.plan->accesses[access];
    const NameBinding binding = binding_of(*node.region, info);
    scope = binding.scope;
    name = binding.name;
    pulled = binding.pulled;
    const std::size_t count = binding.prefix_size + info.count;
    if (count > few_.size()) many_.resize(count);
    indices = {count > few_.size() ? many_.data() : few_.data(), count};
    for (int k = 0; k < binding.prefix_size; ++k) indices[k] = binding.prefix[k];
    if (info.count > 0) node.plan->indices(context, *node.region, access, member, &indices[binding.prefix_size]);
  }
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  ~Element() = default;

  static NameBinding binding_of(Region& region, const AccessInfo& access) {
    Region* holder = &region;
    for (int up = access.up; up > 0; --up) holder = holder->up();
    NameBinding binding = (access.flags & AccessInfo::kParameter) != 0
                              ? holder->names()[access.name]
                              : NameBinding{.scope = holder, .name = access.name};
    binding.pulled |= (access.flags & AccessInfo::kStored) != 0;
    return binding;
  }

  Region* scope;
  int name;
  bool pulled;
  std::span<Int> indices;

 private:
  std::array<Int, 8> few_;
  std::vector<Int> many_;
};

/// The counter values of a set's members; for any other access, 0 unless it is absent.
inline Range members_of(const Context& context, const NodeState& node, int access) {
  const bool varies = (node.plan->accesses[access].flags & (AccessInfo::kSet | AccessInfo::kOptional)) != 0;
  return varies ? node.plan->extent(context, *node.region, access) : Range{0, 0};
}

/// Where the value of an access lies; `member` counts from 0.
inline Value& slot_of(const NodeState& node, int access, Int member) {
  const AccessInfo& info = node.plan->accesses[access];
  Value& slot = node.region->slots[info.slot];
  return (info.flags & AccessInfo::kSet) != 0 ? slot.members()[member] : slot;
}

/// Fails if the set would be too large.
Value new_set(Range members);

}  // namespace frag::rt
