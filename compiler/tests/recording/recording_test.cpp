// Recorded loops against closed forms, and against runs that record nothing.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "compiler/tests/oracle/runs.hpp"
#include "compiler/tests/recording/probes.hpp"
#include "harness/run.hpp"
#include "harness/two_mains.hpp"

namespace frag::oracle {
namespace {

using rt::RankStats;
using testing::HasSubstr;

// The defaults of loops.fa.
constexpr Int kSteps = 200;
constexpr Int kColumns = 6;
constexpr Int kMisleadingSteps = 2290;  // 200 + 191 + ... + 29

std::string line(Int number) { return fmt::format("{}\n", number); }

/// Without the count of waiting statements, which depends on how far the loops have opened.
std::string complaint(const Observation& seen) { return seen.error.substr(0, seen.error.find("is stuck")); }

class Recorded : public testing::TestWithParam<Configuration> {
 protected:
  static Observation run(const std::string& program, Choices choices = {}, const rt::Settings& settings = {}) {
    probes::counted_steps = probes::steps_past_limit = 0;
    choices["program"] = program;
    return run_in_process(choices, GetParam(), settings);
  }

  static Observation expect_line(Int number, const std::string& program, const Choices& choices = {},
                                 const rt::Settings& settings = {}) {
    Observation seen = run(program, choices, settings);
    EXPECT_EQ(seen.error, "");
    EXPECT_EQ(seen.output, line(number)) << program << " with " << testing::PrintToString(choices);
    return seen;
  }

  static void expect_same_failure(const std::string& program, const Choices& choices, const std::string& words) {
    SCOPED_TRACE(testing::PrintToString(choices));
    const Observation plain = run(program, choices, {.options = {.records = false}});
    const Observation recorded = run(program, choices);
    EXPECT_EQ(plain.total(&RankStats::iterations_replayed), 0);
    EXPECT_THAT(plain.error, HasSubstr(words));
    EXPECT_EQ(complaint(recorded), complaint(plain));
    EXPECT_EQ(recorded.output, plain.output);
  }
};

/// The runtime decides as it does for a user.
class Unshuffled : public Recorded {};

constexpr Configuration kLayouts[] = {{1, 1}, {1, 3}, {2, 1}, {3, 2}};
constexpr Configuration kShuffled[] = {{1, 1, false, true}, {2, 2, false, true}, {3, 1, false, true}};
INSTANTIATE_TEST_SUITE_P(Layouts, Recorded, testing::ValuesIn(kLayouts), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Shuffled, Recorded, testing::ValuesIn(kShuffled), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Layouts, Unshuffled, testing::ValuesIn(kLayouts), testing::PrintToStringParamName());

TEST_P(Recorded, LetsOutAStepThatAnotherActivationCallsItsLast) { expect_line(1 + 2 * (3000 - 1111), "shorter_run"); }

TEST_P(Recorded, DoesNotFailForTheDataOfAnotherStep) {
  EXPECT_GT(expect_line(9900 + 10000, "divided_by_data").total(&RankStats::iterations_replayed), 0);
}

TEST_P(Recorded, FailsWithTheSameWords) {
  EXPECT_GT(run("failing").total(&RankStats::iterations_replayed), kSteps / 4);
  const std::string words[] = {"stumbled", "left unset", "{2}", "division by zero", "refused in step"};
  for (Int fault = 1; const std::string& expected : words) {
    for (const Int when : {Int{118}, kSteps - 2})
      expect_same_failure("failing", {{"fault", fault}, {"when", when}}, expected);
    ++fault;
  }
}

TEST_P(Recorded, IsStuckWithTheSameWordsInALaterActivation) {
  for (const Int fault : {0, 1})
    expect_same_failure("starved", {{"fault", fault}, {"steps", Int{40}}}, "never written");
}

TEST_P(Recorded, FinishesTheOutputBeforeAFailure) {
  for (const Int when : {Int{0}, Int{25}, Int{58}}) {
    const Observation seen = run("half_failing", {{"steps", Int{60}}, {"when", when}});
    EXPECT_THAT(seen.error, HasSubstr("division by zero"));
    EXPECT_EQ(seen.output, line(60)) << when;
  }
}

TEST_P(Recorded, NestsTimeLoops) {
  for (const Int steps : {3, 20}) {
    const Observation seen = expect_line(30 * steps, "nested", {{"steps", steps}});
    EXPECT_GT(seen.total(&RankStats::iterations_replayed), 0);
  }
}

TEST_P(Recorded, FinishesLoopsThatFeedEachOther) { expect_line(2 * kSteps, "partners"); }

TEST_P(Recorded, FinishesWhenAConstantComesFromTheLoop) {
  for (const Int when : {Int{1}, Int{30}, kSteps}) expect_line(when * kSteps, "foresight", {{"when", when}});
}

TEST_P(Recorded, TakesOverWhatIsHeldOutside) {
  for (const Int when : {Int{0}, Int{2}, Int{77}, kSteps - 1}) {
    const Observation seen = expect_line(kSteps + when, "held", {{"when", when}});
    EXPECT_GT(seen.total(&RankStats::iterations_replayed), 0);
  }
  EXPECT_EQ(run("taken_again").output, fmt::format("{} 0 0 0 0\n", kSteps));
}

TEST_P(Recorded, EndsWhereTheTestSaysAndNeverRunsPastALimit) {
  for (const Int stop : {Int{0}, Int{1}, Int{9}, Int{101}, kSteps - 1, kSteps, 2 * kSteps}) {
    expect_line(std::min(stop, kSteps), "converging", {{"when", stop}});
    EXPECT_EQ(probes::steps_past_limit, 0);
  }
}

TEST_P(Recorded, ReplaysAGraphThatRepeatsAfterSeveralIterations) {
  for (const Int levels : {2, 3, 5}) {
    const Int width = Int{1} << levels;
    Int sum = width * (width - 1) / 2;
    for (Int t = levels; t < kSteps; ++t) sum = 2 * sum % 1009;
    EXPECT_GT(expect_line(sum, "butterfly", {{"when", levels}}).total(&RankStats::iterations_replayed), kSteps / 8);
  }
}

TEST_P(Recorded, ReplaysACheckerboardOnlyWhereItsSumsAreNotNegative) {
  for (const Int first : {0, -2, -71}) {
    Int odd = 0;
    for (Int t = first; t < first + kSteps; ++t) {
      for (Int j = 0; j < kColumns; ++j) odd += (j + t) % 2 == 1 ? 1 : 0;
    }
    EXPECT_GT(expect_line(odd, "checkerboard", {{"when", first}}).total(&RankStats::iterations_replayed), 0);
  }
}

// 0.95^n falls below 0.001 at n = 135, and below 0.002 at 122.
TEST_P(Unshuffled, UndoesLittleOfASolveThatIsShorterThanThoseBefore) {
  const Observation seen = expect_line(3 * 135 + 122, "cut_short", {}, {.options = {.repeatable = true}});
  EXPECT_GT(seen.total(&RankStats::iterations_replayed), 400);
  EXPECT_LE(seen.total(&RankStats::iterations_undone), 12);
}

TEST_P(Unshuffled, RunsAheadOnlyIfAsked) {
  const Observation seen = expect_line(kMisleadingSteps, "misleading", {{"ahead", Int{0}}});
  EXPECT_GT(seen.total(&RankStats::iterations_replayed), kMisleadingSteps / 4);
  EXPECT_EQ(seen.total(&RankStats::iterations_undone), 0);
  EXPECT_EQ(probes::counted_steps, kMisleadingSteps * kColumns);
}

TEST_P(Unshuffled, WastesLittleOnGuessesThatAreAlwaysWrong) {
  const Observation seen = expect_line(kMisleadingSteps, "misleading", {}, {.options = {.repeatable = true}});
  EXPECT_GT(seen.total(&RankStats::iterations_undone), 0);
  EXPECT_LE(probes::counted_steps, kMisleadingSteps * kColumns * 13 / 10);
}

TEST_P(Unshuffled, OpensNoRegionsAndCopiesNothingForLaterSteps) {
  const rt::Settings fixed{.options = {.balances = false}};
  const Observation brief = expect_line(kColumns * kSteps, "stencil", {}, fixed);
  const Observation longer = expect_line(kColumns * 10 * kSteps, "stencil", {{"steps", 10 * kSteps}}, fixed);
  EXPECT_EQ(longer.total(&RankStats::regions), brief.total(&RankStats::regions));
  EXPECT_EQ(longer.total(&RankStats::bytes_copied), 0);
  EXPECT_GT(longer.total(&RankStats::iterations_replayed), 10 * kSteps - 8);
}

TEST_P(Unshuffled, RecordsNoIterationThatIsTooLarge) {
  constexpr Int kWide = 600;
  rt::Settings small;
  small.tuning.most_recorded_regions = 50;
  EXPECT_GT(expect_line(kColumns * kSteps, "stencil", {}, small).total(&RankStats::iterations_replayed), 0);
  EXPECT_EQ(expect_line(kWide * kSteps, "stencil", {{"m", kWide}}, small).total(&RankStats::iterations_replayed), 0);
}

TEST_P(Unshuffled, RecordsALongInnerLoopAndNotTheOneAroundIt) {
  constexpr Int kLongRun = 300;
  const Observation seen = expect_line(30 * kLongRun, "nested", {{"steps", kLongRun}});
  EXPECT_GT(seen.total(&RankStats::iterations_replayed), 30 * kLongRun / 2);
}

TEST_P(Unshuffled, KeepsMemoryFlatForASlowReader) {
  constexpr Int kLength = 8192;
  constexpr Int kLongRun = 1000;
  rt::Settings tight;
  tight.tuning.credit_bytes = Int{1} << 20;
  const Observation seen =
      expect_line(kLongRun * (kLongRun + 1) / 2, "consumed", {{"steps", kLongRun}, {"length", kLength}}, tight);
  EXPECT_GT(seen.total(&RankStats::iterations_replayed), 0);
  EXPECT_LT(seen.total(&RankStats::peak_live_bytes), kLongRun * kLength * Int{sizeof(Int)} / 8);
}

TEST(Explanation, SaysWhichLoopsAreRecordedOrWhyNot) {
  const harness::ScratchFolder folder;
  harness::write_file(folder / "a.fa", R"(sub main() {
  df x, y, z, n;
  x[0] = 1; y[0] = 0; z[0] = 0;
  while x[t] < 99, t = 0..out n { x[t+1] = 2 * x[t]; } @ { run_ahead; }
  for t = 0..99 { y[t+1] = y[t] + 1; if t % 9 == 0 print(y[t]); }
  for t = 0..99 { z[t+1] = z[t] + n;
    print(z[t]); }
  df w; w[0][0] = 0; w[0][1] = 1;
  for t = 0..99 for j = 0..1 w[t+1][j] = w[t][(j+t) % 2];
  print(w[100][0]);
})");
  const auto explain = [&](const char* option) {
    return harness::run({COMPILER_PROGRAM, option, "a.fa"}, folder.path()).output;
  };
  EXPECT_THAT(explain("--explain"), HasSubstr("Time loops that are recorded: a.fa:4 (may run ahead), a.fa:5, "
                                              "a.fa:9 (if it repeats within 16 iterations)\n"
                                              "Time loops that are not:\n"
                                              "  a.fa:6: at a.fa:7, this prints in every iteration\n"));
  const std::string all = explain("--explain-all");
  EXPECT_THAT(all, HasSubstr("yes; it may run ahead of its test"));
  EXPECT_THAT(all, HasSubstr("yes, but for the iterations in which it has output"));
  EXPECT_THAT(all, HasSubstr("this prints in every iteration"));
}

}  // namespace
}  // namespace frag::oracle
