// What a whole process does about crashes and signals while it runs a program.
#pragma once

#include "runtime/run/run.hpp"

namespace frag::rt {

/// run(), with these added:
///
/// - A crash names its fragment. SIGINT, SIGTERM and SIGHUP stop the run, and SIGUSR1 shows what it is doing.
/// - A run with checkpoints saves one and stops on SIGTERM and SIGUSR2.
/// - A run that has failed or is told to stop does not wait long for a fragment, or for a rank that is gone.
/// - However it ends, buffered output is written, the trace is kept, and unfinished files are removed.
/// - With several ranks, standard output leaves a line at a time, so that their lines do not mix.
Outcome run_with_signals(const Program& program, const Context& context, const Settings& settings,
                         Transport& transport);

/// Until a run begins. By default SIGUSR1 would end the process.
void ignore_status_requests();
/// From now on, SIGUSR2 makes the run save and stop as soon as it can.
void note_requests_to_save();

/// If a signal has stopped the run, ends the process by it, so that a shell's loop stops too.
void end_if_interrupted();

}  // namespace frag::rt
