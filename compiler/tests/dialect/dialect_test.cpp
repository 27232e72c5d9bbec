// A program in LuNA's dialect prints what LuNA's rules say.
#include <gmock/gmock.h>

#include <sstream>

#include "harness/run.hpp"

namespace harness {
namespace {

/// What follows `mark` on each line that has it.
std::vector<std::string> lines_after(const std::string& mark, const std::string& text) {
  std::vector<std::string> found;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t at = line.find(mark); at != std::string::npos) found.push_back(line.substr(at + mark.size()));
  }
  return found;
}

TEST(Dialect, MeansWhatItMeansInLuna) {
  const std::vector<std::string> expected = lines_after("//= ", read_file(MEANING_SOURCE));
  for (const int ranks : {1, 3}) {
    const harness::Run result = run(on_ranks(ranks) + Words{MEANING_PROGRAM, "--threads", "2", "3"});
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_THAT(lines_after("", result.output), testing::UnorderedElementsAreArray(expected));
  }
}

TEST(Dialect, RefusesAnIntegerThatDoesNotFitInsteadOfWrapping) {
  const harness::Run narrow = run({MEANING_PROGRAM, "46341"});
  EXPECT_EQ(narrow.status, 1);
  EXPECT_THAT(narrow.errors, testing::ContainsRegex("meaning.fa:[0-9]+:3: error: .*2147488281 does not fit"));
  const harness::Run wide = run({MEANING_PROGRAM, "4294967296"});
  EXPECT_EQ(wide.status, 1);
  EXPECT_THAT(wide.errors, testing::ContainsRegex("meaning.fa:[0-9]+:3: error: .*overflow"));
}

}  // namespace
}  // namespace harness
