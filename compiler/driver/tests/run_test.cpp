// `mdl-fragc --run` and its cache.

#include <gmock/gmock.h>

#include <chrono>
#include <string>

#include "compiler/driver/tests/workbench.hpp"

namespace frag::driver {
namespace {

class Running : public Workbench {
 protected:
  void SetUp() override {
    Workbench::SetUp();
    setenv("XDG_CACHE_HOME", fs::absolute("cache").c_str(), 1);
    // It counts the links, and runs `hook.sh` before each.
    write_file("cxx.sh", "case \"$*\" in *libmdlfrag_main*) printf x >>links; . ./hook.sh;; esac\nexec " CXX_COMPILER
                         " \"$@\"\n");
    write_file("hook.sh", "");
    write_file("links", "");
    setenv("CXX", "sh cxx.sh", 1);
  }

  static std::size_t builds() { return read_file("links").size(); }
};

TEST_F(Running, AScriptHasItsOwnArgumentsInputAndStatus) {
  write_file("echo", R"(#!/usr/bin/env -S mdl-fragc -D BASE=100 --run
import show(int, string, int);
param int threads_used = workers;
sub main(int n, string text) { show(n + $BASE, text, threads_used); }
)");
  write_file("code.cpp", R"(#include <cstdio>
#include <cstdlib>
extern "C" void show(int n, const char* text, int workers) {
  const int c = std::getchar();
  std::printf("%d %s %d %c\n", n, text, workers, c);
  if (n == 100) std::exit(9);
}
)");
  fs::permissions("echo", fs::perms::owner_all);
  EXPECT_EQ(output_of("echo q | ./echo -3 --threads 3 x.cpp"), "97 x.cpp 3 q\n");
  EXPECT_EQ(run("echo q | ./echo 0 x --threads 1").status, 9);
  EXPECT_THAT(errors_of("./echo", 2), testing::StartsWith("echo: error: `n` needs a value"));
  EXPECT_EQ(builds(), 1);
}

TEST_F(Running, RebuildsWhenAndOnlyWhenSomethingThatMattersChanges) {
  write_file("a.fa", "#include \"part.fa\"\nimport show(int);\nsub main() { show($N); }\n");
  write_file("more $files/part.fa", "#define N 1\n");
  write_file("more $files/offset.hpp", "#define OFFSET 10\n");
  const std::string code = "#include <cstdio>\n#include \"offset.hpp\"\nextern \"C\" void show(int n) { std::printf";
  write_file("ucodes.cpp", code + "(\"%d\", n + OFFSET); }\n");
  const std::string command = "mdl-fragc -I 'more $files' --run a.fa";
  std::size_t expected_builds = 0;
  const auto expect_after = [&](const char* file, const std::string& text, const char* output, bool rebuilds) {
    write_file(file, text);
    EXPECT_EQ(output_of(command), output) << file;
    EXPECT_EQ(builds(), expected_builds += rebuilds ? 1 : 0) << file;
  };
  expect_after("notes.txt", "", "11", true);
  expect_after("more $files/part.fa", "#define N 1\n", "11", false);
  expect_after("more $files/part.fa", "#define N 2\n", "12", true);
  expect_after("more $files/offset.hpp", "#define OFFSET 20\n", "22", true);
  expect_after("offset.hpp", "#define OFFSET 30\n", "32", true);  // It hides the other.
  expect_after("a.cpp", code + "(\"a%d\", n); }\n", "a2", true);

  // The change comes after the file has been read, and before the build ends.
  write_file("hook.sh", "sleep 0.1; echo '#define N 4' >'more $files/part.fa'; : >hook.sh\n");
  expect_after("more $files/part.fa", "#define N 3\n", "a3", true);
  expect_after("notes.txt", "", "a4", true);
}

TEST_F(Running, AnEditOfOneFileCompilesThatFileAlone) {
  write_file(
      "cxx.sh",
      "for word; do case $word in -MM) break;; *.cpp) basename \"$word\" >>compiled;; esac; done\nexec " CXX_COMPILER
      " \"$@\"\n");
  const auto code = [](const std::string& name, const std::string& result) {
    return "#include <frag/fragment.hpp>\nvoid " + name + "(frag::Out<long> x) { x = " + result +
           "; }\nFRAG_REGISTER(" + name + ");\n";
  };
  const auto program = [](const std::string& sign) {
    return "sub main() { df x, y; f(x); g(y); print(x " + sign + " y); }\n";
  };
  const auto compiled_after = [&](const char* file, const std::string& text, const char* output) {
    write_file(file, text);
    write_file("compiled", "");
    EXPECT_EQ(output_of("mdl-fragc -O0 a.fa f.cpp g.cpp --run"), output) << file;
    return read_file("compiled");
  };
  write_file("f.cpp", code("f", "1"));
  write_file("g.hpp", "constexpr long kValue = 20;\n");
  write_file("g.cpp", "#include \"g.hpp\"\n" + code("g", "kValue"));
  compiled_after("a.fa", program("+"), "21\n");
  EXPECT_EQ(compiled_after("f.cpp", code("f", "2"), "22\n"), "f.cpp\n");
  EXPECT_EQ(compiled_after("g.hpp", "constexpr long kValue = 30;\n", "32\n"), "g.cpp\n");
  EXPECT_THAT(compiled_after("a.fa", program("*"), "60\n"), testing::Not(testing::ContainsRegex("(^|\n)[fg].cpp")));

  // The import that is left out follows the C++.
  write_file("f.cpp", "#include <frag/fragment.hpp>\nvoid f(long, frag::Out<long>) {}\nFRAG_REGISTER(f);\n");
  EXPECT_THAT(errors_of("mdl-fragc -O0 a.fa f.cpp g.cpp --run"), testing::HasSubstr("a.fa:1:"));
}

TEST_F(Running, NoticesAFileThatHidesOneInASubfolderOrALibrary) {
  write_file("a.fa", "#include \"parts/size.fa\"\nsub main() { print($N); }\n");
  write_file("far/parts/size.fa", "#define N 1\n");
  write_file("libs/libempty.a", "!<arch>\n");
  const std::string command = "mdl-fragc -I far -L libs -lempty --run a.fa";
  EXPECT_EQ(output_of(command), "1\n");
  write_file("parts/size.fa", "#define N 2\n");
  EXPECT_EQ(output_of(command), "2\n");

  write_file("libs/libempty.so", "/* An empty linker script. */\n");
  EXPECT_EQ(output_of(command), "2\n");
  EXPECT_EQ(output_of(command), "2\n");
  EXPECT_EQ(builds(), 3);
}

TEST_F(Running, RanksShareOneBuildAfterAKilledOneAndOldEntriesGo) {
  write_file("a.fa", "param int n = ranks;\nsub main() { print(n); }\n");
  write_file("hook.sh", ": >hook.sh; kill -TERM $PPID; exit 1\n");
  EXPECT_EQ(run("mdl-fragc --run a.fa").status, 143);

  const fs::path old = "cache/mdl-frag/0123456789abcdef";
  write_file(old / "lock", "");
  write_file(old / "bin/large", "");
  fs::resize_file(old / "bin/large", 256 << 20);
  fs::last_write_time(old / "lock", fs::last_write_time(old / "lock") - std::chrono::hours(1));

  EXPECT_EQ(output_of(on_ranks(3) + "mdl-fragc --run a.fa --threads 1"), "3\n");
  EXPECT_EQ(output_of("mdl-fragc a.fa --run"), "1\n");
  EXPECT_FALSE(fs::exists(old));
  EXPECT_EQ(builds(), 3);  // The killed one, the ranks', and one for the other command line.
}

}  // namespace
}  // namespace frag::driver
