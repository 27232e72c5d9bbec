#include "runtime/core/watching.hpp"

#include <fmt/core.h>

#include "runtime/core/blame.hpp"
#include "runtime/core/rank.hpp"
#include "runtime/core/walk.hpp"

namespace frag::rt {
namespace {

using namespace std::chrono_literals;

/// ", step = 7 of 0..19, k = 112": the oldest unfinished iterations of the first loops that this worker walks whole.
std::string position_text(const Worker& worker) {
  constexpr int kMostLoops = 2;
  constexpr int kMostVisits = 1000;
  std::string text;
  int loops = 0;
  int visits = 0;
  const Region* inside = nullptr;
  walk_unfinished(*worker.root, [&](NodeState& node, bool unopened) {
    if (++visits > kMostVisits || unopened) return Visit::stop;
    if (node.phase != Phase::active || node.plan->is_fragment()) return Visit::skip;
    if (!node.plan->is_loop()) return Visit::descend;
    if (node.plan->spread != Spread::none) return Visit::skip;
    const auto& loop = static_cast<const Loop&>(node);
    const Region* around = loop.region;
    while (around != nullptr && around != inside) around = around->up();
    if (around != inside) return Visit::stop;
    text += fmt::format(", {} = {}", worker.program.variables[loop.plan->body_plan->first_variable],
                        loop.counter_at(loop.oldest));
    if (loop.plan->kind == NodeKind::for_loop)
      text += fmt::format(" of {}..{}", loop.counters.first, loop.counters.last);
    inside = loop.oldest < loop.cursor ? loop.at(loop.oldest) : nullptr;
    return ++loops == kMostLoops || inside == nullptr ? Visit::stop : Visit::descend;
  });
  return text;
}

}  // namespace

void attend_to_watcher(Worker& worker) {
  Rank& rank = worker.rank;
  const Settings& settings = rank.settings;
  if (settings.interrupted != nullptr && *settings.interrupted) throw RunError("error: the run was interrupted\n");
  if (worker.id != 0 || !settings.show_progress || worker.root == nullptr) return;
  const auto elapsed = std::chrono::steady_clock::now() - rank.started;
  if (elapsed < worker.progress_shown + (worker.progress_shown == 0s ? settings.quiet_time : 250ms)) return;
  worker.progress_shown = elapsed;
  settings.show_progress(fmt::format("{} s{}, {:.1f} MB live{}", elapsed / 1s, position_text(worker),
                                     static_cast<double>(rank.pool.live_bytes()) / 1e6,
                                     worker.ranks > 1 ? " on rank 0" : ""));
}

}  // namespace frag::rt
