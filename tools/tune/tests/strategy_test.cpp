#include <gmock/gmock.h>

#include <limits>

#include "harness/files.hpp"
#include "tools/tune/tests/model.hpp"

namespace frag::tune {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::Le;

constexpr double kHangs = std::numeric_limits<double>::infinity();
constexpr double kCrashes = -1;

/// One at `best`, and a tenth more at half or twice that.
double bowl(double value, double best) { return 0.6 + 0.2 * (value / best + best / value); }

/// One fragment leaves a worker idle, few miss the cache alike, and many drown in overhead. Processes cost a bit more.
double fragment_curve(const Values& values, Layout layout) {
  const double m = number(values, "m");
  const double misses = 0.4 / (1 + std::pow(m / 40, 3));
  return (m < 2 ? 1.9 : 1) * (1 + misses + m / 3000) * (layout.ranks > 1 ? 1.08 : 1);
}

Model fragment_model(int start) { return {{tunable("m", start, 1, 2000000)}, fragment_curve}; }

Model bowl_model(const Parameter& parameter, double best) {
  return {{parameter}, [=](const Values& values, Layout) { return bowl(number(values, parameter.name), best); }};
}

double found(const Tuning& tuning, const std::string& name) { return number(tuning.best.at(0).tunables, name); }

const Point& point_at(const Tuning& tuning, const Values& values, Layout layout = {1, 2}) {
  for (const Point& point : tuning.points) {
    if (point.values == values && point.layout == layout) return point;
  }
  throw std::runtime_error("no point at " + to_text(values));
}

class NoisySearch : public testing::TestWithParam<int> {};

TEST_P(NoisySearch, LandsNearTheBestInAThirdOfASweepsTime) {
  constexpr int kSeeds = 30;
  const double best = fragment_curve({{"m", 128}}, {1, 2});
  int near = 0;
  double searching = 0;
  double sweeping = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Model searched = fragment_model(GetParam());
    searched.add_noise(seed);
    const double seconds = searched.true_seconds(searched.tune().best.at(0));
    EXPECT_LT(seconds, 1.25 * best) << "seed " << seed;
    near += seconds < 1.05 * best ? 1 : 0;
    searching += searched.spent;

    Model swept = fragment_model(GetParam());
    swept.add_noise(seed);
    swept.tune({"m=1..4096:x2"});
    sweeping += swept.spent;
  }
  EXPECT_GE(near, kSeeds * 8 / 10);
  EXPECT_LT(searching, sweeping / 3);
}

INSTANTIATE_TEST_SUITE_P(FromTheDefault, NoisySearch, testing::Values(2, 26, 128, 2048));

TEST(Search, NeverChoosesAPointThatHangsNowAndThen) {
  Model model = bowl_model(tunable("m", 16, 1, 64), 16);
  model.slowness = [](int) { return 1; };
  ASSERT_EQ(found(model.tune(), "m"), 16);
  const int last_run = model.runs;
  int hangs_of_the_best = 0;
  for (int hung = 0; hung < last_run; ++hung) {
    Model hanging = bowl_model(tunable("m", 16, 1, 64), 16);
    hanging.slowness = [hung](int run) { return run == hung ? 1e9 : 1; };
    const Tuning tuning = hanging.tune();
    const Point& winner = point_at(tuning, tuning.best.at(0).tunables, tuning.best[0].layout);
    EXPECT_THAT(winner.trials, testing::Each(testing::Field(&Trial::outcome, Outcome::Ok))) << hung;
    hangs_of_the_best += point_at(tuning, {{"m", 16}}, {1, 2}).trials.back().outcome != Outcome::Ok ? 1 : 0;
  }
  EXPECT_GE(hangs_of_the_best, 2);
}

TEST(Search, CrossesAVastRange) {
  for (const auto& [start, best] : {std::pair(1, 3e7), std::pair(1000000000, 5.0)}) {
    Model model = bowl_model(tunable("m", start, 1, 1000000000), best);
    model.slowness = [](int) { return 1e-6; };
    EXPECT_THAT(found(model.tune(), "m"), AllOf(Ge(best / 1.5), Le(best * 1.5)));
    EXPECT_LT(model.runs, 45);
  }
}

TEST(Search, EndsOnAFlatCurveWithoutARange) {
  for (const Value& start : {Value(64), Value(0), Value(-3), Value(0.5), Value(0.0)}) {
    Model model({{.name = "x", .value = start, .tunable = true}}, [](const Values&, Layout) { return 1; });
    EXPECT_EQ(model.tune().best.at(0).tunables.at("x"), start);
    EXPECT_LT(model.runs, 50);
  }
}

TEST(Search, ReachesTheEndsOfARange) {
  EXPECT_EQ(found(bowl_model(tunable("m", 10, 3, 100), 1000).tune(), "m"), 100);
  EXPECT_EQ(found(bowl_model(tunable("m", 10, 3, 100), 1).tune(), "m"), 3);
  EXPECT_EQ(found(bowl_model(tunable("m", 7, 7, 7), 1).tune(), "m"), 7);
  Model signed_range({tunable("k", 4, -8, 8)},
                     [](const Values& values, Layout) { return 1 + std::abs(number(values, "k") + 2) / 10; });
  EXPECT_EQ(found(signed_range.tune(), "k"), -2);
}

TEST(Search, RefinesASharpValley) {
  Model model({tunable("m", 16, 1, 4096)},
              [](const Values& values, Layout) { return 1 + std::abs(std::log2(number(values, "m") / 90)); });
  EXPECT_THAT(found(model.tune(), "m"), AllOf(Ge(85), Le(95)));
}

TEST(Search, MovesReals) {
  EXPECT_THAT(found(bowl_model(tunable("x", 1.0, 1e-9, 1e3), 0.01).tune(), "x"), AllOf(Ge(0.007), Le(0.015)));
  Model narrow({tunable("x", 0.0, 0.0, 1.0)},
               [](const Values& values, Layout) { return 1 + 4 * std::pow(number(values, "x") - 0.62, 2); });
  EXPECT_NEAR(found(narrow.tune(), "x"), 0.62, 0.07);
}

TEST(Search, CombinesNumbersAndChoices) {
  const Parameter order{.name = "order", .value = "rows", .tunable = true, .choices = {"rows", "columns", "tiles"}};
  const Parameter free_text{.name = "note", .value = "any", .tunable = true};
  Model model({tunable("a", 1, 1, 1000), tunable("b", 512, 1, 1000), order, free_text},
              [](const Values& values, Layout) {
                const bool tiles = values.at("order") == Value("tiles");
                return bowl(number(values, "a"), tiles ? 256 : 64) * bowl(number(values, "b"), 8) * (tiles ? 0.4 : 1);
              });
  EXPECT_EQ(to_text(model.tune().best.at(0).tunables), "a=256 b=8 note=any order=tiles");
}

TEST(Search, FollowsAValleyAlongAProduct) {
  Model model({tunable("px", 64, 1, 64), tunable("py", 1, 1, 64)}, [](const Values& values, Layout) {
    const double px = number(values, "px");
    const double py = number(values, "py");
    return px * py == 64 ? px + py : kCrashes;
  });
  EXPECT_EQ(to_text(model.tune().best.at(0).tunables), "px=8 py=8");
}

TEST(Search, KeepsToARangeThatDependsOnAnotherTunable) {
  Model model({tunable("outer", 256, 1, 1024), tunable("inner", 256, 1, 1)}, [](const Values& values, Layout) {
    return bowl(number(values, "outer"), 16) * bowl(number(values, "inner"), 16);
  });
  model.dependence = [](Parameter& parameter, const Values& earlier, Layout) {
    if (parameter.name == "inner") parameter.highest = parameter.value = earlier.at("outer");
  };
  const Tuning tuning = model.tune();
  EXPECT_EQ(to_text(tuning.best.at(0).tunables), "inner=16 outer=16");
  for (const Point& point : tuning.points) EXPECT_EQ(failure_of(point), nullptr) << to_text(point.values);
}

TEST(Search, LeavesAGivenTunableAlone) {
  Parameter given = tunable("m", 3, 1, 100);
  given.given = true;
  for (const Point& point : bowl_model(given, 50).tune().points) EXPECT_EQ(number(point.values, "m"), 3);
}

TEST(Search, ComparesLayoutsWithoutTunables) {
  Model model({}, [](const Values&, Layout layout) { return layout.ranks == 4 ? 1.0 : layout.ranks == 8 ? 300 : 1.5; });
  model.layouts = {{1, 8}, {2, 4}, {4, 2}, {8, 1}};
  const Tuning tuning = model.tune();
  EXPECT_EQ(tuning.best.at(0).layout, (Layout{4, 2}));
  EXPECT_EQ(tuning.best.size(), 3U);
  EXPECT_EQ(point_at(tuning, {}, {4, 2}).trials.size(), 3U);
  EXPECT_EQ(point_at(tuning, {}, {8, 1}).trials.at(0).outcome, Outcome::CutOff);
}

TEST(Search, FindsALayoutWhoseDefaultIsPoor) {
  Model model({tunable("m", 2, 1, 4096)}, [](const Values& values, Layout layout) {
    return layout.ranks == 1 ? bowl(number(values, "m"), 32) : 0.4 * bowl(number(values, "m"), 128);
  });
  const Best best = model.tune().best.at(0);
  EXPECT_EQ(best.layout, (Layout{2, 1}));
  EXPECT_EQ(to_text(best.tunables), "m=128");
}

TEST(Search, GetsPastFailures) {
  Model model({tunable("m", 4, 1, 4096)}, [](const Values& values, Layout) {
    const double m = number(values, "m");
    return m < 4 ? kHangs : m <= 16 ? kCrashes : bowl(m, 256);
  });
  model.dependence = [](Parameter&, const Values&, Layout layout) {
    if (layout.ranks == 2) throw Refusal("no launcher");
  };
  const Tuning tuning = model.tune();
  EXPECT_EQ(tuning.best.size(), 1U);
  EXPECT_EQ(found(tuning, "m"), 256);
  EXPECT_EQ(point_at(tuning, {{"m", 1}}).trials.at(0).outcome, Outcome::Timeout);
  EXPECT_EQ(point_at(tuning, {{"m", 4}}, {2, 1}).trials.at(0).reason, "no launcher");
}

TEST(Search, GivesUpWhenNothingRuns) {
  Model model({tunable("m", 64, 1, 1000000000)}, [](const Values&, Layout) { return kCrashes; });
  EXPECT_THAT(model.tune().best, testing::IsEmpty());
  EXPECT_LT(model.runs, 10);
}

TEST(Sweep, APointThatFailsOnceNeverWins) {
  int fast_runs = 0;
  Model model({tunable("m", 1, 1, 2)}, [&](const Values& values, Layout) {
    return number(values, "m") == 1 ? 1 : ++fast_runs < 3 ? 0.5 : kCrashes;
  });
  model.layouts = {{1, 2}};
  EXPECT_EQ(found(model.tune({"m=1,2"}), "m"), 1);
}

TEST(Sweep, RepeatsInRoundsAllButTheHopeless) {
  const Tuning tuning = bowl_model(tunable("m", 6, 1, 4096), 8).tune({"m=1..4096:x8,5000"});
  EXPECT_EQ(tuning.points.size(), 14U);
  EXPECT_EQ(found(tuning, "m"), 8);
  EXPECT_TRUE(point_at(tuning, {{"m", 6}}).is_default);
  const auto in_round = [](int round) { return testing::Field(&Trial::round, round); };
  EXPECT_THAT(point_at(tuning, {{"m", 64}}).trials, testing::ElementsAre(in_round(1), in_round(2), in_round(3)));
  EXPECT_THAT(point_at(tuning, {{"m", 512}}).trials,
              testing::ElementsAre(testing::Field(&Trial::outcome, Outcome::CutOff)));
  EXPECT_EQ(point_at(tuning, {{"m", 5000}}).trials.at(0).outcome, Outcome::Failed);
}

TEST(Sweep, HasAWinnerForEachSizeAndLayout) {
  Model model({{.name = "steps", .value = 5}, {.name = "M", .value = 1}, tunable("m", 1, 1, 1000)},
              [](const Values& values, Layout layout) {
                const double size = number(values, "M");
                return size / 100 * bowl(number(values, "m"), size / 10) / layout.ranks;
              });
  const Tuning tuning = model.tune({"m=1..1000:x10", "M=10,1000"});
  EXPECT_EQ(to_text(tuning.parameters), "steps=5");
  std::vector<std::string> winners;
  for (const Best& best : tuning.best) {
    winners.push_back(to_text(best.parameters) + " " + to_text(best.tunables) + " " + to_text(best.layout.ranks));
  }
  EXPECT_THAT(winners, testing::ElementsAre("M=10 steps=5 m=1 2", "M=10 steps=5 m=1 1", "M=1000 steps=5 m=100 2",
                                            "M=1000 steps=5 m=100 1"));
}

TEST(Sweep, LetsOtherDefaultsFollow) {
  Model model({tunable("a", 1, 1, 8), tunable("b", 0, 0, 100)}, [](const Values&, Layout) { return 1; });
  model.dependence = [](Parameter& parameter, const Values& earlier, Layout) {
    if (parameter.name == "b") parameter.value = 10 * std::get<std::int64_t>(earlier.at("a"));
  };
  const Tuning tuning = model.tune({"a=4,9"});
  EXPECT_GE(point_at(tuning, {{"a", 4}, {"b", 40}}).trials.size(), 3U);
  EXPECT_EQ(point_at(tuning, {{"a", 9}, {"b", 10}}).trials.at(0).reason, "a is out of range");
}

TEST(Standings, TakeOutTheDrift) {
  // The machine is half again as slow from round 3 on, which the better point alone had to sit through.
  const auto point = [](double seconds, int first_round, int last_round) {
    Point result;
    for (int round = first_round; round <= last_round; ++round) {
      result.trials.push_back({Outcome::Ok, seconds * (round >= 3 ? 1.5 : 1), "", round});
    }
    return result;
  };
  const Standings standings({point(1.1, 1, 3), point(1.2, 1, 4), point(1.3, 1, 4), point(1.0, 3, 4)});
  EXPECT_THAT(standings.ranked({0, 1, 2, 3}), testing::ElementsAre(3, 0, 1, 2));
}

class Resuming : public testing::TestWithParam<std::vector<std::string>> {};

TEST_P(Resuming, TakesNoTrialTwiceAndEndsAlike) {
  Model whole = fragment_model(26);
  const Tuning expected = whole.tune(GetParam());

  const harness::ScratchFolder folder;
  Model interrupted = fragment_model(26);
  Tuning tuning;
  while (!tuning.complete) {
    Tuning record;
    resume(record, folder / "tuning.json", 100);
    interrupted.stop_after = interrupted.runs + 7;
    tuning = interrupted.tune(GetParam(), record);
    write_tuning(folder / "tuning.json", tuning);
  }
  std::size_t trials = 0;
  for (const Point& point : tuning.points) trials += point.trials.size();
  EXPECT_EQ(trials, interrupted.runs);
  EXPECT_EQ(interrupted.runs, whole.runs);
  EXPECT_EQ(tuning.best.at(0).tunables, expected.best.at(0).tunables);
}

INSTANTIATE_TEST_SUITE_P(SearchAndSweep, Resuming,
                         testing::Values(std::vector<std::string>(), std::vector<std::string>{"m=1..4096:x8"}));

}  // namespace
}  // namespace frag::tune
