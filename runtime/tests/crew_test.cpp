#include "runtime/core/crew.hpp"

#include <atomic>
#include <chrono>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_group.h>

#include "support/cpu_mask.hpp"

namespace frag::rt {
namespace {

TEST(Crew, IsDismissedWhenItsLeaderThrows) {
  std::latch present(3);
  std::latch dismissed(1);
  const Crew crew{.size = 3,
                  .most_crews = 1,
                  .lead =
                      [&] {
                        present.arrive_and_wait();
                        throw std::domain_error("no such thing");
                      },
                  .follow =
                      [&](int) {
                        present.count_down();
                        dismissed.wait();
                      },
                  .dismiss = [&] { dismissed.count_down(); }};
  EXPECT_THROW(run_crew(crew), std::domain_error);
}

TEST(Crew, AThreadCanLeaveItsCpuAndKeepItsMask) {
  const std::vector<int> allowed = allowed_cpus();
  constexpr int kTries = 20;
  int moves = 0;
  for (int tries = 0; tries < kTries; ++tries) {
    const int cpu = sched_getcpu();
    leave_cpu(cpu);
    moves += sched_getcpu() != cpu ? 1 : 0;
    ASSERT_EQ(allowed_cpus(), allowed);
  }
  EXPECT_EQ(moves > kTries / 2, allowed.size() > 1);  // The system may move it back at any time.
}

#ifndef __SANITIZE_THREAD__
TEST(Crew, StartsNoFollowerInsideCodeThatWaitsInOneTbb) {
  const tbb::global_control no_threads(tbb::global_control::max_allowed_parallelism, 1);
  const auto wait_in_tbb = [] {
    tbb::task_group group;
    const std::jthread other([task = group.defer([] {})]() mutable {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      task = {};
    });
    group.wait();
  };
  const std::thread::id leader = std::this_thread::get_id();
  std::atomic<bool> is_leading = true;
  std::atomic<int> followers = 0;
  run_crew({.size = 3,
            .most_crews = 1,
            .lead = wait_in_tbb,
            .follow =
                [&](int) {
                  EXPECT_FALSE(is_leading && std::this_thread::get_id() == leader);
                  ++followers;
                },
            .dismiss = [&] { is_leading = false; }});
  EXPECT_EQ(followers, 2);
}
#endif

}  // namespace
}  // namespace frag::rt
