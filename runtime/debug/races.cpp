#include "runtime/debug/races.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "runtime/memory/allocation_hook.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/regions/element.hpp"
#include "runtime/values/elements.hpp"
#include "runtime/values/float_mode.hpp"
#include "runtime/values/objects.hpp"

namespace frag::rt {
namespace {

/// Fills new blocks of numbers differently for each call, so that an element left unwritten shows. Other blocks may
/// have padding, and always start as zeros.
class Filler final : public AllocationHook {
 public:
  explicit Filler(int byte) : byte_(byte) {}

  void before(std::size_t bytes) override {
    if (outer_ != nullptr) outer_->before(bytes);
  }
  void after(Buffer& buffer) override {
    const bool has_no_padding =
        buffer.element.kind > ElementKind::structure &&
        buffer.element.size <= sizeof(double) * (buffer.element.kind == ElementKind::complex ? 2 : 1);
    std::memset(buffer.data(), has_no_padding ? byte_ : 0, buffer.size);
  }

 private:
  int byte_;
  AllocationHook* outer_ = current;
};

/// Then the function gets the original, and the copy is for comparing.
bool has_no_readable_copy(const Value& value) { return value.kind() == Value::Kind::object && is_irreplaceable(value); }

bool holds_object(const Value& value) {
  if (value.kind() != Value::Kind::set) return value.kind() == Value::Kind::object;
  return std::ranges::any_of(elements_of<Value>(value), holds_object);
}

/// With `as_if_sent`, objects are saved and loaded.
Value deep_copy(const Value& value, bool as_if_sent) {
  if (as_if_sent && value.kind() == Value::Kind::object) return object_from(image_of(value));
  if (value.kind() != Value::Kind::set) return duplicate(value);
  Value copy = Value::set(value.member_count());
  std::ranges::transform(elements_of<Value>(value), copy.members(),
                         [&](const Value& member) { return deep_copy(member, as_if_sent); });
  return copy;
}

/// Empty if they are equal, and otherwise the end of a sentence.
std::optional<std::string> difference(const Value& first, const Value& second) {
  if (is_same(first, second)) return std::nullopt;
  if (first.kind() != Value::Kind::block || second.kind() != Value::Kind::block) return "";
  const auto a = elements_of<std::byte>(first);
  const auto b = elements_of<std::byte>(second);
  if (a.size() != b.size()) return ", in its size";
  return fmt::format(", first at element {}",
                     (std::ranges::mismatch(a, b).in1 - a.begin()) / first.buffer().element.size);
}

class Trial {
 public:
  Trial(const Context& context, const Program& program, const NodeState& fragment, int fill, bool as_if_sent = false)
      : context_(context), program_(program), fragment_(fragment) {
    Filler filler(fill);
    const AllocationHook::Scope copies_are_free(nullptr);
    for (const Value& slot : slots_of(fragment)) slots_.push_back(deep_copy(slot, as_if_sent));
    const std::span inputs(fragment.plan->accesses, fragment.plan->outputs);
    std::vector<Value> before(inputs.size());
    std::vector<Value> given(inputs.size());
    for (const AccessPlan& input : inputs) {
      before[input.number] = fragment.region->slots[input.slot];
      if (has_no_readable_copy(before[input.number])) std::swap(slot(input), before[input.number]);
      if ((input.flags & AccessInfo::kInPlace) == 0 && !as_if_sent) given[input.number] = slot(input);
    }
    {
      const AllocationHook::Scope scope(&filler);
      const FloatModeScope mode;
      fragment.plan->function->call(slots_.data());
    }
    for (const AccessPlan& input : inputs) {
      if (given[input.number].has_buffer())
        compare(input, before[input.number], given[input.number], "it has changed its input `{}`{}");
    }
  }

  Value& slot(const AccessPlan& access) { return slots_[access.slot - fragment_.plan->first_slot]; }

  /// `complaint` takes the element and the difference.
  void compare(const AccessPlan& access, const Value& first, const Value& second, std::string_view complaint) const {
    const Range members = members_of(context_, fragment_, access.number);
    const bool is_set = (access.flags & AccessInfo::kSet) != 0;
    for (Int k = 0; k <= members.last - members.first; ++k) {
      const auto where = is_set ? difference(first.members()[k], second.members()[k]) : difference(first, second);
      if (!where) continue;
      blame(program_, fragment_,
            fmt::format(fmt::runtime(complaint),
                        element_text(context_, program_, fragment_, access.number, members.first + k), *where),
            access.number);
    }
  }

 private:
  const Context& context_;
  const Program& program_;
  const NodeState& fragment_;
  std::vector<Value> slots_;
};

/// Objects among the outputs are left out, since loading may reorder a hash table.
void compare_with_sent_objects(const Context& context, const Program& program, const NodeState& fragment,
                               Trial& first) {
  if (std::ranges::none_of(slots_of(fragment), holds_object)) return;
  Trial sent(context, program, fragment, 0, /*as_if_sent=*/true);
  for (const AccessPlan& output : std::span(fragment.plan->outputs, fragment.plan->outputs_end)) {
    if (holds_object(first.slot(output))) continue;
    first.compare(output, first.slot(output), sent.slot(output),
                  "its output `{}` differs once its inputs have been saved and loaded{}; a `serialize` leaves "
                  "something out, or the result depends on the order of a hash table");
  }
}

}  // namespace

void call_checking_races(const Context& context, const Program& program, NodeState& fragment) {
  const NodePlan& plan = *fragment.plan;
  const std::span outputs(plan.outputs, plan.outputs_end);
  Trial first(context, program, fragment, 0);
  if (plan.function->is_pure && !plan.function->shares) {
    Trial second(context, program, fragment, 0xff);
    for (const AccessPlan& output : outputs) {
      first.compare(output, first.slot(output), second.slot(output),
                    "its output `{}` differs between two calls on the same inputs{}; it leaves some of it unwritten, "
                    "or reads a global, a clock or a random number");
    }
    compare_with_sent_objects(context, program, fragment, first);
  }
  for (const AccessPlan& output : outputs) fragment.region->slots[output.slot] = first.slot(output);
}

}  // namespace frag::rt
