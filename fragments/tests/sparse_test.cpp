// The module sparse.fa as programs see it. The tests of the examples cg, fem_heat and nas_cg cover its solver.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fragments/tests/listing.hpp"
#include "fragments/tests/programs/scattered.hpp"
#include "harness/run.hpp"

namespace frag::test {
namespace {

using harness::Layout;
using harness::Words;
using testing::HasSubstr;

/// What scattered.fa prints, with no blocks.
double scattered_total(int n) {
  const auto product = [n](int row, auto entry) {
    double sum = 0;
    for (int k = 0; k < scattered::length(row); ++k)
      sum += scattered::value(row, k) * entry(scattered::column(n, row, k));
    return sum;
  };
  double total = 0;
  for (int row = 0; row < n; ++row) {
    total += scattered::weight(row) * product(row, [&](int column) { return product(column, scattered::x); });
  }
  return total;
}

TEST(Sparse, MultipliesByAMatrixThatIsNotSymmetric) {
  for (const auto& [n, blocks] : {std::pair{0, 2}, {30, 1}, {30, 9}, {2500, 40}}) {
    const Words arguments{"n=" + std::to_string(n), "blocks=" + std::to_string(blocks)};
    for (const Layout layout : {Layout{1, 1}, {1, 3}, {3, 2}}) {
      EXPECT_EQ(harness::run(launch(SCATTERED, layout) + arguments).printed("total"), scattered_total(n))
          << n << ' ' << blocks << ' ' << layout;
    }
  }
  EXPECT_EQ(harness::run({SCATTERED, "--general-path"}).printed("total"), scattered_total(30));
}

TEST(Sparse, NamesWhatIsWrongWithItsArguments) {
  const std::pair<const char*, const char*> cases[] = {
      {"blocks=0", "cannot cut a matrix into 0 blocks"},
      {"fault=start", "`starts` must begin with 0"},
      {"fault=column", "there is no column 30 in a square matrix of 30 rows"},
      {"fault=columns", "`starts` ends with 3, but `columns` has 2 entries"},
      {"fault=values", "the block of `values` has 2 numbers, but that of the matrix has 3 entries"},
      {"fault=x", "the block of `x` has 1 numbers, but that of the matrix has 2 rows"},
      {"fault=weights", "the block of `x` has 1 numbers, but that of `y` has 2"},
      {"fault=diagonal", "the diagonal is zero in row "},
      {"fault=ilu", "the preconditioner must be `none` or `diagonal`, not `ilu`"},
  };
  for (const auto& [argument, message] : cases) {
    const harness::Run outcome = harness::run({SCATTERED, "--threads", "1", argument});
    EXPECT_EQ(outcome.status, 1) << argument;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

TEST(Sparse, KeepsTheExamplesOnTheFastPath) {
  for (const char* example : {"cg/cg.fa", "fem_heat/fem_heat.fa", "nas_cg/nas_cg.fa"}) {
    EXPECT_THAT(harness::run({COMPILER_PROGRAM, "--explain", example}, SOURCE_DIR "/examples").output,
                testing::EndsWith("names: all on the fast path.\n"));
  }
}

// Linear elements are exact at the points, so the sum is the trapezoidal rule for x (1 - x) / 2.
TEST(Sparse, RunsTheManualsProgram) {
  EXPECT_NEAR(run_listing("sparse.md").printed("integral"), (1 - 1e-6) / 12, 1e-12);
}

}  // namespace
}  // namespace frag::test
