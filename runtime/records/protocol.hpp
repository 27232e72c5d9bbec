// What the team of a time loop tell each other. `loop` names one activation of it, and `round` counts the decisions
// about that so far.
#pragma once

#include "runtime/messages/protocol.hpp"

namespace frag::rt {

/// What the team does at a loop's horizon.
enum class Next : std::uint8_t {
  wait,     ///< For the anchor's decision.
  observe,  ///< Opens the iterations of one period, makes a record of them, and then gathers.
  gather,   ///< Brings the values that a replay starts from to their readers, and votes.
};

/// From the anchor. The iterations between `replay_end` and `horizon` are ordinary ones.
struct Decision {
  Int loop;
  Int replay_end;  ///< A position; or 0, for no replay now.
  Word<bool> runs_ahead;
  Int horizon;
  Word<Next> next;
  Word<int> period;  ///< For observing.
  Int record;        ///< Of the replay, and for gathering.
};

/// Up the team's tree: all below are ready for a replay. The rest is about their last one.
struct Vote {
  Int loop, round;
  Int work, most_work;      ///< In nanoseconds: of all, and of the busiest.
  Int most_bytes;           ///< That a worker has given to others in one iteration.
  Word<bool> is_overdrawn;  ///< What it has given to ordinary readers exceeds a credit.
};
/// Straight to the anchor: the sender cannot make this record, or use it.
struct Veto {
  Int loop, round;
  Word<bool> is_outdated;  ///< It was made for other lists or sizes.
};

// See builder.hpp. The indices are the words.
struct Questions {
  Int loop, round;
};
struct Answers {
  Int loop, round;
};

/// The next values of some of the sender's taps: see parcel.hpp. `replay` rises with each replay of the loop.
struct Transfer {
  Int loop, replay;
};
/// Likewise, for a slice that could not be cut. The value says why.
struct FailedTransfer {
  Transfer transfer;
};

using RecordMessages =
    Protocol<ServiceId::records, 0, Transfer, FailedTransfer, Decision, Vote, Veto, Questions, Answers>;

}  // namespace frag::rt
