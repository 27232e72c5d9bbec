// The programs in programs/, built by mdl-fragc and run on one rank and on three.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "fragments/tests/support.hpp"
#include "harness/run.hpp"

namespace frag::test {
namespace {

using harness::Words;
using testing::ElementsAre;
using testing::HasSubstr;

class Programs : public testing::TestWithParam<int> {
 protected:
  [[nodiscard]] harness::Run run(const Words& command) const {
    return harness::run(harness::on_ranks(GetParam()) + command + Words{"--threads", "2"}, folder_.path());
  }

  harness::ScratchFolder folder_;
};

std::string counting(std::string_view shape, std::size_t count) {
  std::vector<double> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0.5);
  return npy_file("<f8", shape, bytes_of(numbers));
}

TEST_P(Programs, NpyRoundTrip) {
  const struct {
    std::string file;
    const char* blocks;
    const char* cut;
    const char* shape;
  } cases[] = {
      {counting("(100003,)", 100003), "blocks=1000", "cut=even", "100003 x 0\n"},
      {counting("(3, 2)", 6), "blocks=7", "cut=even", "3 x 2\n"},
      {counting("(30, 7)", 210), "blocks=9", "cut=squares", "30 x 7\n"},
      {npy_file("<i2", "(0,)", ""), "blocks=1", "cut=even", "0 x 0\n"},
  };
  for (const auto& [file, blocks, cut, shape] : cases) {
    folder_.write("old one.npy", file);
    const harness::Run outcome = run({RECUT, "from=old one.npy", "to=new.npy", blocks, cut});
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(outcome.output, shape);
    EXPECT_TRUE(folder_.read("new.npy") == file) << shape;
    EXPECT_THAT(folder_.names(), ElementsAre("new.npy", "old one.npy"));
  }
}

TEST_P(Programs, FailedSaveLeavesOnlyTheEarlierFile) {
  folder_.write("from.npy", counting("(100,)", 100));
  folder_.write("to.npy", "earlier");
  const std::pair<const char*, const char*> cases[] = {
      {"columns=3", "cannot write `to.npy`: 100 elements do not make whole rows of 3"},  // After every block.
      {"failing=3", "this block is lost"},
  };
  for (const auto& [argument, message] : cases) {
    const harness::Run outcome = run({RECUT, "from=from.npy", "to=to.npy", argument});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors, HasSubstr(message));
    EXPECT_EQ(folder_.read("to.npy"), "earlier");
    EXPECT_THAT(folder_.names(), ElementsAre("from.npy", "to.npy"));
  }
}

TEST_P(Programs, MissingFileIsOneMessage) {
  const harness::Run outcome = run({RECUT, "from=missing.npy", "to=to.npy"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("cannot read `missing.npy`: No such file or directory"));
  EXPECT_EQ(outcome.errors.find("cannot read"), outcome.errors.rfind("cannot read"));
  EXPECT_THAT(folder_.names(), ElementsAre());
}

TEST_P(Programs, LunaStyle) {
  const harness::Run outcome = run({LUNA, "20"});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.output, "total = 2475.0 in 5 parts\n");  // Half of 0 + 1 + ... + 99.

  const harness::Run aborted = run({LUNA, "1000"});
  EXPECT_EQ(aborted.status, 1);
  EXPECT_THAT(aborted.errors, HasSubstr("the total is too large"));
}

INSTANTIATE_TEST_SUITE_P(Ranks, Programs, testing::Values(1, 3), testing::PrintToStringParamName());

}  // namespace
}  // namespace frag::test
