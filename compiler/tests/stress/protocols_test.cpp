// The protocols of termination, stealing and migration under seeded schedules, and faults that task runtimes are known
// for. The suite `Long` is for `./dev stress`.
//
// MDLFRAG_SCHEDULE=SEED limits a test of schedules to one. Threads still race, so add --gtest_repeat=1000.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <thread>
#include <utility>

#include "compiler/tests/stress/fragments.hpp"
#include "compiler/tests/stress/schedule.hpp"
#include "harness/run.hpp"
#include "harness/two_mains.hpp"
#include "runtime/program/worker_plan.hpp"
#include "runtime/transport/mpi.hpp"

namespace frag::stress {
namespace {

using harness::Layout;
using harness::Words;
using harness::words;

bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// How much work has changed hands, over many runs.
struct Moves {
  void add(const Result& result) {
    are_known = !result.ranks.empty();
    for (const rt::RankStats& rank : result.ranks) {
      stolen += rank.stolen;
      fragments += rank.fragments_moved;
      calls += rank.calls_moved;
      columns += rank.columns_moved;
    }
  }

  bool are_known = false;  ///< Only rank 0 hears of them.
  std::uint64_t stolen = 0;
  std::uint64_t fragments = 0;
  std::uint64_t calls = 0;
  std::uint64_t columns = 0;
};

/// The same output as one worker's, from each fragment run once; or the one cause, on every rank.
void expect_as_on_one_worker(const Schedule& schedule, const Result& result, bool has_output) {
  Schedule alone{.problem = schedule.problem, .label = schedule.label};
  alone.problem.pause = 0;
  const Result expected = run_in_process(alone);
  const std::string cause = alone.problem.name == "thrown" ? "(k = 2): no such thing"
                            : alone.problem.name == "gap"  ? "`hash[2]`"
                                                           : "";
  for (const std::string& error : result.errors) {
    EXPECT_EQ(error, result.errors.front());
    EXPECT_TRUE(cause.empty() ? error.empty() : contains(error, cause)) << error;
  }
  EXPECT_EQ(result.output, has_output ? expected.output : "");
  EXPECT_EQ(result.fragments_run, expected.fragments_run);
  EXPECT_EQ(result.packets_left, 0);
}

template <class Runner>
void try_schedules(std::uint64_t count, const Runner& run) {
  const char* const chosen = std::getenv("MDLFRAG_SCHEDULE");
  const std::uint64_t first = chosen != nullptr ? std::stoull(chosen) : 0;
  Moves moves;
  for (std::uint64_t seed = first; seed < first + (chosen != nullptr ? 1 : count); ++seed) {
    const Schedule schedule = schedule_of(seed);
    SCOPED_TRACE(schedule.label);
    moves.add(run(schedule));
  }
  if (chosen != nullptr || !moves.are_known) return;
  EXPECT_GT(std::min({moves.stolen, moves.fragments, moves.calls, moves.columns}), 0);
  std::cout << count << " schedules: " << moves.stolen << " fragments stolen by threads; " << moves.fragments
            << " fragments, " << moves.calls << " calls and " << moves.columns << " columns moved\n";
}

void try_schedules_in_process(std::uint64_t count) {
  try_schedules(count, [](const Schedule& schedule) {
    Result result = run_in_process(schedule);
    expect_as_on_one_worker(schedule, result, true);
    return result;
  });
}

/// With pieces of 1 KiB, so that blocks of a byte less and a byte more are sent, broadcast and stolen.
void try_schedules_over_mpi(std::uint64_t count) {
  if (rt::detect_launcher() == rt::Launcher::none) GTEST_SKIP() << "It must be started by mpirun.";
  static const std::unique_ptr<rt::Transport> kWorld = rt::make_mpi_transport();  // MPI can start only once.
  try_schedules(count, [](const Schedule& schedule) {
    Result result =
        run_on(*rt::make_mpi_transport(
                   {.piece_bytes = 1024, .head_bytes = 128, .packets_in_flight = 2, .ranks_on_a_machine = 3}),
               schedule);
    for (const std::string& text : kWorld->all_gather(std::to_string(std::exchange(result.fragments_run, 0))))
      result.fragments_run += std::stoll(text);
    expect_as_on_one_worker(schedule, result, kWorld->rank() == 0);
    return result;
  });
}

TEST(Schedules, EndWithEachFragmentRunOnce) { try_schedules_in_process(200); }
TEST(Long, TenThousandSchedulesEndWithEachFragmentRunOnce) { try_schedules_in_process(10'000); }

TEST(SchedulesOverMpi, EndWithEachFragmentRunOnce) { try_schedules_over_mpi(100); }
TEST(LongOverMpi, AThousandSchedulesEndWithEachFragmentRunOnce) { try_schedules_over_mpi(1000); }

TEST(Schedules, GiveAnIllConditionedSumTheSameBits) {
  constexpr int kTerms = 1000;
  double forwards = 0;
  double backwards = 0;
  for (int k = 1; k <= kTerms; ++k) {
    forwards += term_of(k);
    backwards += term_of(kTerms + 1 - k);
  }
  ASSERT_NE(forwards, backwards);

  const std::string expected = run_in_process({.problem = {"sum", kTerms}}).output;
  EXPECT_NEAR(std::stod(expected) / forwards, 1, 1e-9);
  for (const int ranks : {1, 2, 3, 7}) {
    for (const int workers : {1, 4}) {
      for (const bool balances : {true, false}) {
        Schedule schedule{.problem = {"sum", kTerms}, .ranks = ranks, .workers = workers, .delays = 1};
        schedule.settings.options.balances = balances;
        EXPECT_EQ(run_in_process(schedule).output, expected) << Layout{ranks, workers} << balances;
      }
    }
  }
}

// On a busy machine any fragment may take milliseconds, so a byte is given a cost that no delay can reach.
TEST(Schedules, MoveNoFragmentWhoseBlockTakesLongerToSend) {
  const auto moved = [](rt::Int cost_of_a_byte) {
    Schedule schedule{.problem = {"broadcast", 400, 70'000, 1000}, .ranks = 2};
    schedule.settings.tuning.cost_of_a_byte = cost_of_a_byte;
    Moves moves;
    moves.add(run_in_process(schedule));
    return moves.fragments;
  };
  EXPECT_GT(moved(0), 0);
  EXPECT_EQ(moved(rt::kSecond), 0);
}

/// Each case of `schedule_of`, with a column for each worker. Returns the most that a worker has done in "steps".
rt::Traffic try_large_machine(int ranks, int workers) {
  rt::Traffic most;
  for (const char* name : {"steps", "token", "halves", "scatter", "lopsided", "ring", "members", "urgent", "broadcast",
                           "sum", "thrown", "gap"}) {
    const bool is_counted = name == std::string_view("steps");
    const Schedule schedule{
        .problem = {name, is_counted ? ranks * workers : 64}, .ranks = ranks, .workers = workers, .label = name};
    SCOPED_TRACE(name);
    const Result result = run_in_process(schedule);
    expect_as_on_one_worker(schedule, result, true);
    for (const rt::RankStats& rank : is_counted ? result.ranks : std::vector<rt::RankStats>()) {
      for (const auto count : {&rt::Traffic::messages, &rt::Traffic::locks, &rt::Traffic::looks, &rt::Traffic::probes})
        most.*count = std::max(most.*count, rank.traffic.*count);
    }
  }
  std::cout << Layout{ranks, workers} << ": at most " << most.messages << " messages, " << most.locks << " locks, and "
            << most.probes << " probes in " << most.looks << " looks\n";
  return most;
}

// Were any count linear, it would be 64 times as large. How long a thread is idle depends on the machine's load, so its
// probes, and the locks that follow them, are counted by the look.
void expect_flat_or_logarithmic(const rt::Traffic& few, const rt::Traffic& many) {
  EXPECT_LT(many.messages, 8 * few.messages);
  EXPECT_LE(many.probes, 5 * many.looks);
  EXPECT_LT(many.locks, many.probes + 16 * few.messages);
}

TEST(LargeMachines, KeepTheBitsAndEachWorkersCountsOnManyThreads) {
  try_large_machine(1, 64);
  expect_flat_or_logarithmic(try_large_machine(1, 4), try_large_machine(1, 256));
}

TEST(LargeMachines, KeepTheBitsAndEachWorkersCountsOnManyRanks) {
  expect_flat_or_logarithmic(try_large_machine(2, 2), try_large_machine(128, 2));
}

TEST(Long, FourThousandRanksKeepTheBitsAndEachWorkersCounts) {
  expect_flat_or_logarithmic(try_large_machine(64, 2), try_large_machine(4096, 2));
}

std::string own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

harness::Run run_program(Layout layout, const std::string& arguments, const std::filesystem::path& folder = ".") {
  return harness::run(launch(own_path(), layout) + words(arguments), folder);
}

/// The largest share of a core that a rank has used meanwhile.
double nap(Layout layout, int milliseconds) {
  const harness::Run result = run_program(
      layout, "case=nap n=" + std::to_string(layout.ranks) + " pause=" + std::to_string(1000 * milliseconds));
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.errors, "");
  return result.printed("share");
}

TEST(KnownFaults, ASleepingFragmentIsNoAlarmToSevenIdleRanks) { nap({8, 1}, 2200); }

TEST(Long, IdleRanksNeitherRaiseAnAlarmNorSpin) {
  EXPECT_LT(nap({8, 1}, 30'000), 0.1);
  EXPECT_LT(nap({2, 1}, 5000), 0.1);
  EXPECT_LT(nap({1, 2}, 5000), 0.1);
}

TEST(KnownFaults, AnEmptyBlockIsSentAndBroadcastAndAnEmptyLoopEnds) {
  const harness::Run result = run_program({3, 2}, "case=empty n=12");
  EXPECT_EQ(result.output + result.errors, "0 0 0\n");
}

/// Stands for a library that starts threads when it is loaded.
[[maybe_unused]] const bool kHasLibraryThread = std::getenv("PROTOCOLS_THREAD") != nullptr && [] {
  std::thread([] { std::this_thread::sleep_for(std::chrono::hours(1)); }).detach();
  return true;
}();

// The watcher of MPI would end the run.
TEST(KnownFaults, MpiIsNotToldThatAProcessWithALibrarysThreadHasNone) {
  const harness::Run result =
      harness::run(words("env PROTOCOLS_THREAD=1") + harness::launch(own_path(), {2, 1}) + Words{"case=empty"});
  EXPECT_EQ(result.output + result.errors, "0 0 0\n");
}

TEST(KnownFaults, AThrowOnOneRankFailsAllWithOneMessageAndRunsNoDependant) {
  const harness::Run result =
      harness::run(harness::on_ranks(4) + Words{"sh", "-c", R"("$0" "$@"; echo $?)", own_path()} +
                   words("--threads 2 case=thrown n=8"));
  EXPECT_EQ(result.output, "1\n1\n1\n1\n");
  EXPECT_TRUE(contains(result.errors, "protocols.fa:")) << result.errors;
  EXPECT_TRUE(contains(result.errors, "error: in `throw_at` (k = 2): no such thing")) << result.errors;
  EXPECT_EQ(result.errors.find("error: "), result.errors.rfind("error: ")) << result.errors;
}

TEST(Long, AFragmentOfMoreThanTwoGibibytesCrossesRanks) {
  constexpr double kBytes = (1L << 31) + 1;
  const std::string arguments = "case=far_block bytes=2147483649 --stats s.json";
  const harness::ScratchFolder folder;
  const harness::Run expected = run_program({1, 1}, arguments, folder.path());
  ASSERT_EQ(expected.status, 0) << expected.errors;
  const harness::Run crossed = run_program({2, 1}, arguments, folder.path());
  EXPECT_EQ(crossed.output + crossed.errors, expected.output);
  EXPECT_GE(harness::read_statistics(folder / "s.json").totals["bytes_sent"], kBytes);
}

TEST(Long, ATraceOfTenMillionFragmentsKeepsToItsLimitAndIsReadAsAStream) {
  const harness::ScratchFolder folder;
  const harness::Run traced = run_program({2, 1}, "case=sum n=10000000 --trace t.json", folder.path());
  EXPECT_TRUE(contains(traced.errors, "the trace is full")) << traced.errors;
  ASSERT_EQ(folder.names(), std::vector<std::string>{"t.json"});
  const std::uintmax_t bytes = std::filesystem::file_size(folder / "t.json");
  EXPECT_LE(bytes, 256 << 20);
  const harness::Run summary = harness::run({MDL_FRAG_PROGRAM, "report", folder / "t.json"});
  EXPECT_EQ(summary.status, 0) << summary.errors;
  EXPECT_LT(summary.peak_resident_bytes, bytes);
}

}  // namespace
}  // namespace frag::stress
