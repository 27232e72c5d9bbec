// Each worker opens its own iterations of a space loop, also if that has effects or is under `place`.
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "harness/run.hpp"
#include "runtime/regions/map.hpp"

namespace harness {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr int kSteps = 10;

/// The first `count` cells, step by step, of the steps that `every` chooses.
std::string cells(int columns, int every = 1, int count = INT32_MAX) {
  std::string text;
  for (int cell = 0; cell < std::min(count, kSteps * columns); ++cell) {
    const int step = cell / columns;
    if (step % every == 0) text += std::to_string((cell + step + 1) % columns + step + 1) + '\n';
  }
  return text;
}

class Shares : public testing::Test {
 protected:
  harness::Run run_in(Layout layout, const std::string& name, int columns) {
    const std::string arguments = "--no-balancing --stats stats.json case=" + name + " m=" + std::to_string(columns);
    return run(launch(SHARES_PROGRAM, layout) + words(arguments), folder_.path());
  }
  double of_last_rank(const std::string& figure) {
    return read_statistics(folder_ / "stats.json").by_rank.at(figure).back();
  }

  ScratchFolder folder_;
};

TEST_F(Shares, MoreRanksWithMoreColumnsOpenNoMoreRegionsEach) {
  for (const std::string name : {"lines", "guarded_lines", "grid", "placed_lines", "placed_lines run=4"}) {
    for (const int threads : {1, 2}) {
      std::vector<double> regions;
      for (const int ranks : {2, 4}) {
        const harness::Run result = run_in({ranks, threads}, name, 16 * ranks);
        EXPECT_EQ(result.output + result.errors, cells(16 * ranks)) << name;
        regions.push_back(of_last_rank("regions"));
      }
      EXPECT_EQ(regions[1], regions[0]) << name << " on " << threads;
    }
  }
}

TEST_F(Shares, ImpureCallsRunOnceEachOnRankZero) {
  std::vector<double> regions;
  for (const int ranks : {2, 4}) {
    const int columns = 16 * ranks;
    std::istringstream told(run_in({ranks, 2}, "calls", columns).output);
    std::vector<int> numbers{std::istream_iterator<int>(told), {}};
    std::ranges::sort(numbers);
    ASSERT_EQ(numbers.size(), kSteps * columns);
    for (int k = 0; k < kSteps * columns; ++k) ASSERT_EQ(numbers[k], k);
    EXPECT_EQ(read_file(folder_ / "last.txt"), std::to_string(2 * kSteps - 1) + '\n');
    EXPECT_EQ(of_last_rank("fragments"), 16 * (kSteps + 1));
    regions.push_back(of_last_rank("regions"));
  }
  EXPECT_EQ(regions[1], regions[0]);
}

TEST_F(Shares, SpareWorkersShareTheRowsOfAGridThatPrints) {
  EXPECT_EQ(run_in({4, 1}, "grid width=8", 16).output, cells(16));
  EXPECT_EQ(of_last_rank("fragments"), 4 * (kSteps + 1));
}

TEST_F(Shares, RanksShareEachDiagonalOfAWavefront) {
  EXPECT_EQ(run_in({2, 1}, "wavefront", 64).output, std::to_string(kSteps + 64 - 1) + '\n');
  EXPECT_NEAR(of_last_rank("fragments"), kSteps * 32, kSteps * 8);
  EXPECT_EQ(of_last_rank("table_entries"), 0);
}

TEST_F(Shares, AFailureLeavesTheLinesBeforeIt) {
  for (const std::string path : {"", " --general-path"}) {
    const harness::Run result = run_in({3, 2}, "guarded_lines every=2 bad=113" + path, 24);
    EXPECT_THAT(result.errors, HasSubstr("in `throw_at` (t = 4, j = 17)"));
    EXPECT_EQ(result.output, cells(24, 2, 113));
  }
}

class Decisions : public testing::Test {
 protected:
  /// `rest` follows the loop over space.
  std::string dump(const std::string& in_column, const std::string& rest = "") {
    folder_.write("a.fa",
                  "param int n = 9;\nsub main() {\n df x;\n for j = 0..n x[0][j] = j;\n"
                  " for t = 0..n for j = 0..n { x[t+1][j] = x[t][j] + 1; " +
                      in_column + " }\n" + rest + "\n}\n");
    return run({COMPILER_PROGRAM, "--dump-after=place", "a.fa"}, folder_.path()).output;
  }

  ScratchFolder folder_;
};

// The other workers pause in those steps, although their own columns may print nothing.
TEST_F(Decisions, AllWorkersCanTellWhichStepsMayHaveOutput) {
  EXPECT_THAT(dump("if j == 0 && t % n == 0 print(x[t][j]);"), HasSubstr("effects if t % n == 0"));
  EXPECT_THAT(dump("if t == 1 print(j); if t == 2 if j > 0 print(j);"), HasSubstr("effects if t == 1 || t == 2"));
  EXPECT_THAT(dump("if t == 1 print(j); if x[t][j] > 5 print(j);"), HasSubstr("effects if 1"));
}

TEST_F(Decisions, ALoopOfOutputOverTheStepsLeavesTheColumnsWhereTheyAre) {
  const std::string text = dump("", "for t = 0..n { df s; s = sum(x[t][j] for j = 0..n); print(s); }");
  EXPECT_THAT(text, HasSubstr("spread anchors"));
  EXPECT_THAT(text, Not(HasSubstr("effects if")));
}

/// The counters of the loops that are spread, in the order of the text. `!` marks the outermost loop of a grid.
std::string spread_counters(const std::string& statements, const std::string& subs = "") {
  const ScratchFolder folder;
  folder.write("a.fa", "param int n = 9;\nparam int m = 9;\nimport f(value, value, name);\nimport g(value[], name);\n" +
                           subs + "sub main() {\n df x, e;\n" + statements + "\n}\n");
  const Run result = run({COMPILER_PROGRAM, "--verify", "--dump-after=place", "a.fa"}, folder.path());
  EXPECT_EQ(result.status, 0) << result.errors;
  std::string counters;
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("; spread ") == std::string::npos) continue;
    counters += line.at(line.find("for: for ") + 9);
    if (line.find("; axis ") != std::string::npos) counters += '!';
  }
  return counters;
}

TEST(Nests, AreSpreadInAllLoopsThatAreNoChainsOfStatements) {
  const std::string nest = "for i = 0..n-1 for j = 0..m-1 ";
  const std::string time = "for t = 0..99 ";
  const std::string send = "f(x[t][i][j], x[t][i][j], e[t][i][j]);";
  const std::string receive = "f(e[t][(i+1) % n][j], e[t][i][j-1], x[t+1][i][j]);";
  const std::string body = "{" + receive + send + "}";
  EXPECT_EQ(spread_counters(time + nest + body), "i!j");
  EXPECT_EQ(spread_counters(time + nest + "if t >= 0 " + body), "i!j");
  EXPECT_EQ(spread_counters(nest + time + body), "i!j");
  EXPECT_EQ(spread_counters(nest + time + "f(x[t][i][j], x[t][i-1][j-1], x[t+1][i][j]);"), "i!j");
  EXPECT_EQ(spread_counters("for t = 0..99 for i = 0..7 for j = 0..0 x[t+1][i][j] = 2 * x[t][i][j];"
                            "for i = 0..7 for j = 0..0 x[0][i][j] = 1;"),
            "i!ji!j");
  EXPECT_EQ(spread_counters(time + "for i = 0..n-1 row(t, i, x, e);",
                            "sub row(int t, int i, name x, name e) for j = 0..m-1 " + body),
            "i!j");
  const std::string red_black =
      "if (i + j) % 2 == 0 f(x[t][i][j], x[t][i][j], x[t+1][i][j]); else "
      "f(x[t+1][(i+1) % n][j], x[t+1][i][(j+1) % m], x[t+1][i][j]);";
  EXPECT_EQ(spread_counters(time + nest + red_black), "i!j");
}

TEST(Nests, KeepTheChainsThatPassThroughScopesGatesAndCalls) {
  const std::string loops = "for t = 0..99 for j = 0..m-1 ";
  EXPECT_EQ(spread_counters(loops + "{ df y; f(x[t][j], x[t][j], y); f(y, y, x[t+1][j]); }"), "j");
  EXPECT_EQ(spread_counters("for t = 0..99 for s = 0..2 for j = 0..m-1 x[3*t + s + 1][j] = x[3*t + s][j];"), "j");
  EXPECT_EQ(spread_counters(loops + "if x[t][j] > 0 x[t+1][j] = 1;"), "j");
  EXPECT_EQ(spread_counters(loops + "{ e[t][j] = x[t][j]; } >> (x[t+1][j]);"), "j");
  EXPECT_EQ(spread_counters(loops + "two(x[t][j], x[t+1][j]);", "sub two(name a, name b) { df y; y = a; b = y; }"),
            "j");
  EXPECT_EQ(spread_counters("for t = 0..99 for j = 0..m-1 f(x[t][j], x[t][j], e[t][j]);"
                            "for t = 0..99 for j = 0..m-1 f(e[t][j], e[t][j], x[t+1][j]);"),
            "jj");
}

TEST(Nests, AreJudgedByAllCountersTogether) {
  const std::string diagonals = "for d = 0..n for i = 0..d ";
  EXPECT_EQ(spread_counters(diagonals + "f(x[i-1][d-i], x[i][d-1-i], x[i][d-i]);"), "i");
  EXPECT_EQ(spread_counters(diagonals + "f(x[i-1][d-2*i+1], x[i][d-2*i-1], x[i][d-2*i]);"), "i");
  EXPECT_EQ(spread_counters(diagonals + "f(x[(i-1)*m + d-i], x[i*m + d-i-1], x[i*m + d-i]);"), "i");
  EXPECT_EQ(spread_counters(diagonals + "f(x[100*(i-1) + d-i], x[100*i + d-i-1], x[100*i + d-i]);"), "i");
  EXPECT_EQ(spread_counters(diagonals + "cell(i, d - i, x);",
                            "sub cell(int i, int j, name x) f(x[i-1][j], x[i][j-1], x[i][j]);"),
            "i");
  EXPECT_EQ(spread_counters("for d = 0..3*n for i = 0..n for j = 0..n if i + j <= d "
                            "f(x[i-1][j][d-i-j], x[i][j-1][d-i-j], x[i][j][d-i-j]);"),
            "i!j");
  EXPECT_EQ(spread_counters("for t = 0..99 for j = 0..m-1 f(x[t*m + j-1], x[t*m + j+1], x[(t+1)*m + j]);"), "j");
}

TEST(Nests, KeepTheirRowsWholeIfEachStepWorksOnRows) {
  const std::string cells = "for i = 0..n-1 for j = 0..m-1 f(x[t][i][j], e[t][i], x[t+1][i][j]);";
  const std::string rows = "for i = 0..n-1 g(x[t][i][j] for j = 0..m-1, e[t][i]);";
  EXPECT_EQ(spread_counters("for t = 0..99 {" + cells + rows + "}"), "iji");
  EXPECT_EQ(spread_counters("for t = 0..99 " + cells + "let t = 0 " + rows), "i!ji");
}

TEST(Place, AWorkerListsOnlyItsOwnCounters) {
  namespace rt = frag::rt;
  const rt::Context context{};
  const rt::Frame region{};
  const rt::NodeInfo gate{.map = [](const rt::Context&, const rt::Frame&, rt::Int j) { return j * j / 20; }};
  const auto map = rt::make_users_map(context, gate, region, {-12, 30}, {5, 3, 5}, 6, nullptr);
  std::vector<rt::Int> own;
  for (rt::Int j = -12; j <= 30; ++j) {
    EXPECT_EQ(map->worker_of(j), 5 + j * j / 20 % 3);
    if (j * j / 20 % 3 == 1) own.push_back(j);
  }

  const rt::CounterList& list = map->rule->own;
  ASSERT_EQ(list.size(), own.size());
  for (rt::Int number = 0; number < list.size(); ++number) EXPECT_EQ(list.at(number), own[number]);
  for (rt::Int first = -15; first <= 33; ++first) {
    const rt::Int below = std::ranges::lower_bound(own, first) - own.begin();
    EXPECT_EQ(list.number_of(first), std::ranges::binary_search(own, first) ? below : -1);
    for (rt::Int last = first; last <= 33; ++last) {
      const rt::Int end = std::ranges::upper_bound(own, last) - own.begin();
      const rt::Range numbers = list.numbers_in({first, last});
      EXPECT_TRUE(below == end ? numbers.empty() : numbers.first == below && numbers.last == end - 1);
    }
  }
}

}  // namespace
}  // namespace harness
