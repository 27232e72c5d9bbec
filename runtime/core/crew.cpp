#include "runtime/core/crew.hpp"

#include <cstddef>
#include <thread>
#include <vector>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "support/cpu_mask.hpp"

namespace frag::rt {

struct Arena::State : tbb::task_arena {};

Arena::Arena() : state(std::make_unique<State>()) {}
Arena::~Arena() = default;

namespace {

void lead_and_dismiss(const Crew& crew) {
  try {
    crew.lead();
  } catch (...) {
    crew.dismiss();
    throw;
  }
  crew.dismiss();
}

#ifdef __SANITIZE_THREAD__

/// ThreadSanitizer cannot see the synchronisation inside a oneTBB that was built without it.
void run_with_followers(const Crew& crew) {
  std::vector<std::jthread> threads;
  for (int number = 1; number < crew.size; ++number) threads.emplace_back(crew.follow, number);
  lead_and_dismiss(crew);
}

#else

/// Each follower is one long task. A code fragment that waits inside oneTBB runs other tasks of the arena meanwhile,
/// and would never come back from a follower's. Isolation keeps it to its own.
void run_with_followers(const Crew& crew) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                  static_cast<std::size_t>(crew.size) * crew.most_crews);
  // As for a main thread or a std::thread; oneTBB's default is half of it.
  const tbb::global_control stack(tbb::global_control::thread_stack_size, std::size_t{8} << 20);
  tbb::task_arena own;
  tbb::task_arena& arena = crew.arena != nullptr ? *crew.arena->state : own;
  if (!arena.is_active()) arena.initialize(crew.size);
  arena.execute([&] {
    tbb::task_group followers;
    // Linux may queue a new thread behind its maker, and take 10 ms to move one of them to an idle CPU.
    for (int number = 1; number < crew.size; ++number) {
      followers.run([&crew, number, leaders_cpu = sched_getcpu()] {
        leave_cpu(leaders_cpu);
        tbb::this_task_arena::isolate([&] { crew.follow(number); });
      });
    }
    std::this_thread::yield();
    tbb::this_task_arena::isolate([&] { lead_and_dismiss(crew); });
    followers.wait();
  });
}

#endif

}  // namespace

void run_crew(const Crew& crew) { crew.size == 1 ? lead_and_dismiss(crew) : run_with_followers(crew); }

}  // namespace frag::rt
