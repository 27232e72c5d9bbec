// The advice on time loops, on made-up traces of a `while`.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/text.hpp"
#include "tools/report/tests/trace_text.hpp"

namespace frag::tools::testing {
namespace {

using Kind = Diagnosis::Kind;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kMegabyte = 1 << 20;  // A core's own cache, in these traces.

/// On two threads. A block needs its left neighbour, and the test a sum over all. Times are microseconds.
struct Solver {
  int iterations = 20;
  int blocks = 32;
  double fragment = 100;
  double gap = 0;      ///< After each fragment.
  double tracing = 0;  ///< Of that.
  double latency = 0;  ///< Of the sum.
  int live_bytes = kMegabyte;
  int undone = 0;  ///< Iterations.
  bool needs_sum = false;
  bool needs_all = false;
  bool is_recordable = true;
  bool is_replayed = true;
  bool has_run_ahead = false;

  [[nodiscard]] std::string text() const {
    const double sweep = blocks * (fragment + gap) / 2;
    TraceText trace(1, 2, iterations * (sweep + latency) + undone * sweep);
    trace.parameter("m", blocks, true);
    trace.memory(0, 0, live_bytes);
    const auto block = [&](int t, int j, double start) {
      return TraceText::Fragment{
          j % 2, start + (j - j % 2) * (fragment + gap) / 2, fragment, {}, fmt::format(R"("t":{},"j":{})", t, j)};
    };
    std::vector<int> before;
    std::vector<int> sum;
    for (int t = 0; t <= iterations; ++t) {
      const double start = t * (sweep + latency);
      const std::string step = fmt::format(R"("t":{})", t);
      const int test = trace.fragment({0, start, 0, sum, step, 3});
      trace.fragment({1, start, 0, sum, step, 3});
      if (t == iterations) break;
      std::vector<int> now;
      for (int j = 0; j < blocks; ++j) {
        TraceText::Fragment relax = block(t, j, start + 1e-3);
        if (t > 0) relax.after = needs_all ? before : std::vector{before[j], before[std::max(j - 1, 0)]};
        if (t > 0 && needs_sum) relax.after.push_back(sum[0]);
        relax.after.push_back(test);
        now.push_back(trace.fragment(relax));
      }
      before = now;
      sum = {trace.fragment({0, start + sweep, 0, now, step, 2})};
      for (const int worker : {0, 1}) trace.wait(worker, start + sweep - 1e-3, latency);
    }
    for (int at = 0; at < undone * blocks; ++at) {
      const int t = at / blocks;
      trace.undone(block(iterations + t, at % blocks, iterations * (sweep + latency) + t * sweep));
    }
    trace.loop(!is_recordable ? R"("recordable":false)"
                              : fmt::format(R"("recordable":true,"test":{{"statement":3,"is_used_inside":false,)"
                                            R"("has_run_ahead":{}}})",
                                            has_run_ahead),
               is_recordable && is_replayed, tracing);
    return trace.text();
  }

  [[nodiscard]] Diagnosis first() const { return analysis_of(text()).diagnoses.front(); }

  [[nodiscard]] std::vector<Kind> kinds() const {
    std::vector<Kind> all;
    for (const Diagnosis& diagnosis : analysis_of(text()).diagnoses) all.push_back(diagnosis.kind);
    return all;
  }
};

TEST(RunAhead, IsSuggestedWhereWorkersWaitForTheTest) {
  const Solver solver{.latency = 400};
  EXPECT_THAT(solver.kinds(), ElementsAre(Kind::run_ahead)) << "and the idling is counted once";
  EXPECT_NEAR(solver.first().cost, 20 * 400e-6, 1e-9);
  EXPECT_THAT(reported(solver.text()).summary,
              AllOf(HasSubstr("Workers wait 20% of the time for the test of the loop over t: let it run ahead"),
                    HasSubstr("Add `@ { run_ahead; }`"), HasSubstr("heat.fa:1: while")));
  EXPECT_THAT(Solver{.latency = 100}.kinds(), ElementsAre(Kind::all_clear));
}

TEST(RunAhead, IsSuggestedWhereTheDataOutgrowTheCache) {
  const Diagnosis advice = Solver{.live_bytes = 20 * kMegabyte}.first();
  EXPECT_EQ(advice.headline, "Each step of the loop over t goes through memory: let it run ahead");
  EXPECT_THAT(advice.explanation, Not(HasSubstr("too large")));
  EXPECT_THAT(Solver{.live_bytes = 200 * kMegabyte}.first().explanation, HasSubstr("so also raise m"));
  EXPECT_THAT(Solver{.live_bytes = 12 * kMegabyte}.kinds(), ElementsAre(Kind::all_clear));
}

TEST(RunAhead, IsSuggestedAlsoIfAForHasTheSameBodyAndCounter) {
  const std::string text =
      harness::replaced(Solver{.latency = 400}.text(), R"("loops":[)",
                        R"("loops":[{"statement":4,"counter":"t","inside":[0,2],"recordable":true},)");
  EXPECT_EQ(analysis_of(text).diagnoses.front().kind, Kind::run_ahead);
}

TEST(RunAhead, IsNotSuggestedWhereItWouldNotPay) {
  for (const Solver& solver :
       {Solver{.iterations = 9, .latency = 400}, Solver{.latency = 400, .needs_sum = true},
        Solver{.latency = 400, .has_run_ahead = true}, Solver{.latency = 400, .is_replayed = false}})
    EXPECT_THAT(solver.kinds(), ElementsAre(Kind::idle));
  for (const Solver& solver : {Solver{.live_bytes = 20 * kMegabyte, .needs_all = true},
                               Solver{.fragment = 10'000, .live_bytes = 20 * kMegabyte}})
    EXPECT_THAT(solver.kinds(), ElementsAre(Kind::all_clear));
}

TEST(RunAhead, UndoneFragmentsAreComputingButNoPartOfTheGraph) {
  const std::string text = Solver{.undone = 5, .has_run_ahead = true}.text();
  const Analysis analysis = analysis_of(text);
  EXPECT_NEAR(analysis.path.seconds, 20 * 100e-6, 1e-9);
  EXPECT_NEAR(analysis.path.parallelism(), 32, 1e-6);
  EXPECT_NEAR(analysis.time.computing, 25 * 32 * 100e-6, 1e-9);
  EXPECT_THAT(
      reported(text).summary,
      AllOf(HasSubstr("Undone iterations take 20% of the time"), HasSubstr("heat.fa:1: while"),
            ::testing::ContainsRegex("640 [^\n]* relax at heat.fa:2\n[^\n]* 160 [^\n]* relax .undone. at heat.fa:2")));
}

TEST(Recording, IsMissedWhereTheRuntimeOrTheMemoryIsSlow) {
  const Solver fine{.fragment = 1, .gap = 1, .is_recordable = false};
  EXPECT_THAT(fine.kinds(), ElementsAre(Kind::too_fine, Kind::unrecorded));
  EXPECT_THAT(reported(fine.text()).summary, AllOf(HasSubstr("The loop over t is not recorded"), HasSubstr("--explain"),
                                                   HasSubstr("heat.fa:1: while")));
  EXPECT_EQ((Solver{.live_bytes = 20 * kMegabyte, .is_replayed = false}.first().headline),
            "Only 0% of the loop over t was replayed");
  EXPECT_THAT(Solver{.is_recordable = false}.kinds(), ElementsAre(Kind::all_clear));
}

TEST(Recording, DoesNotBlameSmallFragmentsForTheCostOfTracingThem) {
  const Solver traced{.fragment = 1, .gap = 1, .tracing = 0.85};
  EXPECT_THAT(traced.kinds(), ElementsAre(Kind::all_clear));
  EXPECT_THAT(reported(traced.text()).summary, HasSubstr("Tracing the fragments of recorded loops took 4"));
  EXPECT_THAT((Solver{.fragment = 0.1, .gap = 1, .tracing = 0.85}.kinds()), ElementsAre(Kind::too_fine));
}

TEST(Recording, ALoopMustNameStatementsThatTheTraceHas) {
  const std::string text = Solver{.undone = 1}.text();
  for (const auto& [right, wrong] : {std::pair{R"("inside":[0,)", R"("inside":[5,)"},
                                     {R"("statement":4,"counter")", R"("statement":5,"counter")"},
                                     {R"("test":{"statement":3)", R"("test":{"statement":5)"},
                                     {R"("statement":0}})", R"("statement":5}})"}})
    EXPECT_THROW(analysis_of(harness::replaced(text, right, wrong)), std::runtime_error) << wrong;
}

}  // namespace
}  // namespace frag::tools::testing
