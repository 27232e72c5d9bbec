#include "runtime/schedule/rank.hpp"

namespace frag::rt {

Rank::Rank(const Program& running, const Context& facts, const Settings& chosen, Transport& transport)
    : program(running),
      context(facts),
      settings(chosen),
      plan(running, chosen.options),
      pool_([this](const Buffer& buffer) {
        endpoint_.change_debt({buffer.debtor_worker, buffer.debtor_account}, -static_cast<Int>(buffer.size));
      }),
      endpoint_(transport, facts, chosen),
      activities_(facts.workers) {
  for (int worker = 0; worker < context.workers; ++worker) workers_.emplace_back(*this, worker);
}

RankStats Rank::stats() {
  RankStats total{.peak_live_bytes = pool_.peak_live_bytes(),
                  .seconds = 1e-9 * static_cast<double>(elapsed()),
                  .peak_control_bytes = pool_.peak_record_bytes()};
  for (Worker& worker : workers_) {
    RankStats own = worker.stats();
    own.regions = worker.unfolder().regions_opened();
    own.offers = worker.unfolder().offers;
    own.table_entries = worker.unfolder().table_entries;
    own.members_tried = worker.unfolder().members_tried;
    if (&worker == &workers_.front()) own.traffic.messages += endpoint_.termination().wave_packets();
    for (const auto count :
         {&RankStats::fragments, &RankStats::stolen, &RankStats::regions, &RankStats::messages, &RankStats::bytes_sent,
          &RankStats::bytes_copied, &RankStats::bytes_sliced, &RankStats::values_stored, &RankStats::fragments_moved,
          &RankStats::calls_moved, &RankStats::columns_moved, &RankStats::iterations_replayed,
          &RankStats::iterations_undone, &RankStats::matches_tried, &RankStats::arcs, &RankStats::offers,
          &RankStats::table_entries, &RankStats::members_tried, &RankStats::deliveries}) {
      total.*count += own.*count;
    }
    for (const auto count : {&Traffic::messages, &Traffic::locks, &Traffic::looks, &Traffic::probes})
      total.traffic.*count = std::max(total.traffic.*count, own.traffic.*count);
    total.code_seconds += own.code_seconds;
  }
  return total;
}

}  // namespace frag::rt
