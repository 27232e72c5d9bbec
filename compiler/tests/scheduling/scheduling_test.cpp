// The runtime's promises about memory, messages and ending, on compiled programs. Nothing here is timed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>
#include <sstream>

#include "harness/run.hpp"

namespace harness {
namespace {

using testing::HasSubstr;

constexpr double kMegabyte = 1e6;

/// Every shape prints its `n`. Returns the figures of `--stats`, summed over the ranks.
std::map<std::string, double> run_shape(const std::string& shape, long n, Layout layout, const Words& options = {}) {
  const ScratchFolder folder;
  const Run result = run(launch(SHAPES_PROGRAM, layout) + options +
                         Words{"shape=" + shape, "n=" + std::to_string(n), "--stats", folder / "stats.json"});
  EXPECT_EQ(result.status, 0) << shape << result.errors;
  EXPECT_EQ(result.output, std::to_string(n) + "\n") << shape;
  return read_statistics(folder / "stats.json").totals;
}

TEST(Memory, AChainOfTenMillionStepsNeedsNoMoreThanAShortOne) {
  for (const Layout layout : {Layout{1, 1}, Layout{1, 2}}) {
    EXPECT_LT(run_shape("chain", 10'000'000, layout)["peak_resident_bytes"],
              1.2 * run_shape("chain", 100'000, layout)["peak_resident_bytes"]);
  }
}

TEST(Memory, FollowsTheLiveDataInEveryShapeOfLoop) {
  // Keeping even 20 bytes of each further step would exceed the allowance.
  constexpr double kAllowance = 5 * kMegabyte;
  for (const char* shape : {"backward_chain", "while_chain", "siblings", "sibling_sweeps", "stream", "long_sum",
                            "gated_steps", "looks_ahead", "wide_recursion", "stored_steps"}) {
    EXPECT_LT(run_shape(shape, 400'000, {1, 1})["peak_resident_bytes"],
              run_shape(shape, 20'000, {1, 1})["peak_resident_bytes"] + kAllowance)
        << shape;
  }
}

TEST(Memory, ATailRecursionForgetsItsLevels) {
  for (const char* shape : {"tail_recursion", "tail_blocks", "tail_subs", "tail_steps"}) {
    for (const long levels : {0, 1, 2, 3}) run_shape(shape, levels, {1, 2});
    for (const Layout layout : {Layout{1, 1}, Layout{2, 2}}) {
      auto many = run_shape(shape, 30'000, layout);
      EXPECT_LT(many["peak_resident_bytes"], run_shape(shape, 1000, layout)["peak_resident_bytes"] + 5 * kMegabyte)
          << shape;
      EXPECT_EQ(many["values_stored"], 0) << shape;
    }
  }
}

TEST(Memory, ASeriesThatWaitsForItsLengthTakesAboutItsOwnSize) {
  constexpr long kSteps = 300'000;
  constexpr double kOwnSize = kSteps * (8 + 3 * 8);
  for (const Layout layout : {Layout{1, 1}, Layout{2, 1}}) {
    auto totals = run_shape("series", kSteps, layout);
    EXPECT_GT(totals["peak_live_bytes"], kOwnSize);
    EXPECT_LT(totals["peak_live_bytes"], 1.5 * kOwnSize);
    EXPECT_LT(totals["peak_resident_bytes"], run_shape("series", 100, layout)["peak_resident_bytes"] + 3 * kOwnSize);
    run_shape("series_backwards", 100'000, layout);
  }
}

TEST(Memory, AThousandLargeSourcesWaitForASlowReaderOnAnotherRank) {
  EXPECT_LT(run_shape("far_sources", 1000, {2, 1})["peak_resident_bytes"], 300 * kMegabyte);
  EXPECT_LT(run_shape("free_sources", 300, {2, 2})["peak_resident_bytes"], 300 * kMegabyte);
}

TEST(Memory, SourcesThatMoveBetweenRanksKeepToTheirCredit) {
  EXPECT_LT(run_shape("costly_sources", 400, {2, 2})["peak_live_bytes"], 150 * kMegabyte);
}

TEST(RunAhead, SiblingLoopsThatFeedEachOtherFinish) {
  for (const Layout layout : {Layout{1, 2}, Layout{2, 1}}) {
    run_shape("siblings", 100'000, layout);
    run_shape("sibling_sweeps", 10'000, layout);
  }
}

TEST(RunAhead, WindowsWidenForALoopThatNeedsAllItsIterationsOpen) {
  for (const Layout layout : {Layout{1, 1}, Layout{3, 2}}) run_shape("all_open", 50'000, layout);
  const harness::Run limited = run(launch(SHAPES_PROGRAM, {1, 1}) + words("shape=all_open n=50000 --max-open 10000"));
  EXPECT_EQ(limited.status, 1);
  EXPECT_THAT(limited.errors, HasSubstr("raise --max-open"));
}

TEST(RunAhead, NoLimitButMemoryStopsAValidProgram) {
  run_shape("all_open", 1'200'000, {1, 1});
  for (const Layout layout : {Layout{1, 1}, Layout{1, 2}, Layout{3, 1}, Layout{3, 2}}) {
    run_shape("adjoint", 100, layout, words("--memory 4M"));
    run_shape("back_substitution", 300, layout);
    run_shape("awaited_guest", 5000, layout);
    run_shape("scattered_chain", 8008, layout);
  }
}

TEST(RunAhead, AnOuterWindowWidensThoughLoopsInsideAreBlocked) { run_shape("time_inside_space", 70'000, {1, 1}); }

TEST(RunAhead, SourcesDoNotAllRunWhileAWindowIsWhatIsInTheWay) {
  EXPECT_LT(run_shape("late_reader", 1000, {1, 1})["peak_live_bytes"], 150 * kMegabyte);
}

TEST(Slices, OneThatNobodyReadsMayLieOutsideItsBlock) {
  for (const Words& options : {Words{}, Words{"--general-path"}}) run_shape("guarded_slices", 9, {2, 1}, options);
}

TEST(Placement, BlocksStayWhereTheyAreAndAreNotCopied) {
  for (const char* shape : {"solver_in_sub", "substeps", "boundary_calls", "wide_halo", "species"}) {
    auto totals = run_shape(shape, 50, {2, 1});
    EXPECT_LT(totals["bytes_sent"], 100'000) << shape;
    EXPECT_EQ(totals["bytes_copied"], 0) << shape;
    EXPECT_LT(totals["peak_live_bytes"], 8 * kMegabyte) << shape;
  }
}

TEST(Recursion, ItsDepthIsNotLimitedByTheStack) { run_shape("deep_recursion", 300'000, {1, 2}); }

TEST(FastPath, TakesCountsFromDataGatedStepsConstantsAndTheLastVersion) {
  EXPECT_EQ(run_shape("gated_steps", 1000, {3, 1})["values_stored"], 0);
  EXPECT_GT(run_shape("gated_steps", 1000, {3, 1}, {"--general-path"})["values_stored"], 8 * 1000);
}

TEST(TakeOver, WaitsForOtherReadersAndSendsRatherThanCopy) {
  for (const Layout layout : {Layout{1, 1}, Layout{1, 2}, Layout{2, 1}}) {
    EXPECT_EQ(run_shape("in_place", 100, layout)["bytes_copied"], 0);
  }
}

TEST(TakeOver, CopiesOnceAStepWhenTheOldVersionIsReadLater) {
  EXPECT_EQ(run_shape("must_copy", 100, {1, 2})["bytes_copied"], 100 * 800'000);
}

TEST(TakeOver, ThatMustCopyLetsNoSourceRunAwayFromIt) {
  EXPECT_LT(run_shape("copy_behind_source", 12'000, {1, 1})["peak_live_bytes"], 600 * kMegabyte);  // Of 1,200.
}

TEST(Messages, ALoopsConstantTravelsOnce) {
  EXPECT_THAT(run_shape("far_constants", 5000, {2, 1})["bytes_sent"], testing::DoubleNear(800'000, 10'000));
}

TEST(Messages, GoToOneRankOfTheNextRow) {
  constexpr int kSteps = 100;
  constexpr int kRanks = 12;
  constexpr int kBytesOfALetter = 48;  // At most.
  EXPECT_LT(run_shape("grid", kSteps, {kRanks, 1})["bytes_sent"], 2 * kBytesOfALetter * kSteps * kRanks);
}

TEST(Messages, ReachTheirReaderThroughAnotherWorkerOfItsRow) {
  for (const Layout layout : {Layout{1, 6}, Layout{3, 2}}) run_shape("skewed_grid", 2000, layout);
}

TEST(Loops, ThoseDeepInsideAnIterationGetNewBounds) {
  for (const Layout layout : {Layout{1, 1}, Layout{1, 2}}) run_shape("growing_nest", 60, layout);
}

TEST(Stealing, IdleThreadsTakeALopsidedLoad) { EXPECT_GT(run_shape("lopsided", 60, {1, 2})["stolen"], 0); }

struct Fault {
  std::string name;
  int line;
  std::string message;
};

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

/// Those of the comments that begin so.
std::vector<Fault> faults(const std::string& start = "") {
  std::vector<Fault> all;
  std::istringstream source(read_file(FAULTS_SOURCE));
  const std::regex expectation(R"(\S  // )" + start + R"((\w+): (.*))");
  int number = 1;
  for (std::string line; std::getline(source, line); ++number) {
    if (std::smatch match; std::regex_search(line, match, expectation)) all.push_back({match[1], number, match[2]});
  }
  return all;
}

class Failure : public testing::TestWithParam<Fault> {};

TEST_P(Failure, EndsTheRunWithOneMessageAtItsLine) {
  const Fault& fault = GetParam();
  for (const Layout layout : {Layout{1, 1}, Layout{3, 2}}) {
    const harness::Run result = run(launch(FAULTS_PROGRAM, layout) + Words{"fault=" + fault.name});
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.output, "");
    const std::string first_line = result.errors.substr(0, result.errors.find('\n'));
    EXPECT_THAT(first_line, testing::ContainsRegex("faults.fa:" + std::to_string(fault.line) + ":[0-9]+: error: "));
    EXPECT_THAT(first_line, HasSubstr(fault.message));
    EXPECT_THAT(result.errors.substr(first_line.size()), testing::Not(HasSubstr(": error: ")));
    EXPECT_LT(std::ranges::count(words(result.errors), "note:"), 15);
    for (const Fault& note : faults("note ")) {
      if (note.name != fault.name) continue;
      EXPECT_THAT(result.errors, testing::ContainsRegex("faults.fa:" + std::to_string(note.line) + ":[0-9]+: note: "));
      EXPECT_THAT(result.errors, HasSubstr(note.message));
    }
  }
}

TEST(Memory, FollowsTheLiveDataInARunThatIsStuck) {
  for (const std::string fault : {"long_block_sources", "long_dry_start", "long_pipeline", "long_calls", "long_sum"}) {
    for (const int threads : {1, 2}) {
      const harness::Run result = run(launch(FAULTS_PROGRAM, {1, threads}) + Words{"fault=" + fault});
      EXPECT_THAT(result.errors, HasSubstr("the run is stuck")) << fault;
      EXPECT_LT(result.peak_resident_bytes, 100 * kMegabyte) << fault;
    }
  }
}

TEST(Memory, ALimitOnTheProcessIsReportedWithWhatFillsIt) {
  for (const int threads : {1, 2}) {
    const auto errors_of = [&](const std::string& fault) {
      const harness::Run result = run(Words{"sh", "-c", R"(ulimit -v 400000; exec "$@")", "sh"} +
                                      launch(FAULTS_PROGRAM, {1, threads}) + Words{"fault=" + fault});
      EXPECT_EQ(result.status, 1);
      EXPECT_THAT(result.errors, testing::ContainsRegex("^[^\n]*faults.fa:[0-9:]+ error: [^\n]*out of memory"));
      return result.errors;
    };
    EXPECT_THAT(errors_of("endless"), testing::ContainsRegex("note: [0-9]+ unfinished calls of `endless` take about"));
    EXPECT_THAT(errors_of("hoard"), HasSubstr("note: values from `fill` that are kept for later readers take about"));
  }
}

TEST(Recursion, MaxOpenStopsOneThatHasNoEnd) {
  EXPECT_THAT(run(launch(FAULTS_PROGRAM, {3, 2}) + words("fault=endless --max-open 20000")).errors,
              testing::ContainsRegex("faults.fa:[0-9:]+ error: in `endless` .*the recursion has opened"));
}

INSTANTIATE_TEST_SUITE_P(Faults, Failure, testing::ValuesIn(faults()), testing::PrintToStringParamName());

}  // namespace
}  // namespace harness
