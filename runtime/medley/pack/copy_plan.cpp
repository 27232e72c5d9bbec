#include "runtime/medley/pack/copy_plan.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace frag::rt::medley {
namespace {

/// Has the declared lengths, and no elements.
class Declarations final : public Variables {
 public:
  Declarations(const Context& context, const TaskInfo& task) : context_(context), task_(task) {}

  Storage read(int variable) override { return {&nothing_, task_.variables[variable].length(context_).integer()}; }
  Storage write(int variable, Int /*length*/) override { return read(variable); }
  [[nodiscard]] Int origin(int variable) const override { return Int{variable} << 48; }

 private:
  const Context& context_;
  const TaskInfo& task_;
  std::byte nothing_{};
};

bool is_block(const Value& value, ElementType element, std::size_t bytes) {
  return value.kind() == Value::Kind::block && value.buffer().size == bytes && value.buffer().element == element;
}

/// With the type of the message. Empty if the move takes more than a copy.
std::optional<std::pair<ContentInfo, ElementType>> content_of(const Scope& scope, const Specification& specification,
                                                              int task, const Routine::Move& move) {
  if (move.interaction >= 0) {
    const InteractionInfo& own = (move.unpacks ? scope.task.receives : scope.task.sends)[move.interaction];
    if (own.ranges != 0 || own.content.count != 1) return std::nullopt;
    const TaskInfo& sender = move.unpacks ? specification.tasks[own.peer] : scope.task;
    const ContentInfo sent = move.unpacks ? sender.sends[move.other].content : own.content;
    return sent.count == 0 ? std::nullopt : std::optional(std::pair(own.content, element_of(sender, sent)));
  }
  const CollectiveInfo& collective = specification.collectives[move.other];
  const PartInfo& part = *std::ranges::find(collective.parts, task, &PartInfo::task);
  const ContentInfo content = move.unpacks ? part.receive : part.send;
  const Pattern& pattern = collective.form.pattern;
  if (!pattern.combines || pattern.cuts_result || part.ranges != 0 || part.count == nullptr || content.count != 1 ||
      Selection(scope, content[0]).length() != scope(part.count))
    return std::nullopt;
  return std::pair(content, element_of(scope.task, content));
}

}  // namespace

CopyPlan::CopyPlan(const Context& context, const Specification& specification, const Routine& routine) {
  const TaskInfo& task = specification.tasks[routine.task];
  Declarations declarations(context, task);
  const Scope scope{context, task, declarations, {}};
  try {
    for (const Routine::Version& version : routine.versions) {
      const VariableInfo& info = task.variables[version.variable];
      if (info.length == nullptr || (info.is_number && info.element != kNumberType<double>)) return;
      variables_.push_back(
          {version, info.element, scope(info.length) * std::size_t{info.element.size}, info.is_number});
    }
    std::vector<Footprint> landings;
    for (const Routine::Move& move : routine.moves) {
      const auto content = content_of(scope, specification, routine.task, move);
      if (!content || !add_copy(scope, move, content->first[0], content->second)) return;
      if (!move.unpacks) continue;
      Footprint landing = footprint_of(scope, content->first);
      const auto overlaps = [&](const Footprint& earlier) { return landing.shared_with(earlier) != nullptr; };
      if (landing.repeated() != nullptr || std::ranges::any_of(landings, overlaps)) return;
      landings.push_back(std::move(landing));
    }
    exists_ = true;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the general way says what is wrong.
  }
}

bool CopyPlan::add_copy(const Scope& scope, const Routine::Move& move, const PieceInfo& piece, ElementType sent) {
  const auto variable =
      std::ranges::find(variables_, piece.variable, [](const Variable& each) { return each.version.variable; });
  const Selection selection(scope, piece);
  const std::size_t bytes = selection.length() * variable->element.size;
  // A whole array travels without a copy.
  if (sent != variable->element || bytes == 0 || (bytes == variable->bytes && !variable->is_real)) return false;
  copies_.push_back(
      {move.unpacks, static_cast<int>(variable - variables_.begin()), move.message, bytes, selection.stretches()});
  return true;
}

bool CopyPlan::suits(const Value* slots) const {
  for (const Variable& variable : variables_) {
    if (variable.version.before < 0) continue;
    const Value& value = slots[variable.version.before];
    if (variable.is_real ? value.kind() != Value::Kind::real : !is_block(value, variable.element, variable.bytes))
      return false;
  }
  return std::ranges::all_of(copies_, [&](const Copy& copy) {
    const Value& message = slots[copy.message];
    return !copy.unpacks || message.kind() <= Value::Kind::absent ||
           is_block(message, variables_[copy.variable].element, copy.bytes);
  });
}

void CopyPlan::copy(const Copy& copy, Value* slots) const {
  Value& message = slots[copy.message];
  if (copy.unpacks && message.kind() <= Value::Kind::absent) return;
  const Variable& variable = variables_[copy.variable];
  Value& value = slots[variable.version.after >= 0 ? variable.version.after : variable.version.before];
  if (!copy.unpacks) message = Value::uninitialised(Value::Kind::block, copy.bytes, variable.element);
  std::byte* next = message.buffer().data();
  if (variable.is_real) {
    double& number = *reinterpret_cast<double*>(next);
    copy.unpacks ? (void)(value = Value(number)) : (void)(number = value.real());
    return;
  }
  if (copy.unpacks && value.is_shared()) value = duplicate(value);
  const Int size = variable.element.size;
  for (const auto [offset, stride, count] : copy.stretches) {
    std::byte* const at = value.buffer().data() + offset;
    copy.unpacks ? copy_elements(at, stride, next, 1, count, size) : copy_elements(next, 1, at, stride, count, size);
    next += count * size;
  }
}

bool CopyPlan::try_to_run(Value* slots) const {
  if (!exists_ || !suits(slots)) return false;
  for (const auto& [version, element, bytes, is_real] : variables_) {
    if (version.after < 0 || version.before == version.after) continue;
    Value& value = slots[version.after];
    if (version.before >= 0) {
      value = std::move(slots[version.before]);
    } else if (is_real) {
      value = Value(0.0);
    } else {
      value = Value::uninitialised(Value::Kind::block, bytes, element);
      std::memset(value.buffer().data(), 0, bytes);
    }
  }
  for (const Copy& each : copies_) copy(each, slots);
  return true;
}

}  // namespace frag::rt::medley
