// The programs in LuNA's style, against answers that are worked out here in other ways. Nothing is timed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <regex>

#include "harness/halo_program.hpp"
#include "harness/run.hpp"

namespace harness {
namespace {

using std::to_string;
using std::numbers::pi;

constexpr double kMegabyte = 1e6;

struct Outcome : Run {
  Statistics statistics;
};

Outcome succeed(const std::string& program, const Words& arguments, Layout layout) {
  const ScratchFolder folder;
  const Run result = run(launch(program, layout) + arguments + Words{"--stats", folder / "stats.json"});
  if (result.status != 0) throw std::runtime_error(program + " failed:\n" + result.errors);
  return {result, read_statistics(folder / "stats.json")};
}

/// Every rank must get a fair part of the work, and every value must take the fast path.
Outcome run_spread(const std::string& program, const Words& arguments, Layout layout) {
  Outcome outcome = succeed(program, arguments, layout);
  for (const double fragments : outcome.statistics.by_rank.at("fragments"))
    EXPECT_GT(fragments, outcome.statistics.totals.at("fragments") / 10);
  EXPECT_EQ(outcome.statistics.totals.at("values_stored"), 0);
  return outcome;
}

/// Each sine is an eigenvector of a step.
double heat_moment(int points, int steps) {
  double moment = 0;
  for (const int mode : {1, 6}) {
    const double angle = mode * pi / (points + 1);
    const double decay = std::pow(2 - std::cos(angle), -steps);
    for (int i = 1; i <= points; ++i) moment += i * decay * std::sin(angle * i);
  }
  return moment;
}

Outcome run_heat(const std::string& program, int points, int steps, Layout layout) {
  Outcome outcome = run_spread(program, {to_string(points), "6", to_string(steps)}, layout);
  EXPECT_NEAR(outcome.printed("moment") / heat_moment(points, steps), 1, 1e-10);
  return outcome;
}

/// Builds heat.fa without what `unwanted` matches.
std::string heat_without(const std::string& unwanted, const ScratchFolder& folder, const Words& options = {}) {
  const std::string source = read_file(SOURCE_DIR "/examples/luna/heat/heat.fa");
  const std::string stripped = std::regex_replace(source, std::regex(unwanted), "");
  EXPECT_NE(stripped, source);
  const Run build = run(Words{PROGRAM_FOLDER "/mdl-fragc", folder.write("heat.fa", stripped),
                              SOURCE_DIR "/examples/luna/heat/ucodes.cpp", "-O0", "-o", folder / "heat"} +
                        options);
  EXPECT_EQ(build.status, 0) << build.errors;
  return folder / "heat";
}

class Luna : public testing::TestWithParam<Layout> {
 protected:
  static Outcome example(const std::string& name, const Words& arguments) {
    return run_spread(PROGRAM_FOLDER "/luna-" + name, arguments, GetParam());
  }
};

TEST_P(Luna, MultipliesBlockMatrices) {
  constexpr int kBlocks = 5;
  constexpr int kSize = 12;
  const auto entry = [](int seed, int i, int j) { return (seed * i + j * j + i * j) % 19 - 9; };
  std::string expected;
  for (int block = 0; block < kBlocks * kBlocks; ++block) {
    int checksum = 0;
    for (int cell = 0; cell < kSize * kSize; ++cell) {
      const int i = block / kBlocks * kSize + cell / kSize;
      const int j = block % kBlocks * kSize + cell % kSize;
      for (int k = 0; k < kBlocks * kSize; ++k) checksum += (cell + 1) * entry(3, i, k) * entry(7, k, j);
    }
    expected +=
        "C[" + to_string(block / kBlocks) + "][" + to_string(block % kBlocks) + "] = " + to_string(checksum) + "\n";
  }
  EXPECT_EQ(example("matmul", {to_string(kBlocks), to_string(kSize)}).output, expected);
}

TEST_P(Luna, EliminatesWithPivots) {
  constexpr int kUnknowns = 100;
  const Outcome outcome = example("gauss", {to_string(kUnknowns)});
  for (int i = 0; i < kUnknowns; ++i) EXPECT_NEAR(outcome.printed("x[" + to_string(i) + "]"), i + 1, 1e-9);
}

// Each right side is an eigenvector of its system.
TEST_P(Luna, SolvesTridiagonalSystemsInAPipeline) {
  constexpr int kUnknowns = 7 * 30;
  const Outcome outcome = example("tridiagonal", words("7 30 20 4"));
  for (int batch = 0; batch < 20; ++batch) {
    double checksum = 0;
    for (int mode = 4 * batch + 1; mode <= 4 * batch + 4; ++mode) {
      const double angle = mode * pi / (kUnknowns + 1);
      for (int i = 1; i <= kUnknowns; ++i) checksum += i * std::sin(angle * i) / (2 + 1.0 / mode - 2 * std::cos(angle));
    }
    EXPECT_NEAR(outcome.printed("batch " + to_string(batch)), checksum, 1e-7);
  }
}

TEST_P(Luna, SolvesTheHeatEquation) { run_heat(PROGRAM_FOLDER "/luna-heat", 101, 10, GetParam()); }

// In the second mesh a cube is its own neighbour, and has the same one on both sides.
TEST_P(Luna, ExchangesBordersWith26Neighbours) {
  for (const HaloProblem& problem : {HaloProblem{{3, 4, 5}, 3, 2}, HaloProblem{{1, 2, 3}, 1, 3}}) {
    EXPECT_EQ(example("halo", problem.arguments()).output, problem.output());
  }
}

INSTANTIATE_TEST_SUITE_P(Layouts, Luna, testing::Values(Layout{1, 1}, Layout{1, 2}, Layout{3, 1}, Layout{3, 2}),
                         testing::PrintToStringParamName());

// Keeping one vector of each further step would take 14 MB.
TEST(LunaMemory, TheSolverNeedsNoHints) {
  const ScratchFolder folder;
  const std::string program = heat_without(R"(-->\s*\([^()]*\))", folder);
  ASSERT_THAT(folder.read("heat.fa"), testing::Not(testing::HasSubstr("-->")));
  for (const Layout layout : {Layout{1, 1}, Layout{3, 1}}) {
    const Outcome few = run_heat(program, 12'000, 40, layout);
    const Outcome many = run_heat(program, 12'000, 190, layout);
    EXPECT_LT(many.statistics.totals.at("peak_live_bytes"), few.statistics.totals.at("peak_live_bytes") + kMegabyte);
    EXPECT_LT(many.statistics.totals.at("peak_resident_bytes"),
              few.statistics.totals.at("peak_resident_bytes") + 3 * kMegabyte);
    EXPECT_LT(many.peak_resident_bytes, few.peak_resident_bytes + 2 * kMegabyte);
  }
}

Outcome run_habit(const std::string& habit, int steps, Layout layout) {
  Outcome outcome = succeed(HABITS_PROGRAM, {habit, to_string(steps)}, layout);
  EXPECT_EQ(outcome.output, to_string(steps) + "\n") << habit;
  return outcome;
}

TEST(LunaMemory, AThousandStepsOfAMebibyteTakeUnder60Megabytes) {
  for (const Layout layout : {Layout{1, 1}, Layout{1, 2}, Layout{3, 1}}) {
    EXPECT_LT(run_habit("chain", 1000, layout).peak_resident_bytes, 60 * kMegabyte);
  }
}

// Keeping every step would take 7 MB.
TEST(LunaHabits, TakeTheFastPathAndKeepFewSteps) {
  for (const char* habit : {"size_in_modulus", "time_in_flat_index", "sizes_in_subs", "layers", "split_counter",
                            "many_patterns", "recursion", "nested_whiles", "result_through_subs", "copied_result",
                            "result_copied_in_sub", "chain_of_copies"}) {
    for (const Layout layout : {Layout{1, 1}, Layout{3, 2}}) {
      const Statistics statistics = run_habit(habit, 300, layout).statistics;
      EXPECT_EQ(statistics.totals.at("values_stored"), 0) << habit;
      // Its first subdomain waits for no other, so on a rank of its own it may be ahead by all its credit.
      if (layout.ranks > 1 && habit == std::string("many_patterns")) continue;
      EXPECT_LT(statistics.totals.at("peak_live_bytes"), 2 * kMegabyte) << habit;
    }
  }
}

TEST(LunaHabits, ACopyUnderAConditionReleasesNoVersion) { run_habit("skipped_copy", 20, {1, 1}); }

// Keeping every step would take 500 MB.
TEST(LunaHabits, HintsFreeTheVersionsThatAComputedIndexMightWant) {
  EXPECT_LT(run_habit("computed_result", 500, {1, 2}).peak_resident_bytes, 100 * kMegabyte);
}

TEST(LunaHabits, ALoopWaitsOnlyForSizesThatAreSureToCome) { run_habit("sizes_that_must_not_be_awaited", 20, {3, 1}); }

}  // namespace
}  // namespace harness
