#include <string_view>

#include "runtime/schedule/activity.hpp"
#include "runtime/schedule/worker.hpp"
#include "runtime/values/known_parameters.hpp"

namespace frag::rt {

const Value& parameter_named(const char* name) {
  if (KnownParameters::current != nullptr) {
    if (const Value* const value = KnownParameters::current->read(name)) return *value;
  } else if (activity.worker.load(std::memory_order_relaxed) == nullptr) {
    fail("the parameter `%s` can be read only while a code fragment runs, and in a library only on its thread", name);
  } else {
    const Unfolder& run = served_worker().unfolder();
    for (const Value* value = run.parameters; const ParameterInfo& parameter : run.program.parameters.parameters) {
      if (parameter.name == std::string_view(name) && value->kind() != Value::Kind::unset) return *value;
      ++value;
    }
  }
  fail("the program has no parameter `%s`; --help lists them", name);
}

}  // namespace frag::rt
