#include "runtime/limits/takeover.hpp"

#include <algorithm>

#include "runtime/regions/blame.hpp"
#include "runtime/values/copies.hpp"

namespace frag::rt {
namespace {

bool is_sole_holder(const NodeState& fragment) {
  return std::none_of(fragment.plan->accesses, fragment.plan->outputs, [&](const AccessPlan& input) {
    const Value& value = fragment.region->slots[input.slot];
    return (input.flags & AccessInfo::kInPlace) != 0 && value.is_shared() && !value.buffer().is_borrowed();
  });
}

}  // namespace

bool TakeOvers::try_to_take(NodeState& fragment) {
  bool is_free = true;
  for (const AccessPlan& input : std::span(fragment.plan->accesses, fragment.plan->outputs)) {
    Value& value = fragment.region->slots[input.slot];
    if ((input.flags & AccessInfo::kInPlace) == 0 || !value.is_shared()) continue;
    if (const Value& original = original_of(value); &original != &value) value = original;
    is_free &= !value.is_shared() || value.buffer().is_borrowed();
  }
  is_free ? take(fragment) : deferred_.push_back(&fragment);
  return is_free;
}

void TakeOvers::take(const NodeState& fragment) {
  for (const AccessPlan& input : std::span(fragment.plan->accesses, fragment.plan->outputs)) {
    if ((input.flags & AccessInfo::kInPlace) != 0) unshare(fragment.region->slots[input.slot], stats_.bytes_copied);
  }
}

void TakeOvers::recall(std::size_t count) {
  const auto first = deferred_.end() - static_cast<std::ptrdiff_t>(std::min(count, deferred_.size()));
  const auto is_recalled = [&](NodeState* fragment) {
    if (!is_sole_holder(*fragment)) return false;
    ready_.push(*fragment);
    return true;
  };
  deferred_.erase(std::remove_if(first, deferred_.end(), is_recalled), deferred_.end());
}

void TakeOvers::copy_for_one() {
  const auto chosen = std::ranges::find_if(
      deferred_, [&](const NodeState* fragment) { return spend_allowance(fragment->plan->statement); });
  if (chosen == deferred_.end()) return;
  NodeState& fragment = **chosen;
  deferred_.erase(chosen);
  blaming(program_, fragment, [&] { take(fragment); });
  ready_.push(fragment);
}

void TakeOvers::allow_copies() {
  for (const NodeState* fragment : deferred_) allow_copies(fragment->plan->statement);
}

void TakeOvers::allow_copies(int statement) {
  if (Allowance& copies = allowances_[statement]; copies.left == 0)
    copies.left = copies.granted = 2 * copies.granted + 1;
}

bool TakeOvers::spend_allowance(int statement) {
  Int& left = allowances_[statement].left;
  return left > 0 && --left >= 0;
}

}  // namespace frag::rt
