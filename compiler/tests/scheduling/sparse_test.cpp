// Arcs that lists name, against a sequential sweep.
#include <gmock/gmock.h>

#include <numeric>

#include "compiler/tests/scheduling/graph.hpp"
#include "harness/run.hpp"

namespace harness {
namespace {

std::string swept(long n, int steps) {
  std::vector<long> x(n);
  std::iota(x.begin(), x.end(), 0);
  for (int step = 0; step < steps; ++step) {
    const std::vector<long> old = x;
    for (long j = 0; j < n; ++j) {
      for (const int k : test_graph::neighbours(n, j)) x[j] = (3 * x[j] + old[k]) % test_graph::kModulus;
    }
  }
  long total = 0;
  for (long j = 0; j < n; ++j) total += x[j] * (j + 1);
  return std::to_string(total) + "\n";
}

Statistics run_sparse(Layout layout, const std::string& arguments, const std::string& expected) {
  const ScratchFolder folder;
  const Run result = run(launch(SPARSE_PROGRAM, layout) + words(arguments + " --stats s.json"), folder.path());
  EXPECT_EQ(result.output, expected) << arguments << result.errors;
  return read_statistics(folder / "s.json");
}

TEST(Lists, NameArcsOfTheFastPathIfTheyDoNotChange) {
  for (const Layout layout : {Layout{1, 1}, Layout{1, 3}, Layout{3, 2}}) {
    for (const std::string form : {"rows", "own", "sub", "messages"})
      EXPECT_EQ(run_sparse(layout, "n=41 case=" + form, swept(41, 5)).totals["values_stored"], 0) << form;
  }
  run_sparse({2, 1}, "n=41 case=rows --general-path", swept(41, 5));
}

TEST(Lists, MayRepeatAnIndexOrHoldOneManyTimes) {
  for (const std::string form : {"rows", "own"}) {
    run_sparse({1, 2}, "n=6 case=" + form, swept(6, 5));
    run_sparse({1, 2}, "n=4096 case=" + form, swept(4096, 5));
  }
}

TEST(Lists, AreAwaitedTogetherOnlyIfAllOfThemWillCome) {
  for (const Layout layout : {Layout{1, 1}, Layout{2, 2}}) {
    run_sparse(layout, "case=no_rows n=0", "done\n");
    run_sparse(layout, "case=no_rows n=3", "done\n");
    run_sparse(layout, "case=backwards n=3", "0\n");
  }
}

// Twice 3999 + 3998 + ... + 3995. The other rank has 2,000 candidates in each step.
TEST(ChosenElements, AreTheOnlyOnesThatTravel) {
  EXPECT_LT(run_sparse({2, 1}, "case=chosen n=4000", "39970\n").totals["bytes_sent"], 2000);
}

TEST(Lists, SeveralPatternsCoexist) { run_sparse({2, 2}, "n=41 case=levels", swept(20, 5) + swept(41, 5)); }

// Node 7 has the neighbours 9, 12, 15 and 18.
TEST(Lists, OneThatIsTakenOverIsInspectedAgain) { run_sparse({1, 1}, "case=changed", "54 58\n"); }

TEST(Lists, MemoryDoesNotGrowWithTheSteps) {
  for (const std::string form : {"rows", "own", "sub", "messages"}) {
    const auto peak = [&](int steps) {
      return run_sparse({1, 1}, "case=" + form + " steps=" + std::to_string(steps), swept(40, steps))
          .totals["peak_resident_bytes"];
    };
    EXPECT_LT(peak(10'000), peak(500) + 5e6) << form;
  }
}

TEST(Lists, ABadOneIsReportedAtItsReader) {
  for (const auto& [form, message] : {std::pair{"case=outside", "a list of 4 has no position 4"},
                                      std::pair{"case=reals", "a real is not a list of integers"}}) {
    const harness::Run result = run(launch(SPARSE_PROGRAM, {1, 2}) + Words{form});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, testing::AllOf(testing::HasSubstr("sparse.fa:"), testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace harness
