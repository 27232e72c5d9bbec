#include "tools/tune/subject.hpp"

#include <algorithm>

namespace frag::tune {

Values Description::values() const {
  Values values;
  for (const Parameter& parameter : parameters) values[parameter.name] = parameter.value;
  return values;
}

const Parameter* Description::find(const std::string& name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

}  // namespace frag::tune
