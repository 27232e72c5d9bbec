// What the caller of a run chooses, and how the run calls back.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "runtime/machine/placement.hpp"
#include "runtime/settings/tuning.hpp"

namespace frag::rt {

struct CheckpointOptions;
class Inspector;
struct Port;
class RankStatus;
class ThreadPool;
namespace trace {
class Tracer;
}

/// The same on all ranks, but for `wavefront_bytes`.
struct RunOptions {
  bool oversubscribed = false;  ///< More workers than cores: an idle worker yields instead of spinning.
  bool general_path = false;    ///< Store every arc, also those that could be pushed.
  bool records = true;          ///< Replay the loops that can be recorded.
  bool balances = true;         ///< Move calls, fragments and columns to even out the load.
  std::uint64_t shuffle = 0;  ///< If not 0, it seeds changes of the order, and moves of columns that nothing calls for.
  bool repeatable = false;    ///< No choice of a lone worker depends on a clock.
  Int max_open = INT64_MAX;   ///< Open regions of one worker, past which no window widens.
  Int wavefront_bytes = 0;    ///< Of cache, that a worker can count on to keep columns between iterations.
  Int memory_limit = 0;       ///< If not 0, a rank's credits are cut to keep its live bytes below it.
  std::size_t stack_bytes = std::size_t{8} << 20;  ///< Of each instance of a MeDLey task.
  const CheckpointOptions* checkpoints = nullptr;
};

inline constexpr const char* kInterruption = "error: the run was interrupted\n";

/// The process around a run.
class Watcher {
 public:
  Watcher() = default;
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  /// On the thread that called `run`: before the workers start, and with null when all have stopped.
  virtual void watch(RankStatus* rank) = 0;
  /// On any thread: at the rank's first fault, and when it stops the run. The run ends only when every fragment that
  /// has begun returns. `error` lasts until then. It is empty if another rank has the message.
  virtual void has_failed(std::string_view error) = 0;
  /// Between those two: the run is still alive, and the usual time to wait for it starts anew, with so many more
  /// nanoseconds.
  virtual void grant_time(Int nanoseconds) = 0;
  /// Whole lines of `RankStatus::give`. It must be safe in a signal handler.
  virtual void show_status(std::string_view lines) = 0;

  std::atomic<bool> interrupted{false};       ///< Once it is true, the run fails.
  std::atomic<bool> is_asked_to_save{false};  ///< Once it is true, a run with checkpoints saves one and stops.

 protected:
  ~Watcher() = default;
};

/// All but `print` may be unset.
struct Hooks {
  std::function<void(std::string_view)> print;          ///< Called on rank 0 with whole lines, in order.
  std::function<void(std::string_view)> show_progress;  ///< Likewise, a few times a second in a long run.
  std::function<void(std::string_view)> last_words;  ///< With the cause, when the process is about to end in mid-run.
  std::function<void()> start_worker;                ///< Each worker calls it on its thread before any fragment.
  std::function<bool()> wants_to_stop;               ///< Any worker asks it at each tick, also when idle.
  trace::Tracer* tracer = nullptr;
  Inspector* inspector = nullptr;
  Watcher* watcher = nullptr;
  ThreadPool* thread_pool = nullptr;  ///< Of a library's session.
  Port* ports = nullptr;              ///< Of a library's call, one for each parameter.
};

/// None of it changes a result.
struct Settings {
  RunOptions options;
  Hooks hooks;
  Tuning tuning;
  Placement placement;             ///< Of this rank's workers.
  std::optional<int> spare_cores;  ///< If set, oneTBB gets only these, and those of sleeping workers.
  bool has_spare_cpu = false;      ///< For a thread that moves transfers along.
};

}  // namespace frag::rt
