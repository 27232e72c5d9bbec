#pragma once

#include <string>

#include "tools/report/analysis/critical_path.hpp"

namespace frag::tools {

/// The events as the page takes them: base 64 of zigzag varints, about 12 characters a fragment. Times are nanoseconds,
/// and a start is the difference from the one before. web/trace/events.js reads, with each list after its length:
///
///     for each thread:  fragments and waits: start, duration, statement or -1 for a wait, [index names, indices...]
///                       communications:      start, duration
///     critical path:    thread, position among its fragments and waits
///     messages:         start, duration, sending thread, receiving thread, bytes
///     memory:           rank, start, bytes
std::string packed_events(const Trace& trace, const CriticalPath& path);

}  // namespace frag::tools
