// What LuNA's recommendations do to a run, and what keeps its habits safe.
#include <gmock/gmock.h>

#include <algorithm>

#include "harness/files.hpp"
#include "harness/run.hpp"

namespace harness {
namespace {

using testing::ContainsRegex;

constexpr Layout kLayouts[] = {{1, 1}, {1, 2}, {3, 2}};

Run run_case(const std::string& name, Layout layout, const Words& options = {}) {
  return run(launch(CASES_PROGRAM, layout) + Words{"case=" + name} + options);
}

/// The number of the source's line that ends in this comment.
std::string line_of(const std::string& comment) {
  const std::string source = read_file(CASES_SOURCE);
  const std::string before = source.substr(0, source.find("// " + comment + "\n"));
  return std::to_string(1 + std::ranges::count(before, '\n'));
}

TEST(FreeingHints, BoundTheMemoryOfTheGeneralPath) {
  const ScratchFolder folder;
  for (const Layout layout : kLayouts) {
    for (const char* name :
         {"freed_by_reader", "freed_by_call", "freed_by_block", "freed_by_count", "racing", "constant_in_loop"}) {
      SCOPED_TRACE(testing::Message() << name << " on " << layout.ranks << " x " << layout.threads);
      const harness::Run result = run_case(name, layout, {"n=600", "--stats", folder / "stats.json"});
      ASSERT_EQ(result.output, "600\n") << result.errors;
      auto totals = read_statistics(folder / "stats.json").totals;
      EXPECT_GE(totals["values_stored"], 600);
      EXPECT_LT(totals["peak_live_bytes"], 250e6);  // Of 630e6 or more written.
    }
  }
}

TEST(FreeingHints, AreNamedToAReaderThatComesTooLate) {
  for (const Layout layout : kLayouts) {
    for (const auto& [name, size, comment] : {std::tuple{"read_by_late_index", "n=3", "late index"},
                                              {"read_long_after", "n=100", "long after"},
                                              {"count_too_low", "n=3", "counted"}}) {
      const harness::Run result = run_case(name, layout, {size});
      EXPECT_EQ(result.status, 1) << name;
      EXPECT_THAT(result.errors, ContainsRegex("its input `x.[0-9].` has been freed"));
      EXPECT_THAT(result.errors, ContainsRegex("cases.fa:" + line_of(comment) + ":[0-9]+: note: this .*hint"));
    }
  }
}

TEST(WritingIntoAnInput, LeavesWhatOtherRanksGetWhole) {
  for (const int threads : {1, 2}) {
    for (const char* size : {"words=8", "words=131072"}) {
      EXPECT_EQ(run_case("spoiled", {2, threads}, {"n=200", size}).output, "200\n");
    }
    EXPECT_EQ(run_case("changed", {2, threads}).output, "1 0\n");
  }
}

TEST(WritingIntoAnInput, CostsNoCopyOfABlockThatOnlyTravels) {
  const ScratchFolder folder;
  ASSERT_EQ(run_case("handed_on", {2, 1}, {"--stats", folder / "stats.json"}).output, "100\n");
  auto totals = read_statistics(folder / "stats.json").totals;
  EXPECT_GT(totals["bytes_sent"], 99e6);
  EXPECT_EQ(totals["bytes_copied"], 0);
}

TEST(Locators, UseTheValuesOfNfparams) { EXPECT_EQ(run_case("nfparams", {3, 1}).output, "1021\n"); }

TEST(Requests, OrderCallsOfSubsAndBlocksToo) {
  for (const Layout layout : kLayouts) EXPECT_EQ(run_case("requests", layout).output, "1\n2\n3\n");
}

}  // namespace
}  // namespace harness
