// Puts a run together from the scheduler and its services.
#include "runtime/run/run.hpp"

#include <cstring>

#include "runtime/balance/migration.hpp"
#include "runtime/checkpoints/saving.hpp"
#include "runtime/inspect/census.hpp"
#include "runtime/inspect/stall.hpp"
#include "runtime/inspect/status.hpp"
#include "runtime/memory/shortage.hpp"
#include "runtime/output/agreement.hpp"
#include "runtime/output/sequencer.hpp"
#include "runtime/records/time_loops.hpp"
#include "runtime/schedule/threads.hpp"
#include "runtime/shared/remote_steps.hpp"
#include "runtime/transport/exchange.hpp"

namespace frag::rt {
namespace {

/// Runs `action`, and makes what it throws the rank's `error`, unless it has one.
template <class Action>
void recording_errors(std::string& error, const Action& action) {
  try {
    action();
  } catch (const std::exception& thrown) {
    if (error.empty()) error = diagnostic_of(thrown);
  }
}

/// For all ranks together, after a run that has not succeeded. If it `has_stalled`, all that could run has.
void write_last_lines(Rank& rank, const Fault& fault, bool has_stalled, std::string& error) {
  Path end = fault.path;
  for (Worker& worker : rank.workers()) {
    recording_errors(error, [&] {
      Region* const root = worker.unfolder().root();
      if (root == nullptr) return end.clear();
      end = std::min(end, has_stalled ? gap_in_effects(*root) : frontier_of(*root, {}, kDeepestFrontier));
    });
  }
  end = least_path(rank.endpoint().transport(), end);
  recording_errors(error, [&] { sequencer_of(rank.workers().front()).write_lines_up_to(end); });
}

}  // namespace

Outcome run(const Program& program, const Context& context, const Settings& settings, Transport& transport) {
  keep_reserve();
  Rank rank(program, context, settings, transport);
  const Heap heap(rank.pool(), settings.placement.numa_node(0), rank.endpoint().workers);
  Drafts drafts;
  SharedVariables variables(rank.endpoint());
  for (Worker& worker : rank.workers()) {
    Services& services = worker.services();
    services.add<Sequencer>(worker, drafts);
    services.add<RemoteSteps>(worker, variables);
    add_balancing(worker);
    if (TimeLoops::is_of_use(worker.unfolder())) services.add<TimeLoops>(worker);
  }
  std::optional<checkpoints::Saver> saver;
  if (settings.options.checkpoints != nullptr) saver.emplace(rank, *settings.options.checkpoints, variables);
  std::optional<RankStatus> status(rank);
  const std::optional<std::string> stall = run_threads(rank, [&](Rank& stalled) {
    return saver && saver->is_halting() ? saver->resolve_halt() : resolve_stall(stalled);
  });
  status.reset();

  const RankStats stats = rank.stats();
  const Ending& ending = rank.endpoint().ending;
  std::string error = ending.error();
  if (!error.empty() && has_had_shortage()) recording_errors(error, [&] { error = explain_shortage(rank, error); });
  Outcome outcome{first_text(transport, error.empty() ? ending.first_fault() : error), stats};
  for (const std::string& bytes :
       transport.gather({reinterpret_cast<const char*>(&stats), sizeof stats}, Gathering::to_first))
    std::memcpy(&outcome.ranks.emplace_back(), bytes.data(), sizeof stats);
  if (saver && saver->has_stopped()) {
    outcome.error = stall.value_or("");
    if (outcome.error.empty()) outcome.stop = saver->position();
    return outcome;
  }
  if (outcome.error.empty() && !stall) {
    if (saver) saver->save_end();
    return outcome;
  }

  Fault fault = first_fault(rank);
  if (fault.exists()) outcome.error = fault.message;
  if (outcome.error.empty()) outcome.error = stall.value_or("");
  // A second write may be the cause of anything.
  if (const Fault second_write = find_second_write(rank); second_write.exists()) {
    outcome.error = second_write.message;
    fault.take_in(second_write);
  }
  write_last_lines(rank, fault, stall.has_value(), error);
  return outcome;
}

}  // namespace frag::rt
