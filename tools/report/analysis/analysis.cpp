#include "tools/report/analysis/analysis.hpp"

#include <fmt/format.h>

#include "tools/words/words.hpp"

namespace frag::tools {
namespace {

std::vector<Notice> notices_for(const Trace& trace, const Analysis& analysis) {
  constexpr std::string_view kPartial =
      "The timeline and the critical path show what was recorded, and the totals cover the whole run.";
  const std::int64_t ranks_present = std::ssize(analysis.ranks);
  std::vector<Notice> notices;
  if (!trace.error.empty()) {
    const std::string error = trace.error.substr(0, trace.error.find_last_not_of('\n') + 1);
    notices.push_back({fmt::format("The run failed after {}.", words::duration(trace.seconds)), error});
  }
  if (ranks_present < trace.ranks) {
    notices.push_back({fmt::format("The trace holds only {} of {} ranks.", ranks_present, trace.ranks)});
  }
  if (!trace.range.empty()) {
    notices.push_back({fmt::format("Events were recorded only for {}. {}", trace.range, kPartial)});
  }
  if (trace.dropped_events > 0) {
    notices.push_back(
        {fmt::format("The size cap left out {}, from about {} on. {} Raise --trace-limit, or choose a "
                     "stretch with --trace-range.",
                     words::counted(trace.dropped_events, "event"), words::duration(trace.dropped_after), kPartial)});
  }
  const std::int64_t workers = std::int64_t{trace.ranks} * trace.workers;
  if (trace.cpus > 0 && workers > trace.cpus) {
    notices.push_back({fmt::format("{} workers shared {}, so the times include waiting for a CPU.", workers,
                                   words::counted(trace.cpus, "CPU"))});
  }
  if (analysis.tracing > analysis.time.total() / 10) {
    notices.push_back(
        {fmt::format("Tracing the fragments of recorded loops took {} of the time. It shows as the runtime's, but the "
                     "diagnoses leave it out.",
                     words::percent(analysis.tracing, analysis.time.total()))});
  }
  return notices;
}

}  // namespace

Analysis analyse(const Trace& trace) {
  Analysis analysis;
  for (const TracedThread& thread : trace.threads) {
    analysis.time += thread.time;
    analysis.ranks[thread.rank] += thread.time;
  }
  for (int id = 0; id < std::ssize(trace.statements); ++id) {
    const TracedStatement& statement = trace.statements[id];
    if (statement.kind == TracedStatement::Kind::gate || statement.count == 0) continue;
    analysis.fragments += statement.count;
    analysis.tracing = std::min(analysis.tracing + statement.tracing_seconds, analysis.time.runtime);
    analysis.by_time.push_back(id);
  }
  std::ranges::stable_sort(analysis.by_time, std::greater(), [&](int id) { return trace.statements[id].seconds; });
  for (const Traffic& traffic : trace.traffic) {
    analysis.messages += traffic.count;
    analysis.message_bytes += static_cast<double>(traffic.bytes);
  }
  analysis.path = find_critical_path(trace);
  analysis.notices = notices_for(trace, analysis);
  analysis.diagnoses = diagnose(trace, analysis);
  return analysis;
}

}  // namespace frag::tools
