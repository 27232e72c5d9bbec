#include "runtime/core/blame.hpp"

#include <new>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/core/element.hpp"
#include "runtime/core/worker.hpp"

namespace frag::rt {

std::string diagnostic_of(const std::exception& error) {
  return dynamic_cast<const RunError*>(&error) != nullptr ? error.what() : fmt::format("error: {}\n", error.what());
}

std::string place_text(const Location& at) { return fmt::format("{}:{}:{}", at.file, at.line, at.column); }

std::string place_text(const NodeState& node, int access) {
  const Location& at = node.plan->location;
  return place_text(
      access < 0 ? at : Location{at.file, node.plan->accesses[access].line, node.plan->accesses[access].column});
}

std::string node_text(const Program& program, const NodeState& node) {
  std::vector<std::string> variables;
  for (const Region* region = node.region; region != nullptr; region = region->up()) {
    for (int k = region->block->variable_count - 1; k >= 0; --k) {
      const Value text = join(&region->slots[k], 1);
      variables.insert(variables.begin(),
                       fmt::format("{} = {}", program.variables[region->block->first_variable + k], text.text()));
    }
    if (region->owner != nullptr && region->owner->plan->is_call()) break;
  }
  const std::string_view label = node.plan->label;
  const std::string what = label == "=" ? "the assignment" : fmt::format("`{}`", label);
  return variables.empty() ? what : fmt::format("{} ({})", what, fmt::join(variables, ", "));
}

std::string element_text(const Program& program, int name, std::span<const Int> indices) {
  std::string text = program.names[name].spelling;
  for (const Int index : indices) text += fmt::format("[{}]", index);
  return text;
}

std::string element_text(const Worker& worker, const NodeState& node, int access, Int member) {
  IndexBuffer buffer;
  const Element element = find_element(worker, node, node.plan->accesses[access], member, buffer);
  return element_text(worker.program, element.name->id, element.indices());
}

std::string call_notes(const Program& program, const NodeState& node) {
  constexpr int kMostCalls = 6;
  std::string notes;
  int calls = 0;
  for (const Region* region = node.region; region->owner != nullptr && calls < kMostCalls; region = region->up()) {
    const NodeState& call = *region->owner;
    if (!call.plan->is_call()) continue;
    notes += fmt::format("{}: note: in this call of {}\n", place_text(call), node_text(program, call));
    ++calls;
  }
  return notes;
}

void blame(const Program& program, const NodeState& node, std::string_view cause, int access) {
  throw RunError(fmt::format("{}: error: in {}: {}\n{}", place_text(node, access), node_text(program, node), cause,
                             call_notes(program, node)));
}

void blame_for_exception(const Program& program, const NodeState& node) {
  try {
    throw;
  } catch (const RunError&) {
    throw;
  } catch (const std::bad_alloc&) {
    blame(program, node, "out of memory");
  } catch (const std::exception& exception) {
    blame(program, node, exception.what());
  } catch (...) {
    blame(program, node, "it threw something that is not a std::exception");
  }
}

}  // namespace frag::rt
