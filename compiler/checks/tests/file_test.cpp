#include <gmock/gmock.h>

#include "compiler/checks/tests/checked.hpp"
#include "harness/manual.hpp"
#include "lang/tests/expectations.hpp"

namespace frag::compiler::test {
namespace {

namespace fs = std::filesystem;
using lang::test::source_root;
using testing::HasSubstr;

TEST(Checks, FilesGiveTheDiagnosticsThatTheyExpect) {
  int files = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(source_root() / "compiler/checks/tests/files")) {
    SCOPED_TRACE(entry.path().string());
    const Checked checked(lang::test::without_expectations(harness::read_file(entry.path())), entry.path());
    ASSERT_TRUE(checked.program) << checked.diagnostics.render();
    lang::test::expect_as_annotated(entry.path(), checked.sources, checked.diagnostics);
    ++files;
  }
  EXPECT_GT(files, 0);
}

TEST(Checks, SayWhatTheManualShows) {
  const std::string manual = harness::read_file(source_root() / "docs/checks.md");
  const Checked checked(harness::listings(manual, "fa").at(0), "gap.fa");
  EXPECT_THAT(manual, HasSubstr("```\n" + checked.diagnostics.render() + "```\n"));
}

/// `s0(x)` writes each of 2^levels elements once, through a tree of calls.
std::string doubling_calls(int levels) {
  std::string text = fmt::format("sub s{}(name x) x = 1;\n", levels);
  for (int k = 0; k < levels; ++k) text += fmt::format("sub s{0}(name x) {{ s{1}(x[0]); s{1}(x[1]); }}\n", k, k + 1);
  return text;
}

TEST(Checks, StopUnfoldingCallsThatDoubleAtEveryLevel) {
  const std::string main = "sub main() { df x, y; s0(x); print(x" + lang::test::repeated("[1]", 50) + "); print(y); }";
  const Checked checked(doubling_calls(50) + main);
  ASSERT_EQ(checked.diagnostics.all().size(), 1);
  EXPECT_THAT(checked.diagnostics.render(), HasSubstr("error: `y` is read but never written"));
}

TEST(Checks, FindOneGapAmongThousandsOfStatements) {
  std::string text = "sub main() {\n  df x;\n  x[0] = 1;\n";
  for (int k = 1; k < 3000; ++k) text += k == 2718 ? "" : fmt::format("  x[{}] = x[{}] + 1;\n", k, k - 1);
  const Checked checked(text + "}\n");
  ASSERT_EQ(checked.diagnostics.all().size(), 1);
  EXPECT_THAT(checked.diagnostics.render(), HasSubstr("error: `x[2718]` is read but never written"));
}

TEST(Checks, GiveUpOnOneHardNameAndGoOn) {
  std::string text = "sub main(int n) {\n  df x, y;\n  print(y);\n";
  for (const int prime : {101, 103, 107, 109, 113, 127, 131, 137}) {
    text += fmt::format(
        "  for i = -n..n for j = -n..n for k = -n..n if (i*{0} + j*7 + k*13) % 1009 == (i + k) / {0}\n"
        "    print(x[(i*j) % 5][(i*{0} + j) % 97 + k / 3]);\n",
        prime);
  }
  text += "  for a = 0..4 for b = -n..n for c = 0..n if (b + 5*c) % 89 == c / 7 x[a][b*37 + c*41] = 1;\n}\n";
  EXPECT_THAT(Checked(text).diagnostics.render(), HasSubstr("error: `y` is read but never written"));
}

}  // namespace
}  // namespace frag::compiler::test
