#include <gtest/gtest.h>

#include <array>
#include <string>

#include "harness/run.hpp"

namespace harness {
namespace {

TEST(SharingExamples, TheSieveCountsThePrimesBelowTenThousand) {
  for (const Layout layout : {Layout{1, 1}, {1, 3}, {3, 2}})
    EXPECT_EQ(run(launch(PROGRAM_FOLDER "/sieve", layout)).output, "primes = 1229\n") << layout;
}

TEST(SharingExamples, TheHistogramIsThatOfASequentialLoop) {
  std::array<int, 10> counts{};
  for (long start = 1; start <= 30000; ++start) {
    int steps = 0;
    for (long x = start; x > 1; ++steps) x = (x & 1) != 0 ? 3 * x + 1 : x >> 1;
    ++counts.at(steps / 100);
  }
  std::string expected = "starts by hundreds of steps =";
  for (const int count : counts) expected += ' ' + std::to_string(count);
  for (const Layout layout : {Layout{1, 1}, {1, 3}, {3, 2}})
    EXPECT_EQ(run(launch(PROGRAM_FOLDER "/hailstones", layout) + Words{"n=30000"}).output, expected + '\n') << layout;
}

}  // namespace
}  // namespace harness
