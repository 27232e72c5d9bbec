#pragma once

#include "tools/tune/experiment.hpp"

namespace frag::tune {

/// Looks for the fastest layout and values of the tunables that `program` does not show as given.
void search(Experiment& experiment, const Description& program, const std::vector<Layout>& layouts, int repeats);

}  // namespace frag::tune
