// The expected values come from tridiagonal direct solves, closed forms, and a separate sequential IADE.

#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include "examples/tests/support.hpp"

namespace harness {
namespace {

using std::numbers::pi;

constexpr Example kIade{"iade"};

void expect_iterations(const harness::Run& run, double expected) {
  EXPECT_NEAR(run.printed("iterations"), expected, 0.02 * expected);
}

/// After 20 steps of the default scheme, the discrete solution is exactly this multiple of the sine.
double decay_of_sine(int unknowns) {
  return std::exp(-20 * std::log1p(2 * std::pow(std::sin(pi / 2 / (unknowns + 1)), 2)));
}

void expect_in_place_on_the_fast_path(const std::string& statistics_file) {
  const Statistics statistics = read_statistics(statistics_file);
  EXPECT_EQ(statistics.totals.at("bytes_copied"), 0);
  EXPECT_EQ(statistics.totals.at("values_stored"), 0);
}

TEST(Iade, RunsThePapersWorkload) {
  const ScratchFolder folder;
  for (const auto& [unknowns, iterations] : {std::pair{1000, 348}, {100000, 234}, {1000000, 177}, {4000000, 139}}) {
    SCOPED_TRACE(unknowns);
    const auto run = kIade.run({"M=" + std::to_string(unknowns), "--stats", folder / "s.json"}, 1, 2);
    const int middle = (unknowns + 1) / 2;
    expect_iterations(run, iterations);
    EXPECT_NEAR(run.printed("x_mid"), decay_of_sine(unknowns) * std::sin(pi * middle / (unknowns + 1)), 1e-13);
    EXPECT_LT(run.printed("error"), unknowns == 1000 ? 1e-9 : 1e-13);
    EXPECT_GT(read_statistics(folder / "s.json").totals.at("iterations_replayed"), iterations / 2);
  }
}

TEST(Iade, MatchesDirectSolves) {
  struct Row {
    int unknowns;
    const char* arguments;
    double x_at_tenth;
    double x_mid;
    double error;
    std::array<double, 3> iterations;  ///< Of rb, point and flex.
  };
  const std::vector<Row> rows{
      {9, "theta=0.5 data=parabola steps=50", 0.027584078525, 0.089263953089, 1.7411e-3, {918, 918, 567}},
      {99, "", 0.305983113168, 0.990182154178, 3.2139e-6, {305, 305, 180}},
      {99, "data=parabola", 0.352064536776, 0.992, 6.3013e-5, {305, 305, 200}},
      {99, "lambda=1 theta=0.5 steps=1000", 0.115182396074, 0.372738063508, 3.0225e-5, {15180, 15371, 9000}},
      {999, "lambda=1 theta=0.5 data=parabola", 0.35984, 0.99984, 1.5237e-7, {248, 267, 162}},
      {999, "lambda=2 theta=0.5 data=parabola r=1.4", 0.35968, 0.99968, 1.4525e-7, {2381, 2472, 424}},
      {999, "lambda=2 theta=0.5 data=parabola", 0.35968, 0.99968, 1.4525e-7, {429, 424, 261}},
  };
  const ScratchFolder folder;
  for (const Row& row : rows) {
    std::size_t column = 0;
    for (const std::string variant : {"rb", "point", "flex"}) {
      const std::string size = std::to_string(row.unknowns);
      const Words arguments = words(row.arguments) + Words{"M=" + size, "m=3", "eps=1e-12", "variant=" + variant};
      SCOPED_TRACE(testing::PrintToString(arguments));
      const auto run = kIade.run(arguments + Words{"save=" + folder / "x.npy"});
      expect_iterations(run, row.iterations.at(column++));
      EXPECT_NEAR(run.printed("x_mid"), row.x_mid, 1e-9);
      EXPECT_NEAR(run.printed("error"), row.error, 1e-4 * row.error);
      EXPECT_NEAR(read_npy(folder / "x.npy", "(" + size + ",)").at(row.unknowns / 10), row.x_at_tenth, 1e-9);
    }
  }
}

TEST(Iade, ConvergesAsTheAccelerationParameterDictates) {
  constexpr int kFails = 0;
  constexpr std::array kAccelerations{0.8, 1.4, 2.0, 3.0, 5.0, 10.0};
  const std::map<double, std::array<int, 6>> iterations_by_lambda{{0.25, {244, 325, 387, 508, 671, 975}},
                                                                  {0.5, {385, 305, 427, 549, 732, 1055}},
                                                                  {0.75, {1015, 529, 365, 508, 751, 1076}},
                                                                  {1, {kFails, 2630, 1015, 527, 650, 1075}}};
  for (const auto& [lambda, iterations] : iterations_by_lambda) {
    for (std::size_t k = 0; k < kAccelerations.size(); ++k) {
      const Words varied{"lambda=" + std::to_string(lambda), "r=" + std::to_string(kAccelerations.at(k))};
      SCOPED_TRACE(testing::PrintToString(varied));
      const auto run = kIade.run(words("M=99 data=parabola eps=1e-12 variant=rb") + varied);
      if (iterations.at(k) == kFails) {
        expect_failure(run, 1, "has not converged");
      } else {
        expect_iterations(run, iterations.at(k));
      }
    }
  }
}

TEST(Iade, FlexGivesTheSameBitsOnAnyRanksAndCopiesNothing) {
  const ScratchFolder folder;
  const Words arguments = words("M=200001 steps=3 variant=flex data=parabola") + Words{"--stats", folder / "s.json"};
  const auto expected = kIade.run(arguments, 1, 1);
  EXPECT_NEAR(expected.printed("error"), kIade.run(arguments + Words{"variant=rb"}).printed("error"), 1e-13);
  for (const auto& [ranks, threads] : {std::pair{1, 3}, {2, 1}, {5, 1}}) {
    EXPECT_EQ(kIade.run(arguments, ranks, threads).output, expected.output);
    expect_in_place_on_the_fast_path(folder / "s.json");
  }
}

TEST(Iade, SavesXInNaturalOrder) {
  const ScratchFolder folder;
  for (const int unknowns : {1, 2, 3, 100, 101}) {
    const std::string size = std::to_string(unknowns);
    const auto run = kIade.run({"M=" + size, "save=" + folder / "x.npy"}, 1, 4);
    ASSERT_EQ(run.status, 0) << run.errors;
    std::vector<double> expected;
    for (int i = 1; i <= unknowns; ++i) expected.push_back(decay_of_sine(unknowns) * std::sin(pi * i / (unknowns + 1)));
    const std::vector<double> x = read_npy(folder / "x.npy", "(" + size + ",)");
    EXPECT_THAT(x, testing::Pointwise(testing::DoubleNear(1e-13), expected));
    EXPECT_EQ(run.printed("x_mid"), x.at((unknowns - 1) / 2));
  }
}

TEST(Iade, TakesNoSteps) {
  EXPECT_EQ(kIade.run(words("M=7 steps=0 data=parabola")).output, "iterations = 0\nx_mid = 1\nerror = 0\n");
}

// Each m moves points between the kernels' vector loops and their scalar ends. The largest leaves one pair each.
TEST(Iade, GivesTheSameBitsForEverySubdomainCount) {
  const ScratchFolder folder;
  for (const char* problem : {"M=99 variant=point", "M=100 variant=point", "M=99 variant=rb"}) {
    const auto solve = [&](int m) {
      const auto run = kIade.run(words(problem) + words("data=parabola theta=0.7 lambda=0.9 steps=3") +
                                 Words{"m=" + std::to_string(m), "save=" + folder / "x.npy"});
      EXPECT_EQ(run.status, 0) << run.errors;
      return run.output + read_file(folder / "x.npy");
    };
    const std::string expected = solve(1);
    for (const int m : {2, 3, 4, 5, 7, 11, 16, 25, 49, 50}) EXPECT_TRUE(solve(m) == expected) << problem << " m=" << m;
  }
}

TEST(Iade, GivesTheSameBytesOnAnyRanksAndThreads) { expect_same_bytes_everywhere(kIade, words("M=1001 steps=3")); }

TEST(Iade, CopiesNoBlockAndStoresNoValue) {
  const ScratchFolder folder;
  for (const char* variant : {"variant=point", "variant=rb"}) {
    for (const auto& [ranks, threads] : {std::pair{1, 1}, {1, 2}, {2, 1}}) {
      SCOPED_TRACE(testing::PrintToString(std::tuple(variant, ranks, threads)));
      const auto run =
          kIade.run({"M=20000", "m=8", "steps=3", "ahead=0", variant, "--stats", folder / "s.json"}, ranks, threads);
      ASSERT_EQ(run.status, 0) << run.errors;
      expect_in_place_on_the_fast_path(folder / "s.json");
    }
  }
}

// There is enough data here for a statement to run out of credit, which must not be taken for a need to copy.
TEST(Iade, CopiesNoBlockAmongManySubdomains) {
  const ScratchFolder folder;
  const auto run = kIade.run(words("M=2000000 m=490 steps=3 ahead=0 --stats") + Words{folder / "s.json"}, 1, 2);
  ASSERT_EQ(run.status, 0) << run.errors;
  expect_in_place_on_the_fast_path(folder / "s.json");
}

TEST(Iade, RunningAheadChangesNoBit) {
  for (const char* variant : {"variant=point", "variant=rb"}) {
    const Words arguments = words("M=20000 m=12 steps=12") + Words{variant};
    const auto plain = kIade.run(arguments + words("ahead=0 --no-recording"));
    ASSERT_EQ(plain.status, 0) << plain.errors;
    EXPECT_EQ(kIade.run(arguments, 2, 2).output, plain.output);
  }
}

// The values that a replay starts from are more than their writers' credit.
TEST(Iade, IsReplayedAmongManySubdomains) {
  const ScratchFolder folder;
  const auto run = kIade.run(words("M=4000000 m=1000 steps=12 variant=rb --stats") + Words{folder / "s.json"}, 1, 2);
  EXPECT_GT(read_statistics(folder / "s.json").totals.at("iterations_replayed"), 0.75 * run.printed("iterations"));
}

TEST(Iade, RejectsBadParameters) {
  expect_failure(kIade.run({"lambda=1.5"}), 2, "lambda * theta is 1.5");
  expect_failure(kIade.run({"eps=0"}), 2, "must be positive");
  expect_failure(kIade.run({"r=-1"}), 2, "must be positive");
  expect_failure(kIade.run({"M=99", "m=51"}), 2, "51");
  expect_failure(kIade.run({"data=cosine"}), 2, "cosine");
  expect_failure(kIade.run({"tolerance=1"}), 2, "tolerance");
}

TEST(Iade, FailsWithoutTouchingAnEarlierResult) {
  const ScratchFolder folder;
  folder.write("x.npy", "earlier");
  const Words save{"save=" + folder / "x.npy"};
  expect_failure(kIade.run(words("M=99 lambda=1 r=0.001") + save), 1, "has not converged after 1000 iterations");
  expect_failure(kIade.run(words("M=99 theta=0 lambda=1e308") + save), 1, "diverges");
  EXPECT_EQ(read_file(folder / "x.npy"), "earlier");
}

}  // namespace
}  // namespace harness
