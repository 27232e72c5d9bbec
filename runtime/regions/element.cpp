#include "runtime/regions/element.hpp"

#include <algorithm>

namespace frag::rt {

void bind_names(const Context& context, const Control& call, Region& body) {
  for (int k = 0; k < call.plan->output_count; ++k) {
    IndexBuffer buffer;
    const Element element = find_element(context, call, call.plan->outputs[k], 0, buffer);
    NameBinding& binding = body.names()[k];
    binding = {element.scope, element.name, element.count, nullptr, keeper_of(*call.region, call.plan->outputs[k])};
    body.sees_stored |= binding.keeper.scope != nullptr;
    if (element.count == 0) continue;
    binding.prefix = static_cast<Int*>(Heap::allocate_record(element.indices().size_bytes()));
    std::ranges::copy(element.indices(), binding.prefix);
  }
}

Int make_set(Value& slot, Int first, Int last, bool is_users) {
  const Range members{first, last};
  constexpr std::uint64_t kMostMembers = 1 << 26;
  const std::uint64_t others = static_cast<std::uint64_t>(members.last) - static_cast<std::uint64_t>(members.first);
  if (is_users && !members.empty() && others >= kMostMembers)
    fail("a set may have at most %d members", static_cast<int>(kMostMembers));
  slot = Value::set(members.empty() ? 0 : others + 1);
  return static_cast<Int>(slot.member_count());
}

}  // namespace frag::rt
