// Each program stops at every checkpoint that it can make, and resumes in another layout.
#include <gmock/gmock.h>

#include "compiler/tests/checkpoints/closed_forms.hpp"
#include "compiler/tests/checkpoints/probes.hpp"
#include "compiler/tests/oracle/runs.hpp"
#include "harness/files.hpp"
#include "harness/two_mains.hpp"

namespace frag::oracle {
namespace {

using closed_forms::doubled;
using closed_forms::end;
using closed_forms::kColumns;
using closed_forms::kFirstTotal;
using closed_forms::kModulus;

constexpr Int kSteps = 24;
constexpr Configuration kLayouts[] = {
    {1, 1}, {3, 2}, {1, 3, false, true}, {2, 1}, {5, 1, false, true}, {2, 2, false, true, 2}, {4, 3}};

/// The parameter chooses the first layout, and whether frames are cut inside.
class Resumed : public testing::TestWithParam<int> {
 protected:
  static Observation expect_lines(const std::string& lines, const std::string& program, Choices choices = {}) {
    probes::block_steps = probes::tickets = 0;
    choices["program"] = program;
    Observation seen = run_step_by_step(choices, kLayouts, GetParam());
    EXPECT_EQ(seen.error, "");
    EXPECT_EQ(seen.output, lines);
    EXPECT_GT(seen.resumptions, 0);
    return seen;
  }
};

INSTANTIATE_TEST_SUITE_P(Layouts, Resumed, testing::Range(0, 3));

TEST_P(Resumed, RepeatsNoStepAndNoLine) {
  EXPECT_GT(expect_lines(closed_forms::ring_lines(0, kSteps, 5), "ring").resumptions, 3);
  EXPECT_EQ(probes::block_steps, kSteps * kColumns);
}

TEST_P(Resumed, EndsAWhileAtItsCount) { expect_lines("count = 24\n" + end(doubled(kSteps)), "until"); }

TEST_P(Resumed, KeepsTwoTimeLevels) { expect_lines(end(kFirstTotal * 121393 % kModulus), "two_levels"); }

TEST_P(Resumed, CutsInsideFrames) {
  EXPECT_GT(expect_lines(closed_forms::frame_lines(kSteps), "frames").resumptions, 3);
  EXPECT_EQ(probes::block_steps, 3 * kSteps * kColumns);
  expect_lines(closed_forms::frame_lines(kSteps), "numbered_frames");
  expect_lines(end(doubled(3 * kSteps, 1)), "lone_frames");
}

TEST_P(Resumed, KeepsHistoriesAndPickedSteps) {
  std::string lines = fmt::format("picked = {}\npicked = {}\npicked = {}\n", doubled(1), doubled(2), doubled(4));
  for (Int t = 0; t < kSteps; ++t) lines += fmt::format("{}: {}\n", t, doubled(t));
  expect_lines(lines + end((doubled(kSteps) - kFirstTotal + kModulus) % kModulus), "history");
}

TEST_P(Resumed, FeedsALaterLoopOverTheSteps) {
  expect_lines(end((doubled(kSteps, 1) - 1 + kModulus) % kModulus), "readers");
}

TEST_P(Resumed, GoesFromOneLoopToTheNext) {
  expect_lines(fmt::format("middle = {}\n", doubled(kSteps)) + end(doubled(2 * kSteps)), "two_loops");
}

TEST_P(Resumed, KeepsBlocksOfChangingSizeObjectsAndLists) {
  const Int total = kFirstTotal + kColumns * kSteps * (kSteps - 1) / 2;
  expect_lines(end(total), "growing_blocks");
  expect_lines(end(total), "objects");
  expect_lines(end(doubled(kSteps)), "lists");
}

TEST_P(Resumed, CountsEachTermOfAnAccumulatorOnce) {
  expect_lines("least = 0\n" + end((1100 + doubled(kSteps) - kFirstTotal + kModulus) % kModulus), "accumulated");
}

TEST_P(Resumed, SkipsTheFinishedMembersOfAnEnsemble) {
  constexpr Int kCounts = 40 * kSteps - kSteps * (kSteps - 1) / 2;
  expect_lines(fmt::format("counts = {}\n", kCounts) + end(kCounts + 40 * kSteps), "ensemble");
}

TEST_P(Resumed, RepeatsNoImpureCall) {
  expect_lines(end(1000 * kSteps + (kSteps + 1) * (kSteps + 2) / 2 - 1), "tickets");
  EXPECT_EQ(probes::tickets, kSteps + 1);
}

TEST_P(Resumed, KeepsWhatItHasReadFromAFileThatHasChanged) {
  const harness::ScratchFolder folder;
  const std::string file = folder / "source.npy";
  run_in_process({{"steps", Int{1}}, {"every", Int{1}}, {"file", file}}, {});
  expect_lines(end(kSteps * doubled(1)), "rereading", {{"file", file}});
  EXPECT_THAT(folder.names(), testing::ElementsAre("source.npy"));
}

}  // namespace
}  // namespace frag::oracle
