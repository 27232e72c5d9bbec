// The fragments that pack and unpack in a .fa program, where a variable's versions are data fragments.
#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <vector>

#include "runtime/medley/pack/conversion.hpp"
#include "runtime/medley/pack/copy_plan.hpp"
#include "runtime/medley/pack/operands.hpp"

namespace frag::rt::medley {
namespace {

bool is_given(const Value& value) { return value.kind() > Value::Kind::absent; }

class Versions final : public Variables {
 public:
  Versions(const Context& context, const TaskInfo& task, const Routine& routine, Value* slots)
      : context_(context), task_(task), versions_(routine.versions), slots_(slots) {
    for (const Routine::Version& version : versions_) {
      if (version.after >= 0 && version.before >= 0 && version.before != version.after)
        slots[version.after] = std::move(slots[version.before]);
    }
  }

  Storage read(int variable) override {
    const Value& value = checked(variable);
    return {value.buffer().data(), length_of(value)};
  }

  Storage write(int variable, Int length) override {
    Value& value = checked(variable);
    if (length > length_of(value) || value.is_shared()) {
      if (length > length_of(value)) last_variable_ = -1;
      const std::size_t kept = value.buffer().size;
      Value own = Value::block(std::max(length, length_of(value)), value.buffer().element);
      std::memcpy(own.buffer().data(), value.buffer().data(), kept);
      std::memset(own.buffer().data() + kept, 0, own.buffer().size - kept);
      value = std::move(own);
    }
    return {value.buffer().data(), length_of(value)};
  }

  [[nodiscard]] Int origin(int variable) const override { return Int{variable} << 48; }
  [[nodiscard]] bool has(int variable) const override { return find(variable) != versions_.end(); }
  Value share(int variable) override { return find(variable)->may_share ? checked(variable) : Value(); }

  bool adopt(int variable, const Value& block) override {
    slots_[find(variable)->after] = block;
    last_variable_ = -1;
    return true;
  }

  void finish() {
    for (const Routine::Version& version : versions_) {
      if (version.after < 0) continue;
      Value& value = checked(version.variable);
      if (task_.variables[version.variable].is_number) to_scalar(value);
    }
  }

 private:
  [[nodiscard]] const Routine::Version* find(int variable) const {
    return std::ranges::find(versions_, variable, &Routine::Version::variable);
  }

  /// The newest version, as a block of the declared type and length. With no version yet, that is all zeros.
  Value& checked(int variable) {
    if (variable == last_variable_) return *last_checked_;
    const Routine::Version& version = *find(variable);
    last_checked_ = &slots_[version.after >= 0 ? version.after : version.before];
    last_variable_ = variable;
    check(*last_checked_, task_.variables[variable]);
    return *last_checked_;
  }

  void check(Value& value, const VariableInfo& info) const {
    const Int declared = info.length != nullptr ? info.length(context_).integer() : kUnknown;
    if (!is_given(value)) {
      value = Value::block(std::max<Int>(declared, 0), info.element);
      std::memset(value.buffer().data(), 0, value.buffer().size);
    }
    to_block(value, info);
    if (declared != kUnknown && length_of(value) != declared) {
      fail("`%s` is declared with %" PRId64 " elements, but is given %s", info.name, declared, describe(value));
    }
  }

  const Context& context_;
  const TaskInfo& task_;
  Table<Routine::Version> versions_;
  Value* slots_;
  // An exchange mostly names one variable again and again. It is -1 once that may have another type or length.
  int last_variable_ = -1;
  Value* last_checked_ = nullptr;
};

/// A whole variable travels as the program wrote it, and so is checked here.
void give_type(Value& message, const TaskInfo& task, ContentInfo content) {
  if (content.count == 0 || element_of(task, content).kind == ElementKind::bytes) return;
  const std::span<Value> blocks = message.kind() == Value::Kind::set
                                      ? std::span(message.members(), message.member_count())
                                      : std::span(&message, 1);
  for (Value& block : blocks) to_block(block, task.variables[content[0].variable]);
}

std::vector<Int> ranges_at(const Value* slots, int count) {
  std::vector<Int> ranges(2 * static_cast<std::size_t>(count));
  std::transform(slots, slots + ranges.size(), ranges.begin(), [](const Value& slot) { return slot.integer(); });
  return ranges;
}

/// What the receives of one exchange have written for one instance.
class Landings {
 public:
  explicit Landings(int most) : most_(most) {}

  void add(const InteractionInfo& receive, Footprint footprint) {
    for (const auto& [earlier, written] : all_) {
      if (const char* const variable = footprint.shared_with(written)) {
        fail("the receives %s and %s overlap in `%s`; make them disjoint, or give each an exchange of its own",
             cited(earlier->name, earlier->location).c_str(), cited(receive.name, receive.location).c_str(), variable);
      }
    }
    all_.reserve(most_);
    all_.emplace_back(&receive, std::move(footprint));
  }

 private:
  int most_;
  Records<std::pair<const InteractionInfo*, Footprint>> all_;
};

const CopyPlan& plan_of(const Context& context, const Specification& specification, const Routine& routine) {
  struct Plans {
    Int run_start = 0;
    std::vector<std::optional<CopyPlan>> by_routine;
  };
  thread_local Plans plans;
  if (std::exchange(plans.run_start, context.run_start) != context.run_start) plans.by_routine.clear();
  if (routine.number >= std::ssize(plans.by_routine)) plans.by_routine.resize(routine.number + 1);
  std::optional<CopyPlan>& plan = plans.by_routine[routine.number];
  return plan ? *plan : plan.emplace(context, specification, routine);
}

[[gnu::noinline]] void run_in_general(const Context& context, const Specification& specification,
                                      const Routine& routine, Value* slots) {
  const TaskInfo& task = specification.tasks[routine.task];
  Versions versions(context, task, routine, slots);
  Landings landings(routine.moves.count);
  for (const Routine::Move& move : routine.moves) {
    Value& message = slots[move.message];
    if (move.unpacks && !is_given(message)) continue;
    if (move.interaction < 0) {
      const CollectiveInfo& collective = specification.collectives[move.other];
      const PartInfo& part = *std::ranges::find(collective.parts, routine.task, &PartInfo::task);
      const std::vector<Int> ranges = ranges_at(slots + move.ranges, part.ranges);
      const Turn turn{{context, task, versions, ranges}, collective, part, slots[0].integer(), slots[1].integer()};
      if (move.unpacks) {
        give_type(message, task, part.receive);
        accept(turn, message);
      } else {
        message = contribute(turn);
      }
      continue;
    }
    const InteractionInfo& own = (move.unpacks ? task.receives : task.sends)[move.interaction];
    const std::vector<Int> ranges = ranges_at(slots + move.ranges, own.ranges);
    const Scope scope{context, task, versions, ranges};
    if (move.unpacks) {
      const TaskInfo& sender = specification.tasks[own.peer];
      const InteractionInfo& send = sender.sends[move.other];
      give_type(message, sender, send.content);
      check_length(scope, own, send, static_cast<Int>(message.buffer().size));
      if (routine.moves.count > 1)
        landings.add(own, footprint_of(scope, own.content, static_cast<Int>(message.buffer().size)));
      unpack(scope, own.content, message);
    } else {
      message = pack(scope, own.content);
    }
  }
  versions.finish();
}

}  // namespace

void run(const Context& context, const Specification& specification, const Routine& routine, Value* slots) {
  if (!plan_of(context, specification, routine).try_to_run(slots))
    run_in_general(context, specification, routine, slots);
}

}  // namespace frag::rt::medley
