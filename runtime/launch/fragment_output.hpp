// Keeps what code fragments write to standard output from being lost or torn.
#pragma once

#include "runtime/run.hpp"

namespace frag::rt {

/// run(), for a whole process. With several ranks, standard output leaves a line at a time, so that their lines do not
/// mix. What is buffered is written when the run ends, before a launcher can stop the process, and when it crashes.
Outcome run_keeping_output(const Program& program, const Context& context, const Settings& settings,
                           Transport& transport);

}  // namespace frag::rt
