// Random time loops must leave what the sequential evaluator says when they are recorded, run ahead of their tests and
// fail. It is used like oracle_test.cpp, with MDLFRAG_REPLAY_COUNT and `oracle_generate recorded`.
#include <gtest/gtest.h>

#include <set>

#include "compiler/tests/oracle/legacies.hpp"
#include "harness/two_mains.hpp"

namespace frag::oracle {
namespace {

constexpr int kFirstSeed = MDLFRAG_ORACLE_FIRST_SEED;
constexpr int kCount = MDLFRAG_REPLAY_COUNT;
constexpr RandomPrograms kPrograms{Family::recorded};

/// Those with delays replay at random. The others decide as a real run does, only sooner.
constexpr Configuration kReplaying[] = {
    {1, 1},
    {1, 1, false, true},
    {1, 1, false, true, 1},
    {1, 2},
    {1, 3, false, true},
    {2, 1},
    {2, 1, false, true},
    {2, 2, false, true, 2},
    {3, 1, false, true},
    {3, 2},
    {4, 2, false, true},
};

rt::Settings eager_settings() {
  rt::Settings settings;
  settings.tuning.fewest_recorded = settings.tuning.fewest_flat_recorded = 2;
  return settings;
}

class RecordedProgram : public testing::TestWithParam<Case> {};

TEST_P(RecordedProgram, LeavesWhatTheEvaluatorSays) {
  const auto& [seed, trap, configuration] = GetParam();
  kPrograms.check(seed, configuration, trap, eager_settings());
}

INSTANTIATE_TEST_SUITE_P(Replay, RecordedProgram, testing::ValuesIn(Case::all(kFirstSeed, kCount, kReplaying)),
                         [](const auto& run) { return run.param.name(); });

TEST(Replay, ResumesAtEveryStepInAnotherLayout) {
  int resumed = 0;  // In some, the loop has no step or stands in a loop over space.
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    resumed += kPrograms.check_resumed(seed, kReplaying, 0, eager_settings()).resumptions > 0 ? 1 : 0;
    kPrograms.check_resumed(seed, kReplaying, 1 + seed % kMostTraps, eager_settings());
  }
  EXPECT_GT(resumed, 2 * kCount / 3);
}

TEST(Replay, ExercisesReplaysWrongGuessesAndMoves) {
  constexpr int kShuffles = 6;
  std::set<int> replay;
  std::set<int> undo;
  std::set<int> replay_and_move;
  for (int seed = kFirstSeed; seed < kFirstSeed + kCount; ++seed) {
    for (int shuffle = 1; shuffle <= kShuffles; ++shuffle) {
      rt::Settings settings;
      settings.options.shuffle = shuffle;
      const Result result = kPrograms.check(seed, {1 + shuffle % 2, 1, false, true}, 0, settings);
      if (result.total(&rt::RankStats::iterations_undone) > 0) undo.insert(seed);
      if (result.total(&rt::RankStats::iterations_replayed) == 0) continue;
      replay.insert(seed);
      if (result.total(&rt::RankStats::columns_moved) > 0) replay_and_move.insert(seed);
    }
  }
  EXPECT_GT(std::ssize(replay), kCount / 2);
  EXPECT_GE(std::ssize(undo), kCount / 10);
  EXPECT_FALSE(replay_and_move.empty());
}

}  // namespace
}  // namespace frag::oracle
