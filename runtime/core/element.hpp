// Finds the data fragment that an access means.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "runtime/core/region.hpp"

namespace frag::rt {

/// A name in the region that declares it, with all its indices: the prefix that callers gave, then the access's own.
class Element {
 public:
  /// `member` is a value of a set's counter. Fails if an index does.
  [[gnu::always_inline]] Element(const Context& context, const NodeState& node, int access, Int member = 0) {
    const AccessInfo& info = node.plan->accesses[access];
    scope = holder_of(*node.region, info);
    name = info.name;
    pulled = (info.flags & AccessInfo::kStored) != 0;
    indices = {few_.data(), static_cast<std::size_t>(info.count)};
    if ((info.flags & AccessInfo::kParameter) != 0 || indices.size() > few_.size()) add_prefix(info);
    if (info.count > 0) node.plan->indices(context, *node.region, access, member, indices.last(info.count).data());
  }
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;
  ~Element() = default;

  static bool is_pulled(Region& region, const AccessInfo& access) {
    return (access.flags & AccessInfo::kStored) != 0 ||
           ((access.flags & AccessInfo::kParameter) != 0 && holder_of(region, access)->names()[access.name].pulled);
  }

  Region* scope;
  int name;
  bool pulled;
  std::span<Int> indices;

 private:
  static Region* holder_of(Region& region, const AccessInfo& access) {
    Region* holder = &region;
    for (int up = access.up; up > 0; --up) holder = holder->up();
    return holder;
  }

  void add_prefix(const AccessInfo& info) {
    const NameBinding binding =
        (info.flags & AccessInfo::kParameter) != 0 ? scope->names()[name] : NameBinding{scope, name};
    scope = binding.scope;
    name = binding.name;
    pulled |= binding.pulled;
    const std::size_t count = binding.prefix_size + info.count;
    if (count > few_.size()) many_ = std::make_unique<Int[]>(count);
    indices = {many_ ? many_.get() : few_.data(), count};
    for (int k = 0; k < binding.prefix_size; ++k) indices[k] = binding.prefix[k];
  }

  std::array<Int, 8> few_;
  std::unique_ptr<Int[]> many_;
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
