// mdl-fragc as a user meets it.

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <utility>

#include "compiler/driver/tests/workbench.hpp"

namespace frag::driver {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using CommandLine = Workbench;
using Imports = Workbench;
using Building = Workbench;

constexpr const char* kHello = "sub main() { print(\"hello\"); }\n";

constexpr const char* kSquareProgram = R"(import square(int, name) as square;
sub main() {
  df x;
  square(7, x);
  print("x = ", x);
}
)";

constexpr const char* kSquareCode = R"(#include <frag/fragment.hpp>
void square(int n, frag::Out<int> result) { result = n * n; }
FRAG_REGISTER(square);
)";

TEST_F(CommandLine, WrongUsageIsOneLineAndStatusTwo) {
  write_file("a.fa", kHello);
  write_file("b.fa", std::string("#include \"part.fa\"\n"));
  write_file("part.fa", kHello);
  fs::create_symlink("a.fa", "link");
  const std::pair<std::string, std::string> cases[] = {
      {"", "no .fa or .mdl file"},
      {"a.fa b.fa", "both `a.fa` and `b.fa`"},
      {"a.fa notes.txt", "`notes.txt` is not a .fa"},
      {"a.fa --fast", "unknown option `--fast`"},
      {"a.fa -c", "unknown option `-c`"},
      {"a.fa -o", "-o"},
      {"a.fa -I ''", "empty"},
      {"a.fa --emit=svg", "{cpp,dot,json,headers}"},
      {"a.fa --dump-after=nothing", "{lower,"},
      {"a.fa --check --explain", "only one of"},
      {"a.fa --check -o x", "writes nothing"},
      {"--run", "no .fa or .mdl file"},
      {"-o x --run a.fa", "--run goes with none of -o"},
      {"a.fa -o ./a.fa", "`./a.fa` is also an input"},
      {"a.fa --emit=dot -o link", "`link` is also an input"},
      {"b.fa -o part.fa", "`part.fa` is also an input"},
  };
  for (const auto& [arguments, expected] : cases) {
    const std::string message = errors_of("mdl-fragc " + arguments, 2);
    EXPECT_THAT(message, AllOf(StartsWith("mdl-fragc: error: "), HasSubstr(expected)));
    EXPECT_EQ(std::ranges::count(message, '\n'), 1) << message;
  }
  EXPECT_EQ(read_file("a.fa"), kHello);
  EXPECT_EQ(read_file("part.fa"), kHello);
}

TEST_F(CommandLine, AFileThatCannotBeUsedIsOneMessage) {
  write_file("a.fa", kHello);
  write_file("long.fa", "sub main() { for i = 1..9 { df x, y; x = i; y = x; print(x); print(y); } }");
  fs::create_directory("folder.fa");
  const std::pair<std::string, std::string> cases[] = {
      {"mdl-fragc none.fa", "cannot read `none.fa`: No such file or directory"},
      {"mdl-fragc a.fa none.cpp", "cannot read `none.cpp`: No such file or directory"},
      {"mdl-fragc folder.fa", "cannot read `folder.fa`: Is a directory"},
      {"mdl-fragc a.fa -o none/a", "cannot write `none/a`: No such file or directory"},
      {"mdl-fragc a.fa -o folder.fa", "cannot write `folder.fa`: Is a directory"},
      {"ulimit -f 1; mdl-fragc long.fa --emit=json -o a.json", "cannot write `a.json`: File too large"},
      {"mdl-fragc --help >/dev/full", "cannot write to standard output: No space left on device"},
      {"CXX=./none mdl-fragc a.fa", "cannot run `./none`: No such file or directory"},
  };
  for (const auto& [command, expected] : cases) EXPECT_EQ(errors_of(command), "mdl-fragc: error: " + expected + "\n");
}

TEST_F(CommandLine, HelpAndVersion) {
  EXPECT_THAT(output_of("mdl-fragc --help"), AllOf(HasSubstr("--portable"), HasSubstr("CXX")));
  EXPECT_THAT(output_of("mdl-fragc --version"), testing::MatchesRegex("mdl-fragc [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(CommandLine, ChecksAndViewsNeedNoCpp) {
  write_file("a.fa", kSquareProgram);
  EXPECT_EQ(output_of("CXX=false mdl-fragc --check a.fa"), "");
  for (const std::string view : {"--explain-all", "--emit=dot", "--emit json", "--dump-after=lower"}) {
    const std::string text = output_of("CXX=false mdl-fragc a.fa " + view);
    EXPECT_THAT(text, HasSubstr("main")) << view;
    EXPECT_EQ(output_of("mdl-fragc a.fa -o text " + view), "");
    EXPECT_EQ(read_file("text"), text);
  }
  write_file("bad.fa", "sub main() {\n  nothing(1);\n}\n");
  EXPECT_THAT(errors_of("mdl-fragc --check bad.fa"), StartsWith("bad.fa:2:3: error: "));
  EXPECT_FALSE(fs::exists("a.out"));
}

TEST_F(CommandLine, ACostIsOnlyAWarningAndOpensTheExplanation) {
  write_file(
      "a.fa",
      "import f(value -> name);\nsub main(int n) { df a, x; a = 1;\nfor j = 0..n { f(a -> x[j]); print(x[j]); } }");
  const harness::Run check = run("mdl-fragc --check a.fa");
  EXPECT_EQ(check.status, 0);
  EXPECT_THAT(check.errors, AllOf(StartsWith("a.fa:3:18: warning: "), HasSubstr("[take-over-copies]")));
  for (const std::string view : {"--explain", "--explain-all"})
    EXPECT_THAT(output_of("mdl-fragc a.fa " + view), StartsWith(check.errors)) << view;
  EXPECT_EQ(output_of("mdl-fragc --check -Wno-take-over-copies a.fa"), "");
}

TEST_F(CommandLine, PortableDropsTheHostFlagAndTheProcessorCheck) {
  write_file("a.fa", kHello);
  const harness::Run host = run("mdl-fragc a.fa --emit=cpp --verbose");
  const harness::Run portable = run("mdl-fragc a.fa --emit=cpp --verbose --portable");
  EXPECT_THAT(host.errors, HasSubstr("-march=native"));
  EXPECT_THAT(portable.errors, AllOf(HasSubstr("-O3"), Not(HasSubstr("-march"))));
#ifdef __x86_64__
  EXPECT_EQ(host.output.find("\"avx2\"") != std::string::npos, __builtin_cpu_supports("avx2") != 0);
  EXPECT_THAT(portable.output, Not(HasSubstr("\"avx")));
  EXPECT_THAT(output_of("mdl-fragc a.fa --emit=cpp --portable -mavx"),
              AllOf(HasSubstr("\"avx\""), Not(HasSubstr("\"avx2\""))));
#endif
}

TEST_F(Imports, ThoseThatDoNotFitTheirCppAreReportedTogether) {
  write_file("a.fa", R"(import square(real, name) as a;
import square(int) as b;
import absent(name) as c;
import forgotten(name) as d;
import old(value[]) as e;
import never_called(name) as f;
sub main() {
  df x;
  c(x[0]);
  d(x[1]);
}
)");
  write_file("a.cpp", kSquareCode + std::string("void forgotten(frag::Out<int>) {}\nextern \"C\" void old() {}\n"));
  const std::string errors = errors_of("mdl-fragc a.fa a.cpp");
  for (const char* expected : {
           "a.fa:1:[0-9]+: error: [^\n]*`square\\(real, name\\)`[^\n]*parameter 1 is `real`[^\n]*signature-mismatch",
           "does not match `square\\(int, name\\)`, registered at a.cpp:3",
           "a.fa:2:[0-9]+: error: [^\n]*has 1 parameter here, but 2 in C",
           "a.fa:3:[0-9]+: error: no C[^\n]* defines `absent`[^\n]*missing-symbol",
           "a.fa:4:[0-9]+: error: [^\n]*add `FRAG_REGISTER\\(forgotten\\);`",
           "a.fa:5:[0-9]+: error: `old` is a plain function, which cannot have a `value\\[\\]`",
       }) {
    EXPECT_THAT(errors, testing::ContainsRegex(expected));
  }
  EXPECT_THAT(errors, Not(HasSubstr("never_called")));
  EXPECT_FALSE(fs::exists("a.out"));
}

TEST_F(Imports, AreFoundInObjectsArchivesAndLibraries) {
  write_file("a.fa", R"(import square(int, name) as square;
import greet(int) as greet;
sub main() { df x; square(7, x); greet(x); }
)");
  write_file("square.cpp", kSquareCode);
  write_file("greet.cpp", "#include <cstdio>\nextern \"C\" void greet(int n) { std::printf(\"got %d\\n\", n); }\n");
  output_of("$CXX -std=c++20 -c -I'" DRIVER_FOLDER "/../include/mdl-frag' square.cpp && ar rcs libsquare.a square.o");
  output_of("$CXX -shared -fPIC greet.cpp -o libgreet.so && rm *.cpp");
  for (const std::string inputs : {"square.o ./libgreet.so", "-L . -lsquare -l greet -Wl,-rpath,."}) {
    EXPECT_EQ(output_of("mdl-fragc a.fa " + inputs + " && ./a.out"), "got 49\n");
  }
  EXPECT_EQ(output_of("mdl-fragc --check a.fa libsquare.a libgreet.so"), "");
  // A library that mdl-fragc does not read leaves the last word to the linker.
  EXPECT_THAT(errors_of("mdl-fragc a.fa square.o -lm"), AllOf(HasSubstr("greet"), HasSubstr("cannot link `a.out`")));
}

TEST_F(Building, OddPathsStayPathsAndFoldersAndMacrosReachBothLanguages) {
  const std::string folder = R"(it's "a" $(dir) \n é)";
  setenv("FOLDER", folder.c_str(), 1);
  write_file(folder + "/my program.fa", R"(#include "seven.fa"
import scale(int, name) as scale;
C++ head ${<END}
#include "beside.hpp"
END
C++ sub where(int n) ${{ std::printf("%d %s:%d\n", n + kBeside, __FILE__, __LINE__); $}}
sub main() { df x; scale($SEVEN + $EXTRA, x); where(x); }
)");
  write_file(folder + "/beside.hpp", "#include <cstdio>\nconstexpr int kBeside = 1000;\n");
  write_file(folder + "/my code.cpp", R"(#include <frag/fragment.hpp>
#include <ten.hpp>
void scale(int n, frag::Out<int> result) { result = n * kTen + EXTRA; }
FRAG_REGISTER(scale);
)");
  write_file("more files/seven.fa", "#define SEVEN 7\n");
  write_file("more files/ten.hpp", "constexpr int kTen = 10;\n");
  output_of(
      R"(mdl-fragc "$FOLDER/my program.fa" "$FOLDER/my code.cpp" -I 'more files' -DEXTRA=2 -g -O1 -o "$FOLDER/a b")");
  EXPECT_EQ(output_of(R"("$FOLDER/a b")"), "1092 " + folder + "/my program.fa:6\n");
}

TEST_F(Building, AFailureLeavesTheOldProgramAndPointsIntoTheFaFile) {
  write_file("a.fa", kHello);
  output_of("mdl-fragc a.fa -o a");
  write_file("a.fa", "sub main() { f(1); }\nC++ sub f(int n) ${{ first_slip(n);\n  second_slip(n);\n$}}\n");
  EXPECT_THAT(errors_of("mdl-fragc a.fa -o a"), AllOf(HasSubstr("a.fa:2:22: error: "), HasSubstr("a.fa:3:3: error: "),
                                                      HasSubstr("cannot compile the C++ in `a.fa`")));
  write_file("a.fa", "sub main() { print(\"new\"); }\n");
  EXPECT_THAT(errors_of("mdl-fragc a.fa -o a -Wl,--no-such-flag"), HasSubstr("cannot link `a`"));
  EXPECT_EQ(output_of("./a"), "hello\n");
}

TEST_F(Building, TheDepfileListsWhatWasReadAndNothingTemporary) {
  write_file("a.fa", "use \"npy.fa\";\n#include \"my part.fa\"\nC++ head ${<END}\n#include \"head.hpp\"\nEND\n");
  write_file("my part.fa", kHello);
  write_file("head.hpp", "\n");
  write_file("a.cpp", "#include \"code.hpp\"\n");
  write_file("code.hpp", "\n");
  output_of("mdl-fragc a.fa a.cpp -DX=1 -o a --depfile a.d");
  EXPECT_THAT(read_file("a.d"), AllOf(StartsWith("a:"), HasSubstr("my\\ part.fa"), HasSubstr("/npy.fa"),
                                      HasSubstr("head.hpp"), HasSubstr("code.hpp"), Not(HasSubstr("mdl-fragc-"))));
}

TEST_F(Building, TheDepfileListsAnArchiveThatTheLinkerFindsItself) {
  write_file("a.fa", "import greet();\nsub main() greet();\n");
  write_file("system/greet.cpp", "extern \"C\" void greet() {}\n");
  output_of("cd system && $CXX -c greet.cpp && ar rcs libgreet.a greet.o");
  output_of("LIBRARY_PATH=system mdl-fragc a.fa -lgreet --depfile a.d");
  EXPECT_THAT(read_file("a.d"), HasSubstr("libgreet.a"));
}

TEST_F(Building, FlagsInTheCompilersNameChangeNoExpression) {
  write_file("a.fa",
             "param real a = 1e-300;\nsub main() print(a * 1e-10 > 0, a + 1 - 1 > 0, a / 0 * 0 != a / 0 * 0);\n");
  EXPECT_EQ(
      output_of("CXX=\"$CXX -Ofast -fassociative-math\" mdl-fragc -w a.fa -funsafe-math-optimizations && ./a.out"),
      "101\n");
}

TEST_F(Building, ASignalStopsTheCompilerAndCleansUp) {
  write_file("a.fa", kHello);
  write_file("slow.sh", "echo $$ >compiler.pid\nkill -TERM $PPID\nexec sleep 100\n");
  EXPECT_EQ(run("CXX='sh slow.sh' timeout 20 mdl-fragc a.fa; echo $?").output, "143\n");
  EXPECT_NE(run("kill -0 $(cat compiler.pid)").status, 0);
}

}  // namespace
}  // namespace frag::driver
