#include "runtime/schedule/idleness.hpp"

#include <algorithm>

#include "runtime/transport/exchange.hpp"

namespace frag::rt {
namespace {

using Group = std::vector<Worker*>;

/// The worker and its leaves.
Group group_of(Rank& rank, const Tree& tree, int inner) {
  Group group{&rank.workers()[inner]};
  for (int number = 0; number < tree.children(inner); ++number) {
    if (const int child = tree.child(inner, number); tree.children(child) == 0) group.push_back(&rank.workers()[child]);
  }
  return group;
}

Group all_of(Rank& rank) {
  Group all;
  for (Worker& worker : rank.workers()) all.push_back(&worker);
  return all;
}

std::vector<std::unique_lock<SpinLock>> lock_all(const Group& group, Traffic& traffic) {
  std::vector<std::unique_lock<SpinLock>> locks;
  for (Worker* const worker : group) locks.emplace_back(worker->lock());
  traffic.locks += group.size() - 1;
  return locks;
}

Report report_of(Worker& worker) {
  Unfolder& unfolder = worker.unfolder();
  return {.steps = worker.steps(),
          .open_regions =
              unfolder.open_regions() + std::ranges::count_if(worker.services().all(), &Service::has_loose_ends),
          .holding = unfolder.limits().credit.is_holding() ? 1 : 0,
          .retaining = unfolder.store().is_retaining() ? 1 : 0};
}

/// Has its thread look for work again.
void rouse(Worker& worker) {
  worker.signs().is_idle.store(false, std::memory_order_relaxed);
  worker.mailbox().inbox().wake();
}

bool is_busy(Worker& worker) {
  if (worker.has_work()) return true;
  for (Service* const service : worker.services().all()) service->settle();
  worker.mailbox().debts().report_changes();
  return worker.has_work() || worker.mailbox().has_outgoing() || worker.mailbox().endpoint().has_notices();
}

}  // namespace

Idleness::Idleness(Rank& rank, StallResolver resolve_stall)
    : rank_(rank),
      resolve_stall_(std::move(resolve_stall)),
      tree_{0, rank.endpoint().workers, 0, rank.settings.tuning.tree_radix},
      subtrees_(tree_.size) {}

bool Idleness::seems_idle(int inner) const {
  const auto is_idle = [&](int worker) {
    return rank_.workers()[worker].signs().is_idle.load(std::memory_order_relaxed);
  };
  for (int number = 0; number < tree_.children(inner); ++number) {
    const int child = tree_.child(inner, number);
    if (tree_.children(child) == 0 && !is_idle(child)) return false;
  }
  return is_idle(inner);
}

/// If all are idle, it passes their report on while they are still locked. Once the rank is stopping, the other threads
/// take no part, and only a fragment that still runs counts as work.
void Idleness::gather(int inner, Traffic& traffic, const std::function<void(const Report&)>& pass_on) {
  const Ending& ending = rank_.endpoint().ending;
  const bool has_failed = ending.is_stopping();
  if (has_failed && inner != 0) return;
  Report report{.failed = has_failed ? 1 : 0};
  for (int number = 0; number < tree_.children(inner) && !has_failed; ++number) {
    const int child = tree_.child(inner, number);
    if (tree_.children(child) == 0) continue;
    if (subtrees_[child].wave != wave_) return;
    report += subtrees_[child].report;
  }

  const Group group = has_failed ? all_of(rank_) : group_of(rank_, tree_, inner);
  const auto locks = lock_all(group, traffic);
  for (Worker* const worker : group) {
    if (worker->is_running() ||
        (!has_failed && (ending.is_stopping() || guarded(rank_, [&] { return is_busy(*worker); }))))
      return rouse(*worker);
    if (!has_failed) report += report_of(*worker);
  }
  pass_on(report);
}

void Idleness::take_part(int worker, Traffic& traffic, bool is_news) {
  if (is_news) rank_.workers()[tree_.parent(worker)].mailbox().inbox().wake();
  const std::uint64_t wave = wave_;
  Subtree& subtree = subtrees_[worker];
  if (tree_.children(worker) == 0 || subtree.wave == wave || !seems_idle(worker)) return;
  gather(worker, traffic, [&](const Report& report) {
    subtree.report = report;
    subtree.wave = wave;
    rank_.workers()[tree_.parent(worker)].mailbox().inbox().wake();
  });
}

void Idleness::begin_wave() {
  ++wave_;
  for (int inner = 1; inner < tree_.size && tree_.children(inner) > 0; ++inner)
    rank_.workers()[inner].mailbox().inbox().wake();
}

std::optional<Verdict> Idleness::lead(Traffic& traffic) {
  Endpoint& endpoint = rank_.endpoint();
  if (!endpoint.ending.is_stopping() && !seems_idle(0)) return std::nullopt;
  Termination& termination = endpoint.termination();
  std::unique_lock lock(endpoint.lock());
  const std::optional<Verdict> verdict = termination.take_verdict();
  const bool wants_report = termination.wants_report();
  lock.unlock();
  endpoint.flush_queue();

  if (verdict == Verdict::ended) return verdict;
  if (verdict > Verdict::go_on) {
    const auto act = [&] { return carry_out(*verdict, traffic), false; };
    // Other ranks would be left inside a collective, so there an exception must end the process.
    endpoint.ranks == 1 ? guarded(rank_, act) : act();
  }
  if (verdict) begin_wave();
  if (!wants_report || verdict > Verdict::go_on) return verdict;
  gather(0, traffic, [&](const Report& report) {
    const std::lock_guard endpoint_lock(endpoint.lock());
    endpoint.send_queued();
    if (!termination.wants_report() || endpoint.transport().is_transferring()) return;
    steps_reported_ = report.steps;
    packets_reported_ = termination.sent();
    termination.report(report);
  });
  endpoint.flush_queue();
  return verdict;
}

/// Since the last wave, a rank may have been interrupted, or have run out of patience.
bool Idleness::has_moved() {
  Endpoint& endpoint = rank_.endpoint();
  std::uint64_t steps = 0;
  bool is_at_work = endpoint.ending.is_stopping();
  for (Worker& worker : rank_.workers()) {
    steps += worker.steps();
    is_at_work |= worker.is_running() || worker.mailbox().has_mail() || worker.mailbox().has_outgoing();
  }
  return is_at_work || steps != steps_reported_ || endpoint.termination().sent() != packets_reported_;
}

/// Messages move only under some worker's lock, so with all of them held the rank stands still.
void Idleness::carry_out(Verdict verdict, Traffic& traffic) {
  Endpoint& endpoint = rank_.endpoint();
  const auto locks = lock_all(all_of(rank_), traffic);
  if (verdict == Verdict::stalled) {
    const std::lock_guard lock(endpoint.lock());
    if (!on_any_rank(endpoint.transport(), has_moved())) stall_ = resolve_stall_(rank_);
    if (stall_) endpoint.ending.stop();  // From here on, no packet leaves.
  }
  for (Worker& worker : rank_.workers()) {
    if (verdict == Verdict::obey_hints && !endpoint.ending.is_stopping()) worker.unfolder().store().obey_hints();
    rouse(worker);
  }
}

}  // namespace frag::rt
