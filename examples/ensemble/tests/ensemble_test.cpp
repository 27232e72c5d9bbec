#include <algorithm>

#include "examples/ensemble/kernels.hpp"
#include "examples/tests/support.hpp"

namespace harness {
namespace {

constexpr Example kEnsemble{"ensemble"};

TEST(Ensemble, AgreesWithASerialVersion) {
  constexpr int kMembers = 9;
  constexpr std::size_t kPoints = 21;
  int sweeps = 0;
  double peaks = 0;
  for (int member = 0; member < kMembers; ++member) {
    std::vector<double> u(ensemble::size_of(kPoints));
    for (double change = 1; change >= 1e-10; ++sweeps) change = ensemble::sweep(kPoints, 4.5 + 0.25 * member, u);
    peaks += std::ranges::max(u);
  }
  const auto run = kEnsemble.run(words("members=9 n=21 first=4.5 last=6.5"), 2, 1);
  EXPECT_EQ(run.printed("sweeps"), sweeps);
  EXPECT_NEAR(run.printed("mean_peak"), peaks / kMembers, 1e-14);
}

// For a small lambda, u is lambda times the solution of Laplace(w) = -1, whose Fourier series gives 0.0736713533.
TEST(Ensemble, MeetsTheLinearProblem) {
  EXPECT_NEAR(kEnsemble.run(words("members=1 first=1e-4 tolerance=1e-14")).printed("first_peak"), 0.0736713533e-4,
              2e-9);
}

TEST(Ensemble, GivesTheSameBitsOnAnyRanksAndThreads) {
  expect_same_lines_everywhere(kEnsemble, words("members=23 n=31"));
}

}  // namespace
}  // namespace harness
