#include <cmath>
#include <numbers>
#include <utility>

#include "examples/amr/kernels.hpp"
#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kAmr{"amr"};

/// The serial version has no lists: each patch is shown all the others.
void expect_serial_answer(int levels, int cells, int rounds, int steps) {
  using Arrays = std::vector<std::vector<double>>;
  const auto arrays = [](std::size_t count, int size) { return Arrays(count, std::vector<double>(size)); };
  std::vector<amr::Patch> mesh = amr::first_mesh(levels, cells, steps);
  Arrays u = arrays(mesh.size(), cells * cells);
  for (std::size_t p = 0; p < mesh.size(); ++p) amr::start(mesh[p], u[p]);
  std::size_t most = mesh.size();
  for (int round = 0; round < rounds; ++round) {
    Arrays rims = arrays(mesh.size(), 2 * cells);
    for (std::size_t p = 0; p < mesh.size(); ++p) amr::outflow(mesh[p], u[p], rims[p]);
    for (int step = 0; step < steps; ++step) {
      const Arrays before = rims;
      for (std::size_t p = 0; p < mesh.size(); ++p) {
        amr::Inflow inflow(mesh[p], cells);
        for (std::size_t q = 0; q < mesh.size(); ++q) inflow.add(mesh[q], before[q]);
        inflow.advance(u[p], rims[p]);
      }
    }
    std::vector<amr::Box> boxes(mesh.size());
    std::ranges::transform(mesh, u, boxes.begin(), amr::find_steep);
    const auto old_mesh = std::exchange(mesh, amr::next_mesh(levels, cells, steps, boxes));
    const Arrays old = std::exchange(u, arrays(mesh.size(), cells * cells));
    for (std::size_t p = 0; p < mesh.size(); ++p) {
      for (std::size_t q = 0; q < old.size(); ++q) {
        const amr::Patch a = mesh[p];
        const amr::Patch b = old_mesh[q];
        if (a.x < b.x + b.size && b.x < a.x + a.size && a.y < b.y + b.size && b.y < a.y + a.size)
          amr::add_overlap(b, old[q], a, u[p]);
      }
    }
    most = std::max(most, mesh.size());
  }
  double error = 0;
  for (std::size_t p = 0; p < mesh.size(); ++p) error += amr::measure(mesh[p], long{rounds} * steps, u[p]).error;

  const Run run = kAmr.run({"levels=" + std::to_string(levels), "cells=" + std::to_string(cells),
                            "rounds=" + std::to_string(rounds), "steps=" + std::to_string(steps)});
  EXPECT_EQ(run.printed("patches"), mesh.size());
  EXPECT_EQ(run.printed("most_patches"), most);
  EXPECT_NEAR(run.printed("error"), error, 1e-13 * error);
}

TEST(Amr, AgreesWithASerialVersion) {
  expect_serial_answer(4, 8, 30, 8);  // The disc crosses the border.
  expect_serial_answer(6, 5, 2, 3);
  expect_serial_answer(2, 4, 3, 1);
}

TEST(Amr, ConservesMassWhileThePatchesChange) {
  const auto before = kAmr.run(words("cells=16 rounds=0"));
  const auto after = kAmr.run(words("cells=16 rounds=50"));
  EXPECT_NE(after.printed("patches"), before.printed("patches"));
  EXPECT_LT(after.printed("most_patches"), 32 * 32 / 2);
  EXPECT_NEAR(after.printed("mass"), before.printed("mass"), 1e-13);
  // The integral of 1 + (1 - tanh((r - R) / w)) / 2.
  constexpr double kPi = std::numbers::pi;
  EXPECT_NEAR(before.printed("mass"), 1 + kPi * (0.2 * 0.2 + kPi * kPi * 0.01 * 0.01 / 12), 1e-5);
}

// With 2 levels the mesh is uniform. All three runs end at one time.
TEST(Amr, IsNearlyAsExactAsItsFinestCellsAllow) {
  const double coarse = kAmr.run(words("levels=2 cells=64 rounds=5")).printed("error");
  const double fine = kAmr.run(words("levels=2 cells=128 rounds=10")).printed("error");
  EXPECT_GT(coarse, 3 * fine);
  EXPECT_LT(kAmr.run(words("levels=5 cells=16 rounds=10")).printed("error"), 1.5 * fine);
}

// Only the patches that a new mesh is made from are stored, which is one in 16 steps.
TEST(Amr, PushesTheRimsThroughTheListsOfEachRound) {
  const ScratchFolder folder;
  ASSERT_EQ(kAmr.run(words("levels=4 cells=8 --stats") + Words{folder / "s.json"}, 2).status, 0);
  const Statistics statistics = read_statistics(folder / "s.json");
  EXPECT_LT(statistics.totals.at("values_stored"), statistics.totals.at("fragments") / 16);
  EXPECT_EQ(statistics.totals.at("bytes_copied"), 0);
}

TEST(Amr, GivesTheSameBitsOnAnyRanksAndThreads) {
  expect_same_lines_everywhere(kAmr, words("levels=4 cells=8 rounds=12 steps=8"));
}

}  // namespace
}  // namespace harness
