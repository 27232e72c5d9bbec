// The expected values come from Stoker's solution for a dam that breaks over a wet bed.

#include <cmath>
#include <cstring>
#include <sstream>

#include "examples/tests/support.hpp"
#include "harness/text.hpp"

namespace harness {
namespace {

constexpr Example kShallowWater{"shallow_water"};

/// With the depths 3 and 1: a rarefaction to the left, then a plateau, and a bore to the right.
class Stoker {
 public:
  Stoker() {
    for (double step = 1; step > 1e-14; step /= 2) {
      const double behind_bore = (plateau_ - 1) * std::sqrt((plateau_ + 1) / (2 * plateau_));
      plateau_ += velocity() > behind_bore ? step : -step;
    }
  }

  /// At x / t from the dam.
  [[nodiscard]] double depth(double speed) const {
    if (speed > plateau_ * velocity() / (plateau_ - 1)) return 1;
    return std::pow(std::clamp((2 * std::sqrt(3.0) - speed) / 3, std::sqrt(plateau_), std::sqrt(3.0)), 2);
  }

 private:
  [[nodiscard]] double velocity() const { return 2 * (std::sqrt(3.0) - std::sqrt(plateau_)); }

  double plateau_ = 2;
};

/// The depths along the first wall at the time 0.2.
std::vector<double> depths_on(int n) {
  const ScratchFolder folder;
  EXPECT_EQ(kShallowWater.run({"n=" + std::to_string(n), "save=" + folder / "q.npy"}, 1, 2).status, 0);
  const std::string bytes = folder.read("q.npy");
  const std::size_t row_bytes = 3 * sizeof(double) * n;
  std::vector<double> depths(n);
  for (int i = 0; i < n; ++i) std::memcpy(&depths[i], &bytes.at(bytes.size() - (n - i) * row_bytes), sizeof(double));
  return depths;
}

TEST(ShallowWater, ConvergesToStokersSolution) {
  const Stoker exact;
  const auto mean_error = [&](const std::vector<double>& depths) {
    const auto n = static_cast<double>(depths.size());
    double error = 0;
    for (double i = 0.5; const double depth : depths) error += std::abs(depth - exact.depth((i++ / n - 0.5) / 0.2)) / n;
    return error;
  };
  const std::vector<double> fine = depths_on(400);
  EXPECT_NEAR(fine[240], exact.depth(0.5), 2e-3);
  EXPECT_LT(mean_error(fine), 0.02);
  EXPECT_GT(mean_error(depths_on(100)) / mean_error(fine), 2.5);
}

// Until a wave meets a wall, the two walls push with their hydrostatic forces, (9 - 1) / 2.
TEST(ShallowWater, KeepsItsVolumeAndGainsTheWallsMomentum) {
  const ScratchFolder folder;
  ASSERT_EQ(kShallowWater.run(words("n=60 duration=1.5 every=5") + Words{"series=" + folder / "s.csv"}, 2).status, 0);
  std::istringstream text(replaced(replaced(folder.read("s.csv"), "time,volume,momentum", ""), ",", " "));
  double time = 0;
  for (double volume = 0, momentum = 0; text >> time >> volume >> momentum;) {
    EXPECT_NEAR(volume, 2, 1e-13) << time;
    if (time < 0.08) {
      EXPECT_NEAR(momentum, 4 * time, 1e-12);
    }
  }
  EXPECT_GT(time, 1.45);
}

TEST(ShallowWater, GivesTheSameBitsForAnyBlocksRanksAndThreads) {
  const Words problem = words("n=29 dam=round duration=0.5");
  expect_same_bytes_everywhere(kShallowWater, problem);
  const ScratchFolder folder;
  for (const std::string blocks : {"1", "6", "31"}) {
    ASSERT_EQ(kShallowWater.run(problem + Words{"blocks=" + blocks, "save=" + folder / (blocks + ".npy")}, 1, 2).status,
              0);
    EXPECT_TRUE(folder.read(blocks + ".npy") == folder.read("1.npy")) << blocks;
  }
}

}  // namespace
}  // namespace harness
