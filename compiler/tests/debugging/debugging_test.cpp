// The options for debugging, and `--memory`.
#include <csignal>
#include <regex>
#include <set>

#include "compiler/tests/debugging/debugged.hpp"

namespace harness {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kSweepsResult = "24 26 28 30\n";  // Twice (0 + 3 * 8 + 3 * 16 + 24) / 8, and so on.

std::multiset<std::string> matches_in(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

class Debugging : public Debugged {
 protected:
  std::string capture(Layout layout, const std::string& arguments) {
    const std::multiset<std::string> files = matches_in(start(layout, arguments).errors, "is captured in (.*)");
    EXPECT_EQ(files.size(), 1) << arguments;
    return files.empty() ? "" : *files.begin();
  }
};

TEST_F(Debugging, WatchShowsEachMatchOnceFromAnyRank) {
  for (const Layout layout : {Layout{1, 2}, Layout{3, 1}}) {
    const harness::Run result = start(layout, "case=sweeps --watch x[1][*] --watch steps --watch relax(t=0,j=2..3)");
    EXPECT_EQ(result.output, kSweepsResult);
    EXPECT_THAT(matches_in(result.errors, R"(note: from .*: (\S+ = \d+))"),
                ElementsAre("steps = 3", "x[1][0] = 4", "x[1][1] = 12", "x[1][2] = 20", "x[1][3] = 12"));
    EXPECT_THAT(result.errors, ContainsRegex(marked("relax") + ":[0-9]+: note: from `relax` .t = 0, j = 1.: x"));
  }
  EXPECT_THAT(start({1, 1}, "case=sweeps n=100 --watch x[0][0]").errors,
              HasSubstr("= 0 1 2 3 ... 96 97 98 99 (a block of 100 doubles)"));
}

TEST_F(Debugging, WatchSavesFilesThatNumPyReads) {
  const std::string lines = start({2, 1}, "case=sweeps n=2 --watch x[1][2..3] --debug-folder seen/x").errors;
  const std::multiset<std::string> tagged = matches_in(lines, "is in (seen/x/x.1.3-.*)");
  ASSERT_EQ(tagged.size(), 1) << "`main` has an `x` too\n" << lines;
  const std::string file = folder.read(*tagged.begin());
  EXPECT_THAT(start({1, 1}, "case=sets --watch x[1] --debug-folder .").errors, HasSubstr("/x.1.npy"));
  EXPECT_THAT(file, HasSubstr("{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }"));
  const double expected[] = {12, 13};
  EXPECT_EQ(file.substr(128), std::string(reinterpret_cast<const char*>(expected), sizeof expected));
  const std::multiset<std::string> files =
      matches_in(start({1, 1}, "case=locals --watch y --debug-folder .").errors, "y is in (.*)");
  EXPECT_EQ(std::set(files.begin(), files.end()).size(), 3) << "each call has a `y` of its own";
}

TEST_F(Debugging, BadPatternsAndOptionsAreRefused) {
  for (const auto& [arguments, cause] : {std::pair{"--watch z[1]", "has no name `z`; it has "},
                                         {"--watch x[1", "a pattern is like"},
                                         {"--watch x[1]y]", "a pattern is like"},
                                         {"--watch x[3..1]", "a pattern is like"},
                                         {"--capture relax(q=1)", "has no counter `q`"},
                                         {"--capture relax(t)", "a pattern is like"},
                                         {"--capture x(t=1)", "has no code fragment `x`"},
                                         {"--debug-folder a", "--debug-folder needs"},
                                         {"--serial --threads 2", "one thread"},
                                         {"--memory 5", "--memory must be"},
                                         {"--shuffle x", "--shuffle must be"},
                                         {"--replay nothing", "cannot read `nothing`"}}) {
    const harness::Run result = start({1, 1}, std::string("case=sweeps ") + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }
  EXPECT_THAT(start({2, 1}, "case=sweeps --serial").errors, HasSubstr("without a launcher"));
  EXPECT_THAT(start({2, 1}, "case=sweeps --watch x[9]").errors,
              HasSubstr("warning: --watch `x[9]` has matched nothing"));
}

TEST_F(Debugging, ACaptureFromAnyRankRunsAlone) {
  const auto replayed = [&](Layout layout, const std::string& arguments) {
    const harness::Run result = start({1, 1}, "--replay " + capture(layout, arguments));
    return result.output + result.errors;
  };
  EXPECT_EQ(replayed({3, 2}, "case=sweeps n=2 --capture relax(t=0,j=3)"), "x[1][3] = 12 13 (a block of 2 doubles)\n");
  EXPECT_EQ(replayed({2, 1}, "case=sweeps n=2 --capture last --debug-folder far"),
            "last = 24 26 (a block of 2 doubles)\n");
  EXPECT_EQ(replayed({2, 1}, "case=sets --capture gather"), "y[5] = 0\ny[6] = 8\ny[7] = 16\n");
  EXPECT_THAT(replayed({1, 1}, "case=sets --capture plain"), testing::StartsWith("total = 5.5"));
  EXPECT_THAT(replayed({2, 1}, "case=misbehave how=throw --capture misbehave(k=2)"),
              EndsWith("error: in `misbehave` (k = 2): no such thing\n"));
  EXPECT_EQ(start({1, 1}, "--replay " + capture({1, 2}, "case=misbehave how=abort --capture y[2]")).status,
            128 + SIGABRT);
}

TEST_F(Debugging, TheOptionsSeeReplayedIterationsAndNoneThatIsUndone) {
  std::multiset<std::string> expected;
  for (int t = 0; t < 40; ++t) expected.insert("u[" + std::to_string(t + 1) + "][3] = " + std::to_string(t));
  for (const Layout layout : {Layout{1, 2}, Layout{3, 1}}) {
    const harness::Run watched = start(layout, "case=recorded --watch relax(j=3) --check-races --stats s.json");
    EXPECT_EQ(watched.output, "39 39 39\n");
    EXPECT_EQ(matches_in(watched.errors, R"(note: from .*: (\S+ = \d+))"), expected);
    EXPECT_GT(read_statistics(folder / "s.json").totals.at("iterations_replayed"), 30);

    EXPECT_EQ(start({1, 1}, "--replay " + capture(layout, "case=recorded --capture relax(t=30,j=3)")).output,
              "u[31][3] = 30 30 30 (a block of 3 doubles)\n");
    EXPECT_THAT(start(layout, "case=recorded how=partial --check-races").errors,
                HasSubstr("in `misbehave` (step = 30, j = 2): its output `marks[2]` differs"));
  }
}

TEST_F(Debugging, SignalsNameTheIterationOfAReplay) {
  const std::string place = marked("in a replay") + ":[0-9]+: ";
  for (const Layout layout : {Layout{1, 1}, Layout{3, 1}}) {
    const harness::Run asked = start(layout, "case=recorded how=status");
    EXPECT_EQ(asked.output, "39 39 39\n");
    EXPECT_THAT(asked.errors, ContainsRegex(place + "note: rank . is running `misbehave` .step = 30, j = 2."));
    EXPECT_THAT(start(layout, "case=recorded how=fault").errors,
                ContainsRegex(place + "error: in `misbehave` .step = 30, j = 2.: it has crashed"));
  }
}

TEST_F(Debugging, ACaptureOfTheFirstFormatStillRuns) {
  const harness::Run result = run({DEBUGGED_PROGRAM, "--replay", DEBUGGED_FOLDER "/version1.capture"});
  EXPECT_EQ(result.output, "y[5] = 0\ny[6] = 8\ny[7] = 16\n") << result.errors;
}

TEST_F(Debugging, ADamagedCaptureIsRefused) {
  const std::string whole = read_file(DEBUGGED_FOLDER "/version1.capture");
  const auto replaced = [&](const std::string& a, const std::string& b) {
    return std::string(whole).replace(whole.find(a), a.size(), b);
  };
  for (const auto& [bytes, cause] : {std::pair{whole.substr(0, whole.size() - 5), "ends too early"},
                                     {"", "not a file of --capture"},
                                     {"sub main() {}", "not a file of --capture"},
                                     {replaced("version\1", "version\2"), "its format is version 2"},
                                     {replaced("floating", "fleeting"), "damaged"},
                                     {replaced("gather(", "gother("), "which this program does not call"}}) {
    folder.write("bad", bytes);
    const harness::Run result = start({1, 1}, "--replay bad");
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }
}

TEST_F(Debugging, CheckRacesNamesTheCulpritAndSparesTheInnocent) {
  for (const auto& [how, cause] :
       {std::pair{"scribble", "it has changed its input `x[2]`, first at element 1"},
        {"global", "its output `y[2]` differs between two calls on the same inputs, first at element 0"},
        {"partial", "differs between two calls on the same inputs, first at element 2"}}) {
    const harness::Run result = start({2, 2}, std::string("case=misbehave --check-races how=") + how);
    EXPECT_EQ(result.status, 1);
    EXPECT_EQ(result.output, "");
    EXPECT_THAT(result.errors,
                AllOf(HasSubstr(marked("misbehave")), HasSubstr("in `misbehave` (k = 2): "), HasSubstr(cause)));
  }
  EXPECT_EQ(start({2, 2}, "case=sweeps --check-races").output, kSweepsResult);
  EXPECT_EQ(start({1, 1}, "case=object --check-races").output, "2\n");
  EXPECT_EQ(start({1, 1}, "case=misbehave n=400000 --check-races --memory 4M").status, 0) << "its copies do not count";
  EXPECT_EQ(start({1, 2}, "case=sets --check-races").status, 0);
  EXPECT_EQ(start({1, 1}, "case=misbehave --check-races").output, "the dependant has run\n")
      << "an impure one runs once";
}

TEST_F(Debugging, SerialRepeatsItsOrderAndASeedChangesIt) {
  std::set<std::string> orders;
  for (const std::string seed : {"", " --shuffle 1", " --shuffle 2"}) {
    const std::string order = start({1, 1}, "case=tickets n=3000 --serial" + seed).output;
    EXPECT_EQ(start({1, 1}, "case=tickets n=3000 --serial" + seed).output, order);
    orders.insert(order);
    EXPECT_EQ(start({3, 2}, "case=sweeps" + seed).output, kSweepsResult);
  }
  EXPECT_EQ(orders.size(), 3);
}

TEST_F(Debugging, GdbStopsAtALineOnTheUsersCounters) {
  const harness::Run result =
      run({"env", "ASAN_OPTIONS=detect_leaks=0", "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex",
           "break " + marked("relax") + " if t == 2 && j == n - 3", "-ex", "run", "-ex", "print 10 * t + j", "-ex",
           "continue", "--args", DEBUGGED_PROGRAM, "case=sweeps", "--serial"});
  if (result.errors.find("Could not trace") != std::string::npos) GTEST_SKIP() << "This system forbids debuggers.";
  EXPECT_THAT(result.output,
              AllOf(HasSubstr("$1 = 21\n"), HasSubstr("relax(0.5, x[t][j]"), HasSubstr("exited normally")))
      << result.errors;
}

TEST_F(Debugging, MemoryHoldsProducersBack) {
  for (const Layout layout : {Layout{1, 2}, Layout{2, 1}}) {
    const harness::Run result = start(layout, "case=sources n=100 --memory 12M --stats s.json");
    EXPECT_EQ(result.output + result.errors, "100\n");
    EXPECT_LT(read_statistics(folder / "s.json").totals["peak_live_bytes"], layout.ranks * (12 << 20));
  }
  EXPECT_EQ(start({2, 2}, "case=sources n=20 --memory 1100K").output, "20\n") << "with room for one value";
}

TEST_F(Debugging, MemoryGivesBothSizesIfAFragmentCannotFit) {
  const harness::Run result = start({2, 1}, "case=misbehave how=large --memory 4M");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.errors,
              ContainsRegex("in `misbehave` .k = 2.: it needs 83886[0-9][0-9] bytes .* --memory allows 4194304"));
  EXPECT_THAT(start({1, 1}, "case=sweeps n=100000 --memory 2M").errors,
              ContainsRegex("`relax` .*: it needs 2400000 bytes"));
  EXPECT_THAT(start({1, 1}, "case=sweeps n=100000 --memory 3M").errors,
              AllOf(HasSubstr("warning: rank 0 has held"), Not(HasSubstr("error"))));
}

}  // namespace
}  // namespace harness
