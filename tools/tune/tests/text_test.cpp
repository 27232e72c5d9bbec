// The texts that the tuner reads and writes.
#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/text.hpp"
#include "tools/run/usage_error.hpp"
#include "tools/tune/axis.hpp"
#include "tools/tune/curve.hpp"
#include "tools/tune/record.hpp"
#include "tools/tune/tune.hpp"
#include "tools/tune/tuned_layout.hpp"

namespace frag::tune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string swept(const std::string& text) {
  const Description program{.parameters = {{"m", 1}, {"x", 1.0}, {"file", ""}}};
  std::string values;
  for (const Value& value : parse_axis(text, program).values) values += to_text(value) + ";";
  return values;
}

TEST(Axis, ExpandsListsAndRanges) {
  EXPECT_EQ(swept("m=1..20:x2"), "1;2;4;8;16;");
  EXPECT_EQ(swept("m=1e3..1e6:x10"), "1000;10000;100000;1000000;");
  EXPECT_EQ(swept("m=1..4:x1.3"), "1;2;3;4;");
  EXPECT_EQ(swept("m=-2..7:+4"), "-2;2;6;");
  EXPECT_EQ(swept("m=12,1..3,2"), "1;2;3;12;");
  EXPECT_EQ(swept("m=9223372036854775806..9223372036854775807"), "9223372036854775806;9223372036854775807;");
  EXPECT_EQ(swept("x=-0.3..0.3:+0.1"), "-0.3;-0.2;-0.1;0;0.1;0.2;0.3;");
  EXPECT_EQ(swept("file=../a b,1..2,"), ";../a b;1..2;");
}

TEST(Axis, SaysWhatIsWrong) {
  const std::map<std::string, std::string> mistakes = {{"m", "NAME=VALUES"},        {"k=1", "no such parameter"},
                                                       {"m=", "not a number"},      {"x=nan", "not a number"},
                                                       {"m=1.5", "64-bit integer"}, {"m=1e19", "64-bit integer"},
                                                       {"m=4..1", "empty"},         {"m=1..8:2", "+4 or x2"},
                                                       {"m=1..8:+0", "above 0"},    {"m=0..8:x2", "start above 0"},
                                                       {"m=1..8:x1", "above 1"},    {"m=1..1e9", "too many values"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { swept(mistake.first); }, ThrowsMessage<tools::UsageError>(HasSubstr(mistake.second)));
  }
}

TEST(Layouts, UseTheCpus) {
  const auto texts = [](const std::vector<int>& ranks, const std::vector<int>& threads, int cpus, int cores) {
    std::string text;
    for (const Layout layout : layouts_for(ranks, threads, cpus, {.hardware_threads = 8, .cores = cores})) {
      text += std::to_string(layout.ranks) + "x" + std::to_string(layout.threads) + " ";
    }
    return text;
  };
  EXPECT_EQ(texts({}, {}, 8, 8), "1x8 2x4 4x2 8x1 ");
  EXPECT_EQ(texts({}, {}, 8, 4), "1x4 1x8 2x2 2x4 4x1 4x2 8x1 ");
  EXPECT_EQ(texts({}, {}, 3, 4), "1x3 3x1 ");  // Under a quota.
  EXPECT_EQ(texts({3, 16}, {}, 8, 8), "3x2 16x1 ");
  EXPECT_EQ(texts({}, {4}, 8, 8), "2x4 ");
  EXPECT_EQ(texts({1, 2}, {1, 3}, 8, 8), "1x1 1x3 2x1 2x3 ");
}

Tuning sample_tuning() {
  const auto point = [](int m, Layout layout, std::vector<Trial> trials) {
    return Point{{{"M", 1000}, {"eps", 1.0}, {"title", "a \"b\"\x1b"}, {"m", m}}, layout, m == 4, std::move(trials)};
  };
  return published(
      {.program = "heat",
       .machine = {"Z80", 2, 1024},
       .tunables = {"m"},
       .is_sweep = true,
       .seconds = 12.34,
       .points = {
           point(16, {1, 2}, {{Outcome::Ok, 0.4, "", 1}, {Outcome::Ok, 0.625, "", 2}, {Outcome::Ok, 0.5, "", 3}}),
           point(4, {1, 2}, {{Outcome::Ok, 1.0, "", 4}}), point(64, {1, 2}, {{Outcome::CutOff, 2.0, "slow", 4}}),
           point(256, {1, 2}, {{Outcome::Failed, 0.1, "out of memory", 4}}),
           point(4, {2, 1}, {{Outcome::Ok, 0.75, "", 4}})}});
}

TEST(Curve, ShowsEachLayoutAndComparesThem) {
  EXPECT_EQ(curve_text(sample_tuning()), R"(heat M=1000 eps=1 title=a "b"�
An unfinished sweep of 7 trials in 12.3 s on Z80, 2 CPUs

1 rank x 2 threads
    m  median            range  runs
    4     1 s                      1  ######################## (default)
   16  500 ms  400 ms - 625 ms     3  ############ best
   64   > 2 s                      1  ###################################> cut off
  256  failed                      1  out of memory

2 ranks x 1 thread
  m  median  range  runs
  4  750 ms            1  ################## best (default)

  ranks  threads    best  ratio  default  best at
      1        2  500 ms   1.00      1 s  m=16
      2        1  750 ms   1.50   750 ms  m=4

Best: m=16 on 1 rank x 2 threads, 500 ms
)");
}

TEST(TuningFile, KeepsTypesAndTexts) {
  const harness::ScratchFolder folder;
  const Tuning tuning = sample_tuning();
  write_tuning(folder / "a", tuning);
  const Tuning copy =
      read_tuning(folder.write("b", "\xEF\xBB\xBF" + harness::replaced(folder.read("a"), "\n", "\r\n")));
  EXPECT_EQ(copy.parameters, tuning.parameters);
  EXPECT_EQ(curve_text(copy), curve_text(tuning));
  write_tuning(folder / "b", copy);
  EXPECT_EQ(folder.read("b"), folder.read("a"));
}

TEST(TuningFile, NamesTheFileAndTheCause) {
  const harness::ScratchFolder folder;
  write_tuning(folder / "good", sample_tuning());
  const std::string good = folder.read("good");
  const std::map<std::string, std::string> causes = {
      {"", "is empty"},
      {good.substr(0, good.size() / 2), "is truncated"},
      {"<html>", "is not JSON"},
      {"[1]", "is not in the format"},
      {R"({"format": "mdl-frag-stats"})", "has the format \"mdl-frag-stats\""},
      {harness::replaced(good, "\"version\": 1", "\"version\": 2"), "has version 2"},
      {harness::replaced(good, "\"points\"", "\"dots\""), "is damaged: key 'points' not found"},
      {harness::replaced(good, "\"ranks\": 2", "\"ranks\": 0"), "is damaged: ranks"},
      {harness::replaced(good, "cut-off", "lost"), "is damaged: `lost`"}};
  for (const auto& cause : causes) {
    EXPECT_THAT([&] { read_tuning(folder.write("bad", cause.first)); },
                ThrowsMessage<std::runtime_error>(HasSubstr("bad` " + cause.second)));
  }
  EXPECT_THAT([&] { read_tuning(folder / "none"); }, ThrowsMessage<std::runtime_error>(HasSubstr("No such file")));
}

TEST(TuningFile, IsNotContinuedOnAnotherMachine) {
  const harness::ScratchFolder folder;
  write_tuning(folder / "file", sample_tuning());
  Tuning record{.program = "heat", .machine = {"Z80", 4, 1024}};
  EXPECT_THAT([&] { resume(record, folder / "file", 1); }, ThrowsMessage<std::runtime_error>(HasSubstr("Z80, 2 CPUs")));
}

TEST(TuningFile, GivesTimeoutsAnotherTryOnlyWithMoreTime) {
  const harness::ScratchFolder folder;
  Tuning tuning = sample_tuning();
  tuning.points.back().trials = {{Outcome::Timeout, 10, "it hung", 4}};
  write_tuning(folder / "file", tuning);
  const auto kept = [&](double timeout) {
    Tuning record{.program = tuning.program, .machine = tuning.machine};
    resume(record, folder / "file", timeout);
    return record.points.back().trials.size();
  };
  EXPECT_THAT((std::array{kept(10), kept(20)}), ElementsAre(1, 0));
}

TEST(TuningFile, ForgetsFailuresOnlyIfTheyLeaveNoWinner) {
  const harness::ScratchFolder folder;
  const auto kept_failures = [&](const Tuning& tuning) {
    write_tuning(folder / "file", tuning);
    Tuning record{.program = tuning.program, .machine = tuning.machine};
    resume(record, folder / "file", 1);
    EXPECT_EQ(record.points.size(), tuning.points.size());
    return std::ranges::count_if(record.points, [](const Point& point) { return failure_of(point) != nullptr; });
  };
  Tuning tuning = sample_tuning();
  EXPECT_EQ(kept_failures(tuning), 1);
  for (Point& point : tuning.points) point.trials.push_back({Outcome::Failed, 0, "its input is gone", 9});
  EXPECT_EQ(kept_failures(tuning), 0);
}

TEST(TunedLayout, IsTheFastestThatFitsForTheNearestProblem) {
  const auto best = [](int size, Layout layout) { return Best{.parameters = {{"M", size}}, .layout = layout}; };
  const Tuning tuning{.best = {best(100, {1, 4}), best(100, {4, 1}), best(1000000, {4, 1}), best(1000000, {2, 2})}};
  EXPECT_EQ(tuned_layout(tuning, {{"M", 200}}, {}, {}), (Layout{1, 4}));
  EXPECT_EQ(tuned_layout(tuning, {{"M", 50000}}, {}, {}), (Layout{4, 1}));
  EXPECT_EQ(tuned_layout(tuning, {{"M", 50000}}, 2, {}), (Layout{2, 2}));
  EXPECT_EQ(tuned_layout(tuning, {{"M", 200}}, {}, 1), (Layout{4, 1}));
  EXPECT_EQ(tuned_layout(tuning, {}, 3, {}), std::nullopt);
}

}  // namespace
}  // namespace frag::tune
