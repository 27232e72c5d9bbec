// `--checkpoint` as a user meets it: options, signals, changed parameters, and damaged folders.
#include <gmock/gmock.h>

#include <fstream>

#include "compiler/tests/checkpoints/closed_forms.hpp"
#include "harness/run.hpp"

namespace harness {
namespace {

namespace fs = std::filesystem;
using closed_forms::ring_lines;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr int kStopped = 75;

class Checkpoints : public testing::Test {
 protected:
  [[nodiscard]] Words command(const std::string& arguments, Layout layout = {1, 2}) const {
    return on_ranks(layout.ranks, {"-q"}) +
           Words{RESUMING_PROGRAM, "--threads", std::to_string(layout.threads), "--checkpoint", folder_} +
           words(arguments);
  }
  harness::Run go(const std::string& arguments, Layout layout = {1, 2}) const {
    return run(command(arguments, layout), scratch_.path());
  }
  /// It stops at its first checkpoint.
  harness::Run step(const std::string& arguments, Layout layout = {1, 2}) const {
    harness::Run stopped = go(arguments + " --time-limit 0.001s", layout);
    EXPECT_EQ(stopped.status, kStopped) << stopped.errors;
    return stopped;
  }
  /// Runs the shell's `action` once there is a checkpoint. `$p` is the process, and "$@" its command.
  harness::Run meanwhile(const std::string& action, const std::string& arguments, Layout layout = {1, 2}) const {
    const std::string script =
        R"("$@" & p=$!; until [ -d "$0/checkpoint-1" ] || [ -d "$0/checkpoint-2" ] || ! kill -0 $p; do sleep 0.01; done; )" +
        action + "; wait $p";
    return run(Words{"sh", "-c", script, folder_} + command(arguments + " --checkpoint-every 0.2s", layout));
  }
  [[nodiscard]] harness::Run report() const { return run({TOOL_PROGRAM, "report", folder_}); }
  [[nodiscard]] harness::Run compile(const std::string& text, const Words& options) const {
    return run(Words{COMPILER_PROGRAM, "-w", scratch_.write("a.fa", text)} + options, scratch_.path());
  }

  const ScratchFolder scratch_;
  const std::string folder_ = scratch_ / "my run";
};

TEST_F(Checkpoints, ResumeOnOtherRanksAndSayFromWhere) {
  const harness::Run first = step("", {3, 1});
  EXPECT_THAT(first.errors, AllOf(HasSubstr("note: saved and stopped at t = "), HasSubstr("loops.fa:")));
  const harness::Run second = go("", {2, 2});
  EXPECT_EQ(second.status, 0);
  EXPECT_THAT(second.errors, HasSubstr("note: resuming from t = "));
  EXPECT_EQ(first.output + second.output, ring_lines(0, 24, 5));

  const harness::Run third = go("");
  EXPECT_EQ(std::pair(third.status, third.output), std::pair(0, std::string()));
  EXPECT_THAT(third.errors, HasSubstr("has finished already"));
}

TEST_F(Checkpoints, GoFurtherAfterAFinishedRun) {
  EXPECT_EQ(go("steps=7 file=u.npy").output, ring_lines(0, 7, 5));
  EXPECT_EQ(go("steps=31 file=u.npy", {2, 1}).output, ring_lines(7, 31, 5));
  ASSERT_EQ(run({RESUMING_PROGRAM, "steps=31", "file=whole.npy"}, scratch_.path()).status, 0);
  EXPECT_EQ(scratch_.read("u.npy"), scratch_.read("whole.npy"));
}

TEST_F(Checkpoints, LetTheEndOfEachKindOfLoopGrow) {
  for (const std::string program : {"until", "two_levels", "history", "accumulated", "ensemble"}) {
    fs::remove_all(folder_);
    go("steps=9 program=" + program);
    const harness::Run further = go("steps=30 program=" + program, {1, 3});
    const std::string whole = run({RESUMING_PROGRAM, "steps=30", "program=" + program}).output;
    EXPECT_THAT(further.output, testing::EndsWith(whole.substr(whole.rfind("end = ")))) << program << further.errors;
  }
}

TEST_F(Checkpoints, RepeatAfterGrowthWhatDependsOnTheEnd) {
  EXPECT_EQ(go("program=epilogue steps=2").output, "final = 3 2\n1\n2\n");
  // The new process counts its tickets from 1 again.
  EXPECT_EQ(go("program=epilogue steps=4", {2, 1}).output, "final = 5 1\n3\n4\n");

  fs::remove_all(folder_);
  go("steps=0 program=team team=2");
  EXPECT_THAT(go("steps=0 program=team team=3").errors, HasSubstr("saved with team=2 (here 3)"));
  EXPECT_EQ(go("steps=10 program=team team=2").output, "end = 20\n");

  fs::remove_all(folder_);
  go("steps=3 program=saving_and_loading file=u.npy");
  EXPECT_EQ(go("steps=8 program=saving_and_loading file=u.npy").output, closed_forms::end(closed_forms::doubled(8)));

  fs::remove_all(folder_);
  EXPECT_EQ(go("program=timed last=2.4").output, "end = 10\n");
  EXPECT_EQ(go("program=timed last=2.6", {2, 1}).output, "end = 11\n");
  EXPECT_THAT(go("program=timed last=2.5").errors, HasSubstr("saved with last=2.6 (here 2.5)"));

  fs::remove_all(folder_);
  go("steps=10 program=halfway");
  EXPECT_THAT(go("steps=12 program=halfway").errors, HasSubstr("saved with steps=10 (here 12)"));
}

TEST_F(Checkpoints, DoNotKeepTheStepsThatALaterLoopHasRead) {
  const harness::Run whole = go("program=readers length=250000 steps=300");  // 600 MB in all.
  EXPECT_EQ(whole.status, 0);
  EXPECT_LT(whole.peak_resident_bytes, 300e6);
  EXPECT_LT(fs::file_size(folder_ + "/checkpoint-1/rank-0"), 5'000'000);
}

TEST_F(Checkpoints, AreNotMadeOnceLinesAreLost) {
  const harness::Run full = run(Words{"sh", "-c", R"(exec "$0" "$@" >/dev/full)"} + command(""));
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.errors, HasSubstr("printed lines have been lost"));
  EXPECT_EQ(go("").output, ring_lines(0, 24, 5));
}

TEST_F(Checkpoints, KeepTunablesAndWhatHasFollowedTheMachine) {
  step("m=3 steps=5000 program=team", {1, 3});
  EXPECT_EQ(go("steps=5000 program=team", {2, 1}).output, "end = 15000\n");
  EXPECT_THAT(report().output, HasSubstr("team=3 m=3"));
}

TEST_F(Checkpoints, RefuseAnyOtherChangeOnAllRanks) {
  step("");
  const harness::Run refused = go("steps=20 every=4 m=7", {3, 1});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("it was saved with steps=24 (here 20), every=5 (here 4), m=6 (here 7)"));
  EXPECT_EQ(go("").status, 0);

  fs::remove_all(folder_);
  step("program=frames");
  EXPECT_THAT(go("program=frames steps=25").errors, HasSubstr("it was saved with steps=24 (here 25)"));
}

TEST_F(Checkpoints, SurviveOtherCppAndLayoutButNoOtherStatement) {
  const auto program = [](const std::string& blank, const std::string& term, const std::string& code) {
    return "param int n = 5;" + blank + "C++ sub show(int x) ${{ " + code + " $}}\nsub main() { df x; x[0] = 0;" +
           blank + "for t = 0..n-1 x[t+1] = x[t] + " + term + "; print(x[n]); }";
  };
  const auto build_and_run = [&](const std::string& text, const std::string& n) {
    EXPECT_EQ(compile(text, {"-O0", "-o", "a"}).errors, "");
    return run({scratch_ / "a", n, "--checkpoint", folder_});
  };
  EXPECT_EQ(build_and_run(program("\n", "2", ""), "n=5").output, "10\n");
  EXPECT_EQ(build_and_run(program("\r\n\r\n// Twice.\r\n", "2", "(void)x;"), "n=6").output, "12\n");
  EXPECT_THAT(build_and_run(program("\n", "3", ""), "n=7").errors,
              HasSubstr("statements, parameters or registrations differ"));
}

TEST_F(Checkpoints, AreMadeOnASignalAndSurviveAKill) {
  const std::string arguments = "steps=1500 every=100 micros=100";
  const std::tuple<std::string, Layout, int> signals[] = {{"TERM", {1, 2}, kStopped},
                                                          {"USR2", {1, 1}, kStopped},
                                                          {"USR2", {2, 1}, kStopped},
                                                          {"KILL", {1, 2}, 128 + SIGKILL}};
  for (const auto& [signal, layout, status] : signals) {
    fs::remove_all(folder_);
    const harness::Run first = meanwhile("kill -" + signal + " $p", arguments, layout);
    const harness::Run second = go(arguments, {1, 6});
    const std::string whole = ring_lines(0, 1500, 100);
    // A machine that is too busy to send the signal in time lets the run finish.
    EXPECT_THAT(first.status, testing::AnyOf(status, 0)) << signal << first.errors;
    EXPECT_TRUE(whole.starts_with(first.output) && whole.ends_with(second.output)) << signal << second.errors;
    EXPECT_THAT(second.output, Not(HasSubstr("start")));
    const std::size_t size = first.output.size() + second.output.size();
    EXPECT_TRUE(signal == "KILL" ? size >= whole.size() : size == whole.size()) << signal;
  }
}

TEST_F(Checkpoints, BelongToOneRunAtATime) {
  const harness::Run both = meanwhile(R"("$@"; kill -TERM $p)", "steps=1000000000 every=1000000000 micros=1000");
  EXPECT_EQ(both.status, kStopped);
  EXPECT_THAT(both.errors, HasSubstr("error: another run is using `" + folder_ + "`"));
}

TEST_F(Checkpoints, FallBackFromAnyDamage) {
  using Damage = std::function<void(const fs::path&)>;
  const auto flip = [](const fs::path& file) {
    std::string bytes = read_file(file);
    bytes[bytes.size() / 2] ^= 4;
    write_file(file, bytes);
  };
  const std::pair<Damage, std::array<std::string, 2>> damages[] = {
      {[](const fs::path& file) { fs::resize_file(file, fs::file_size(file) - 1); },
       {"wrong checksum", "ends too early"}},
      {flip, {"wrong checksum", "wrong checksum"}},
      {[](const fs::path& file) { fs::remove(file); }, {"No such file", "No such file"}},
      {[](const fs::path& file) { write_file(file, std::string(5000, 'x')); },
       {"no manifest of mdl-frag", "wrong checksum"}},
  };
  for (const auto& [damage, causes] : damages) {
    for (const int in_data : {0, 1}) {
      fs::remove_all(folder_);
      step("every=100", {1, 1});
      step("every=100", {1, 1});
      const std::string file = folder_ + (in_data == 1 ? "/checkpoint-2/rank-0" : "/checkpoint-2/manifest");
      damage(file);
      const harness::Run reported = report();
      EXPECT_EQ(reported.status, 1);
      EXPECT_THAT(reported.output, AllOf(HasSubstr(causes.at(in_data)), HasSubstr("checkpoint-1 is whole")));
      const harness::Run resumed = go("every=100", {1 + in_data, 1});
      EXPECT_THAT(resumed.errors,
                  AllOf(HasSubstr("warning: checkpoint 2 is damaged"), HasSubstr(file), HasSubstr(causes.at(in_data))));
      EXPECT_EQ(resumed.output, closed_forms::end(closed_forms::doubled(24)));
      EXPECT_TRUE(fs::exists(folder_ + "/checkpoint-1/manifest"));
    }
  }
}

TEST_F(Checkpoints, AreNotStartedAnewOverDamagedOnesAndLeaveOtherFiles) {
  write_file(folder_ + "/notes.txt", "mine");
  write_file(folder_ + "/checkpoint-1.partial/rank-0", "the remains of a kill");
  step("");
  fs::remove(folder_ + "/checkpoint-1/rank-0");
  const harness::Run refused = go("");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("no checkpoint there is whole"));
  EXPECT_EQ(read_file(folder_ + "/notes.txt"), "mine");
}

TEST_F(Checkpoints, StayGoodWhenTheNextCannotBeWritten) {
  const std::string arguments = "length=100000 every=100";
  step(arguments);
  const Words limited{"sh", "-c", R"(ulimit -f 100; exec "$0" "$@")"};
  const harness::Run stopped = run(limited + command(arguments + " --time-limit 0.001s"));
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.errors, AllOf(HasSubstr("without a new checkpoint: cannot write"), HasSubstr("File too large")));
  const harness::Run went_on = run(limited + command(arguments + " micros=0 --checkpoint-every 0.001s"));
  EXPECT_EQ(went_on.output, closed_forms::end(closed_forms::doubled(24)));
  EXPECT_THAT(went_on.errors, HasSubstr("warning: the end of the run is not saved"));
  EXPECT_FALSE(fs::exists(folder_ + "/checkpoint-2.partial"));
  EXPECT_THAT(report().output, HasSubstr("checkpoint-1 is whole"));
}

TEST_F(Checkpoints, HoldLittleMoreThanTheCarriedDataAndOnlyTwoStay) {
  constexpr std::uintmax_t kCarried = std::uintmax_t{6} * 100000 * 8;
  for (const int ranks : {1, 3, 2}) step("length=100000 steps=200", {ranks, 1});
  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_ + "/checkpoint-3")) bytes += file.file_size();
  EXPECT_GT(bytes, kCarried);
  EXPECT_LT(bytes, kCarried + kCarried / 100);
  EXPECT_THAT(report().output,
              AllOf(HasSubstr("u: 6 values, 4.58 MiB"), HasSubstr("checkpoint-2"), Not(HasSubstr("checkpoint-1"))));
}

TEST_F(Checkpoints, OfVersionOneOpen) {
  fs::copy(STORED_CHECKPOINTS, folder_, fs::copy_options::recursive);
  ASSERT_EQ(run({COMPILER_PROGRAM, "-O0", folder_ + "/stored.fa", "-o", scratch_ / "stored"}).errors, "");
  const harness::Run resumed = run({scratch_ / "stored", "steps=20", "--checkpoint", folder_});
  EXPECT_THAT(resumed.errors, HasSubstr("resuming from t = 10"));
  EXPECT_EQ(resumed.output, "total = 10485760\n");
}

TEST_F(Checkpoints, RefuseWrongOptions) {
  EXPECT_THAT(go("--checkpoint-every 10").errors, HasSubstr("must be a number with s, m, h or d"));
  EXPECT_THAT(run({RESUMING_PROGRAM, "--time-limit", "2h"}).errors, HasSubstr("--time-limit needs --checkpoint"));
  step("");
  EXPECT_THAT(run({RESUMING_PROGRAM, "--checkpoint", folder_ + "/checkpoint-1/"}).errors,
              HasSubstr("checkpoint-1` is one checkpoint; name the folder that it is in"));
  fs::remove_all(folder_);
  write_file(folder_, "a file");
  EXPECT_THAT(go("").errors, HasSubstr("error: cannot make `" + folder_ + "`"));
}

TEST_F(Checkpoints, AreExplainedOrRefusedWithTheReason) {
  const std::string loop = "x[0] = 0; for t = 0..n-1 x[t+1] = x[t] + 1;";
  const auto in_main = [](const std::string& body) { return "param int n = 5; sub main() { df x; " + body + " }"; };
  EXPECT_THAT(compile(in_main(loop + "print(x[n]);"), {"--explain"}).output,
              HasSubstr("Checkpoints cut these loops:\n  a.fa:1, saving what is still needed of x; n may grow\n"));
  EXPECT_THAT(compile(in_main("table seen { " + loop + " }"), {"--explain"}).output,
              HasSubstr("No checkpoints: at a.fa:1, a `state` or a `table`"));
  ASSERT_EQ(compile(in_main("print(n);"), {"-O0", "-o", "a"}).status, 0);
  const harness::Run refused = run({scratch_ / "a", "--checkpoint", folder_});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("cannot make checkpoints: it has no loop over time steps"));
}

}  // namespace
}  // namespace harness
