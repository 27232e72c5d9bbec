// Finds the data fragment that an access means.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>

#include "runtime/regions/region.hpp"

namespace frag::rt {

/// The region that declares an access's name, or the sub's that has it as a parameter.
inline Region* holder_of(Region& region, const AccessInfo& access) { return &ancestor_of(region, access.up); }

/// The region that declares an access's name, and that name.
inline std::pair<Region*, const NamePlan*> target_of(const NodeState& node, const AccessPlan& access) {
  Region* const holder = holder_of(*node.region, access);
  if ((access.flags & AccessInfo::kParameter) == 0) return {holder, &access.target};
  return {holder->names()[access.name].scope, holder->names()[access.name].name};
}

/// Of a read. It has no scope unless that is on the general path.
inline Keeper keeper_of(Region& region, const AccessPlan& access) {
  Region* const holder = holder_of(region, access);
  const NameBinding* const binding =
      (access.flags & AccessInfo::kParameter) != 0 ? &holder->names()[access.name] : nullptr;
  if (binding != nullptr && binding->keeper.scope != nullptr) return binding->keeper;
  if ((access.flags & AccessInfo::kStored) == 0) return {};
  if (access.kept_up == 0)
    return binding != nullptr ? Keeper{binding->scope, binding->name->id} : Keeper{holder, access.name};
  Region* scope = &region;
  for (int up = access.kept_up; up > 1; --up) scope = scope->up();
  return {scope, ~access.kept_as, binding != nullptr ? binding->prefix_size : 0};
}

/// Room for an element's indices. It is apart from Element so that the compiler can keep that in registers.
class IndexBuffer {
 public:
  Int* reserve(int count) {
    if (count <= static_cast<int>(few_.size())) [[likely]]
      return few_.data();
    many_ = std::make_unique<Int[]>(count);
    return many_.get();
  }

 private:
  std::array<Int, 8> few_;
  std::unique_ptr<Int[]> many_;
};

/// A name in the region that declares it, with all its indices: the prefix that callers gave, then the access's own.
struct Element {
  Region* scope;
  const NamePlan* name;
  const Int* index;
  int count;

  [[nodiscard]] std::span<const Int> indices() const { return {index, static_cast<std::size_t>(count)}; }
};

/// `member` is a value of a set's counter. Fails if an index does.
[[gnu::always_inline]] inline Element find_element(const Context& context, const NodeState& node,
                                                   const AccessPlan& access, Int member, IndexBuffer& buffer) {
  Element element{holder_of(*node.region, access), &access.target, nullptr, access.count};
  Int* own = nullptr;
  if ((access.flags & AccessInfo::kParameter) == 0) {
    element.index = own = buffer.reserve(element.count);
  } else {
    const NameBinding& binding = element.scope->names()[access.name];
    element = {binding.scope, binding.name, nullptr, binding.prefix_size + access.count};
    element.index = own = buffer.reserve(element.count);
    for (int k = 0; k < binding.prefix_size; ++k) *own++ = binding.prefix[k];
  }
  if (access.count > 0) node.plan->indices(context, *node.region, access.number, member, own);
  return element;
}

/// Sets the name parameters in the region of a call.
void bind_names(const Context& context, const Control& call, Region& body);

/// For loops over members, which count from 0 because the last counter value may be the largest Int.
inline Int size_of(Range members) {
  Int distance = 0;
  if (members.empty()) return 0;
  return __builtin_sub_overflow(members.last, members.first, &distance) || distance == INT64_MAX ? INT64_MAX
                                                                                                 : distance + 1;
}

/// The counter values of a set's members; for any other access, 0 unless it is absent.
inline Range members_of(const Context& context, const NodeState& node, int access) {
  const bool varies = (node.plan->accesses[access].flags & (AccessInfo::kSet | AccessInfo::kOptional)) != 0;
  return varies ? node.plan->extent(context, *node.region, access) : Range{0, 0};
}

inline std::span<Value> slots_of(const NodeState& node) {
  return {node.region->slots + node.plan->first_slot, static_cast<std::size_t>(node.plan->slot_count)};
}

inline Int bytes_of(const Value& value) {
  if (!value.has_buffer()) return 0;
  if (value.kind() != Value::Kind::set) return static_cast<Int>(value.buffer().size);
  Int bytes = 0;
  for (const Value& member : std::span(value.members(), value.member_count())) bytes += bytes_of(member);
  return bytes;
}

inline Int bytes_in_slots(const NodeState& node) {
  Int bytes = 0;
  for (const Value& slot : slots_of(node)) bytes += bytes_of(slot);
  return bytes;
}

/// Where the value of an access lies; `member` counts from 0.
inline Value& slot_of(const NodeState& node, int access, Int member) {
  const AccessInfo& info = node.plan->accesses[access];
  Value& slot = node.region->slots[info.slot];
  return (info.flags & AccessInfo::kSet) != 0 ? slot.members()[member] : slot;
}

/// Calls `visit(access, member, value)` for each output of a fragment, and each member of those that are sets.
template <class Visitor>
void for_each_output(const Context& context, const NodeState& fragment, const Visitor& visit) {
  for (const AccessPlan& output : std::span(fragment.plan->outputs, fragment.plan->outputs_end)) {
    const Range members = members_of(context, fragment, output.number);
    for (Int k = 0; k < size_of(members); ++k) visit(output, members.first + k, slot_of(fragment, output.number, k));
  }
}

}  // namespace frag::rt
