// The runtime's tuning constants. None changes a result, so a test may lower any of them to reach a rare path.
#pragma once

#include <frag/detail/value.hpp>

namespace frag::rt {

// Times are in nanoseconds.
inline constexpr Int kMicrosecond = 1000;
inline constexpr Int kMillisecond = 1000 * kMicrosecond;
inline constexpr Int kSecond = 1000 * kMillisecond;

/// The same on all ranks.
struct Tuning {
  // Running ahead: see limits/limits.hpp.
  Int outer_window = 16;             ///< Windows multiply when loops nest,
  Int inner_window = 1024;           ///< so only an innermost loop gets a wide one.
  Int credit_bytes = Int{32} << 20;  ///< What a statement may have waiting for readers, on one rank, at first.
  Int least_credit = Int{1} << 20;   ///< Of a worker or an instance: some times what a reader leaves unreported.
  Int unreported_debt = Int{256} << 10;
  Int credit_turns = 4;         ///< Extensions of a credit before a take-over may copy.
  Int series_under_way = 4096;  ///< Values that have left a gate, and are not yet read.
  Int most_opened_in_vain = 1 << 16;
  Int call_window = 8192;
  Int longest_lag = 100 * kMicrosecond;  ///< Of the output of a paced loop, in work.
  Int agenda_regions = 4096;             ///< Past so many open ones, a ready fragment goes before what is folded,
  Int agenda_fragments = 1024;           ///< unless fewer are ready and that is more urgent.
  Int first_audit = kSecond;
  Int audit_period = 1500 * kMillisecond;  ///< At least.
  Int bytes_of_spares = Int{4} << 20;      ///< Of a worker.

  // Recorded loops.
  Int fewest_recorded = 8;              ///< Iterations for which a record pays,
  Int fewest_flat_recorded = 512;       ///< and likewise if they have no loop or call.
  Int most_recorded_regions = 1 << 20;  ///< Of a worker in one iteration. Each takes about a kilobyte for good.
  int deepest_band = 32;

  // A worker's steps.
  Int tick_period = 4 * kMicrosecond;         ///< Of work between two exchanges of packets.
  Int tick_period_alone = 20 * kMicrosecond;  ///< Likewise, with no other rank to answer.
  Int attention_period = 100 * kMicrosecond;  ///< Of work between two looks at the output, or at the time.
  Int step_cost = 30;                         ///< Of the runtime's own part in a fragment, or of opening a region.
  Int untimed_cost = kMillisecond;
  Int long_fragment = 100 * kMicrosecond;  ///< Longer than it may take to find that a transfer has stalled.
  Int worth_stealing = kMicrosecond;  ///< A shorter fragment costs less than moving its worker's state to another core.

  // Messages.
  Int full_packet_bytes = 3500;     ///< So that most packets stay under MPI's eager limit of 4 KiB.
  Int packets_at_once = 16;         ///< A flood of packets must not keep a worker from their readers.
  int tree_radix = 8;               ///< At least 2.
  Int unbundled_at_a_gate = 16384;  ///< The values of one step wait only briefly, so packing them would be in vain.
  Int progress_thread_pause = 50 * kMicrosecond;
  Int workers_for_proxies = 8;  ///< With so many in a rank, each holds a loop's constant by a proxy of its own.

  // How long a thread has been idle before it...
  Int before_stealing = 10 * kMicrosecond;    ///< looks at other workers, which costs each a cache miss;
  Int before_asking = 50 * kMicrosecond;      ///< asks other ranks for work;
  Int before_reporting = 100 * kMicrosecond;  ///< takes part in a wave, unless it has finished;
  Int before_sleeping = kMillisecond;         ///< sleeps, which costs 50 us or more to undo;
  Int before_sleeping_if_crowded = 200 * kMicrosecond;
  Int before_sleeping_in_transfer = 100 * kMillisecond;  ///< A large message moves only while both ends poll.
  Int before_adopting = kSecond;     ///< Since it started: takes a worker with instances whose own thread has not come.
  Int longest_sleep = kMillisecond;  ///< Packets, freed buffers and work to steal wake nobody.
  Int longest_between_looks = 250 * kMicrosecond;

  // Work moves to another rank only if it takes several times as long as its travel.
  Int least_moved_cost = 50 * kMicrosecond;
  Int cost_of_a_byte = 4;
  Int least_lent_member = 200 * kMicrosecond;  ///< Of an ensemble.
  Int least_backlog = 4;                       ///< Fewer fragments are the usual scatter of a balanced step.
  Int enough_backlog = 16;
  Int backlog_ticks = 128;                     ///< For which a backlog is gathered.
  Int comparison_period = 500 * kMicrosecond;  ///< Of priorities.

  // Columns. A worker runs up to a window of steps ahead, so a survey of fewer would give a skewed picture.
  Int shortest_survey = 10 * kMillisecond;
  Int longest_survey = 250 * kMillisecond;
  int loops_of_a_survey = 16;
  int uneven_surveys = 3;     ///< One or two may be another process's doing.
  int alert_surveys = 16;     ///< After a move. The load may go on drifting, so each of these may lead to another.
  double uneven_load = 1.15;  ///< The largest over the mean.
  double least_gain = 1.1;
  Int buckets_of_a_worker = 256;

  // Checkpoints.
  Int checkpoint_period = 60 * kSecond;  ///< At least, unless the user gives one,
  Int saves_in_a_period = 64;            ///< and at least the time of so many saves.
  /// An iteration that lasts for a whole period is also cut in the loops inside it, within these bounds.
  Int shortest_cut_inside = 100 * kMillisecond;
  Int always_cut_inside = 2 * kSecond;
  Int longest_before_halt = kSecond;  ///< Of a replay, which a signal to stop must wait for.

  // Output.
  Int before_overtaking = kSecond;  ///< See output/sequencer.hpp.
  Int patience_of_refusal = kSecond;
  Int heartbeat_period = kSecond;
  Int before_progress = 2 * kSecond;
  Int progress_period = 250 * kMillisecond;
};

}  // namespace frag::rt
