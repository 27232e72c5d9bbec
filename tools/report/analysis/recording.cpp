#include "tools/report/analysis/recording.hpp"

#include <fmt/format.h>

#include "tools/report/analysis/cuts.hpp"
#include "tools/words/words.hpp"

namespace frag::tools {
namespace {

constexpr double kAllCaches = 8;       // Times a core's own: that and its part of a shared one, as a rule.
constexpr double kStreaming = 1e9;     // Bytes a second. A slower worker does not wait for memory.
constexpr double kBlocksOfAFront = 8;  // That should fit the caches.

bool was_replayed(const TimeLoop& loop) { return 2 * loop.replayed >= loop.fragments; }

double cache_bytes_of(const Trace& trace) { return kAllCaches * static_cast<double>(trace.cache_bytes); }

/// Whether a wavefront would save trips to memory.
bool outgrows_cache(const Trace& trace, const TimeLoop& loop) {
  const double seconds = loop.step_seconds / static_cast<double>(trace.threads.size());
  return loop.is_local && loop.has_fixed_width && trace.cache_bytes > 0 && loop.live_bytes > cache_bytes_of(trace) &&
         loop.live_bytes >= kStreaming * seconds;
}

std::string cache_text(const Trace& trace, const TimeLoop& loop) {
  std::string text = fmt::format("A worker has {} of data, and a core's own cache holds {}. ",
                                 words::bytes(loop.live_bytes), words::bytes(static_cast<double>(trace.cache_bytes)));
  const double block = loop.live_bytes * static_cast<double>(trace.threads.size()) / static_cast<double>(loop.width);
  if (kBlocksOfAFront * block <= cache_bytes_of(trace)) return text;
  return text + fmt::format("Blocks of {} are too large for several steps to share the cache, so also {}. ",
                            words::bytes(block), cut_advice(trace, loop.heaviest, Wanted::more_fragments));
}

}  // namespace

bool could_run_ahead(const TimeLoop& loop) {
  const std::optional<TracedLoop::Test>& test = loop.loop->test;
  return test && !test->has_run_ahead && !loop.needs_tested_value && was_replayed(loop);
}

std::optional<Diagnosis> advise_running_ahead(const Trace& trace, const TimeLoop& loop, double cost,
                                              const std::string& share) {
  const bool streams = outgrows_cache(trace, loop);
  if (cost == 0 && !streams) return std::nullopt;
  const std::string& counter = loop.loop->counter;
  const std::string fault =
      cost > 0 ? fmt::format("Workers wait {} of the time for the test of the loop over {}", share, counter)
               : fmt::format("Each step of the loop over {} goes through memory", counter);
  return Diagnosis{
      Diagnosis::Kind::run_ahead,
      cost,
      fault + ": let it run ahead",
      fmt::format("Add `@ {{ run_ahead; }}` after the closing brace of this `while`. Now none of its {:.0f} "
                  "iterations can begin until the one before has been tested. {}The results stay the "
                  "same, but your functions may be given the values of a few more iterations.",
                  loop.iterations, streams ? cache_text(trace, loop) : ""),
      {loop.loop->statement}};
}

std::optional<Diagnosis> advise_recording(const Trace& trace, const TimeLoop& loop, bool has_overhead) {
  const bool streams = outgrows_cache(trace, loop);
  if (was_replayed(loop) || (!has_overhead && !streams)) return std::nullopt;
  const std::string gain =
      has_overhead ? "The runtime needs much less time for a fragment of a recorded loop. "
                   : "Only a recorded loop keeps a block in the cache for several steps. " + cache_text(trace, loop);
  if (!loop.loop->is_recordable) {
    return Diagnosis{Diagnosis::Kind::unrecorded,
                     0,
                     fmt::format("The loop over {} is not recorded", loop.loop->counter),
                     gain + "mdl-fragc --explain names the statement that is in the way.",
                     {loop.loop->statement}};
  }
  return Diagnosis{Diagnosis::Kind::unrecorded,
                   0,
                   fmt::format("Only {} of the loop over {} was replayed",
                               words::percent(loop.replayed, loop.fragments), loop.loop->counter),
                   gain +
                       "mdl-fragc --explain lists this loop as recorded. But a run replays nothing under "
                       "--no-recording, --memory or --general-path, or with priorities, and little if output comes "
                       "every few steps, the graph takes long to repeat, or the load is uneven.",
                   {loop.loop->statement}};
}

Diagnosis blame_guesses(const Trace& trace, double cost, const std::string& share) {
  Diagnosis diagnosis{Diagnosis::Kind::wrong_guesses, cost, fmt::format("Undone iterations take {} of the time", share),
                      "A loop has run ahead of a test that then failed, and had to go back. If the run is no slower "
                      "without its `run_ahead`, remove that."};
  for (const TracedLoop& loop : trace.loops) {
    const auto was_undone = [&](int id) { return trace.statements[id].undone_twin >= 0; };
    if (loop.test && loop.test->has_run_ahead && std::ranges::any_of(loop.inside, was_undone))
      diagnosis.statements.push_back(loop.statement);
  }
  return diagnosis;
}

}  // namespace frag::tools
