// The order of lines and files, and what is left of them after a failure or a kill.
#include <gmock/gmock.h>

#include <csignal>
#include <cstdint>
#include <cstring>

#include "harness/run.hpp"

namespace harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// "10\n20\n30\n".
std::string steps_up_to(long last, long every = 10) {
  std::string text;
  for (long step = every; step <= last; step += every) text += std::to_string(step) + '\n';
  return text;
}

class OutputCase {
 protected:
  harness::Run run_in(Layout layout, const std::string& arguments) {
    return run(launch(OUTPUT_PROGRAM, layout) + words("case=" + arguments), folder_.path());
  }

  /// The last element of a file.
  std::int64_t saved_in(const std::string& name) {
    const std::string bytes = read_file(folder_ / name);
    std::int64_t last = 0;
    std::memcpy(&last, bytes.data() + bytes.size() - sizeof last, sizeof last);
    return last;
  }

  ScratchFolder folder_;
};

class Output : public testing::TestWithParam<Layout>, protected OutputCase {
 protected:
  harness::Run run_case(const std::string& arguments) { return run_in(GetParam(), arguments); }
};

TEST_P(Output, TheLastSaveToAPathStays) {
  for (const char* const arguments : {"one_path every=5", "one_path every=5 left=0", "own_loop_one_path every=5"}) {
    const harness::Run result = run_case(arguments);
    EXPECT_EQ(result.output + result.errors, steps_up_to(200, 5)) << arguments;
    EXPECT_THAT(folder_.names(), ElementsAre("state.npy"));
    EXPECT_EQ(saved_in("state.npy"), 200) << arguments;
    std::filesystem::remove(folder_ / "state.npy");
  }
}

TEST_P(Output, AFailureLeavesAllThatComesBeforeItAndNothingElse) {
  const harness::Run result = run_case("one_path left=0 bad=137");
  EXPECT_THAT(result.errors, HasSubstr("in `march` (t = 137, j = 0)"));
  EXPECT_EQ(result.output, steps_up_to(130));
  EXPECT_THAT(folder_.names(), ElementsAre("state.npy"));
  EXPECT_EQ(saved_in("state.npy"), 130);
}

TEST_P(Output, AFailureInALoopOfOutputNeitherLosesThatNorWaitsForTheLoopBeforeIt) {
  const harness::Run result = run_case("checked_in_own_loop n=1e9");
  EXPECT_THAT(result.errors, HasSubstr("refused"));
  EXPECT_EQ(result.output, steps_up_to(30));
  EXPECT_THAT(folder_.names(), ElementsAre("10.npy", "20.npy", "30.npy"));
}

TEST_P(Output, AFileIsReplacedOnlyIfAllBeforeItHasSucceeded) {
  ASSERT_EQ(run_case("required n=1").output, "before\nafter\n");
  for (const char* const arguments : {"required n=2 bad=1", "thrown n=3 bad=1", "written_twice n=4 bad=7"}) {
    const harness::Run result = run_case(arguments);
    EXPECT_EQ(result.status, 1) << arguments;
    EXPECT_EQ(result.output, "before\n") << arguments;
    EXPECT_THAT(folder_.names(), ElementsAre("state.npy"));
    EXPECT_EQ(saved_in("state.npy"), 1) << arguments;
  }
  EXPECT_THAT(run_case("signalled_saves n=40").errors, HasSubstr("refused"));
  EXPECT_EQ(saved_in("state.npy"), 1);
}

TEST_P(Output, ALoadAfterTheSignalOfASaveSeesTheNewFile) {
  for (const char* const arguments : {"load_after n=25", "load_before n=25"}) {
    const harness::Run result = run_case(arguments);
    EXPECT_EQ(result.output + result.errors, "25\n") << arguments;
  }
}

TEST_P(Output, FilesFromCodeFragmentsKeepTheOrderToo) {
  EXPECT_EQ(run_case("own_files n=20").errors, "");
  EXPECT_EQ(read_file(folder_ / "number.txt"), "1\n");
  EXPECT_EQ(run_case("written_abroad").status, 1);
  EXPECT_EQ(read_file(folder_ / "number.txt"), "7\n");
}

// A path for each line would take 40 GB.
TEST_P(Output, ALineDeepInARecursionCostsNoMoreThanAnother) {
  for (const std::string name : {"count_last", "count_first", "count_around"}) {
    const harness::Run result = run_case(name + " n=50000");
    EXPECT_TRUE(result.output + result.errors == steps_up_to(50'000, 1)) << name;
    EXPECT_LT(result.peak_resident_bytes, 300e6) << name;
    EXPECT_EQ(run_case(name + " n=900 bad=600").output, steps_up_to(599, 1)) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, Output, testing::Values(Layout{1, 1}, Layout{1, 2}, Layout{3, 1}, Layout{3, 2}),
                         testing::PrintToStringParamName());

class OutputOfOneRank : public testing::Test, protected OutputCase {};

// The first column is the one that would run ahead.
TEST_F(OutputOfOneRank, KeepsUpSoThatAKillLosesOneIntervalAtMost) {
  for (const std::string arguments : {"every=10", "every=10 left=0", "every=1", "every=1 left=0"}) {
    const long every = arguments.starts_with("every=10") ? 10 : 1;
    const harness::Run result = run_in({1, 1}, "snapshots n=100000 pause=200 bad=61 signal=9 " + arguments);
    EXPECT_EQ(result.status, 128 + SIGKILL);
    EXPECT_THAT(result.output, testing::StartsWith(steps_up_to(60, every))) << arguments;
    EXPECT_EQ(saved_in("60.npy"), 60) << arguments;
    std::filesystem::remove(folder_ / "60.npy");
  }
}

TEST_F(OutputOfOneRank, ACrashLosesNoLineBeforeIt) {
  const harness::Run result = run_in({1, 1}, "lines n=100000 every=1 bad=5000 signal=6");
  EXPECT_THAT(result.errors, HasSubstr("crashed"));
  EXPECT_THAT(result.output, testing::StartsWith(steps_up_to(4980, 1)));
  EXPECT_THAT(steps_up_to(5000, 1), testing::StartsWith(result.output));
}

TEST_F(OutputOfOneRank, AStatementThatOnlyWaitsForTheFailureHoldsBackNoLine) {
  for (const int threads : {1, 2}) EXPECT_EQ(run_in({1, threads}, "result_first bad=55").output, steps_up_to(50));
}

// The pauses alone take 1.8 s.
TEST_F(OutputOfOneRank, ALoopOfOutputDoesNotWaitForTheWholeLoopBeforeIt) {
  const harness::Run result = run_in({1, 1}, "own_loop n=100000 pause=3000 bad=101 signal=9");
  EXPECT_THAT(result.output, testing::StartsWith(steps_up_to(90)));
  EXPECT_EQ(saved_in("90.npy"), 90);
}

// On one thread: with two, the failing column may be a whole window ahead of the last, which the lines need.
TEST_F(OutputOfOneRank, ButItReplacesNoEarlierFileMeanwhile) {
  ASSERT_EQ(run_in({1, 2}, "one_path n=10").status, 0);
  const harness::Run result = run_in({1, 1}, "own_loop_one_path n=100000 pause=3000 bad=101");
  EXPECT_THAT(result.output, testing::StartsWith(steps_up_to(80)));
  EXPECT_THAT(folder_.names(), ElementsAre("state.npy"));
  EXPECT_EQ(saved_in("state.npy"), 10);
}

TEST_F(OutputOfOneRank, APathThatCannotBeWrittenDoesNotWaitForTheRun) {
  for (const int threads : {1, 2}) {
    EXPECT_THAT(run_in({1, threads}, "unwritable n=1e12 pause=100").errors,
                HasSubstr("cannot write `no/such/folder.npy`"));
  }
}

TEST_F(OutputOfOneRank, APureFunctionMayNotWriteAFile) {
  EXPECT_THAT(run_in({1, 1}, "pure_file").errors, HasSubstr("FRAG_REGISTER_IMPURE"));
  EXPECT_THAT(folder_.names(), testing::IsEmpty());
}

TEST_F(OutputOfOneRank, OneThreadRunsWaitingIterationsInTheirOrder) {
  for (const long count : {4, 3000}) {
    for (const std::string name : {"one_value", "one_set"})
      EXPECT_EQ(run_in({1, 1}, name + " n=" + std::to_string(count)).output, steps_up_to(count, 1)) << name;
  }
}

}  // namespace
}  // namespace harness
