// The norms after four cycles are the official ones of the NAS Parallel Benchmarks. Those after one cycle come from a
// separate sequential program.

#include <cmath>
#include <string>
#include <utility>

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kNasMg{"nas_mg"};

void expect_norm(const char* arguments, Layout layout, double norm) {
  EXPECT_NEAR(kNasMg.run(words(arguments), layout.ranks, layout.threads).printed("norm"), norm, 1e-8 * norm)
      << layout << ' ' << arguments;
}

TEST(NasMg, GivesTheOfficialNorms) {
  for (const Layout layout : {Layout{1, 1}, {1, 3}, {2, 2}, {3, 1}}) {
    expect_norm("class=S", layout, 5.307707005734e-5);
    expect_norm("class=W", layout, 6.467329375339e-6);
  }
  expect_norm("class=A", {2, 1}, 2.433365309069e-6);
}

TEST(NasMg, GivesTheNormsAfterOneCycle) {
  expect_norm("cycles=1", {1, 1}, 2.933796097633e-3);
  expect_norm("class=W cycles=1 slabs=64", {1, 2}, 3.616980858606e-4);
}

TEST(NasMg, StartsFromTwentyUnitCharges) { expect_norm("cycles=0 slabs=3", {1, 1}, std::sqrt(20.0 / (32 * 32 * 32))); }

TEST(NasMg, PrintsTheSameForAnySlabs) {
  const auto expected = kNasMg.run(words("slabs=1"));
  ASSERT_EQ(expected.status, 0) << expected.errors;
  for (int slabs = 2; slabs <= 16; ++slabs) {
    const auto actual = kNasMg.run({"slabs=" + std::to_string(slabs)});
    EXPECT_EQ(actual.output + actual.errors, expected.output) << slabs;
  }
}

TEST(NasMg, PrintsTheSameOnAnyRanksAndThreads) {
  const auto expected = kNasMg.run({});
  ASSERT_EQ(expected.status, 0) << expected.errors;
  for (const auto& [layout, arguments] : {std::pair{Layout{1, 4}, "slabs=13"},
                                          {{2, 1}, ""},
                                          {{2, 2}, "slabs=1"},
                                          {{2, 1}, "slabs=5 --general-path"},
                                          {{3, 2}, "slabs=16"},
                                          {{5, 1}, "slabs=3"},
                                          {{5, 4}, ""}}) {
    const auto actual = kNasMg.run(words(arguments), layout.ranks, layout.threads);
    EXPECT_EQ(actual.output + actual.errors, expected.output) << layout << ' ' << arguments;
  }
}

TEST(NasMg, PrintsTheSameWhenSeveralLevelsAreCutUnevenly) {
  const auto expected = kNasMg.run(words("class=W slabs=1"));
  ASSERT_EQ(expected.status, 0) << expected.errors;
  for (const char* arguments : {"class=W slabs=7", "class=W slabs=23"}) {
    const auto actual = kNasMg.run(words(arguments), 3, 2);
    EXPECT_EQ(actual.output + actual.errors, expected.output) << arguments;
  }
}

TEST(NasMg, KeepsThreeFineFieldsAndSendsOnlyPlanes) {
  constexpr double kFieldBytes = 128 * 128 * 128 * sizeof(double);
  constexpr int kCycles = 6;
  const ScratchFolder folder;
  const Words arguments{"class=W", "slabs=2", "cycles=" + std::to_string(kCycles), "--stats", folder / "s.json"};
  ASSERT_EQ(kNasMg.run(arguments, 2).status, 0);
  const Statistics statistics = read_statistics(folder / "s.json");
  EXPECT_EQ(statistics.totals.at("bytes_copied"), 0);
  EXPECT_EQ(statistics.totals.at("values_stored"), 0);
  EXPECT_LT(statistics.totals.at("peak_live_bytes"), 3.5 * kFieldBytes);
  EXPECT_LT(statistics.totals.at("bytes_sent"), kCycles * kFieldBytes / 4);
}

TEST(NasMg, RefusesBadParameters) {
  for (const auto& [arguments, message] : {std::pair{"class=B", "`class`"},
                                           {"cycles=-1", "`cycles`"},
                                           {"slabs=0", "`slabs`"},
                                           {"slabs=17", "`slabs`"},
                                           {"class=W slabs=65", "`slabs`"}}) {
    expect_failure(kNasMg.run(words(arguments)), 2, message);
  }
}

}  // namespace
}  // namespace harness
