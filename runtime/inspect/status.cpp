#include "runtime/inspect/status.hpp"

#include <fmt/format.h>

#include "runtime/inspect/waits.hpp"
#include "runtime/output/sequencer.hpp"
#include "runtime/regions/walk.hpp"

namespace frag::rt {
namespace {

/// ", step = 7 of 0..19, k = 112": the oldest unfinished iterations of the first loops that this worker walks whole.
std::string position_text(const Unfolder& unfolder) {
  constexpr int kMostLoops = 2;
  constexpr int kMostVisits = 1000;
  std::string text;
  int loops = 0;
  int visits = 0;
  const Region* inside = nullptr;
  walk_unfinished(*unfolder.root(), [&](NodeState& node, bool unopened) {
    if (++visits > kMostVisits || unopened) return Visit::stop;
    if (!has_inside(node)) return Visit::skip;
    if (!node.plan->is_loop()) return Visit::descend;
    if (node.plan->spread != Spread::none) return Visit::skip;
    const auto& loop = static_cast<const Loop&>(node);
    const Region* around = loop.region;
    while (around != nullptr && around != inside) around = around->up();
    if (around != inside) return Visit::stop;
    text += fmt::format(", {} = {}", unfolder.program.variables[loop.plan->body_plan->first_variable],
                        loop.counter_at(loop.oldest));
    if (loop.plan->kind == NodeKind::for_loop)
      text += fmt::format(" of {}..{}", loop.counters.first, loop.counters.last);
    inside = loop.oldest < loop.cursor ? loop.at(loop.oldest) : nullptr;
    return ++loops == kMostLoops || inside == nullptr ? Visit::stop : Visit::descend;
  });
  return text;
}

/// Calls `action` if the worker's regions can be kept still, without waiting for the interrupted thread.
template <class Action>
void if_at_rest(Worker& worker, const Action& action) {
  constexpr int kTries = 10'000;
  if (worker.rank().context.workers == 1) {
    if (activity.fragment != nullptr) action();
    return;
  }
  for (int tries = 0; tries < kTries; ++tries, relax()) {
    if (const std::unique_lock lock(worker.lock(), std::try_to_lock); lock) return action();
  }
}

void restore_frames(const Activity& thread) {
  if (const FrameKeeper* const frames = thread.frames) frames->restore(thread.fragment);
}

void add_running(Text& text, const Worker& worker) {
  Rank& rank = worker.rank();
  for (const Activity* const thread : rank.activities()) {
    const NodeState* const fragment =
        thread != nullptr && thread->worker == &worker ? thread->fragment.load() : nullptr;
    if (fragment == nullptr) continue;
    restore_frames(*thread);
    add_note(text, *fragment);
    add(text, "rank {} is running ", rank.endpoint().rank);
    add_node(text, rank.program, *fragment);
    text.push_back('\n');
  }
}

void add_waiting(Text& text, const Unfolder& unfolder) {
  Int count = 0;
  const auto visit = [&](NodeState& node, bool /*unopened*/) {
    if (node.phase != Phase::waiting) return Visit::descend;
    if (node.plan->is_call() || node.plan->is_member() || count++ > 0) return Visit::skip;
    add_note(text, node);
    add(text, "on rank {}, ", unfolder.id / unfolder.workers);
    add_node(text, unfolder.program, node);
    try {
      const Lack lack = first_lack(unfolder, node).value();
      add(text, " waits for `");
      add_element(text, unfolder, unfolder.program, node, lack.access, lack.member);
      text.push_back('`');
    } catch (const std::exception&) {
      add(text, " has an index with no value");
    }
    return Visit::skip;
  };
  if (unfolder.root() != nullptr) walk_unfinished(*unfolder.root(), std::cref(visit));
  if (count > 1) add(text, ", and {} more {} waiting", count - 1, count == 2 ? "is" : "are");
  if (count > 0) text.push_back('\n');
}

class Status final : public Service {
 public:
  static constexpr ServiceId kIds[] = {ServiceId::status};

  explicit Status(Worker& worker)
      : worker_(worker),
        settings_(worker.rank().settings),
        next_progress_(worker.id() == 0 && settings_.hooks.show_progress ? settings_.tuning.before_progress
                                                                         : INT64_MAX) {}

  void tick(Int /*work*/) override {
    stop_if_asked();
    if (is_owed) show(/*may_allocate=*/true);
    if (next_progress_ != INT64_MAX) show_progress();
  }

  void while_idle(Int /*nanoseconds*/) override { stop_if_asked(); }

  void show(bool may_allocate) {
    if (!is_owed.exchange(false) || worker_.is_stopping()) return;
    Unfolder& unfolder = worker_.unfolder();
    const Endpoint& endpoint = worker_.rank().endpoint();
    Text text;
    add_running(text, worker_);
    add_waiting(text, unfolder);
    std::vector<InstanceWait> instances;
    for (const Service* const service : worker_.services().all()) {
      if (may_allocate && unfolder.queues().ready.empty()) service->describe(instances);
    }
    if (!instances.empty())
      add(text, "{}: note: on rank {}, {}\n", instances[0].place, endpoint.rank, instances[0].text);
    if (text.size() == 0) {
      add(text, "note: on rank {}, worker {} {}\n", endpoint.rank, worker_.id() - endpoint.first_worker,
          unfolder.open_regions() > 0 ? "is between fragments, and waits for nothing" : "has finished its share");
    }
    settings_.hooks.watcher->show_status({text.data(), text.size()});
  }

  std::atomic<bool> is_owed{false};  ///< Any thread may set it.

 private:
  void stop_if_asked() const {
    const Hooks& hooks = settings_.hooks;
    if ((hooks.watcher != nullptr && hooks.watcher->interrupted) || (hooks.wants_to_stop && hooks.wants_to_stop()))
      throw RunError(kInterruption);
  }

  void show_progress() {
    Rank& rank = worker_.rank();
    const Int elapsed = rank.elapsed();
    if (elapsed < next_progress_ || worker_.unfolder().root() == nullptr) return;
    next_progress_ = elapsed + settings_.tuning.progress_period;
    settings_.hooks.show_progress(
        fmt::format("{} s{}, {:.1f} MB live{}", elapsed / kSecond, position_text(worker_.unfolder()),
                    static_cast<double>(rank.pool().live_bytes()) / 1e6, rank.context.ranks > 1 ? " on rank 0" : ""));
  }

  Worker& worker_;
  const Settings& settings_;
  Int next_progress_;  ///< From the run's start.
};

}  // namespace

RankStatus::RankStatus(Rank& rank)
    : number(rank.endpoint().rank), ranks(rank.endpoint().ranks), ending(rank.endpoint().ending), rank_(rank) {
  const Hooks& hooks = rank.settings.hooks;
  for (Worker& worker : rank.workers()) {
    if (hooks.watcher != nullptr || hooks.wants_to_stop || hooks.show_progress) worker.services().add<Status>(worker);
  }
  if (hooks.watcher != nullptr) hooks.watcher->watch(this);
}

RankStatus::~RankStatus() {
  if (Watcher* const watcher = rank_.settings.hooks.watcher) watcher->watch(nullptr);
}

void RankStatus::ask() {
  for (Worker& worker : rank_.workers()) worker.services().find<Status>()->is_owed = true;
}

bool RankStatus::give() {
  bool is_complete = true;
  for (Worker& worker : rank_.workers()) {
    Status& status = *worker.services().find<Status>();
    if (status.is_owed) if_at_rest(worker, [&] { status.show(/*may_allocate=*/false); });
    is_complete &= !status.is_owed;
  }
  return is_complete;
}

void RankStatus::add_running_notes(Text& text) {
  for (Worker& worker : rank_.workers()) if_at_rest(worker, [&] { add_running(text, worker); });
}

void RankStatus::write_due_lines() {
  if (ranks > 1) return;
  Path end = end_of_program();
  for (Worker& worker : rank_.workers()) {
    Path frontier;
    if_at_rest(worker, [&] {
      Unfolder& unfolder = worker.unfolder();
      if (unfolder.root() != nullptr && unfolder.write_log().logs().empty())
        frontier = frontier_of(*unfolder.root(), {}, kDeepestFrontier);
    });
    end = std::min(end, frontier);
  }
  Worker& first = rank_.workers().front();
  if_at_rest(first, [&] { sequencer_of(first).write_lines_up_to(end); });
}

bool blame_running(Text& text, std::string_view cause) {
  const NodeState* const fragment = activity.fragment;
  restore_frames(activity);
  if (fragment != nullptr) add_blame(text, served_worker().rank().program, *fragment, cause);
  return fragment != nullptr;
}

}  // namespace frag::rt
