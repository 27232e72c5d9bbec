// Traces of real runs, against what their programs' texts say.
#include <gmock/gmock.h>

#include <csignal>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/run.hpp"

namespace harness {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

struct Traced {
  Traced(Layout layout, const std::string& arguments, const char* program = TRACED_PROGRAM)
      : result(run(launch(program, layout) + words(arguments + " --trace t.json --stats s.json"), folder.path())) {
    const Json file = Json::parse(folder.read("t.json"));
    data = file.at("otherData");
    for (const Json& event : file.at("traceEvents")) {
      events[event.value("cat", event.at("ph"))].push_back(event);
      if (event.contains("args") && event["args"].contains("id")) steps.push_back(event);
    }
  }

  [[nodiscard]] static std::vector<int> after(const Json& step) {
    return step["args"].value("after", std::vector<int>());
  }

  /// The most fragments of one name on any chain of dependences.
  [[nodiscard]] int longest_chain(const std::string& name) const {
    std::vector<int> lengths;
    for (const Json& step : steps) {
      int length = 0;
      for (const int earlier : after(step)) length = std::max(length, lengths.at(earlier));
      lengths.push_back(length + (step["name"] == name && step["cat"] == "fragment" ? 1 : 0));
    }
    return std::ranges::max(lengths);
  }

  /// Each fragment by its statement and indices, with those whose values it needs. It looks through gates, but for the
  /// tests of a `while`.
  [[nodiscard]] std::multiset<std::string> arcs() const {
    std::vector<std::set<std::string>> sources;  // By step.
    std::multiset<std::string> all;
    for (const Json& step : steps) {
      std::set<std::string> inputs;
      for (const int earlier : after(step)) inputs.insert(sources.at(earlier).begin(), sources[earlier].end());
      if (step["cat"] == "gate") {
        sources.push_back(step["name"] == "while" ? std::set<std::string>() : inputs);
        continue;
      }
      const std::string name = step["args"]["statement"].dump() + step["args"].value("indices", Json()).dump();
      all.insert(name + Json(inputs).dump());
      sources.push_back({name});
    }
    return all;
  }

  [[nodiscard]] double total(const char* list, const char* field) const {
    double sum = 0;
    for (const Json& entry : data[list]) sum += entry[field].get<double>();
    return sum;
  }

  ScratchFolder folder;
  Run result;
  Json data;
  std::map<std::string, std::vector<Json>> events;  ///< By category, or else by phase.
  std::vector<Json> steps;                          ///< By id.
};

double end_of(const Json& event) { return event["ts"].get<double>() + event.value("dur", 0.0); }

class Tracing : public testing::TestWithParam<Layout> {};
INSTANTIATE_TEST_SUITE_P(Layouts, Tracing, testing::Values(Layout{1, 1}, Layout{3, 2}),
                         testing::PrintToStringParamName());

TEST_P(Tracing, GivesEachFragmentItsIndicesLineAndInputs) {
  const Traced trace(GetParam(), "case=stencil n=6");
  std::set<std::pair<int, int>> seen;
  for (const Json& step : trace.steps) {
    if (step["args"]["at"] != "traced.fa:16") continue;
    const int t = step["args"]["indices"]["t"];
    const int j = step["args"]["indices"]["j"];
    EXPECT_TRUE(seen.emplace(t, j).second);
    std::set<std::pair<int, int>> inputs;
    for (const int id : Traced::after(step)) {
      const Json& indices = trace.steps.at(id)["args"]["indices"];
      inputs.emplace(indices.value("t", -1), indices["j"]);
      EXPECT_LE(end_of(trace.steps[id]), step["ts"].get<double>() + 1e-4);
    }
    EXPECT_EQ(inputs, (std::set<std::pair<int, int>>{{t - 1, j}, {t - 1, (j + 1) % 6}}));
  }
  EXPECT_EQ(seen.size(), 36);
  EXPECT_EQ(trace.data["sources"][0]["text"], read_file(TRACED_SOURCE));
}

TEST_P(Tracing, FollowsDependencesThroughSubsTestsAndRecursion) {
  EXPECT_EQ(Traced(GetParam(), "case=chains n=70").longest_chain("step"), 140);
  EXPECT_EQ(Traced(GetParam(), "case=main").longest_chain("step"), 3);
  EXPECT_EQ(Traced(GetParam(), "case=tests n=9").longest_chain("step"), 10);
  EXPECT_EQ(Traced(GetParam(), "case=tree n=10").longest_chain("step"), 10) << "whether or not calls move";
  EXPECT_EQ(Traced(GetParam(), "case=tree n=5 --general-path").longest_chain("step"), 5);
}

TEST_P(Tracing, GivesRecordedLoopsTheGraphOfOrdinaryOnes) {
  const Traced ordinary(GetParam(), "case=recorded n=40 --no-balancing --no-recording");
  const Traced recorded(GetParam(), "case=recorded n=40 --no-balancing");
  EXPECT_EQ(ordinary.total("statements", "replayed"), 0);
  EXPECT_GT(recorded.total("statements", "replayed"), recorded.total("statements", "count") / 2);
  EXPECT_EQ(recorded.arcs(), ordinary.arcs());
  ASSERT_EQ(recorded.data["loops"].size(), 2) << "those of other cases have not run";
  EXPECT_EQ(std::ranges::count_if(recorded.data["loops"], [](const Json& loop) { return loop.contains("test"); }), 1);
  EXPECT_EQ(recorded.longest_chain("step"), 81);
  for (const Json& step : recorded.steps) {
    if (step["name"] != "throw_at" || step["args"]["indices"]["t"] != 30) continue;
    const auto is_test = [&](int id) { return recorded.steps[id]["name"] == "while"; };
    EXPECT_TRUE(std::ranges::any_of(Traced::after(step), is_test));
  }
}

TEST_P(Tracing, KeepsUndoneFragmentsOutOfTheGraphButNotOutOfTheTime) {
  double undone = 0;
  for (int n = 40; n < 60 && undone == 0; ++n) {
    const std::string arguments = "case=recorded --no-balancing n=" + std::to_string(n);
    // Unshuffled, the clock would decide whether to guess.
    Traced trace(GetParam(), arguments + " ahead=1 --shuffle " + std::to_string(n));
    EXPECT_EQ(trace.result.output, std::to_string(n + 1) + "\n");
    EXPECT_EQ(trace.arcs(), Traced(GetParam(), arguments + " --no-recording").arcs());
    EXPECT_EQ(trace.longest_chain("step"), 2 * n + 1);
    for (const Json& gate : trace.events["gate"]) EXPECT_LE(gate["args"].value("/indices/t"_json_pointer, 0), n);

    double microseconds = 0;
    for (const Json& event : trace.events["undone"]) microseconds += event["dur"].get<double>();
    EXPECT_EQ(trace.events["undone"].size(), trace.total("statements", "undone"));
    EXPECT_NEAR(microseconds, 1e6 * trace.total("statements", "undone_seconds"), 1);
    EXPECT_EQ(trace.events["fragment"].size() + trace.events["undone"].size(), trace.total("statements", "count"));
    EXPECT_EQ(trace.events["undone"].empty(),
              read_statistics(trace.folder / "s.json").totals.at("iterations_undone") == 0);
    undone += trace.total("statements", "undone");
  }
  EXPECT_GT(undone, 0);
}

TEST_P(Tracing, AgreesWithTheStatistics) {
  Traced trace(GetParam(), "case=stencil n=20");
  const Statistics statistics = read_statistics(trace.folder / "s.json");
  EXPECT_EQ(trace.events["fragment"].size(), statistics.totals.at("fragments"));
  EXPECT_EQ(trace.total("threads", "fragments"), statistics.totals.at("fragments"));
  EXPECT_EQ(trace.total("statements", "count"), statistics.totals.at("fragments"));
  EXPECT_EQ(trace.total("messages", "bytes"), statistics.totals.at("bytes_sent"));
  EXPECT_EQ(trace.events["message"].size(), 2 * statistics.totals.at("messages"));

  std::map<int, Json> departures;
  for (const Json& end : trace.events["message"]) {
    if (end["ph"] == "s") {
      departures[end["id"]] = end;
    } else {
      EXPECT_EQ(departures.at(end["id"])["args"]["to"], end["pid"]);
    }
  }
}

TEST_P(Tracing, AccountsForEachThreadsTimeOnce) {
  Traced trace(GetParam(), "case=sleepy n=5");
  EXPECT_EQ(trace.result.output, "5\n");
  EXPECT_GE(trace.total("threads", "computing"), 0.1);
  if (GetParam().ranks > 1) {
    EXPECT_GT(trace.total("threads", "idle"), trace.total("threads", "computing"));
  }
  for (const Json& thread : trace.data["threads"]) {
    std::map<double, double> slices;
    for (const char* category : {"fragment", "wait", "communication"}) {
      for (const Json& event : trace.events[category]) {
        if (event["pid"] == thread["rank"] && event["tid"] == thread["thread"]) slices[event["ts"]] = end_of(event);
      }
    }
    double free_from = 0;
    for (const auto& [start, end] : slices) EXPECT_GE(start + 1e-4, std::exchange(free_from, end));
    EXPECT_LE(thread["computing"].get<double>() + thread["idle"].get<double>() + thread["communication"].get<double>(),
              thread["seconds"].get<double>() + 1e-9);
  }
  EXPECT_TRUE(
      std::ranges::any_of(trace.events["C"], [](const Json& sample) { return sample["args"]["bytes"] >= 8e6; }));
}

TEST_P(Tracing, FollowsMessagesBetweenInstances) {
  const Traced trace(GetParam(), "N=24 px=6 sweeps=8", INSTANCES_PROGRAM);
  std::vector<std::set<int>> heard_of;  // By step, the instances that lead to it.
  std::map<int, std::set<int>> at_the_end;
  for (const Json& step : trace.steps) {
    const int instance = step["args"]["indices"]["instance"];
    std::set<int> instances{instance};
    for (const int earlier : Traced::after(step))
      instances.insert(heard_of.at(earlier).begin(), heard_of[earlier].end());
    if (step["name"] == "tile" && step["args"]["indices"]["piece"] == 0) {
      EXPECT_EQ(instances.size(), 1);
    }
    if (step["cat"] == "fragment") at_the_end[instance] = instances;
    heard_of.push_back(instances);
  }
  for (int instance = 0; instance < 6; ++instance) EXPECT_EQ(at_the_end[instance].size(), 6);
}

TEST_P(Tracing, KeepsToItsLimitAndSaysWhatItDropped) {
  Traced trace(GetParam(), "case=stencil n=150 --trace-limit 1M");
  EXPECT_THAT(trace.folder.read("t.json").size(), testing::AllOf(testing::Gt(10'000), testing::Le(1 << 20)));
  EXPECT_THAT(trace.result.errors, HasSubstr("lacks the " + trace.data["dropped"]["events"].dump() + " events"));
  EXPECT_EQ(trace.total("statements", "count"), 150 * 151);
  EXPECT_GE(trace.data["dropped"]["events"], 150 * 151 - trace.steps.size());
  EXPECT_LE(trace.steps.back()["ts"], 1e6 * trace.data["dropped"]["after_seconds"].get<double>() + 1e-3);
}

TEST_P(Tracing, KeepsToARangeOfIterationsAlsoInsideSubs) {
  const Traced trace(GetParam(), "case=chains n=50 --trace-range t=10..12");
  std::multiset<int> iterations;
  for (const Json& step : trace.steps) {
    if (step["name"] == "step") iterations.insert(step["args"]["indices"]["t"].get<int>());
  }
  EXPECT_EQ(iterations.size(), 24);
  for (const int t : {10, 11, 12}) EXPECT_EQ(iterations.count(t), 8);
  EXPECT_EQ(trace.total("statements", "count"), 404);
}

TEST_P(Tracing, SurvivesAFailedRun) {
  const std::pair<std::string, const char*> failures[] = {{"n=0", "no such thing"},
                                                          {"n=" + std::to_string(SIGTERM), "interrupted"},
                                                          {"n=" + std::to_string(SIGSEGV), "has crashed"}};
  for (const auto& [argument, cause] : failures) {
    const Traced trace(GetParam(), "case=failing " + argument);
    EXPECT_NE(trace.result.status, 0);
    EXPECT_THAT(trace.data["error"].get<std::string>(), HasSubstr(cause));
    EXPECT_GE(trace.longest_chain(argument == "n=0" ? "throw_at" : "signal_at"), 4) << "with the one that failed";
  }
  const Traced stuck(GetParam(), "case=stuck n=3");
  EXPECT_THAT(stuck.data["error"].get<std::string>(), HasSubstr("`never`"));
  EXPECT_EQ(stuck.longest_chain("step"), 6);
}

TEST(Trace, SurvivesACrashOfAllThreadsAndCountsWhatWasUnderWay) {
  const Traced trace({1, 4}, "case=crashes n=" + std::to_string(SIGSEGV));
  EXPECT_EQ(trace.result.status, 128 + SIGSEGV);
  EXPECT_GT(trace.total("threads", "computing"), 0);
  EXPECT_EQ(Traced({1, 2}, "case=failing n=" + std::to_string(SIGTERM)).result.status, 128 + SIGTERM);
}

TEST(Trace, AlignsClocksThatDiffer) {
  // A time namespace gives a process a steady clock of its own. MPICH shares no memory across user namespaces.
  const Words shifted = words("unshare --map-root-user --time --monotonic 1000 --fork");
  if (run(shifted + Words{"true"}).status != 0) GTEST_SKIP() << "This system has no time namespaces for users.";
  const ScratchFolder folder;
  const Words program = Words{TRACED_PROGRAM} + words("case=stencil n=20 --threads 1 --trace t.json");
  const harness::Run result =
      run(Words{MPIRUN_PROGRAM, "--tcp", "-np", "1"} + program + words(": -np 1") + shifted + program, folder.path());
  ASSERT_EQ(result.status, 0) << result.errors;
  const Json file = Json::parse(folder.read("t.json"));
  const double error = 1e6 * file["otherData"]["clock_error_seconds"].get<double>();
  EXPECT_LT(file["otherData"]["seconds"], 500);
  std::map<int, std::map<std::string, double>> messages;
  for (const Json& event : file["traceEvents"]) {
    if (event.value("cat", "") == "message") messages[event["id"]][event["ph"]] = event["ts"];
  }
  ASSERT_FALSE(messages.empty());
  for (const auto& [id, ends] : messages) EXPECT_LE(ends.at("s"), ends.at("f") + error);
}

TEST(Trace, RefusesACounterThatTheProgramLacks) {
  const ScratchFolder folder;
  folder.write("t.json", "earlier");
  const harness::Run result =
      run(Words{TRACED_PROGRAM} + words("case=tree --trace t.json --trace-range q=1..2"), folder.path());
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, HasSubstr("no counter `q`; it has depth, from, j, "));
  EXPECT_EQ(folder.read("t.json"), "earlier");
}

TEST(Progress, ShowsTheIterationOfALongRunOnATerminalOnly) {
  const std::string command = "'" TRACED_PROGRAM "' case=sleepy n=110 --threads 1";
  const harness::Run on_terminal = run({"env", "TERM=xterm", "script", "-qec",
                                        command + " & " + command + " 2>&1 | sed s/^/piped:/; wait", "/dev/null"});
  EXPECT_THAT(on_terminal.output,
              testing::ContainsRegex("test-traced: [0-9]+ s, t = [0-9]+ of 0..109, 8.[0-9] MB live"));
  EXPECT_THAT(on_terminal.output, HasSubstr("\033[K110")) << "erased before a printed line";
  EXPECT_THAT(on_terminal.output, HasSubstr("piped:110"));
}

}  // namespace
}  // namespace harness
