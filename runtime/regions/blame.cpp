#include "runtime/regions/blame.hpp"

#include <new>

#include "runtime/regions/element.hpp"
#include "runtime/values/failure.hpp"

namespace frag::rt {
namespace {

template <class Action>
std::string written_by(const Action& action) {
  Text text;
  action(text);
  return {text.data(), text.size()};
}

Location location_of(const NodeState& node, int access) {
  const Location& at = node.plan->location;
  return access < 0 ? at : Location{at.file, node.plan->accesses[access].line, node.plan->accesses[access].column};
}

void add_place(Text& text, const Location& at) { add(text, "{}:{}:{}", at.file, at.line, at.column); }

/// Those of the region's own sub, from the outermost on. Returns how many there are.
int add_variables(Text& text, const Program& program, const Region& region) {
  int count = region.owner == nullptr || region.owner->plan->is_call() ? 0 : add_variables(text, program, *region.up());
  for (int k = 0; k < region.block->variable_count; ++k) {
    const std::string_view name = program.variables[region.block->first_variable + k];
    if (name.empty()) continue;
    add(text, "{}{} = ", count++ == 0 ? " (" : ", ", name);
    const Value& value = region.slots[k];
    if (value.kind() == Value::Kind::integer) {
      add(text, "{}", value.integer());
    } else if (value.kind() == Value::Kind::real) {
      add(text, "{}", value.real());
    } else {
      add(text, "{}", value.kind() == Value::Kind::string ? value.text() : "?");
    }
  }
  return count;
}

void add_element(Text& text, const Program& program, int name, std::span<const Int> indices) {
  const std::string_view spelling = program.names[name].spelling;
  const bool is_by_level = program.names[name].is_by_level;
  if (spelling.empty()) return add(text, "<{}>", is_by_level ? "next call" : "partial result");
  add(text, "{}", spelling);
  for (const Int index : indices.subspan(is_by_level ? 1 : 0)) add(text, "[{}]", index);
}

void add_call_notes(Text& text, const Program& program, const NodeState& node) {
  constexpr int kMostCalls = 6;
  int calls = 0;
  for (const Region* region = node.region; region->owner != nullptr && calls < kMostCalls; region = region->up()) {
    const NodeState& call = *region->owner;
    const bool is_first_level = call.plan->has(NodeInfo::kLinksLevels) && call.region->block->is_sub;
    if (!call.plan->is_call() || is_first_level) continue;
    add_note(text, call);
    add(text, "in this call of ");
    add_node(text, program, call);
    text.push_back('\n');
    ++calls;
  }
}

}  // namespace

void add_node(Text& text, const Program& program, const NodeState& node) {
  if (const std::string_view label = node.plan->label; label == "=") {
    add(text, "the assignment");
  } else {
    add(text, "`{}`", label);
  }
  if (add_variables(text, program, *node.region) > 0) text.push_back(')');
}

void add_element(Text& text, const Context& context, const Program& program, const NodeState& node, int access,
                 Int member) {
  IndexBuffer buffer;
  const Element element = find_element(context, node, node.plan->accesses[access], member, buffer);
  add_element(text, program, element.name->id, element.indices());
}

void add_note(Text& text, const NodeState& node) {
  add_place(text, node.plan->location);
  add(text, ": note: ");
}

void add_blame(Text& text, const Program& program, const NodeState& node, std::string_view cause, int access) {
  add_place(text, location_of(node, access));
  add(text, ": error: in ");
  add_node(text, program, node);
  add(text, ": {}\n", cause);
  add_call_notes(text, program, node);
}

std::string diagnostic_of(const std::exception& error) {
  return dynamic_cast<const RunError*>(&error) != nullptr ? error.what()
                                                          : fmt::format("error: {}\n", what_was_thrown());
}

std::string place_text(const Location& at) {
  return written_by([&](Text& text) { add_place(text, at); });
}

std::string place_text(const NodeState& node, int access) { return place_text(location_of(node, access)); }

std::string node_text(const Program& program, const NodeState& node) {
  return written_by([&](Text& text) { add_node(text, program, node); });
}

std::string element_text(const Program& program, int name, std::span<const Int> indices) {
  return written_by([&](Text& text) { add_element(text, program, name, indices); });
}

std::string element_text(const Context& context, const Program& program, const NodeState& node, int access,
                         Int member) {
  return written_by([&](Text& text) { add_element(text, context, program, node, access, member); });
}

std::string call_notes(const Program& program, const NodeState& node) {
  return written_by([&](Text& text) { add_call_notes(text, program, node); });
}

std::string blame_text(const Program& program, const NodeState& node, std::string_view cause, int access) {
  return written_by([&](Text& text) { add_blame(text, program, node, cause, access); });
}

void blame(const Program& program, const NodeState& node, std::string_view cause, int access) {
  throw RunError(blame_text(program, node, cause, access));
}

std::string cause_of_exception() {
  try {
    throw;
  } catch (const RunError&) {
    throw;
  } catch (...) {
    return what_was_thrown();
  }
}

void blame_for_exception(const Program& program, const NodeState& node) { blame(program, node, cause_of_exception()); }

}  // namespace frag::rt
