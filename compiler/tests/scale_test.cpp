// The compiler's work follows a program's text, never the size of its problem. Nothing here is timed.
#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "harness/halo_program.hpp"
#include "harness/large_program.hpp"
#include "harness/run.hpp"

namespace harness {
namespace {

using testing::HasSubstr;

/// What mdl-fragc prints for a program that it must accept in silence.
std::string compiled(const std::string& source, const std::string& option) {
  const ScratchFolder folder;
  folder.write("a.fa", source);
  const Run result = run({COMPILER_PROGRAM, "--verify", option, "a.fa"}, folder.path());
  EXPECT_EQ(result.status, 0) << option;
  EXPECT_EQ(result.errors, "") << option;
  return result.output;
}

TEST(Scale, TenThousandLinesInAHundredSubsAreCheckedAndEmitted) {
  const std::string source = large_program().fa;
  ASSERT_GE(std::ranges::count(source, '\n'), 10'000);
  ASSERT_TRUE(source.find("sub s99(") != std::string::npos);
  EXPECT_EQ(compiled(source, "--check"), "");
  const std::string code = compiled(source, "--emit=cpp");
  for (const char* name : {"frag_call_advance", "frag_call_pass_on", "s99"}) {
    EXPECT_TRUE(code.find(name) != std::string::npos) << name;
  }
}

TEST(Scale, TwiceTheLunaLibrariesGiveAtMostTwiceTheCode) {
  const std::string source = halo_program(4).fa;
  EXPECT_THAT(compiled(source, "--explain"), testing::EndsWith("all on the fast path.\n"));
  EXPECT_LT(compiled(source, "--emit=cpp").size(), 2 * compiled(halo_program(2).fa, "--emit=cpp").size());
}

TEST(Scale, SubsThatReadAlikeShareTheirRoutes) {
  const auto routes_for = [](int subs) {
    std::string source = "import step(value, name);\n";
    std::string calls;
    for (int number = 0; number < subs; ++number) {
      const std::string name = "s" + std::to_string(number);
      source += "sub " + name + "() { df x; x[0] = 0; for t = 1..9 step(x[t-1], x[t]); }\n";
      calls += name + "(); ";
    }
    const std::string code = compiled(source + "sub main() { " + calls + "}\n", "--emit=cpp");
    return code.find("\nvoid route_") == std::string::npos
               ? -1
               : std::ranges::count(code.substr(code.rfind("kRoutes[]")), '*');
  };
  ASSERT_GT(routes_for(1), 0);
  EXPECT_EQ(routes_for(20), routes_for(1));
}

TEST(Scale, ALoopsCodeDiffersOnlyInItsBound) {
  const auto chain_to = [](const std::string& bound) {
    const std::string code = compiled("import step(value, name);\nsub main() {\n  df x;\n  x[0] = 0;\n  for t = 1.." +
                                          bound + "\n    step(x[t-1], x[t]);\n  print(x[" + bound + "]);\n}\n",
                                      "--emit=cpp");
    return code.substr(0, code.find(".fingerprint"));
  };
  const std::string billion = "1000000000";
  std::string code = chain_to(billion);
  ASSERT_THAT(code, HasSubstr(billion));
  for (std::size_t at = 0; (at = code.find(billion, at)) != std::string::npos;) code.replace(at, billion.size(), "10");
  EXPECT_EQ(code, chain_to("10"));
}

}  // namespace
}  // namespace harness
