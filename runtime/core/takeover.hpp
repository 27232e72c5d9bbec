// A fragment that takes an input over waits until it is the last holder of that buffer. Only global idleness allows
// a statement to copy instead, so whether it does never depends on timing.
#pragma once

#include "runtime/core/worker.hpp"

namespace frag::rt {

bool is_sole_holder(const NodeState& fragment);

/// Moves to the ready stack those of the newest `count` deferred fragments that no longer need to wait.
void recall_deferred(Worker& worker, std::size_t count);

/// Makes one deferred fragment ready by copying, if some statement's allowance lasts.
void copy_for_one_deferred(Worker& worker);

/// Lets each statement with a deferred fragment copy twice as often as it was last allowed to.
void allow_copies(Worker& worker);

/// Gives `value` a buffer of its own, if it shares one.
void unshare(Worker& worker, Value& value);

}  // namespace frag::rt
