#include <gtest/gtest.h>

#include "harness/run.hpp"

namespace harness {
namespace {

TEST(CgHost, CallsAThousandTimesInEqualMemory) {
  const harness::Run result = run(on_ranks(3) + Words{PROGRAM_FOLDER "/cg_host", "1000"});
  EXPECT_EQ(result.printed("ranks_that_caught_the_failure"), 2);
  EXPECT_LT(result.printed("error"), 1e-9);
  EXPECT_LT(result.printed("growth_in_kibibytes"), 800);
  const auto error_on = [](int ranks) {
    return run(on_ranks(ranks) + Words{PROGRAM_FOLDER "/cg_host", "10"}).printed("error");
  };
  EXPECT_EQ(error_on(1), error_on(5));
}

}  // namespace
}  // namespace harness
