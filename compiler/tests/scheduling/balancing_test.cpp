// Work that moves between workers, against closed forms. Costly fragments sleep, so a busy machine changes little.
#include <gmock/gmock.h>

#include <thread>

#include "harness/run.hpp"

namespace harness {
namespace {

Statistics run_irregular(Layout layout, const std::string& arguments, long expected) {
  const ScratchFolder folder;
  const Run result = run(launch(IRREGULAR_PROGRAM, layout) + words(arguments + " --stats s.json"), folder.path());
  EXPECT_EQ(result.output, std::to_string(expected) + "\n") << arguments << result.errors;
  return read_statistics(folder / "s.json");
}

/// Threads may get there first by taking fragments.
double shared(const Statistics& statistics) {
  return statistics.totals.at("calls_moved") + statistics.totals.at("stolen");
}

class Balancing : public testing::TestWithParam<Layout> {};
INSTANTIATE_TEST_SUITE_P(Layouts, Balancing, testing::Values(Layout{1, 3}, Layout{2, 1}, Layout{5, 1}, Layout{2, 2}),
                         testing::PrintToStringParamName());

TEST_P(Balancing, SpreadsARecursionAndRunsEachFragmentOnce) {
  Statistics spread = run_irregular(GetParam(), "case=halves n=1000", 1000 * 1001 / 2);
  EXPECT_GT(shared(spread), 0);
  EXPECT_EQ(spread.totals["fragments"], 3 * 1000 - 1 + 2);
}

TEST_P(Balancing, WritesThroughTheNamesOfCallsThatHaveMoved) {
  EXPECT_GT(shared(run_irregular(GetParam(), "case=scatter n=600", 600L * 601 * 1201 / 6)), 0);
}

TEST_P(Balancing, TakesCallsOutOfLoops) { EXPECT_GT(shared(run_irregular(GetParam(), "case=binomial n=10", 1024)), 0); }

TEST_P(Balancing, ReportsFailuresAsIfNothingHadMoved) {
  for (const char* fault : {"case=throws", "case=gap"}) {
    const Words arguments = words("n=300 bad=222") + Words{fault};
    const std::string expected = run(launch(IRREGULAR_PROGRAM, {1, 1}) + arguments).errors;
    ASSERT_THAT(expected, testing::HasSubstr("note: in this call of `halves`"));
    const harness::Run result = run(launch(IRREGULAR_PROGRAM, GetParam()) + arguments);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, testing::StartsWith(expected));
  }
}

constexpr long kHeights = 48 * 47 / 2 + 48 * 4;

TEST_P(Balancing, LendsTheMembersOfAnEnsemble) {
  for (const std::string form : {"calls", "printing", "in_line", "outer_name", "last_words", "nest"})
    EXPECT_GT(run_irregular(GetParam(), "n=48 pause=3000 case=" + form, kHeights).totals.at("calls_moved"), 1) << form;
}

TEST_P(Balancing, PrintsTheResultsOfMembersInTheirOrder) {
  std::string expected;
  for (int m = 30; m < 48; ++m) expected += std::to_string(m) + ": " + std::to_string(m + 4) + " after 4\n";
  EXPECT_EQ(run(launch(IRREGULAR_PROGRAM, GetParam()) + words("case=last_words n=48 pause=2000 bad=30")).output,
            expected + std::to_string(kHeights) + "\n");
}

TEST_P(Balancing, RunsMembersThatWaitForEachOther) { run_irregular(GetParam(), "n=48 case=dependent", kHeights); }

TEST_P(Balancing, ReportsAMembersFailureAsIfNothingHadMoved) {
  for (const char* fault : {"case=member_throws", "case=member_gap"}) {
    for (const char* member : {"bad=44", "bad=45"}) {
      const Words arguments = words("n=48 pause=2000") + Words{fault, member};
      const std::string alone = run(launch(IRREGULAR_PROGRAM, {1, 1}) + arguments).errors;
      ASSERT_THAT(alone, testing::HasSubstr("note: in this call of `climb`"));
      const harness::Run result = run(launch(IRREGULAR_PROGRAM, GetParam()) + arguments);
      EXPECT_EQ(result.status, 1);
      EXPECT_THAT(result.errors, testing::StartsWith(alone));
    }
  }
}

TEST(Balance, KeepsTheCallsOfAStencilAndPlacedMembersAtHome) {
  EXPECT_EQ(run_irregular({2, 1}, "case=substeps n=16", 16L * 16).totals.at("calls_moved"), 0);
  EXPECT_EQ(run_irregular({2, 1}, "case=pairs n=12", 12L * 12).totals.at("calls_moved"), 0);
  for (const char* arguments : {"case=placed", "case=calls --no-balancing", "case=in_line --general-path"})
    EXPECT_EQ(run_irregular({2, 1}, std::string("n=48 ") + arguments, kHeights).totals.at("calls_moved"), 0);
}

TEST(Balance, MovesTheCostlyFragmentsOfALoop) {
  EXPECT_GT(run_irregular({2, 1}, "case=lopsided n=800 pause=1000", 800 * 805 / 2).totals["fragments_moved"], 0);
}

TEST(Balance, MovesTheColumnsOfAnUnevenIteration) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "columns stay where ranks share a core";
  constexpr long kTotal = 7 * 8 * 15 / 6 + 320 * 28;  // The sum of (j + 320) * j.
  EXPECT_GT(run_irregular({2, 1}, "case=ring n=8", kTotal).totals.at("columns_moved"), 0);
  EXPECT_EQ(run_irregular({2, 1}, "case=ring n=8 --no-balancing", kTotal).totals.at("columns_moved"), 0);
}

TEST(Balance, ObeysLocatorsAndItsSwitch) {
  for (const char* arguments : {"case=located", "case=halves --no-balancing"}) {
    Statistics still = run_irregular({2, 1}, std::string("n=200 ") + arguments, 200 * 201 / 2);
    EXPECT_EQ(still.totals["calls_moved"] + still.totals["fragments_moved"], 0) << arguments;
  }
  run_irregular({3, 1}, "case=halves n=200 --general-path", 200 * 201 / 2);
}

TEST(Balance, MemoryFollowsTheDepthOfARecursion) {
  const auto peak = [](int order) {
    return run_irregular({2, 1}, "case=binomial pause=0 n=" + std::to_string(order), 1L << order)
        .totals["peak_resident_bytes"];
  };
  EXPECT_LT(peak(20), peak(12) + 10e6);
  EXPECT_LT(run_irregular({2, 1}, "case=walk n=1000000", 1'000'000).totals["peak_resident_bytes"], peak(12) + 40e6);
}

}  // namespace
}  // namespace harness
