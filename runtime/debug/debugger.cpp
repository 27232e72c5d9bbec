#include "runtime/debug/debugger.hpp"

#include <algorithm>

#include "runtime/debug/races.hpp"
#include "runtime/debug/showing.hpp"
#include "runtime/formats/capture_file.hpp"
#include "runtime/memory/allocation_hook.hpp"
#include "runtime/regions/blame.hpp"
#include "runtime/trace/records.hpp"
#include "runtime/transport/exchange.hpp"
#include "support/output_file.hpp"

namespace frag::rt {
namespace {

constexpr Int kMostCaptures = 100;  // Of one rank, so that a loose pattern does not fill the disk.

/// For a file's name. It is the same on any ranks and threads.
std::string tag_of(const Path& path) {
  trace::Key key = trace::kRootKey;
  for (const Int step : path) key = trace::mix(key, step);
  return fmt::format("-{:012x}", static_cast<std::uint64_t>(key) >> 16);
}

/// Whether another data fragment may have the same spelling and indices. One of `main`'s keeps the plain name.
bool may_repeat(const Program& program, const Element& element) {
  const std::string_view spelling = program.names[element.name->id].spelling;
  const auto is_spelt_alike = [&](const NameInfo& name) { return name.spelling == spelling; };
  if (element.scope->owner != nullptr && std::ranges::count_if(program.names, is_spelt_alike) > 1) return true;
  for (const Region* region = element.scope; region->owner != nullptr; region = region->up()) {
    const NodePlan& owner = *region->owner->plan;
    if (owner.is_loop() || std::ranges::count(program.nodes, owner.body, &NodeInfo::body) > 1) return true;
  }
  return false;
}

/// Empty if its spelling and indices are enough.
std::string tag_of(const Program& program, const Element& element) {
  const bool is_by_level = program.names[element.name->id].is_by_level;
  if (!is_by_level && !may_repeat(program, element)) return "";
  Path scope = path_of(*element.scope);
  if (is_by_level) scope.push_back(element.index[0]);
  return tag_of(scope);
}

}  // namespace

Debugger::Debugger(const Program& program, const DebugOptions& options, std::string program_name, std::FILE* log)
    : program_(program), options_(options), program_name_(std::move(program_name)), log_(log) {
  for (const std::string& text : options.watched) watched_.emplace_back("--watch", text, program);
  for (const std::string& text : options.captured) captured_.emplace_back("--capture", text, program);
}

bool Debugger::chooses(std::deque<Choice>& choices, const NodeState& node, const Element* output) {
  bool is_chosen = false;
  for (Choice& choice : choices) {
    if (choice.matches(node) || (output != nullptr && choice.matches(*output))) choice.has_matched = is_chosen = true;
  }
  return is_chosen;
}

void Debugger::run(const Context& context, NodeState& fragment) {
  const bool calls = fragment.plan->function != nullptr;
  Context stopping = context;
  stopping.stops_before_call = true;
  fragment.plan->evaluate(calls ? stopping : context, *fragment.region, slots_of(fragment).data());
  if (calls && !captured_.empty() && is_captured(context, fragment) && captures_++ < kMostCaptures)
    capture(context, fragment);
  if (calls)
    options_.checks_races ? call_checking_races(context, program_, fragment)
                          : fragment.plan->function->call(slots_of(fragment).data());
  if (watched_.empty()) return;
  const AllocationHook::Scope unhooked(nullptr);  // It is not the fragment's memory.
  for_each_output(context, fragment, [&](const AccessPlan& output, Int member, const Value& value) {
    watch(context, fragment, output, member, value);
  });
}

void Debugger::see_output(const Context& context, const NodeState& control, int access, const Value& value) {
  watch(context, control, control.plan->accesses[access], 0, value);
}

void Debugger::watch(const Context& context, const NodeState& writer, const AccessPlan& output, Int member,
                     const Value& value) {
  IndexBuffer buffer;
  const Element element = find_element(context, writer, output, member, buffer);
  if (value.kind() <= Value::Kind::absent || !chooses(watched_, writer, &element)) return;
  const std::string name = element_text(program_, element.name->id, element.indices());
  const std::string stem = !options_.folder ? "" : file_stem(name) + tag_of(program_, element);
  write_text(log_, fmt::format("{}: note: from {}: {}\n", place_text(writer, output.number),
                               node_text(program_, writer), show(name, value, options_.folder, stem)));
}

bool Debugger::is_captured(const Context& context, const NodeState& fragment) {
  bool is_chosen = chooses(captured_, fragment, nullptr);
  for_each_output(context, fragment, [&](const AccessPlan& output, Int member, const Value&) {
    IndexBuffer buffer;
    const Element element = find_element(context, fragment, output, member, buffer);
    is_chosen |= chooses(captured_, fragment, &element);
  });
  return is_chosen;
}

// Before the call, so that one which crashes is captured too.
void Debugger::capture(const Context& context, const NodeState& fragment) {
  const AllocationHook::Scope unhooked(nullptr);
  const NodePlan& plan = *fragment.plan;
  const std::span slots = slots_of(fragment);
  Capture capture{program_name_,
                  plan.function->signature,
                  place_text(fragment),
                  node_text(program_, fragment),
                  {slots.begin(), slots.end()}};
  for (const Value* value = context.parameters; const ParameterInfo& parameter : program_.parameters.parameters)
    capture.parameters.push_back({parameter.name, *value++});
  for_each_output(context, fragment, [&](const AccessPlan& output, Int member, const Value&) {
    const Int position =
        (output.flags & AccessInfo::kSet) != 0 ? member - members_of(context, fragment, output.number).first : -1;
    capture.outputs.push_back({output.slot - plan.first_slot, static_cast<int>(position),
                               element_text(context, program_, fragment, output.number, member)});
  });
  const std::string path =
      fmt::format("{}/{}{}.capture", options_.folder.value_or("."), plan.label, tag_of(path_of(fragment)));
  save_file(path, {capture_bytes(capture)});
  write_text(log_, fmt::format("{}: note: {} is captured in {}\n", capture.place, capture.fragment, path));
}

std::vector<std::string> Debugger::warnings(Transport& transport) const {
  std::vector<std::string> warnings;
  for (const auto* choices : {&watched_, &captured_}) {
    for (const Choice& choice : *choices) {
      if (!on_any_rank(transport, choice.has_matched)) warnings.push_back(choice.text() + " has matched nothing");
    }
  }
  if (on_any_rank(transport, captures_ > kMostCaptures))
    warnings.push_back(
        fmt::format("--capture has stopped after {} fragments of one rank; narrow its pattern", kMostCaptures));
  return warnings;
}

}  // namespace frag::rt
