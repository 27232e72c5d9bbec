#include "runtime/debug/replay.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "runtime/debug/showing.hpp"
#include "runtime/parameters/arguments.hpp"
#include "runtime/regions/blame.hpp"

namespace frag::rt {
namespace {

const FunctionInfo& function_of(const Program& program, const Capture& capture) {
  const auto* const node = std::ranges::find_if(program.nodes, [&](const NodeInfo& other) {
    return other.function != nullptr && other.function->signature == capture.signature;
  });
  if (node == program.nodes.end()) {
    throw UsageError(fmt::format("the capture is of `{}` in `{}`, which this program does not call", capture.signature,
                                 capture.program));
  }
  if (node->function->shares)
    throw UsageError(fmt::format("`{}` uses a shared variable, so it cannot run alone", capture.signature));
  const bool has_parameters = !capture.signature.ends_with("()");
  if (has_parameters && std::ssize(capture.slots) <= std::ranges::count(capture.signature, ','))
    throw UsageError("the capture is damaged: it has too few arguments");
  return *node->function;
}

}  // namespace

Replayed replay(const Program& program, Capture capture, const std::optional<std::string>& folder) {
  const FunctionInfo& function = function_of(program, capture);
  const KnownParameters known(capture.parameters);
  Replayed result;
  try {
    function.call(capture.slots.data());
    for (const auto& [slot, member, element] : capture.outputs) {
      const Value& value = member < 0 ? capture.slots[slot] : capture.slots[slot].members()[member];
      if (value.kind() <= Value::Kind::absent) fail("its output `%s` was left unset", element.c_str());
      result.outputs += show(element, value, folder, file_stem(element)) + '\n';
    }
  } catch (...) {
    result.error = fmt::format("{}: error: in {}: {}\n", capture.place, capture.fragment, cause_of_exception());
  }
  return result;
}

}  // namespace frag::rt
