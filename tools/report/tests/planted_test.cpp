// Real runs of planted.fa, from --trace to the diagnosis.
#include <gmock/gmock.h>

#include "harness/run.hpp"
#include "tools/report/tests/trace_text.hpp"

namespace frag::tools::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::MatchesRegex;
using ::testing::Not;

std::string trace_of_run(harness::Layout layout, const std::string& arguments, int status = 0) {
  const harness::ScratchFolder folder;
  const harness::Run run = harness::run(harness::launch(PLANTED_PROGRAM, layout) + harness::words(arguments) +
                                        harness::Words{"--trace", folder / "trace.json"});
  EXPECT_EQ(run.status, status) << run.errors;
  return folder.read("trace.json");
}

void expect_first_diagnosis(const std::string& trace, const std::string& headline, const std::string& line) {
  const std::string summary = reported(trace).summary;
  EXPECT_THAT(analysis_of(trace).diagnoses.front().headline, MatchesRegex(headline)) << summary;
  EXPECT_THAT(summary, ContainsRegex(headline + "[^\n]*\n(  [^\n]*\n)*  [^\n]*" + line));
}

// The run is long, so that one stall inside a fragment changes little, and the range keeps the file small.
TEST(PlantedFault, TooFine) {
  expect_first_diagnosis(trace_of_run({1, 1}, "fault=fine m=200 --trace-range t=7..9"),
                         "Fragments average [0-9.]+ (ns|µs): lower m", "planted.fa:11: next_number");
}

TEST(PlantedFault, ATraceCountsTheStoredInputsOfEachStatement) {
  const std::string trace = trace_of_run({2, 1}, "fault=chain m=3 --general-path");
  EXPECT_THAT(trace, ContainsRegex(R"("line":15,[^}]*"count":3,[^}]*"arcs":3,"stored_arcs":3,"offers":0)"));
}

TEST(PlantedFault, Unbalanced) {
  expect_first_diagnosis(trace_of_run({2, 1}, "fault=unbalanced m=40"), "Rank 1 has [0-9]+% of the work",
                         "planted.fa:12: sleep_then_count");
}

TEST(PlantedFault, SerialChain) {
  expect_first_diagnosis(trace_of_run({1, 4}, "fault=chain m=30"),
                         "A serial chain through sleep_then_count leaves work for only 1.[0-9] of 4 workers",
                         "planted.fa:15: sleep_then_count");
}

TEST(PlantedFault, ALoopThatIsNotRecorded) {
  EXPECT_THAT(reported(trace_of_run({1, 1}, "fault=unrecorded m=50 --trace-range t=7..9")).summary,
              ContainsRegex("The loop over t is not recorded\n(  [^\n]*\n)*  [^\n]*planted.fa:24: for"));
}

TEST(PlantedFault, AWhileThatShouldRunAhead) {
  const std::string arguments = "fault=streaming m=8";
  EXPECT_THAT(reported(trace_of_run({1, 1}, arguments)).summary,
              ContainsRegex(": let it run ahead\n(  [^\n]*\n)*  [^\n]*planted.fa:30: while"));
  EXPECT_THAT(reported(trace_of_run({1, 1}, arguments + " block_bytes=64")).summary, Not(ContainsRegex("run ahead")));
}

TEST(PlantedFault, AFailedRunIsReportedWithItsError) {
  EXPECT_THAT(reported(trace_of_run({1, 1}, "fault=failure", 1)).summary,
              ContainsRegex("The run failed after [^\n]*\n[^\n]*planted.fa:19:[^\n]*planted failure"));
}

}  // namespace
}  // namespace frag::tools::testing
