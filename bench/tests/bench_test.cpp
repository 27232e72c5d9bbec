// The benchmarks' own correctness. Nothing here depends on a time.

#include <gtest/gtest.h>

#include "bench/compare/median.hpp"
#include "harness/run.hpp"

namespace harness {
namespace {

/// MPI and StarPU have leaks of their own, which a sanitized build would report.
Run run_program(const std::string& name, const std::string& arguments, int ranks = 1) {
  return run(on_ranks(ranks) + Words{"env", "LSAN_OPTIONS=detect_leaks=0", PROGRAM_FOLDER "/" + name} +
             words(arguments));
}

// Of the 2^15 ways for 15 samples to fall around the median, 1 + 15 + 105 + 455 have at most three below it.
TEST(Median, TakesItsIntervalFromTheBinomialDistribution) {
  const bench::Median median = bench::median_of({9, 1, 15, 3, 13, 5, 11, 7, 8, 2, 14, 4, 12, 6, 10});
  EXPECT_EQ(std::tuple(median.value, median.low, median.high), std::tuple(8, 4, 12));
  EXPECT_DOUBLE_EQ(median.confidence, 1 - 2 * 576.0 / 32768);
}

TEST(Median, SpansFewSamples) {
  const bench::Median median = bench::median_of({4, 1, 2, 8});
  EXPECT_EQ(std::tuple(median.value, median.low, median.high, median.confidence), std::tuple(3, 1, 8, 0.875));
  EXPECT_EQ(bench::median_of({7}).value, 7);
}

TEST(Twins, IadePrintsTheExamplesLines) {
  for (const char* arguments : {"M=1001 steps=3", "M=1000 steps=3 variant=rb data=parabola lambda=2 theta=0.5"}) {
    const std::string twin = run_program("iade-mpi", arguments, 3).output;
    EXPECT_EQ(twin.substr(0, twin.find("seconds = ")), run_program("iade", arguments).output);
    EXPECT_TRUE(twin.starts_with("iterations = "));
  }
}

TEST(Twins, GiveTheSameResultsWithADelay) {
  for (const auto& [twin, arguments] : {std::pair{"iade-mpi", "M=1001 steps=2"}, {"poisson-mpi", "N=9 eps=1e-3"}}) {
    EXPECT_EQ(run_program(twin, arguments + std::string(" delay=50"), 2).printed("error"),
              run_program(twin, arguments).printed("error"));
  }
}

TEST(Twins, PoissonPrintsTheExamplesLines) {
  for (const char* arguments : {"N=40 sweeps=30", "N=40 case=cubic eps=5e-3"}) {
    const std::string twin = run_program("poisson-mpi", arguments, 3).output;
    EXPECT_EQ(twin.substr(0, twin.find("seconds = ")), run_program("poisson", arguments).output);
    EXPECT_TRUE(twin.starts_with("sweeps = "));
  }
}

TEST(Twins, WavePrintsTheExamplesLines) {
  for (const int ranks : {1, 2, 3}) {
    const std::string twin = run_program("wave-mpi", "n=14 steps=25", ranks).output;
    EXPECT_EQ(twin.substr(0, twin.find("seconds = ")), run_program("wave", "n=14 steps=25 blocks=6").output) << ranks;
    EXPECT_TRUE(twin.starts_with("error = "));
  }
}

/// Expects the same lines from both, and in each of these files the same bytes.
void expect_same_output(const std::string& example, const std::string& arguments, const harness::Words& files) {
  const harness::ScratchFolder ours;
  const harness::ScratchFolder theirs;
  const auto run = [&](const std::string& program, int ranks, const harness::ScratchFolder& folder) {
    EXPECT_EQ(harness::run({PROGRAM_FOLDER "/wave", "n=16", "steps=0", "save=" + folder / "c.npy"}).status, 0);
    const harness::Words command{PROGRAM_FOLDER "/" + program};
    const std::string output =
        harness::run(harness::on_ranks(ranks) + command + harness::words(arguments), folder.path()).output;
    return output.substr(0, output.find("seconds = "));
  };
  EXPECT_EQ(run(example, 1, ours), run(example + "-mpi", 3, theirs));
  for (const std::string& file : files) EXPECT_TRUE(ours.read(file) == theirs.read(file)) << file;
}

TEST(Twins, WaveWritesTheExamplesFiles) {
  expect_same_output("wave", "n=16 steps=25 frequency=0.2 model=c.npy traces=p.csv every=10 snapshots=u ending=.npy",
                     {"p.csv", "u000010.npy", "u000020.npy"});
}

TEST(Twins, ShallowWaterWritesTheExamplesFiles) {
  expect_same_output("shallow_water", "n=25 dam=round duration=0.6 snapshots=q ending=.npy save=q.npy",
                     {"q000050.npy", "q.npy"});
}

TEST(Twins, NasMgPrintsTheExamplesLine) {
  for (const char* arguments : {"class=S", "class=W cycles=1"}) {
    const double expected = run_program("nas_mg", arguments).printed("norm");
    for (const int ranks : {1, 3}) {
      EXPECT_EQ(run_program("nas_mg-mpi", arguments, ranks).printed("norm"), expected) << arguments << " on " << ranks;
    }
  }
}

TEST(Twins, NbodyAgreesWithTheExample) {
  for (const char* arguments : {"N=601 steps=10", "case=planets steps=10", "N=3 steps=10"}) {
    const auto example = run_program("nbody", arguments);
    for (const auto& [program, ranks] : {std::pair{"nbody-plain-mpi", 3}, {"nbody-mpi", 3}, {"nbody-mpi", 4}}) {
      const auto twin = run_program(program, arguments, ranks);
      for (const char* name : {"energy_start", "energy_end", "body0_x"})
        EXPECT_NEAR(twin.printed(name), example.printed(name), 1e-13) << program << " on " << ranks << " " << arguments;
    }
  }
}

TEST(Twins, MdAgreesWithTheExample) {
  const auto twin = run_program("md-mpi", "n=6 steps=30", 3);
  const auto example = run_program("md", "n=6 steps=30 py=2 pz=3");
  for (const char* name : {"atoms_end", "temperature_end", "energy_start", "energy_end"})
    EXPECT_NEAR(twin.printed(name), example.printed(name), 1e-11) << name;
}

TEST(Twins, NasCgGivesTheOfficialValue) {
  EXPECT_NEAR(run_program("nas_cg-mpi", "class=S", 3).printed("zeta"), 8.5971775078648, 1e-11);
}

TEST(Twins, FemHeatAgreesWithTheExample) {
  const auto twin = run_program("fem_heat-mpi", "n=16", 3);
  const auto example = run_program("fem_heat", "n=16");
  for (const char* name : {"stationary_error", "transient_error"}) {
    EXPECT_NEAR(twin.printed(name), example.printed(name), 1e-10);
  }
}

TEST(Twins, AmrAgreesWithTheExample) {
  const auto twin = run_program("amr-mpi", "levels=5 cells=8 rounds=30", 3);
  const auto example = run_program("amr", "levels=5 cells=8 rounds=30");
  for (const char* name : {"patches", "most_patches", "mass", "error"}) {
    EXPECT_NEAR(twin.printed(name), example.printed(name), 1e-13) << name;
  }
}

TEST(Twins, EnsembleAgreesWithTheExample) {
  const auto twin = run_program("ensemble-mpi", "members=7 n=21", 3);
  const auto example = run_program("ensemble", "members=7 n=21");
  for (const char* name : {"sweeps", "most_sweeps", "first_peak", "mean_peak"}) {
    EXPECT_NEAR(twin.printed(name), example.printed(name), 1e-14) << name;
  }
}

TEST(Twins, MatmulAndCholeskyPrintTheExamplesResults) {
  EXPECT_EQ(run_program("matmul-blas", "n=100").printed("checksum"),
            run_program("matmul", "n=100").printed("checksum"));
  const double error = run_program("cholesky", "n=200 tile=32").printed("error");
  for (const char* arguments : {"n=200 tile=32 on=openmp", "n=200 tile=32 on=starpu"})
    EXPECT_EQ(run_program("cholesky-peers", arguments).printed("error"), error) << arguments;
}

TEST(Graphs, HaveOneChecksumOnEveryRuntime) {
  for (const std::string graph : {"pattern=stencil", "pattern=tree", "pattern=fft", "pattern=all"}) {
    const std::string arguments = graph + " levels=2 steps=1200";
    const double checksum = run_program("graphs-peers", arguments + " on=loop").printed("checksum");
    for (const char* runtime : {"tbb-tasks", "tbb-flow", "openmp", "starpu"})
      EXPECT_EQ(run_program("graphs-peers", arguments + " on=" + runtime).printed("checksum"), checksum) << runtime;
    EXPECT_EQ(run_program("bench-graphs", arguments, 3).printed("checksum"), checksum) << graph;
    EXPECT_EQ(run_program("graphs-mpi", arguments, 2).printed("checksum"), checksum) << graph;
  }
}

// The program checks what each graph computes. Two workers that spin are slow beside other tests.
TEST(FragmentCost, RunsEveryGraph) {
  const auto run = run_program("bench-fragments", "--benchmark_min_time=0 --benchmark_filter=workers:1");
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_NE(run.output.find("fibonacci/workers:1/ours"), std::string::npos);
}

TEST(Micro, RunsEveryCase) {
  const auto run = run_program("bench-micro", "--benchmark_min_time=0");
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_NE(run.output.find("ring_fan_in/bytes:1000"), std::string::npos);
}

}  // namespace
}  // namespace harness
