// What a run counts.
#pragma once

#include <cstdint>

namespace frag::rt {

/// What a worker does that must not grow with the number of workers.
struct Traffic {
  std::uint64_t messages = 0;  ///< Of any kind, that it has sent, passed on or read; with its rank's waves.
  std::uint64_t locks = 0;     ///< Times that its thread has locked another worker.
  std::uint64_t looks = 0;     ///< Of its idle thread, for work to steal;
  std::uint64_t probes = 0;    ///< and the workers that those have looked at.
};

/// Each worker keeps its share in one of these too.
struct RankStats {
  std::uint64_t fragments = 0;      ///< Computation fragments run.
  std::uint64_t stolen = 0;         ///< Of those, how many ran on another worker than their home.
  std::uint64_t regions = 0;        ///< Regions opened.
  std::uint64_t messages = 0;       ///< Sent to other ranks for values; those for termination are not counted.
  std::uint64_t bytes_sent = 0;     ///< In those messages.
  std::uint64_t bytes_copied = 0;   ///< Of inputs taken over while another reader still needed them.
  std::uint64_t bytes_sliced = 0;   ///< Cut out of blocks for slices at their producers.
  std::uint64_t values_stored = 0;  ///< Put on the general path.
  std::uint64_t peak_live_bytes = 0;
  double seconds = 0;                     ///< From the start of the run to its end, without the process's start-up.
  double code_seconds = 0;                ///< In the user's code, summed over the workers.
  std::uint64_t fragments_moved = 0;      ///< Run here for another rank, on their own.
  std::uint64_t calls_moved = 0;          ///< Run here for another worker, with all that is inside them.
  std::uint64_t columns_moved = 0;        ///< Taken on from another worker, for the rest of a loop.
  std::uint64_t iterations_replayed = 0;  ///< Of recorded loops, at their anchors.
  std::uint64_t iterations_undone = 0;    ///< Likewise, in replays that have run past the end of a `while`.
  std::uint64_t matches_tried = 0;        ///< Messages and requests that instances have compared with another.
  std::uint64_t arcs = 0;                 ///< Inputs of fragments, sampled as `code_seconds` is.
  std::uint64_t offers = 0;               ///< See `Context::offers`.
  std::uint64_t table_entries = 0;        ///< Of those.
  std::uint64_t members_tried = 0;        ///< Likewise.
  std::uint64_t deliveries = 0;           ///< Messages read that carry a value to its readers, or concern a stored one.
  std::uint64_t peak_control_bytes = 0;   ///< See `BufferPool::peak_record_bytes`.
  Traffic traffic;                        ///< Of a rank: the most of any of its workers.
};

}  // namespace frag::rt
