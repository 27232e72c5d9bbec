// Keeps what code fragments write to standard output, and the trace, from being lost.
#pragma once

#include "runtime/run.hpp"

namespace frag::rt {

/// run(), for a whole process. With several ranks, standard output leaves a line at a time, so that their lines do not
/// mix. What is buffered is written when the run ends, before a launcher can stop the process, and when it crashes.
Outcome run_keeping_output(const Program& program, const Context& context, const Settings& settings,
                           Transport& transport);

/// If a signal has stopped the run, ends the process by it, so that a shell's loop stops too.
void end_if_interrupted();

}  // namespace frag::rt
