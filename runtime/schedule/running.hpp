#pragma once

#include "runtime/machine/clock.hpp"
#include "runtime/regions/tracing.hpp"
#include "runtime/schedule/rank.hpp"
#include "runtime/values/float_mode.hpp"

namespace frag::rt {

/// May free the worker's lock for the time of a code fragment, and then undoes any change of the floating-point mode.
class Worker::Running {
 public:
  [[gnu::always_inline]] Running(Worker& worker, const NodeState& fragment, bool frees_lock)
      : worker_(worker), plan_(*fragment.plan), frees_lock_(frees_lock) {
    activity.fragment.store(&fragment, std::memory_order_release);  // Release, for this thread's signal handler.
    Unfolder& unfolder = worker.unfolder_;
    if (unfolder.workers == 1 || !frees_lock) return;
    ++worker.running_;
    worker.signs_.beat.store(static_cast<std::uint32_t>(worker.stats_.fragments), std::memory_order_relaxed);
    worker.signs_.has_backlog.store(worker.timings_[plan_].cost >= worker.tuning_.worth_stealing &&
                                        (!unfolder.queues().ready.empty() || unfolder.can_unfold() ||
                                         !unfolder.queues().agenda.empty() || unfolder.queues().can_replay),
                                    std::memory_order_relaxed);
    worker.lock_.unlock();
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  [[gnu::always_inline]] ~Running() {
    if (!plan_.has(NodeInfo::kBuiltIn)) float_mode_of_run.enter();
    if (worker_.unfolder_.workers > 1 && frees_lock_) {
      worker_.lock_.lock();
      --worker_.running_;
    }
    activity.fragment.store(nullptr, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

 private:
  Worker& worker_;
  const NodePlan& plan_;
  const bool frees_lock_;
};

template <class Code>
void Worker::run(const NodeState& fragment, bool frees_lock, const Code& code) {
  const Running running(*this, fragment, frees_lock);
  code();
}

template <class Code>
Int Worker::call_timed(const NodeState& fragment, bool frees_lock, const Code& code) {
  begin_timing(fragment);
  return end_timing(fragment, run_timed(fragment, code, frees_lock));
}

template <class Code>
Int Worker::run_timed(const NodeState& fragment, const Code& code, bool frees_lock) {
  const Running running(*this, fragment, frees_lock);
  const Int start = now_in_nanoseconds();
  const auto end = [&] {
    const Int elapsed = now_in_nanoseconds() - start;
    if (Recorder* const recorder = Recorder::current) {
      recorder->end_fragment(start, elapsed);
      recorder->sample_memory(start + elapsed, rank_.pool().live_bytes());
    }
    return elapsed;
  };
  try {
    code();
  } catch (...) {
    end();
    throw;
  }
  return end();
}

}  // namespace frag::rt
