#include "runtime/records/record.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace frag::rt {

Value& Inlet::slot() const { return slot_of(*node, access, member); }

const Inlet* Record::find_inlet(const NodeState& node, int access, Int member) const {
  const auto key_of_inlet = [](const Inlet& inlet) { return std::tuple(inlet.node, inlet.access, inlet.member); };
  const std::tuple wanted(&node, access, member);
  const auto inlet = std::ranges::lower_bound(inlets, wanted, {}, key_of_inlet);
  return inlet != inlets.end() && key_of_inlet(*inlet) == wanted ? &*inlet : nullptr;
}

bool is_same_value(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return false;
  if (a.kind() <= Value::Kind::absent) return true;
  if (!a.has_buffer()) return std::memcmp(&a.integer(), &b.integer(), sizeof(Int)) == 0;
  const Buffer& first = a.buffer();
  const Buffer& second = b.buffer();
  if (&first == &second) return true;
  if (a.kind() == Value::Kind::object || first.size != second.size || first.element != second.element) return false;
  if (a.kind() == Value::Kind::set)
    return std::equal(a.members(), a.members() + a.member_count(), b.members(), is_same_value);
  return std::memcmp(first.data(), second.data(), first.size) == 0;
}

}  // namespace frag::rt
