// How the nests of protocols.fa are dealt, by the fragments of each rank and the blocks that pass between ranks.
#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/tests/stress/schedule.hpp"

namespace frag::stress {
namespace {

constexpr rt::Int kBlockBytes = 1 << 15;

struct Dealt {
  std::uint64_t fewest_cells = UINT64_MAX;  ///< Of a rank.
  std::uint64_t most_cells = 0;
  std::uint64_t blocks_sent = 0;
};

/// What one step adds to a run.
Dealt deal(const char* name, rt::Int px, rt::Int py, rt::Int pz, int ranks, int workers = 1) {
  constexpr int kFragmentsOfACell = 4;
  Schedule schedule{
      .problem = {name, 0, kBlockBytes, 0, px, py, pz}, .ranks = ranks, .workers = workers, .label = name};
  schedule.settings.options.balances = false;
  const Result before = run_in_process(schedule);
  schedule.problem.n = 1;
  const Result after = run_in_process(schedule);
  EXPECT_EQ(after.output, run_in_process({.problem = {"nest", 1, kBlockBytes, 0, px, py, pz}}).output);

  Dealt dealt;
  for (int rank = 0; rank < ranks; ++rank) {
    const std::uint64_t cells = (after.ranks[rank].fragments - before.ranks[rank].fragments) / kFragmentsOfACell;
    dealt.fewest_cells = std::min(dealt.fewest_cells, cells);
    dealt.most_cells = std::max(dealt.most_cells, cells);
    dealt.blocks_sent += after.ranks[rank].bytes_sent / kBlockBytes;
  }
  return dealt;
}

TEST(Nests, GiveEveryRankAnEvenShare) {
  for (const auto [px, py, pz, ranks] :
       {std::array{2, 1, 1, 2}, {1, 1, 2, 2}, {8, 1, 1, 2}, {1, 8, 1, 4}, {3, 5, 1, 2}, {3, 5, 1, 4}, {3, 3, 3, 5}}) {
    const Dealt dealt = deal("nest", px, py, pz, ranks);
    EXPECT_EQ(dealt.fewest_cells, px * py * pz / ranks) << px << py << pz << ranks;
    EXPECT_EQ(dealt.most_cells, (px * py * pz + ranks - 1) / ranks) << px << py << pz << ranks;
  }
}

// A cut across x passes two planes of 64 blocks, and one across y or z passes one. Slabs would send 14 planes.
TEST(Nests, BecomeTheSameCubesHoweverTheyAreWritten) {
  for (const char* name : {"nest", "nest_backwards", "nest_in_planes", "nest_around_time"}) {
    const Dealt dealt = deal(name, 8, 8, 8, 8);
    EXPECT_EQ(dealt.most_cells, 64) << name;
    EXPECT_EQ(dealt.blocks_sent, 4 * 64) << name;
  }
  const Dealt small = deal("nest", 8, 8, 8, 64);
  EXPECT_EQ(small.most_cells, 8);
  EXPECT_EQ(small.blocks_sent, 3 * 4 * 64);
}

TEST(Nests, GiveTheThreadsOfARankOneCube) {
  const Dealt dealt = deal("nest", 8, 8, 8, 8, 8);
  EXPECT_EQ(dealt.most_cells, 64);
  EXPECT_EQ(dealt.blocks_sent, 4 * 64);
}

}  // namespace
}  // namespace frag::stress
