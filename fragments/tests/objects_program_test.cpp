// programs/objects.fa, whose objects count their constructions, copies and hook calls.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "fragments/tests/support.hpp"
#include "harness/run.hpp"

namespace frag::test {
namespace {

using harness::Layout;
using testing::HasSubstr;

/// Sums over the ranks.
struct ObjectCounts {
  long made = 0;
  long destroyed = 0;
  long copied = 0;
  long saved = 0;
  long loaded = 0;
  long most_alive = 0;
};

class Objects : public testing::Test {
 protected:
  [[nodiscard]] harness::Run start(Layout layout, const std::string& arguments) const {
    return harness::run(harness::launch(OBJECTS, layout) + harness::words(arguments), folder_.path());
  }

  /// Expects the list 1..`last`, and that every object is destroyed.
  ObjectCounts run(Layout layout, const std::string& arguments, long last) const {
    SCOPED_TRACE(arguments);
    const harness::Run result = start(layout, arguments + " --stats s.json");
    EXPECT_EQ(result.output, std::to_string(last * (last + 1) * (2 * last + 1) / 6) + '\n') << result.errors;
    ObjectCounts all;
    std::istringstream words(result.errors);
    for (std::string word; words >> word;) {
      if (word != "counts") continue;
      for (long* sum : {&all.made, &all.destroyed, &all.copied, &all.saved, &all.loaded, &all.most_alive}) {
        long count = 0;
        words >> count;
        *sum += count;
      }
    }
    EXPECT_GT(all.made, 0);
    EXPECT_EQ(all.destroyed, all.made);
    if (layout.ranks == 1 && arguments.find("races") == std::string::npos && arguments != "case=shared") {
      EXPECT_EQ(all.saved + all.loaded, 0);
    }
    return all;
  }

  [[nodiscard]] double statistic(const std::string& name) const {
    return harness::read_statistics(folder_ / "s.json").totals.at(name);
  }

  /// "objects.fa:12:", for the line that ends in this comment.
  static std::string line_marked(const std::string& comment) {
    const std::string source = harness::read_file(SOURCE_DIR "/fragments/tests/programs/objects.fa");
    const auto end = source.begin() + static_cast<std::ptrdiff_t>(source.find("// " + comment + '\n'));
    return "objects.fa:" + std::to_string(1 + std::count(source.begin(), end, '\n')) + ':';
  }

  harness::ScratchFolder folder_;
};

class ObjectsOn : public Objects, public testing::WithParamInterface<Layout> {};
INSTANTIATE_TEST_SUITE_P(Layouts, ObjectsOn, testing::Values(Layout{1, 3}, Layout{2, 1}, Layout{4, 2}),
                         testing::PrintToStringParamName());

TEST_P(ObjectsOn, AreSavedAndLoadedOnceForEachRankCrossed) {
  const long crossings = GetParam().ranks > 1 ? 11 : 0;
  const ObjectCounts counts = run(GetParam(), "case=chain length=120", 132);  // It outgrows a packet's own bytes.
  EXPECT_EQ(counts.saved, crossings);
  EXPECT_EQ(counts.loaded, crossings);
  EXPECT_EQ(counts.made, 1 + crossings);
  EXPECT_EQ(counts.copied, 0);
}

TEST_P(ObjectsOn, AreSavedOnceForABroadcastAndSharedByTheThreadsOfARank) {
  const ObjectCounts counts = run(GetParam(), "case=broadcast n=64 length=20000 --no-balancing", 20000);
  EXPECT_EQ(counts.saved, GetParam().ranks > 1 ? 1 : 0);
  EXPECT_EQ(counts.loaded, GetParam().ranks - 1);
  EXPECT_EQ(counts.made, GetParam().ranks);
}

TEST_P(ObjectsOn, PassThroughReductionsSetsSharedVariablesAndTheGeneralPath) {
  EXPECT_EQ(run(GetParam(), "case=reduction", 3600).copied, 0);
  run(GetParam(), "case=reduction --general-path", 3600);
  run(GetParam(), "case=sets", 3600);
  run(GetParam(), "case=shared", 12);
}

TEST_F(Objects, AreCopiedWhenATakeOverMeetsAnotherReader) { EXPECT_EQ(run({1, 2}, "case=copy", 301).copied, 1); }

TEST_F(Objects, MoveWithCallsAndFragments) {
  run({2, 1}, "case=recursion n=200 pause=1000", 200);
  EXPECT_GT(statistic("calls_moved"), 0);
  run({2, 1}, "case=lopsided n=800 pause=1000", 3200);
  EXPECT_GT(statistic("fragments_moved"), 0);
}

TEST_F(Objects, CountAgainstTheCreditOfTheirWriter) {
  for (const int ranks : {1, 2})  // Each has 128 KiB.
    EXPECT_LT(run({ranks, 1}, "case=sources n=300 length=16384 pause=300 --memory 32M", 16384).most_alive, 100);
}

TEST_F(Objects, FailAtTheLineOfTheirReader) {
  const std::pair<const char*, const char*> faults[] = {
      {"save", "failed to save an object of type `List`: the hook gives up"},
      {"load", "failed to load an object of type `List`: the hook gives up"},
      {"overrun", "failed to load an object of type `List`: it reads more than was saved"},
  };
  for (const auto& [fault, cause] : faults) {
    const harness::Run result = start({2, 1}, std::string("case=chain fault=") + fault);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.errors, HasSubstr(line_marked("chain")));
    EXPECT_THAT(result.errors,
                HasSubstr(std::string("in `append` (t = 1): argument 2 cannot be read: `serialize` has ") + cause));
  }
  for (const int ranks : {1, 2}) {
    const std::string errors = start({ranks, 1}, "case=mistyped").errors;
    EXPECT_THAT(errors, HasSubstr(line_marked("mistyped")));
    EXPECT_THAT(errors, HasSubstr("argument 1 holds an object of type `List`, but the C++ function reads it as an "
                                  "object of type `std::vector<char"));
  }
}

TEST_F(Objects, AreCheckedForRaces) {
  run({2, 2}, "case=reduction --check-races", 3600);
  run({1, 1}, "case=sets --check-races", 3600);
  EXPECT_THAT(start({1, 1}, "case=copy fault=change --check-races").errors, HasSubstr("has changed its input `list`"));
  EXPECT_THAT(start({1, 1}, "case=broadcast fault=forget --check-races").errors,
              HasSubstr("a `serialize` leaves something out"));
}

TEST_F(Objects, AreWatchedCapturedAndReplayed) {
  EXPECT_THAT(start({1, 1}, "case=sets --watch list --capture paste").errors,
              HasSubstr("list = an object of type `List`\n"));
  const std::string capture = folder_.names().at(0);
  const harness::Run replayed = harness::run({OBJECTS, "--replay", capture, "--debug-folder", "."}, folder_.path());
  EXPECT_EQ(replayed.output, "list is in ./list.npy\n") << replayed.errors;
  std::vector<long> saved{0, 1, 3600};  // The length of `fault`, `next`, and the length of `numbers`.
  for (long number = 1; number <= 3600; ++number) saved.push_back(number);
  EXPECT_TRUE(folder_.read("list.npy") == npy_file("|u1", "(28824,)", bytes_of(saved)));

  EXPECT_THAT(start({1, 1}, "case=copy fault=save --capture append").errors,
              HasSubstr("error: in `append`: `serialize` has failed to save"));
}

}  // namespace
}  // namespace frag::test
