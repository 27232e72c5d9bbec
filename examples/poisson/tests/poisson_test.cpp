// The expected values come from the mode's closed form and from a separate sequential Jacobi iteration.

#include <tuple>

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kPoisson{"poisson"};

TEST(Poisson, FollowsTheClosedFormOfTheMode) {
  const auto run = kPoisson.run(words("N=31 sweeps=100 px=3 py=2"));
  EXPECT_EQ(run.printed("sweeps"), 100);
  EXPECT_NEAR(run.printed("probe"), 0.703355902177, 1e-12);
  EXPECT_LT(run.printed("error"), 1e-12);
}

TEST(Poisson, ConvergesToTheCubic) {
  for (const auto& [n, sweeps, error] : {std::tuple{15, 1012, 4.97e-9}, {31, 3774, 2.06e-8}, {63, 13962, 8.29e-8}}) {
    const auto run = kPoisson.run({"case=cubic", "N=" + std::to_string(n), "px=2"});
    EXPECT_EQ(run.printed("sweeps"), sweeps);
    EXPECT_NEAR(run.printed("error"), error, 0.005 * error);
  }
}

TEST(Poisson, PrintsTheSameInBothStylesOnAnyTilesRanksAndThreads) {
  for (const char* problem : {"N=13 case=cubic eps=1e-4", "N=13 sweeps=25"}) {
    const auto expected = kPoisson.run(words(problem) + words("px=1"));
    ASSERT_EQ(expected.status, 0) << expected.errors;
    // Six tiles of three points leave the last one empty.
    for (const auto& [layout, tiles] :
         {std::pair{Layout{1, 2}, "px=6 py=4"}, {{2, 1}, "px=1 py=13"}, {{3, 2}, "px=3 py=2"}}) {
      for (const std::string& program : {kPoisson.path(), kPoisson.path() + "_spmd"}) {
        const auto actual = run(launch(program, layout) + words(problem) + words(tiles));
        EXPECT_EQ(actual.output + actual.errors, expected.output) << program << ' ' << layout << ' ' << problem;
      }
    }
  }
}

TEST(Poisson, KeepsEachTileInPlace) {
  const ScratchFolder folder;
  for (const char* sweeps : {"sweeps=200", "eps=1.5e-4"}) {
    ASSERT_EQ(kPoisson.run(words("N=256 px=2 py=2 ahead=0") + Words{sweeps, "--stats", folder / "s.json"}, 2).status,
              0);
    const Statistics statistics = read_statistics(folder / "s.json");
    EXPECT_EQ(statistics.totals.at("bytes_copied"), 0);
    EXPECT_EQ(statistics.totals.at("values_stored"), 0);
    EXPECT_LT(statistics.totals.at("peak_live_bytes"), 3 * 256 * 256 * sizeof(double));
  }
}

// Tiles this large make the sweeps advance in bands.
TEST(Poisson, AWavefrontChangesNoBit) {
  expect_same_lines_everywhere(kPoisson, words("N=400 px=9 sweeps=37 case=cubic"));
}

}  // namespace
}  // namespace harness
