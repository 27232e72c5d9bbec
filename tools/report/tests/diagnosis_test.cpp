// The critical path and each rule, on traces whose answers follow from a formula.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/text.hpp"
#include "tools/report/tests/trace_text.hpp"

namespace frag::tools::testing {
namespace {

using Kind = Diagnosis::Kind;
using ::testing::ElementsAre;

constexpr double kMicrosecond = 1e-6;

std::string step_and_piece(int t, int j) { return fmt::format(R"("t":{},"j":{})", t, j); }

/// The trace's one diagnosis must be this.
Diagnosis expect_only(const TraceText& trace, Kind kind, double cost_in_microseconds, const std::string& headline) {
  const std::vector<Diagnosis> diagnoses = analysis_of(trace.text()).diagnoses;
  EXPECT_EQ(diagnoses.size(), 1) << diagnoses.back().headline;
  EXPECT_EQ(diagnoses.front().kind, kind);
  EXPECT_EQ(diagnoses.front().headline, headline);
  EXPECT_NEAR(diagnoses.front().cost / kMicrosecond, cost_in_microseconds, 1e-6);
  return diagnoses.front();
}

/// 4 steps of 25 fragments on one thread, one every `period`.
TraceText evenly_spaced(double length, double period) {
  TraceText trace(1, 1, 100 * period);
  for (int at = 0; at < 100; ++at) trace.fragment({0, at * period, length, {}, step_and_piece(at / 25, at % 25)});
  return trace;
}

/// 10 steps of 100 µs, in which piece `j` runs on worker `j` and needs all pieces of the step before.
TraceText steps_of(int pieces, int ranks, int threads) {
  TraceText trace(ranks, threads, 1000);
  std::vector<int> before;
  for (int t = 0; t < 10; ++t) {
    std::vector<int> step(pieces);
    for (int j = 0; j < pieces; ++j) step[j] = trace.fragment({j, 100.0 * t, 100, before, step_and_piece(t, j)});
    before = step;
  }
  trace.idle_to_the_end();
  return trace;
}

TEST(CriticalPath, OfAWavefrontIsItsTwoSides) {
  constexpr int kSide = 12;
  TraceText trace(1, 1, kSide * kSide * 10);
  for (int id = 0; id < kSide * kSide; ++id) {
    std::vector<int> after;
    if (id >= kSide) after.push_back(id - kSide);
    if (id % kSide > 0) after.push_back(id - 1);
    trace.fragment({0, id * 10.0, 10, after});
  }
  const CriticalPath path = analysis_of(trace.text()).path;
  EXPECT_EQ(path.fragments.size(), 2 * kSide - 1);
  EXPECT_NEAR(path.seconds / kMicrosecond, (2 * kSide - 1) * 10, 1e-6);
  EXPECT_NEAR(path.parallelism(), kSide * kSide / (2.0 * kSide - 1), 1e-9);
}

TEST(CriticalPath, FollowsTimeRatherThanLengthThroughGatesAndLaterIds) {
  TraceText trace(1, 2, 100);
  trace.fragment({.start = 60, .length = 5, .after = {2, 4}});
  trace.fragment({.length = 20});
  trace.fragment({.start = 20, .length = 20, .after = {1}});
  trace.fragment({.worker = 1, .length = 50, .statement = 1});
  trace.fragment({.worker = 1, .start = 50, .after = {3}, .statement = 3});
  const CriticalPath path = analysis_of(trace.text()).path;
  EXPECT_THAT(path.fragments, ElementsAre(3, 0));
  ASSERT_EQ(path.shares.size(), 2);
  EXPECT_EQ(path.shares[0].statement, 1);
  EXPECT_NEAR(path.shares[0].seconds / kMicrosecond, 50, 1e-6);
}

TEST(CriticalPath, MayBeLongerThanAStackIsDeep) {
  constexpr int kLength = 500'000;
  Trace trace{.statements = {{}}};
  for (int id = 0; id < kLength; ++id) {
    FragmentEvent& fragment = trace.events.fragments.emplace_back();
    fragment.seconds = 1;
    fragment.first_cause = id;
    fragment.cause_count = id + 1 < kLength ? 1 : 0;
    trace.events.causes.push_back(id + 1);
  }
  EXPECT_EQ(find_critical_path(trace).seconds, kLength);
}

TEST(Diagnosis, TooFineNamesTheTunableThatCountsFragments) {
  TraceText trace = evenly_spaced(0.4, 1);
  trace.parameter("depth", 7, true);
  trace.parameter("steps", 4, false);
  trace.parameter("m", 25, true);
  EXPECT_THAT(expect_only(trace, Kind::too_fine, 100 * (0.6 - 0.1), "Fragments average 0.4 µs: lower m").statements,
              ElementsAre(0));
}

TEST(Diagnosis, RoutingGetsTheBlameIfItOutweighsTheFragments) {
  const auto with_counts = [](const std::string& of_relax, const std::string& of_update, double period = 1) {
    const std::string text =
        harness::replaced(evenly_spaced(0.4, period).text(), R"("label":"relax",)", R"("label":"relax",)" + of_relax);
    return analysis_of(harness::replaced(text, R"("label":"update",)", R"("label":"update",)" + of_update))
        .diagnoses.front();
  };
  const Diagnosis searching = with_counts(R"("arcs":300,"offers":10,)", R"("offers":9000,)");
  EXPECT_EQ(searching.headline, "The runtime takes 60% of the time, searching for the readers of update");
  EXPECT_THAT(searching.statements, ElementsAre(1));
  EXPECT_EQ(with_counts(R"("arcs":300,"stored_arcs":100,)", R"("offers":400,)").headline,
            "The runtime takes 60% of the time, fetching the stored inputs of relax");
  EXPECT_EQ(with_counts(R"("arcs":9000,)", R"("offers":9000,)").kind, Kind::too_fine);
  EXPECT_EQ(with_counts(R"("arcs":300,"stored_arcs":10,)", "").kind, Kind::too_fine);
  EXPECT_NE(with_counts(R"("arcs":300,"stored_arcs":100,)", "", 1000).kind, Kind::routing);
}

TEST(Diagnosis, TooFineNamesTheTunableThatSizesFragments) {
  TraceText trace = evenly_spaced(0.4, 1);
  trace.parameter("N", 990, false);
  trace.parameter("block", 40, true);
  expect_only(trace, Kind::too_fine, 50, "Fragments average 0.4 µs: raise block");
}

TEST(Diagnosis, TooFineGuessesNoDirection) {
  TraceText trace = evenly_spaced(0.4, 1);
  expect_only(trace, Kind::too_fine, 50, "Fragments average 0.4 µs: make them larger");
  trace.parameter("a", 7, true);
  trace.parameter("b", 9, true);
  expect_only(trace, Kind::too_fine, 50, "Fragments average 0.4 µs: make them larger with a or b");
}

TEST(Diagnosis, NeedsAllRanksAndSomeFragment) {
  const std::string ranged = harness::replaced(TraceText(1, 2, 100).text(), R"("range":"")", R"("range":"t=9")");
  EXPECT_EQ(analysis_of(ranged).diagnoses.at(0).kind, Kind::none);
  const std::string crashed = harness::replaced(TraceText(1, 1, 100).text(), R"("ranks":1)", R"("ranks":2)");
  EXPECT_EQ(analysis_of(harness::replaced(crashed, R"("peak_live_bytes":[)", R"("peak_live_bytes":[0,)"))
                .diagnoses.at(0)
                .kind,
            Kind::none);
}

TEST(Diagnosis, TheCostOfTracingIsNoFault) {
  expect_only(evenly_spaced(1, 1.2), Kind::all_clear, 0,
              "No bottleneck stands out: workers compute for 83% of the time");
}

TEST(Diagnosis, LongFragmentsAreNotTooFineWhateverTheRuntimeTakes) {
  expect_only(evenly_spaced(600, 1000), Kind::overhead, 100 * (400 - 0.1), "The runtime takes 40% of the time");
}

TEST(Diagnosis, LongReductionsAreNamed) {
  TraceText trace(1, 1, 1000);
  trace.fragment({.length = 10});
  trace.fragment({.start = 10, .length = 990, .statement = 2});
  EXPECT_THAT(expect_only(trace, Kind::overhead, 990 - 0.2, "The runtime takes 99% of the time").statements,
              ElementsAre(2));
}

TEST(Diagnosis, Unbalanced) {
  TraceText trace(2, 2, 3500);
  for (int worker = 0; worker < 4; ++worker) {
    for (int at = 0; at < (worker < 2 ? 15 : 35); ++at) {
      trace.fragment({.worker = worker, .start = at * 100.0, .length = 100, .statement = worker / 2});
    }
  }
  trace.idle_to_the_end();
  EXPECT_THAT(expect_only(trace, Kind::unbalanced, 1000, "Rank 1 has 70% of the work").statements, ElementsAre(1));
}

TEST(Diagnosis, UnbalancedAmongManyRanks) {
  TraceText trace(10, 1, 2000);
  for (int rank = 0; rank < 10; ++rank) {
    for (int at = 0; at < (rank == 7 ? 20 : 10); ++at) trace.fragment({rank, at * 100.0, 100});
  }
  trace.idle_to_the_end();
  expect_only(trace, Kind::unbalanced, 900, "Rank 7 has 1.8 times its share of the work");
}

TEST(Diagnosis, ASerialChainIsNotBlamedOnItsRankOrOnAConstantIndex) {
  TraceText trace(4, 1, 1000);
  trace.parameter("m", 10, true);
  for (int j = 0; j < 10; ++j) {
    trace.fragment({0, j * 100.0, 100, j > 0 ? std::vector{j - 1} : std::vector<int>(), step_and_piece(0, j), j < 3});
  }
  trace.idle_to_the_end();
  const std::string headline = "A serial chain through relax leaves work for only 1.0 of 4 workers";
  EXPECT_THAT(expect_only(trace, Kind::serial, 750, headline).statements, ElementsAre(0, 1));
}

TEST(Diagnosis, OneLongFragmentAmongEnoughIsNoChain) {
  const auto with_one_long = [](int ranks, int threads) {
    TraceText trace(ranks, threads, 700);
    for (const int j : {0, 1}) trace.fragment({j, 0, j == 0 ? 300.0 : 700.0, {}, step_and_piece(0, j)});
    trace.idle_to_the_end();
    return trace;
  };
  expect_only(with_one_long(1, 2), Kind::uneven, 200,
              "Unequal fragments of relax leave work for only 1.4 of 2 workers");
  expect_only(with_one_long(2, 1), Kind::unbalanced, 200, "Rank 1 has 70% of the work");
}

TEST(Diagnosis, TooFewFragments) {
  TraceText two = steps_of(2, 1, 8);
  two.parameter("m", 2, true);
  expect_only(two, Kind::too_few, 750, "Only 2 fragments at a time for 8 workers: raise m");
  TraceText one = steps_of(1, 2, 1);
  one.parameter("m", 1, true);
  expect_only(one, Kind::too_few, 500, "Only 1 fragment at a time for 2 workers: raise m");
}

TEST(Diagnosis, AFragmentForEachWorkerIsEnough) {
  expect_only(steps_of(8, 2, 4), Kind::all_clear, 0, "No bottleneck stands out: workers compute for 100% of the time");
}

TEST(Diagnosis, ARecordedStretchStandsForTheWholeRun) {
  // The totals are those of a run in which the same happens twice.
  std::string text = steps_of(2, 1, 8).text();
  text = harness::replaced(harness::replaced(text, ":0.002}", ":0.004}"), ":0.001", ":0.002");
  const Diagnosis first = analysis_of(text).diagnoses.front();
  EXPECT_EQ(first.kind, Kind::too_few);
  EXPECT_NEAR(first.cost / kMicrosecond, 1500, 1e-6);
}

/// Two ranks compute for half of the time, and idle for a further 40%, with or without messages under way.
TraceText exchanging(double flight) {
  TraceText trace(2, 1, 1000);
  for (const int worker : {0, 1}) {
    trace.fragment({.worker = worker, .length = 500});
    trace.communicate(worker, 500, 100);
    trace.message(worker, 1 - worker, 600, 600 + flight, 1024);
    trace.message(worker, 1 - worker, 600, 600 + flight / 2, 1024);
  }
  trace.idle_to_the_end();
  return trace;
}

TEST(Diagnosis, CommunicationCountsWaitsForMessagesUnderWayOnce) {
  expect_only(exchanging(400), Kind::communication, 500, "Communication takes 50% of the time");
}

TEST(Diagnosis, TheCostliestComesFirstAndUnexplainedIdlingIsAdmitted) {
  const std::vector<Diagnosis> diagnoses = analysis_of(exchanging(50).text()).diagnoses;
  ASSERT_EQ(diagnoses.size(), 2);
  EXPECT_EQ(diagnoses[0].headline, "Workers idle for 35% of the time with no single cause");
  EXPECT_EQ(diagnoses[1].headline, "Communication takes 15% of the time");
}

}  // namespace
}  // namespace frag::tools::testing
