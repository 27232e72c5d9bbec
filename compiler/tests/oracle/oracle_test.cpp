// Random programs must leave the lines and files that the sequential evaluator says, also when they fail, on both paths
// and on any ranks and workers.
//
// The build writes the programs as one .fa file and links this file with its control program. To try others:
//
//   cmake build -DMDLFRAG_ORACLE_FIRST_SEED=5000 -DMDLFRAG_ORACLE_COUNT=300
//   cmake --build build --target oracle_test && build/tests/oracle_test --gtest_brief=1
//
// One run is chosen with --gtest_filter='*/seed7_trap0_fast_3x2*', and repeated under new delays with --gtest_repeat.
// `build/tests/oracle_generate 7 1 p.fa` writes one program, which `mdl-fragc p.fa kernels.cpp` builds.
// `build/tests/oracle_test seed=7` runs it as any compiled program, also under mpirun.
#include <gtest/gtest.h>

#include "compiler/tests/oracle/legacies.hpp"
#include "harness/two_mains.hpp"

namespace frag::oracle {
namespace {

constexpr int kFirstSeed = MDLFRAG_ORACLE_FIRST_SEED;
constexpr int kCount = MDLFRAG_ORACLE_COUNT;

constexpr RandomPrograms kPrograms{Family::any};

class RandomProgram : public testing::TestWithParam<Case> {};

TEST_P(RandomProgram, LeavesWhatTheEvaluatorSays) {
  const auto& [seed, trap, configuration] = GetParam();
  kPrograms.check(seed, configuration, trap);
}

INSTANTIATE_TEST_SUITE_P(Oracle, RandomProgram, testing::ValuesIn(Case::all(kFirstSeed, kCount, kConfigurations)),
                         [](const auto& run) { return run.param.name(); });

TEST(Oracle, ExercisesFailuresBetweenLinesAndFiles) {
  int lose_some_lines = 0;
  int lose_some_files = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    const Legacy& whole = kPrograms.expected(seed, 0);
    for (int trap = 1; trap <= kMostTraps; ++trap) {
      const Legacy& part = kPrograms.expected(seed, trap);
      lose_some_lines += !part.output.empty() && part.output != whole.output ? 1 : 0;
      lose_some_files += !part.files.empty() && part.files != whole.files ? 1 : 0;
    }
  }
  EXPECT_GT(lose_some_lines, kCount / 4);
  EXPECT_GT(lose_some_files, kCount / 20);
}

TEST(Oracle, ResumesAtEveryStepInAnotherLayout) {
  int resumed = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    resumed += kPrograms.check_resumed(seed, kConfigurations, 0).resumptions > 1 ? 1 : 0;
    kPrograms.check_resumed(seed, kConfigurations, 1 + seed % kMostTraps);
  }
  EXPECT_GT(resumed, kCount / 2);
}

TEST(Oracle, ExercisesBothPaths) {
  int wholly_fast = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    wholly_fast += kPrograms.run(seed, {}).total(&rt::RankStats::values_stored) == 0 ? 1 : 0;
    EXPECT_GT(kPrograms.run(seed, {.general_path = true}).total(&rt::RankStats::values_stored), 0) << "seed " << seed;
  }
  EXPECT_GT(wholly_fast, kCount / 2);
}

TEST(Oracle, ExercisesMovingColumns) {
  std::uint64_t moved = 0;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed)
    moved += kPrograms.run(seed, {2, 1, false, true, 1}).total(&rt::RankStats::columns_moved);
  EXPECT_GT(moved, 0);
}

}  // namespace
}  // namespace frag::oracle
