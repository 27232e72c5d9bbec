// Runs the scenarios of tasks.cpp and exchanges.fa.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>

#include "harness/run.hpp"

namespace harness {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kInstances = PROGRAM_FOLDER "/test-tasks";
constexpr const char* kExchanges = PROGRAM_FOLDER "/test-exchanges";

Run play(const char* program, Layout layout, const std::string& arguments) {
  return run(launch(program, layout) + words("scenario=" + arguments));
}

void expect_done(const Run& result) {
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output + result.errors, "done\n");
}

/// `FILE:LINE` of the line that ends with the scenario's name as a comment.
std::string marked(const std::string& file, const std::string& scenario) {
  const std::string path = SOURCE_FOLDER "/" + file;
  const std::string text = read_file(path);
  const std::string before = text.substr(0, text.find("// " + scenario + "\n"));
  return fmt::format("{}:{}", path, std::ranges::count(before, '\n') + 1);
}

class Tasks : public testing::TestWithParam<Layout> {
 protected:
  static std::string failure(const std::string& scenario, const char* program = kInstances) {
    const harness::Run result = play(program, GetParam(), scenario);
    // After an exit, MPICH's launcher mixes in the signal with which it kills the other ranks.
    EXPECT_TRUE(result.status == 1 || (scenario == "exit" && result.status == SIGKILL)) << scenario << result.status;
    return result.errors;
  }
};

INSTANTIATE_TEST_SUITE_P(Layouts, Tasks, testing::Values(Layout{1, 1}, Layout{1, 3}, Layout{3, 2}),
                         testing::PrintToStringParamName());

TEST_P(Tasks, CommunicateInCpp) {
  for (const char* scenario : {"contents", "synchronous L=5", "synchronous", "overlap", "order", "barriers", "farm",
                               "grid", "async_ring", "polling", "near_misses", "crowd nodes=2", "wildcards",
                               "backlog L=5", "burst", "own_copies_late L=64", "repeats L=40", "gaps"}) {
    SCOPED_TRACE(scenario);
    expect_done(play(kInstances, GetParam(), scenario));
  }
}

TEST_P(Tasks, CommunicateInFa) {
  for (const char* scenario : {"grid", "contents", "two_tasks", "barriers", "async_late", "one_neighbor", "passing"}) {
    SCOPED_TRACE(scenario);
    expect_done(play(kExchanges, GetParam(), scenario));
  }
}

TEST_P(Tasks, ShowTheCycleOfASynchronousRing) {
  const std::string errors = failure("sync_ring");
  EXPECT_THAT(errors,
              StartsWith(marked("tasks.cpp", "sync_ring") + ": error: instance 0 of `node` waits in the SYNC send"));
  EXPECT_THAT(errors, HasSubstr("for instance 1, which depends on it in a cycle\n"));
  for (int rank = 1; rank < 6; ++rank) {
    EXPECT_THAT(errors, ContainsRegex(fmt::format("note: instance {} of `node` waits in the SYNC send `handshake` "
                                                  "\\([^)]*tasks.mdl:[0-9]+\\) for instance {}\n",
                                                  rank, (rank + 1) % 6)));
  }
}

TEST_P(Tasks, NameTheArcsOfAStuckRunAsAnExchangeDoes) {
  for (const auto& [program, scenario] : {std::pair{kInstances, "sync_ring"}, {kExchanges, "sync_late"}})
    EXPECT_THAT(failure(scenario, program), HasSubstr("(instance = 0) waits for `shaken_started[1]`\n"));
  for (const char* program : {kInstances, kExchanges}) {
    EXPECT_THAT(failure("late_cycle", program), HasSubstr("`unpack node.part` (instance = 1) waits for `part[2]`"));
    EXPECT_THAT(failure("crossed", program), ContainsRegex("`MDL_SUM` .[a-z]+ = 5. waits for `<partial result>`"));
  }
}

TEST_P(Tasks, ShowACycleThatTheFirstInstanceIsOutsideOf) {
  EXPECT_THAT(failure("late_cycle"), HasSubstr("for instance 2, which depends on it in a cycle"));
}

TEST_P(Tasks, RefuseDifferentShapesAndAnExit) {
  EXPECT_THAT(failure("shapes"),
              AllOf(HasSubstr("has chosen a grid of"), HasSubstr("6 x 1 x 2"), HasSubstr("3 x 2 x 2")));
  EXPECT_THAT(failure("exit"), HasSubstr("error: in `node` (instance = 3): it has called `exit(0)`"));
}

TEST_P(Tasks, FailCleanlyWithATransferUnderWay) { EXPECT_THAT(failure("in_flight"), HasSubstr("the expectation")); }

TEST_P(Tasks, NameTheInstanceThatSkipsACollective) {
  EXPECT_THAT(failure("skipped"), AllOf(StartsWith(marked("tasks.cpp", "skipped") +
                                                   ": error: instance 3 of `node` waits in the Allreduce `total`"),
                                        HasSubstr("for instance 2, which has ended\n")));
  EXPECT_THAT(failure("skipped_bcast"),
              HasSubstr("error: instance 4 of `node` has ended without joining the Bcast `news`, "
                        "which instance 1 of `node` has begun\n"));
  EXPECT_THAT(failure("crossed"), AllOf(HasSubstr("in a cycle"), HasSubstr("instance 2 of `node` waits in MDL_BARRIER"),
                                        HasSubstr("waits in the Allreduce `total`")));
}

TEST_P(Tasks, FailAtTheUsersLine) {
  for (const auto& [scenario, message] : {
           std::pair{"half_barrier", "waits in MDL_SBARRIER for instance 3, which has ended"},
           {"unsent", "waits in the SYNC receive `heard` .*, for which nobody sends"},
           {"length",
            "the receive `part` \\(.*mdl:[0-9]+\\) takes 3 elements, but the send `part` \\(.*\\) has 4 elements"},
           {"no_instance", "in instance 1 of `node`: `node` has no instance 6; they are 0 to 5"},
           {"below", "`node` has no instance -2"},
           {"range", "-1..2 is no range of `list`"},
           {"forgotten", "it has ended without waiting for the ASYNC receive `ringed`"},
       }) {
    EXPECT_THAT(failure(scenario),
                AllOf(StartsWith(marked("tasks.cpp", scenario) + ": error: "), ContainsRegex(message)));
  }
  EXPECT_THAT(failure("thrown"),
              ContainsRegex("tasks.mdl:[0-9:]+ error: in `node` \\(instance = 3\\): the expectation"));

  EXPECT_THAT(failure("type", kExchanges), AllOf(StartsWith(marked("exchanges.fa", "type")),
                                                 HasSubstr("`token` is declared `int`, but is given a real")));
  EXPECT_THAT(failure("length", kExchanges), AllOf(StartsWith(marked("exchanges.fa", "length")),
                                                   HasSubstr("takes 4096 elements, but the send `lent`")));
  for (const char* scenario : {"no_member", "no_source"}) {
    EXPECT_THAT(failure(scenario, kExchanges),
                AllOf(StartsWith(marked("exchanges.fa", scenario)), HasSubstr("`node` has no instance 6")));
  }
  EXPECT_THAT(failure("too_large", kExchanges), HasSubstr("`token` is declared `int`, which cannot hold 5000000000"));
  EXPECT_THAT(failure("sync_late", kExchanges), HasSubstr("in a cycle"));
}

TEST_P(Tasks, ReportWhatWouldSpoilAResultInSilence) {
  for (const auto& [scenario, message] : {
           std::pair{
               "unheard",
               "instance 5 of `node` has sent `ring` .* to instance 0 of `node`, which has ended without receiving it"},
           {"to_itself", "instance 2 of `node` has sent `onward` .* to instance 2 "},
           {"crossing",
            "`across` .* receives into elements of `wide` that overlap those of .* `down` .* begun at .*tasks.cpp"},
           {"aliased", "`part` .* overlap those of the ASYNC receive `halves`"},
           {"with_collective", "the Allreduce `total` .* of `got` that overlap those of the ASYNC receive `ringed`"},
           {"while_lent", "`in_place` .* overlap those of the SYNC send `lent`"},
           {"sent_early", "`flood` .* reads elements of `big` that overlap"},
           {"pieces", "receives into an element of `row` twice"},
           {"tangled", "receives into an element of `row` twice"},
           {"segments", "the counts and displacements of `spread` .* overlap"},
           {"wrapped_sum",
            "overflow in MDL_SUM: 2000000000 \\+ 2000000000 does not fit in a signed integer of 32 bits"},
           {"wrapped_product", "overflow in MDL_PROD: .* a signed integer of 16 bits"},
           {"wrapped_unsigned", "18446744073709551615 \\+ 1 does not fit in an unsigned integer of 64 bits"},
       }) {
    // A failure under mpirun takes a second, and the others stay within one instance.
    const std::string name = scenario;
    if (GetParam().ranks > 1 && name != "unheard" && name != "wrapped_sum" && name != "crossing") continue;
    EXPECT_THAT(failure(name), AllOf(StartsWith(marked("tasks.cpp", name) + ": error: "), ContainsRegex(message)));
  }
  for (const auto& [scenario, message] : {
           std::pair{"wrapped", "integer overflow in MDL_SUM"},
           {"crossing", "the receives `down` .* and `across` .* overlap in `wide`"},
           {"pieces", "receives into an element of `row` twice"},
       }) {
    EXPECT_THAT(failure(scenario, kExchanges),
                AllOf(StartsWith(marked("exchanges.fa", scenario)), ContainsRegex(message)));
  }
}

TEST_P(Tasks, KeepAReceiveInsideAPointersArray) {
  Words places{"variable"};
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // A sanitizer keeps the allocator to itself.
  places = GetParam().ranks > 1 ? Words{"vector"} : Words{"variable", "vector", "calloc", "stack"};
#endif
  for (const std::string& place : places) {
    EXPECT_THAT(failure("overrun_" + place),
                AllOf(StartsWith(marked("tasks.cpp", place == "stack" ? "overrun_stack" : "overrun")),
                      HasSubstr("`list` points to 3 elements, but 4 are needed")));
  }
}

TEST_P(Tasks, SayWhenAStackOverflows) {
  EXPECT_THAT(failure("deep"),
              HasSubstr("error: instance 3 of `node` has overflowed its stack of 8192 KiB; raise --stack"));
  EXPECT_EQ(play(kInstances, GetParam(), "deep --stack 20M").status, 0);
}

TEST_P(Tasks, HoldBackASenderThatFloods) {
  for (const char* scenario : {"flood", "relay nodes=3"}) {  // Of 650 and 330 MB.
    const harness::Run result = play(kInstances, GetParam(), scenario);
    expect_done(result);
    EXPECT_LT(result.peak_resident_bytes, 150e6) << scenario;
  }
}

TEST(Instances, AThousandAndMoreRunOnTwoThreads) {
  for (const char* nodes : {"1000", "5000"}) {
    const harness::Run result = play(kInstances, {1, 2}, fmt::format("crowd L=1 nodes={}", nodes));
    expect_done(result);
    EXPECT_LT(result.peak_resident_bytes, 70e3 * std::stoi(nodes));
  }
}

Statistics statistics_of(const std::string& scenario) {
  const ScratchFolder folder;
  expect_done(run(launch(kInstances, {1, 1}) + words("--stats stats.json scenario=" + scenario), folder.path()));
  return read_statistics(folder / "stats.json");
}

// With a core for each worker, and nothing else to do there, an instance waits without returning to its worker.
TEST(Instances, KeepInStepOnAWorkerEach) {
  for (const Layout layout : {Layout{1, 2}, Layout{2, 1}}) {
    for (const char* scenario : {"repeats nodes=2 L=2000", "repeats nodes=5 L=300", "gaps nodes=2"}) {
      SCOPED_TRACE(scenario);
      expect_done(play(kInstances, layout, scenario));
    }
  }
}

TEST(Instances, FindAMessageAtOnceHoweverManyWait) {
  for (const auto& [scenario, messages] : {std::pair{"backlog nodes=1000 L=5", 10000},
                                           {"backlog nodes=6 L=1000", 10000},
                                           {"gathers nodes=200 L=50", 10000},
                                           {"burst nodes=4 L=1000", 16000}}) {
    const double tried = statistics_of(scenario).totals.at("matches_tried");
    EXPECT_GE(tried, 0.8 * messages) << scenario;
    EXPECT_LT(tried, 4 * messages) << scenario;
  }
}

TEST(Instances, DropOwnCopiesThatTheyKeepPassingOver) {
  EXPECT_LE(statistics_of("tell_others L=5000").totals.at("peak_live_bytes"),
            statistics_of("tell_others L=100").totals.at("peak_live_bytes"));
  EXPECT_THAT(play(kInstances, {1, 2}, "own_copies_late L=65").errors,
              AllOf(StartsWith(marked("tasks.cpp", "own_copies_late")),
                    HasSubstr("own copies of `tell`, but it has left so many unreceived that they were dropped")));
}

TEST(Instances, ReceiveABlockOverTcpWhileTheyCompute) {
  const Words over_tcp = on_ranks(2, {"--tcp"});
  expect_done(run(over_tcp + launch(kInstances, {1, 1}) + words("scenario=overlap nodes=2 L=2000000")));
}

}  // namespace
}  // namespace harness
