#pragma once

#include "tools/tune/axis.hpp"
#include "tools/tune/experiment.hpp"

namespace frag::tune {

/// Measures every combination of the axes' values, and the program's default beside them, in every layout.
void sweep(Experiment& experiment, const Description& program, const std::vector<Axis>& axes,
           const std::vector<Layout>& layouts, int repeats);

}  // namespace frag::tune
