#include <gtest/gtest.h>

#include "harness/run.hpp"

namespace harness {
namespace {

TEST(CgPython, AgreesWithScipyAloneAndOnRanks) {
  const Words script{
      "env", "PYTHONPATH=" PYTHON_FOLDER, PYTHON_PROGRAM, "-B", SOURCE_DIR "/examples/cg_python/solve.py", "17"};
  for (const int ranks : {1, 3}) {
    const harness::Run result = run(ranks == 1 ? script : on_ranks(ranks) + script + Words{"--mpi"});
    ASSERT_EQ(result.status, 0) << result.errors;
    EXPECT_EQ(result.printed("ranks"), ranks);
    EXPECT_LT(result.printed("residual"), 1e-10);
    EXPECT_LT(result.printed("distance_from_scipy"), 1e-9);
  }
}

}  // namespace
}  // namespace harness
