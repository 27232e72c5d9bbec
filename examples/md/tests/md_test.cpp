// The expected values come from a serial velocity Verlet integration over all pairs.

#include <array>
#include <cmath>

#include "examples/nas_random.hpp"
#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kMd{"md"};

/// With the example's default parameters.
class AllPairs {
 public:
  explicit AllPairs(int n) : edge_(n * std::cbrt(4 / 0.8442)) {
    nas::Random random(0);
    const int sites = 2 * n;
    for (int site = 0; site < sites * sites * sites; ++site) {
      const std::array place{site / sites / sites, site / sites % sites, site % sites};
      if ((place[0] + place[1] + place[2]) % 2 != 0) continue;
      for (const int along_axis : place) {
        x_.push_back(edge_ * along_axis / sites);
        v_.push_back(std::sqrt(12 * 1.44) * (random.next() - 0.5));
      }
    }
    find_forces();
  }

  void step(double dt) {
    for (std::size_t k = 0; k < x_.size(); ++k) x_[k] += dt * (v_[k] += dt / 2 * force_[k]);
    find_forces();
    for (std::size_t k = 0; k < x_.size(); ++k) v_[k] += dt / 2 * force_[k];
  }

  [[nodiscard]] double atoms() const { return static_cast<double>(x_.size()) / 3; }
  [[nodiscard]] double temperature() const {
    double sum = 0;
    for (const double v : v_) sum += v * v;
    return sum / (3 * atoms());
  }
  [[nodiscard]] double energy() const { return 1.5 * temperature() + potential_ / atoms(); }

 private:
  void find_forces() {
    const auto lennard_jones = [](double r) { return 4 * (std::pow(r, -12) - std::pow(r, -6)); };
    force_.assign(x_.size(), 0);
    potential_ = 0;
    for (std::size_t a = 0; a < x_.size(); a += 3) {
      for (std::size_t b = 0; b < a; b += 3) {
        const auto apart = [&](int axis) { return std::remainder(x_[a + axis] - x_[b + axis], edge_); };
        if (std::abs(apart(0)) >= 2.5) continue;
        const double r = std::hypot(apart(0), apart(1), apart(2));
        if (r >= 2.5) continue;
        potential_ += lennard_jones(r) - lennard_jones(2.5);
        const double push = 48 * std::pow(r, -14) - 24 * std::pow(r, -8);
        for (int axis = 0; axis < 3; ++axis) {
          force_[a + axis] += push * apart(axis);
          force_[b + axis] -= push * apart(axis);
        }
      }
    }
  }

  double edge_;
  std::vector<double> x_, v_, force_;
  double potential_ = 0;
};

// Atoms start on the blocks' faces, so many migrate in the first step.
TEST(Md, AgreesWithAllPairsOnAnyBlocks) {
  AllPairs serial(5);
  const double first_energy = serial.energy();
  for (int step = 0; step < 50; ++step) serial.step(0.005);
  for (const char* blocks : {"px=1 py=1 pz=1", "px=2 py=1 pz=1", "px=1 py=3 pz=2", "px=3 py=3 pz=3"}) {
    const auto run = kMd.run(words("n=5 steps=50") + words(blocks), 1, 2);
    EXPECT_EQ(run.printed("atoms_end"), serial.atoms()) << blocks;
    EXPECT_NEAR(run.printed("energy_start"), first_energy, 1e-11) << blocks;
    EXPECT_NEAR(run.printed("energy_end"), serial.energy(), 1e-10) << blocks;
    EXPECT_NEAR(run.printed("temperature_end"), serial.temperature(), 1e-10) << blocks;
  }
}

// The lattice melts meanwhile, which takes half of the kinetic energy.
TEST(Md, ConservesEnergyToSecondOrder) {
  const auto drift = [](const char* steps) {
    const auto run = kMd.run(words("n=6 px=2 py=2 pz=2") + words(steps));
    EXPECT_LT(run.printed("temperature_end"), 0.6 * run.printed("temperature_start"));
    return std::abs(run.printed("energy_end") - run.printed("energy_start"));
  };
  const double coarse = drift("steps=200 dt=0.008");
  EXPECT_LT(coarse, 2e-3);
  EXPECT_LT(drift("steps=800 dt=0.002"), coarse / 8);
}

TEST(Md, PrintsTheSameOnAnyRanksAndThreads) { expect_same_lines_everywhere(kMd, words("n=7 steps=20 px=3 py=4 pz=2")); }

TEST(Md, GivesTwoRanksEqualSharesAndSendsOnlyTheirFaces) {
  const ScratchFolder folder;
  for (const char* blocks : {"px=2 py=1 pz=1", "px=1 py=1 pz=2", "px=4 py=4 pz=4"}) {
    const Words arguments = words("n=12 steps=49 --no-balancing --stats") + Words{folder / "s.json"} + words(blocks);
    ASSERT_EQ(kMd.run(arguments, 2).status, 0);
    const Statistics statistics = read_statistics(folder / "s.json");
    const std::vector<double>& fragments = statistics.by_rank.at("fragments");
    EXPECT_GT(fragments[1], 0.8 * fragments[0]) << blocks;
    EXPECT_EQ(statistics.totals.at("values_stored"), 0);
    // Half of the 6912 atoms are near a face between the ranks. The smallest blocks send each of those to four.
    EXPECT_LT(statistics.totals.at("bytes_sent"), 1.1 * 50 * 4 * 48 * 6912 / 2) << blocks;
  }
}

TEST(Md, RefusesThinBlocksAndLongSteps) {
  expect_failure(kMd.run(words("n=6 px=4")), 1, "use fewer blocks");
  expect_failure(kMd.run(words("n=4 dt=0.2")), 1, "use shorter steps");
}

}  // namespace
}  // namespace harness
