// Parameter files, parameters in C++, and what a run refuses before it computes.

#include <gmock/gmock.h>

#include <string>

#include "compiler/driver/tests/workbench.hpp"
#include "harness/text.hpp"

namespace frag::driver {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Parameters = Workbench;

TEST_F(Parameters, ComeFromFilesAsPeopleSaveThem) {
  write_file("a.fa", R"(param int steps in 0..100;
param real viscosity = 1;
param string title = "none";
param int verbose = 0;
tunable int blocks = ranks * workers;
sub main() { print(steps, " ", format(viscosity, ".17g"), " ", title, " ", verbose, " ", blocks); }
)");
  output_of("mdl-fragc -O0 a.fa -o a");
  const std::string clean =
      "steps = 7\nverbose = true\n\n[physics]  # A group.\nviscosity = 0.1\ntitle = 'a \"b\" \\ é'\n";
  const std::string line = " 0.10000000000000001 a \"b\" \\ é 1 ";
  for (const std::string& text : {clean, "\xEF\xBB\xBF" + harness::replaced(clean, "\n", "\r\n"),
                                  "\n\t" + harness::replaced(clean, " = ", "\t=") + "   "}) {
    write_file("my run.toml", text);
    EXPECT_EQ(output_of("./a --threads 2 --parameters 'my run.toml'"), "7" + line + "2\n");
  }
  EXPECT_EQ(output_of(on_ranks(3) + "./a steps=9 --threads 1 --parameters 'my run.toml' --save-parameters again.toml"),
            "9" + line + "3\n");
  EXPECT_EQ(output_of("./a --threads 1 --parameters again.toml"), "9" + line + "3\n");

  const auto mistake = [](const std::string& text) {
    write_file("bad.toml", text);
    return errors_of("./a --parameters bad.toml", 2);
  };
  EXPECT_THAT(mistake("steps = 1\r\n\r\nviscosty = 2\r\n"), AllOf(HasSubstr("bad.toml:3"), HasSubstr("`viscosity`")));
  EXPECT_THAT(mistake("\nsteps = 101\n"), AllOf(HasSubstr("bad.toml:2"), HasSubstr("100")));
  EXPECT_THAT(mistake("steps = 1.5\n"), AllOf(HasSubstr("bad.toml:1"), HasSubstr("`steps`")));
  EXPECT_THAT(mistake("steps = [1, 2]\n"), AllOf(HasSubstr("bad.toml:1"), HasSubstr("`steps`")));
  EXPECT_THAT(mistake("steps = 1\ntitle = bare words\n"), HasSubstr("bad.toml:2"));
  EXPECT_THAT(mistake("steps = 1\n[more]\nsteps = 2\n"), AllOf(HasSubstr("bad.toml:"), HasSubstr("`steps`")));
  EXPECT_THAT(errors_of("./a --parameters absent.toml", 2), HasSubstr("absent.toml"));
}

TEST_F(Parameters, ReachCppAndThenCannotGrow) {
  write_file("a.fa", R"(param int steps = 3;
param string key = "steps";
sub main() {
  df u;
  u[0] = 0.0;
  for t = 0..steps-1 add(u[t], u[t+1]);
  print(u[steps]);
}
)");
  write_file("a.cpp", R"(#include <frag/fragment.hpp>
#include <string>
void add(frag::In<double> u, frag::Out<double> next) {
  next = u.value() > 0 ? u.value() : frag::parameter<double>(frag::parameter<std::string>("key").c_str());
}
FRAG_REGISTER(add);
)");
  output_of("mdl-fragc -O0 a.fa a.cpp -o a");
  EXPECT_EQ(output_of(on_ranks(2) + "./a steps=5 --checkpoint saved"), "5\n");
  EXPECT_THAT(run("./a steps=6 --checkpoint saved").errors, HasSubstr("steps=5 (here 6, but C++ has read it)"));
  EXPECT_THAT(errors_of("./a key=stesp"), AllOf(HasSubstr("a.fa:6:"), HasSubstr("no parameter `stesp`")));
  EXPECT_THAT(errors_of("./a key=key"), AllOf(HasSubstr("a.fa:6:"), HasSubstr("string")));
}

TEST_F(Parameters, GrowThroughAConstantAndKeepWhatWasLoaded) {
  write_file("a.fa", R"(use "npy.fa";
param real duration = 1;
param real dt = 0.25;
const int steps = ceil(duration / dt);
sub main() {
  df one, saved, rows, x;
  one[0] = 1;
  npy.save("model.npy", one, 1, 0) >> (saved);
  npy.rows("model.npy", rows) @ { request saved; };
  x[0] = 0;
  for t = 0..steps-1 x[t+1] = x[t] + rows;
  print(x[steps]);
}
)");
  output_of("mdl-fragc -O0 a.fa -o a");
  EXPECT_EQ(output_of("./a duration=0.5 --checkpoint saved --save-parameters again.toml"), "2\n");
  EXPECT_EQ(run(on_ranks(2) + "./a duration=4.9 --checkpoint saved").output, "20\n");
  EXPECT_EQ(run("./a duration=10 --checkpoint saved").output, "40\n");
  EXPECT_THAT(errors_of("./a duration=20 dt=0.5 --checkpoint saved", 2), HasSubstr("dt=0.25 (here 0.5)"));
  EXPECT_THAT(errors_of("./a steps=3", 2), HasSubstr("`steps` cannot be set"));
  EXPECT_EQ(output_of("./a --parameters again.toml"), "2\n");
}

TEST_F(Parameters, ThatNameAPathAreCheckedBeforeAnEndlessLoop) {
  write_file("a.fa", R"(use "npy.fa";
param string path;
param real limit = 1e300;
sub main() {
  df u, steps;
  u[0][0] = 0.0;
  while u[t][0] < limit, t = 0..out steps u[t+1][0] = u[t][0] + 1;
  if path != "" npy.save(path, u[steps], 1, 0);
}
)");
  output_of("mdl-fragc -O0 a.fa -o a");
  EXPECT_THAT(errors_of("timeout 60 ./a path=absent/u.npy"), AllOf(HasSubstr("a.fa:8:"), HasSubstr("absent/u.npy")));
  output_of("./a path= limit=5 && ./a path=u.npy limit=5");
  EXPECT_TRUE(fs::exists("u.npy"));
}

}  // namespace
}  // namespace frag::driver
