// The expected values come from the scheme's dispersion relation, and from the differential equation.

#include <array>
#include <cmath>
#include <numbers>
#include <sstream>

#include "examples/tests/support.hpp"
#include "harness/text.hpp"

namespace harness {
namespace {

using std::numbers::pi;

constexpr Example kWave{"wave"};

/// The angle by which a step turns the wave with 1, 2 and 3 periods along the axes.
double angle_of_step(int n, double courant) {
  double laplacian = 0;
  for (const int periods : {1, 2, 3}) {
    const double k = 2 * pi * periods / n;
    laplacian +=
        (-14350 + 16128 * std::cos(k) - 2016 * std::cos(2 * k) + 256 * std::cos(3 * k) - 18 * std::cos(4 * k)) / 5040;
  }
  return std::acos(1 + courant * courant * laplacian / 2);
}

TEST(Wave, FollowsTheDispersionRelationInEveryCell) {
  constexpr int kCells = 13;
  const ScratchFolder folder;
  const auto run = kWave.run(words("n=13 steps=57 courant=0.45 blocks=6") + Words{"save=" + folder / "u.npy"});
  const double amplitude = std::cos(57 * angle_of_step(kCells, 0.45));
  EXPECT_NEAR(run.printed("probe"), amplitude, 1e-12);
  EXPECT_LT(run.printed("error"), 1e-12);
  const std::vector<double> u = read_npy(folder / "u.npy", "(13, 13, 13)");
  ASSERT_EQ(u.size(), kCells * kCells * kCells);
  const auto along = [](int periods, int cell) { return std::cos(2 * pi * periods * cell / kCells); };
  for (int i = 0; i < std::ssize(u); ++i)
    ASSERT_NEAR(u[i], amplitude * along(1, i / kCells / kCells) * along(2, i / kCells) * along(3, i), 1e-12) << i;
}

// The steps are so short that their own error does not show. Both runs end at the same time.
TEST(Wave, IsOfEighthOrderInSpace) {
  const double exact = std::cos(2 * pi * std::sqrt(14.0) / 16);
  const double coarse = kWave.run(words("n=16 steps=500 courant=0.002")).printed("probe") - exact;
  const double fine = kWave.run(words("n=32 steps=1000 courant=0.002")).printed("probe") - exact;
  EXPECT_NEAR(std::log2(coarse / fine), 8, 0.5);
}

/// The time and the three receivers' values in each line of a file of traces.
std::vector<std::array<double, 4>> read_traces(const std::string& path) {
  std::istringstream text(replaced(read_file(path), ",", " "));
  std::string heading;
  std::getline(text, heading);
  EXPECT_EQ(heading, "time pressure_0 pressure_1 pressure_2");
  std::vector<std::array<double, 4>> rows;
  for (std::array<double, 4> row{}; text >> row[0] >> row[1] >> row[2] >> row[3];) rows.push_back(row);
  return rows;
}

/// A source s(t) gives s(t - r / c) / (4 pi c^2 r) at the distance r. The run ends before a periodic image is heard.
void expect_greens_function(const std::string& path, double speed, std::size_t steps) {
  const auto rows = read_traces(path);
  ASSERT_EQ(rows.size(), steps);
  for (const auto& row : rows) {
    for (const int receiver : {1, 2}) {
      const double distance = 8.0 * receiver;
      const double phase = std::pow(pi * (0.06 * (speed * row[0] - distance) - 1.5), 2);
      ASSERT_NEAR(row[receiver] * 4 * pi * speed * speed * distance, (1 - 2 * phase) * std::exp(-phase), 0.01)
          << "at the time " << row[0] << " and the distance " << distance;
    }
  }
}

TEST(Wave, FromAPointSourceIsGreensFunction) {
  const ScratchFolder folder;
  ASSERT_EQ(
      kWave.run(words("n=64 steps=260 courant=0.2 frequency=0.06 blocks=6") + Words{"traces=" + folder / "p.csv"}, 2)
          .status,
      0);
  expect_greens_function(folder / "p.csv", 1, 260);
}

TEST(Wave, TakesItsSpeedFromAModel) {
  const ScratchFolder folder;
  std::string model =
      std::string("\x93NUMPY\1\0\x46\0", 10) + "{'descr': '|u1', 'fortran_order': True, 'shape': (64, 64, 64), }";
  model.resize(79, ' ');
  model += '\n' + std::string(std::size_t{64} * 64 * 64, 2);
  const Words problem = words("n=64 steps=260 frequency=0.12 blocks=3") +
                        Words{"model=" + folder.write("c.npy", model), "traces=" + folder / "p.csv"};
  ASSERT_EQ(kWave.run(problem + Words{"courant=0.1"}, 1, 2).status, 0);
  expect_greens_function(folder / "p.csv", 2, 260);
  expect_failure(kWave.run(problem + Words{"courant=0.3"}), 1, "`courant` must be at most 0.225");
}

TEST(Wave, PrintsEverySoManySteps) {
  const auto line = [](const std::string& steps) {
    const Words printed = words(kWave.run({"n=12", "steps=" + steps}).output);  // error = E probe = P
    return "step " + steps + ": probe " + printed.at(5) + ", error " + printed.at(2) + "\n";
  };
  EXPECT_EQ(kWave.run(words("n=12 steps=11 every=4 blocks=9"), 2, 2).output,
            line("4") + line("8") + kWave.run(words("n=12 steps=11")).output);
}

TEST(Wave, GivesTheSameBitsForAnyBlocksRanksAndThreads) {
  const Words problem = words("n=18 steps=21 every=5");
  expect_same_bytes_everywhere(kWave, problem);
  const ScratchFolder folder;
  const auto expected = kWave.run(problem + Words{"blocks=1", "save=" + folder / "1.npy"});
  for (const char* blocks : {"blocks=2", "blocks=12", "blocks=23", "blocks=64", "blocks=70"}) {
    EXPECT_EQ(kWave.run(problem + Words{blocks, "save=" + folder / "u.npy"}, 2, 2).output, expected.output) << blocks;
    EXPECT_TRUE(read_file(folder / "u.npy") == read_file(folder / "1.npy")) << blocks;
  }
}

TEST(Wave, KeepsTwoFieldsInPlace) {
  constexpr double kFieldBytes = 4 * 40 * 40 * 72 * sizeof(double);
  const ScratchFolder folder;
  ASSERT_EQ(kWave.run(words("n=64 blocks=4 steps=40 every=7 --stats") + Words{folder / "s.json"}, 1, 2).status, 0);
  const Statistics statistics = read_statistics(folder / "s.json");
  EXPECT_EQ(statistics.totals.at("bytes_copied"), 0);
  EXPECT_EQ(statistics.totals.at("values_stored"), 0);
  EXPECT_LT(statistics.totals.at("peak_live_bytes"), 3.5 * kFieldBytes);
}

}  // namespace
}  // namespace harness
