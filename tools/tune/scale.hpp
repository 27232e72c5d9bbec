// How a search moves along one tunable.
#pragma once

#include "tools/tune/subject.hpp"

namespace frag::tune {

/// The number `steps` above `from`, or below for negative steps, within the parameter's range. A step doubles it. For a
/// real whose range is narrow or reaches zero, a step is an eighth of the range. An integer moves by at least one.
Value stepped(const Parameter& parameter, const Value& from, double steps);

/// The nearest value that the parameter's range allows.
Value clamped(const Parameter& parameter, const Value& value);

}  // namespace frag::tune
