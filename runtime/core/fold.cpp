// The fragments of a reduction's tree.
#include <array>
#include <span>
#include <utility>

#include "runtime/core/takeover.hpp"

namespace frag::rt {
namespace {

std::span<Value> subtrees(Value* slots) { return {slots[1].members(), slots[1].member_count()}; }

}  // namespace

void fold(Value* slots, Combiner combiner) {
  for (Value& left : subtrees(slots)) {
    combine(combiner, left, slots[0]);
    slots[0] = std::move(left);
  }
}

void fold(const Context& context, Value* slots, void (*combiner)(Value* slots), bool in_place) {
  for (Value& left : subtrees(slots)) {
    if (in_place) unshare(static_cast<const Worker&>(context), left);
    std::array<Value, 3> arguments{std::move(left), std::move(slots[0])};
    combiner(arguments.data());
    slots[0] = std::move(arguments[in_place ? 0 : 2]);
    if (slots[0].kind() == Value::Kind::unset) fail("its output was left unset");
  }
}

}  // namespace frag::rt
