// Puts a parcel that cannot go on at once into a letter, which its writer's credit pays for.
#pragma once

#include <memory>

#include "runtime/core/worker.hpp"

namespace frag::rt {

/// Posting it charges the credit.
LetterPtr letter_for(Heading heading, std::span<const Int> path, const Parcel& parcel);

/// A letter that goes on with `route` on this worker; in a loop, at each of `positions`.
LetterPtr waiting_letter(Worker& worker, int route, Range positions, const Parcel& parcel);

/// Has the other workers of `team` repeat a step at `node`, unless they have the value already.
void forward(Worker& worker, const NodeState& node, Team team, Errand errand, int target, Range range,
             const Parcel& parcel);

std::shared_ptr<Subscription> subscription_to(const Loop& loop, int route, Range counters, const Parcel& parcel);

/// Ends a letter, and repays its charge.
void discard(Worker& worker, LetterPtr letter);

}  // namespace frag::rt
