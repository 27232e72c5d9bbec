// What a run does for whoever is watching it: it shows how far it is, and stops when told to.
#pragma once

#include "runtime/core/worker.hpp"

namespace frag::rt {

/// For the ticks of a worker that `is_watched`. Throws if the run has been interrupted.
void attend_to_watcher(Worker& worker);

}  // namespace frag::rt
