// The expected values come from the root of the linear dispersion relation, and from a separate sequential solver.

#include <tuple>

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kVlasov{"vlasov"};

TEST(Vlasov, FindsLandausRateAndFrequency) {
  const auto run = kVlasov.run({});
  EXPECT_NEAR(run.printed("rate"), -0.15336, 0.02 * 0.15336);
  EXPECT_NEAR(run.printed("frequency"), 1.41566, 0.01 * 1.41566);
}

TEST(Vlasov, MatchesASequentialSolver) {
  for (const auto& [mesh, rate, frequency] : {std::tuple{"Nx=16 Nv=64", -0.16039, 1.40726},
                                              {"Nx=32 Nv=32", -0.17967, 1.44352},
                                              {"Nx=64 Nv=128", -0.15383, 1.41441},
                                              {"Nx=128 Nv=256", -0.15364, 1.41472}}) {
    const auto run = kVlasov.run(words(mesh) + words("parts=3"));
    EXPECT_NEAR(run.printed("rate"), rate, 1e-5) << mesh;
    EXPECT_NEAR(run.printed("frequency"), frequency, 1e-5) << mesh;
  }
  const auto run = kVlasov.run(words("steps=100"));
  EXPECT_NEAR(run.printed("field_start"), 5.0076583162e-2, 1e-12);
  EXPECT_NEAR(run.printed("field_end"), 4.4398118647e-3, 1e-12);
}

TEST(Vlasov, PrintsTheSameOnAnyPartsRanksAndThreads) {
  const Words problem = words("Nx=16 Nv=40 steps=100");
  const auto expected = kVlasov.run(problem + words("parts=1"));
  ASSERT_EQ(expected.status, 0) << expected.errors;
  for (const auto& [layout, parts] : {std::pair{Layout{1, 2}, "parts=7"}, {{2, 1}, "parts=2"}, {{3, 2}, "parts=5"}}) {
    const auto actual = run(launch(kVlasov.path(), layout) + problem + Words{parts});
    EXPECT_EQ(actual.output + actual.errors, expected.output) << layout;
  }
}

TEST(Vlasov, SendsEachTileOnceAndOnlyToItsReader) {
  const ScratchFolder folder;
  ASSERT_EQ(kVlasov.run(words("Nx=128 Nv=256 steps=100 parts=4 --stats") + Words{folder / "s.json"}, 2).status, 0);
  const Statistics statistics = read_statistics(folder / "s.json");
  const double distribution = 128 * 256 * sizeof(double);
  EXPECT_NEAR(statistics.totals.at("bytes_sent"), 100 * distribution, 5 * distribution);  // Half of it, twice a step.
  EXPECT_EQ(statistics.totals.at("bytes_copied") + statistics.totals.at("values_stored"), 0);
}

TEST(Vlasov, SaysWhenItHasTooFewSteps) { expect_failure(kVlasov.run({"steps=10"}), 1, "fewer than two peaks"); }

}  // namespace
}  // namespace harness
