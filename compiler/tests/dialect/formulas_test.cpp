// formulas.fa against plain C++.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <string>

#include "harness/run.hpp"

namespace harness {
namespace {

/// Every layout must print the same.
Run run_formulas(const std::string& arguments) {
  Run first = run(launch(FORMULAS_PROGRAM, {1, 1}) + words(arguments));
  EXPECT_EQ(first.status, 0) << first.errors;
  for (const Layout layout : {Layout{1, 3}, Layout{3, 2}})
    EXPECT_EQ(run(launch(FORMULAS_PROGRAM, layout) + words(arguments)).output, first.output) << arguments << layout;
  return first;
}

TEST(Formulas, FunctionsAreThoseOfC) {
  const double x = 0.75;
  const std::map<std::string, double> expected = {{"sqrt", std::sqrt(x)},
                                                  {"pow", std::pow(x, 5)},
                                                  {"exp", std::exp(x)},
                                                  {"log", std::log(x)},
                                                  {"sin", std::sin(std::numbers::pi * x)},
                                                  {"cos", std::cos(x)},
                                                  {"tan", std::tan(x)},
                                                  {"asin", std::asin(x)},
                                                  {"acos", std::acos(x)},
                                                  {"atan", std::atan(x)},
                                                  {"atan2", std::atan2(x, -5)},
                                                  {"sinh", std::sinh(x)},
                                                  {"cosh", std::cosh(x)},
                                                  {"tanh", std::tanh(x)},
                                                  {"floor", -1},
                                                  {"ceil", 1}};
  const harness::Run result = run_formulas("functions");
  for (const auto& [name, value] : expected) EXPECT_DOUBLE_EQ(result.printed(name), value) << name;
}

// a = 1.5, 2.5, 5.5, 10.5, and they are the whole roots of 1, 3, 5 and 7 numbers.
TEST(Formulas, ConstantsStandForTheirExpressions) { EXPECT_EQ(run_formulas("constants").output, "4 20 110\n"); }

TEST(Formulas, FormatsAreThoseOfPrintf) {
  EXPECT_EQ(run_formulas("formats").output, "   42|-0042|42   |3|\n3.14|  +3.142|5.00e+00|3.14e-07|\n");
  const harness::Run fraction = run({FORMULAS_PROGRAM, "formats", "x=0.1"});
  EXPECT_EQ(fraction.status, 1);
  EXPECT_THAT(fraction.errors, testing::AllOf(testing::HasSubstr("formulas.fa:15:"), testing::HasSubstr("0.4")));
}

TEST(Formulas, StridesGoUpAndDown) {
  EXPECT_EQ(run_formulas("strides").output, "up 0\nup 2\nup 4\ndown 5\ndown 3\ndown 1\n642 12\n");
  EXPECT_EQ(run_formulas("strides n=6 stride=3").output, "up 0\nup 3\nup 6\ndown 6\ndown 3\ndown 0\n741 7\n");
  EXPECT_EQ(run_formulas("strides stride=9").output, "up 0\ndown 5\n6 2\n");
  const harness::Run still = run({FORMULAS_PROGRAM, "strides", "stride=0"});
  EXPECT_EQ(still.status, 1);
  EXPECT_THAT(still.errors, testing::HasSubstr("formulas.fa:"));
}

TEST(Formulas, RangesNestAndMayBeEmpty) {
  for (const auto& [n, m] : {std::pair(2, 1), std::pair(5, 3), std::pair(37, 4)}) {
    double below = 0;
    double cube = 0;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < std::min(i, m); ++j) below += i * m + j + 1;
      for (int j = 1; j <= i + 1; ++j)
        for (int k = j; k <= m; ++k) cube += (i + 1) * j * k;
    }
    const harness::Run result = run_formulas("ranges n=" + std::to_string(n) + " m=" + std::to_string(m));
    EXPECT_EQ(result.printed("all"), n * m * (n * m + 1) / 2);
    EXPECT_EQ(result.printed("below"), below);
    EXPECT_EQ(result.printed("least"), m + 1);
    EXPECT_EQ(result.printed("cube"), cube);
    EXPECT_EQ(result.printed("nested"), (n - 1) * (m * m - 1) + m * (m + 1) / 2);
    EXPECT_EQ(result.printed("word"), std::stod(std::string("12345678").substr(0, 2 * static_cast<std::size_t>(m))));
    EXPECT_EQ(result.printed("same"), n * m);
  }
}

TEST(Formulas, ReductionsStandInTestsAndBranches) { EXPECT_EQ(run_formulas("tests").output, "9\n"); }

// The three values end as 198, 199 and 200.
TEST(Formulas, AReductionRepeatsInEveryStep) { EXPECT_EQ(run_formulas("steps n=200").output, "118805\n"); }

TEST(Formulas, ComplexBlocksAreSummedAndPrinted) { EXPECT_EQ(run_formulas("complex").output, "15+5j\n0+10j\n"); }

}  // namespace
}  // namespace harness
