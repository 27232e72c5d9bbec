// The last zeta of each class is the official one of the NAS Parallel Benchmarks. The first comes from a separate
// sequential program.

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kNasCg{"nas_cg"};

void expect_zetas(const Run& run, double first, double last) {
  EXPECT_EQ(run.printed("iterations"), 15 * 25);
  EXPECT_NEAR(run.printed("first_zeta"), first, 1e-11);
  EXPECT_NEAR(run.printed("zeta"), last, 1e-11);
}

TEST(NasCg, GivesTheOfficialValues) {
  expect_zetas(kNasCg.run({}), 9.998644157914, 8.5971775078648);
  expect_zetas(kNasCg.run({"class=W"}, 2, 1), 11.999700372738, 10.362595087124);
  expect_zetas(kNasCg.run({"class=A"}, 1, 2), 19.999758127704, 17.130235054029);
}

TEST(NasCg, TakesAnyNumberOfBlocks) {
  for (const char* blocks : {"blocks=1", "blocks=3", "blocks=23"}) {
    SCOPED_TRACE(blocks);
    expect_zetas(kNasCg.run({blocks}), 9.998644157914, 8.5971775078648);
  }
}

TEST(NasCg, GivesTheSameBitsOnAnyRanksAndThreads) { expect_same_lines_everywhere(kNasCg, {"class=S"}); }

TEST(NasCg, RejectsBadParameters) {
  expect_failure(kNasCg.run({"class=Z"}), 2, "class");
  expect_failure(kNasCg.run({"blocks=0"}), 2, "blocks");
}

}  // namespace
}  // namespace harness
