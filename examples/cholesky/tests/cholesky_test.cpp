// The matrix is made from its factor, whose entries lie between 1 and 4.

#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kCholesky{"cholesky"};

TEST(Cholesky, FindsTheKnownFactorWithAnyTiles) {
  for (const char* arguments : {"n=1", "n=7 tile=1", "n=300", "n=300 tile=299", "n=301 tile=20"})
    EXPECT_LT(kCholesky.run(words(arguments), 1, 2).printed("error"), 1e-10) << arguments;
}

TEST(Cholesky, GivesTheSameBitsEverywhere) {
  const Words arguments = words("n=333 tile=32");
  EXPECT_GT(kCholesky.run(arguments).printed("error"), 0) << "Without rounding errors there are no bits to compare.";
  expect_same_lines_everywhere(kCholesky, arguments);
}

}  // namespace
}  // namespace harness
