#include "runtime/schedule/threads.hpp"

#include <algorithm>
#include <thread>

#include "runtime/machine/seat.hpp"
#include "runtime/machine/thread_pool.hpp"
#include "runtime/schedule/progress_thread.hpp"
#include "runtime/trace/tracer.hpp"

namespace frag::rt {
namespace {

using trace::Recorder;

/// What the threads of a rank have in common.
struct Shared {
  explicit Shared(Endpoint& endpoint)
      : transport(endpoint.transport()),
        sleep_factor(transport.set_doorbell([&endpoint] { endpoint.inbox(endpoint.first_worker).wake(); })) {}
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() { transport.set_doorbell({}); }

  Transport& transport;
  const int sleep_factor;
  alignas(64) std::atomic<int> last_victim{0};  ///< A relaxed hint.
};

class Thread {
 public:
  Thread(Rank& rank, int worker, Shared& shared)
      : rank_(rank),
        shared_(shared),
        tuning_(rank.settings.tuning),
        endpoint_(rank.endpoint()),
        number_(worker),
        own_(rank.workers()[worker]),
        beats_(endpoint_.workers) {
    const Hooks& hooks = rank.settings.hooks;
    if (hooks.start_worker) hooks.start_worker();
    rank.activities()[worker] = &activity;
    has_own_ = may_serve(own_);
    if (hooks.tracer != nullptr) Recorder::current = &hooks.tracer->recorder(worker);
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() {
    Recorder::current = nullptr;
    rank_.activities()[number_] = nullptr;
  }

  void follow(Idleness& idleness) {
    while (!endpoint_.ending.is_stopping()) {
      if (work()) continue;
      if (may_report()) idleness.take_part(number_, traffic_, /*is_news=*/!std::exchange(has_taken_part_, true));
      wait();
    }
  }

  /// The first thread also speaks for the rank in the waves.
  void lead(Idleness& idleness) {
    for (;; wait()) {
      while (!endpoint_.ending.is_stopping() && work()) {
      }
      if (endpoint_.ending.is_stopping()) {
        const std::lock_guard lock(own_.lock());
        own_.mailbox().drain();
      } else if (!may_report()) {
        continue;
      }
      const std::optional<Verdict> verdict = idleness.lead(traffic_);
      if (verdict == Verdict::ended || idleness.stall()) return;
      if (verdict) awake_since_ = now_in_nanoseconds();
    }
  }

 private:
  /// Does what there is to do. Returns false if that was nothing.
  bool work() {
    if (has_own_ && serve_locked(own_)) {
      is_idle_ = false;
      return true;
    }
    if (has_own_ && (expects_mail() ? watch() : !own_.mailbox().inbox().empty())) return true;
    now_ = now_in_nanoseconds();
    if (!std::exchange(is_idle_, true)) {
      idle_since_ = last_look_ = awake_since_ = now_;
      far_probes_ = 0;
      has_taken_part_ = false;
    }
    // The longer it has found nothing, the more rarely it looks.
    const Int idle = now_ - idle_since_;
    if (now_ - last_look_ < std::clamp(idle / 4, tuning_.before_stealing, tuning_.longest_between_looks)) return false;
    last_look_ = now_;
    if (has_own_) {
      const std::lock_guard lock(own_.lock());
      if (!own_.is_stopping() && guarded(rank_, [&] { return own_.look_around(idle); })) return true;
    }
    is_idle_ = !steal();
    return !is_idle_;
  }

  [[nodiscard]] bool expects_mail() const { return has_own_ && !has_finished_ && !is_crowded_; }

  /// Does nothing but look for mail, for a while. Even reading the clock would delay the answer.
  bool watch() {
    Mailbox& mailbox = own_.mailbox();
    for (int looks = Mailbox::kLooksInARow; looks > 0; --looks) {
      if (endpoint_.ranks == 1 || endpoint_.is_polled_by_other_than(own_.id())) {
        if (!mailbox.inbox().empty()) return true;
        relax();
      } else if (const std::lock_guard lock(own_.lock());
                 own_.is_stopping() || guarded(rank_, [&] { return mailbox.watch(); })) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool may_report() const {
    return is_idle_ && (has_finished_ || now_ - idle_since_ >= tuning_.before_reporting);
  }

  void wait() {
    const Int waited = now_in_nanoseconds() - awake_since_;
    const bool in_transfer = endpoint_.is_transferring() && waited < tuning_.before_sleeping_in_transfer;
    Inbox& inbox = own_.mailbox().inbox();
    const bool sleeps =
        !in_transfer && waited > (is_crowded_ ? tuning_.before_sleeping_if_crowded : tuning_.before_sleeping);
    Seat::note_idleness(sleeps);
    if (sleeps) {
      endpoint_.resign(own_.id());
      inbox.sleep(std::chrono::nanoseconds(std::min(waited / 8, tuning_.longest_sleep) * shared_.sleep_factor));
    } else if (is_crowded_) {
      std::this_thread::yield();
    } else {
      if (has_own_ && endpoint_.ranks > 1) endpoint_.volunteer(own_.id());
      if (expects_mail()) return;
      // With other ranks, it has more to watch than the inbox.
      for (int spins = endpoint_.ranks == 1 ? 64 : 4; spins > 0 && inbox.empty(); --spins) relax();
    }
  }

  /// Instances have stacks, which must stay with one thread.
  bool may_serve(Worker& worker) {
    if (rank_.program.add_instances == nullptr) return true;
    if (&worker != &own_ && now_ - started_ < tuning_.before_adopting) return false;
    int keeper = -1;
    return worker.signs().keeper.compare_exchange_strong(keeper, number_) || keeper == number_;
  }

  bool serve_locked(Worker& worker) {
    const std::lock_guard lock(worker.lock());
    const bool has_worked = guarded(rank_, [&] { return worker.serve(&worker != &own_); });
    if (&worker == &own_) has_finished_ = own_.unfolder().open_regions() == 0;
    return has_worked;
  }

  /// It tries the two nearest, the last that any thread has stolen from, and the next two of the others.
  bool steal() {
    constexpr int kNear = 2;
    const int others = endpoint_.workers - 1;
    ++traffic_.looks;
    for (int probe = 0; probe < std::min(kNear, others); ++probe) {
      if (help(victims_[probe], /*is_far=*/false)) return true;
    }
    if (others <= kNear) return false;
    if (const int known = shared_.last_victim.load(std::memory_order_relaxed);
        known != number_ && help(known, /*is_far=*/false))
      return true;
    for (int probe = 0; probe < kNear; ++probe) {
      if (help(victims_[kNear + std::exchange(far_probes_, (far_probes_ + 1) % (others - kNear))], /*is_far=*/true))
        return true;
    }
    return false;
  }

  /// If the worker has a backlog, or its thread has not come back since the last look. That of a far one may
  /// be long past, so there it is enough that mail waits, which may be for it to relay.
  bool help(int number, bool is_far) {
    Worker& other = rank_.workers()[number];
    const Worker::Signs& signs = other.signs();
    ++traffic_.probes;
    if (!may_serve(other)) return false;
    const std::uint32_t beat = signs.beat.load(std::memory_order_relaxed);
    const bool is_busy = !signs.is_idle.load(std::memory_order_relaxed);
    const bool has_mail = !other.mailbox().inbox().empty();
    const bool is_stalled =
        std::exchange(beats_[number], beat) == beat ? is_busy || has_mail : is_far && is_busy && has_mail;
    const auto has_backlog = [&] { return signs.has_backlog.load(std::memory_order_relaxed); };
    if (!is_stalled && !has_backlog()) return false;
    endpoint_.resign(own_.id());
    if (has_backlog() && shared_.last_victim.load(std::memory_order_relaxed) != number)
      shared_.last_victim.store(number, std::memory_order_relaxed);
    {
      const std::unique_lock lock(other.lock(), std::try_to_lock);
      traffic_.locks += lock ? 1 : 0;
      if (!lock || !guarded(rank_, [&] { return other.serve(/*helper=*/true); })) return false;
    }
    while (has_backlog() && !(has_own_ && serve_locked(own_)) && serve_locked(other)) ++traffic_.locks;
    other.mailbox().inbox().wake();  // What the stolen fragments made ready is its own thread's to go on with.
    return true;
  }

  Rank& rank_;
  Shared& shared_;
  const Tuning& tuning_;
  Endpoint& endpoint_;
  const int number_;
  Worker& own_;
  Traffic& traffic_ = own_.stats().traffic;  ///< The counts that it changes are this thread's alone.
  const bool is_crowded_ = rank_.settings.options.oversubscribed;
  std::vector<std::uint32_t> beats_;  ///< By worker, at the last look.
  const std::vector<int> victims_ = rank_.settings.placement.nearest_first(number_, endpoint_.workers);
  int far_probes_ = 0;
  bool has_own_ = false;
  bool has_finished_ = false;  ///< Its worker has closed every region.
  bool is_idle_ = false;
  bool has_taken_part_ = false;  ///< In the waves, since it became idle.
  const Int started_ = now_in_nanoseconds();
  Int now_ = 0;
  Int idle_since_ = 0;
  Int last_look_ = 0;
  Int awake_since_ = 0;
};

}  // namespace

// Until a worker's thread comes, the others serve it. The waves may need it, so one that fails must end the run.
std::optional<std::string> run_threads(Rank& rank, StallResolver resolve_stall) {
  Idleness idleness(rank, std::move(resolve_stall));
  std::optional<ProgressThread> progress;
  if (rank.settings.has_spare_cpu && rank.endpoint().ranks > 1 && rank.endpoint().workers > 1) progress.emplace(rank);
  Shared shared(rank.endpoint());
  std::optional<ThreadPool> own_pool;
  ThreadPool* const kept = rank.settings.hooks.thread_pool;
  (kept != nullptr ? *kept : own_pool.emplace())
      .run({.threads = rank.endpoint().workers,
            .lead = [&] { Thread(rank, 0, shared).lead(idleness); },
            .follow =
                [&](int worker) {
                  guarded(rank, [&] {
                    const Heap heap(rank.pool(), rank.settings.placement.numa_node(worker), rank.endpoint().workers);
                    Thread(rank, worker, shared).follow(idleness);
                    return false;
                  });
                },
            .dismiss =
                [&] {
                  rank.endpoint().ending.stop();
                  for (Worker& worker : rank.workers()) worker.mailbox().inbox().wake();
                },
            .placement = &rank.settings.placement,
            .spare_cores = rank.settings.spare_cores});
  return idleness.stall();
}

}  // namespace frag::rt
