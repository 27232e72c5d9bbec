#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"

namespace bench {
namespace {

using harness::words;
using harness::Words;

struct Comparison {
  std::string name;
  std::string program;
  Words arguments;
  Contenders peers;     ///< They get the same arguments.
  Words results;        ///< The names of the printed numbers that must agree,
  double tolerance;     ///< and how closely.
  Words own_arguments;  ///< Further ones, which the peers do not get.
  Words files;          ///< Further ones for all, each a parameter and a file's name. The files go to a scratch folder.
};

Contenders twin(const std::string& program) { return {mpi_peer("MPI twin", program + "-mpi", {})}; }

/// Sized for over a second on two cores, except where NAS sets the size. Results that do not depend on how the work is
/// cut up must be equal.
std::vector<Comparison> comparisons() {
  const Words amr = words("most_patches mass error");
  const Words iade = words("iterations x_mid error");
  const Words iade_point = words("M=4000000 variant=point steps=100");
  const Words iade_rb = words("M=4000000 variant=rb steps=100");
  const Words wave = words("error probe");
  const Words poisson = words("sweeps error probe");
  const Words nbody = words("energy_start energy_end body0_x");
  const Words md = words("atoms_end temperature_end energy_start energy_end");
  const Words bodies = words("N=16384 steps=16");
  const Words small_grid = words("N=1024 sweeps=3000");
  const Contenders task_runtimes{threaded_peer("OpenMP", "cholesky-peers", {"on=openmp"}),
                                 threaded_peer("StarPU", "cholesky-peers", {"on=starpu"})};
  return {{"poisson", "poisson", words("N=4096 sweeps=256"), twin("poisson"), poisson, 0},
          {"poisson-converging", "poisson", words("N=4096 case=cubic eps=5e-3"), twin("poisson"), poisson, 0},
          {"poisson-tiny", "poisson", words("N=128 sweeps=500000"), twin("poisson"), poisson, 0},
          {"poisson-small", "poisson", small_grid, twin("poisson"), poisson, 0},
          {"poisson-spmd", "poisson_spmd", small_grid, twin("poisson"), poisson, 0},
          {"wave", "wave", words("n=256 steps=160"), twin("wave"), wave, 0},
          {"wave-small", "wave", words("n=64 steps=12000"), twin("wave"), wave, 0},
          {"wave-survey",
           "wave",
           words("n=192 steps=400 frequency=0.05 receivers=15 every=100 ending=.npy"),
           twin("wave"),
           words("peak probe"),
           0,
           {},
           words("traces=p.csv snapshots=u")},
          {"shallow-water",
           "shallow_water",
           words("n=1024 dam=round duration=0.1 every=100 ending=.npy"),
           twin("shallow_water"),
           words("steps speed"),
           0,
           {},
           words("series=s.csv snapshots=q")},
          {"shallow-water-small",
           "shallow_water",
           words("n=128 dam=round duration=50"),
           twin("shallow_water"),
           words("steps speed"),
           0,
           {},
           {"series=s.csv"}},
          {"iade-point", "iade", iade_point, twin("iade"), iade, 0},
          {"iade-rb", "iade", iade_rb, twin("iade"), iade, 0},
          {"iade-point-plain", "iade", iade_point, twin("iade"), iade, 0, {"ahead=0"}},
          {"iade-rb-plain", "iade", iade_rb, twin("iade"), iade, 0, {"ahead=0"}},
          {"iade-small", "iade", words("M=100000 steps=2000"), twin("iade"), iade, 0},
          {"nbody", "nbody", bodies, twin("nbody"), nbody, 1e-12},
          {"nbody-plain", "nbody", bodies, twin("nbody-plain"), nbody, 1e-12},
          {"md", "md", words("n=48 steps=24"), twin("md"), md, 1e-10},
          {"md-2x1x1", "md", words("n=48 steps=24 px=2 py=1 pz=1"), twin("md"), md, 1e-10},
          {"md-8x8x8", "md", words("n=48 steps=24 px=8 py=8 pz=8"), twin("md"), md, 1e-10},
          {"matmul", "matmul", {"n=4096"}, {threaded_peer("OpenBLAS", "matmul-blas", {})}, words("error checksum"), 0},
          {"cholesky", "cholesky", words("n=8192 tile=512"), task_runtimes, {"error"}, 0},
          {"nas-cg", "nas_cg", {"class=A"}, twin("nas_cg"), words("first_zeta zeta"), 1e-11},
          {"nas-mg", "nas_mg", {"class=A"}, twin("nas_mg"), {"norm"}, 0},
          {"fem-heat", "fem_heat", {"n=331"}, twin("fem_heat"), words("stationary_error transient_error"), 1e-10},
          {"amr", "amr", words("levels=6 cells=64 steps=32 rounds=24"), twin("amr"), amr, 1e-12},
          {"amr-small", "amr", words("levels=6 rounds=150"), twin("amr"), amr, 1e-12},
          {"sync", "bench-messages", words("case=sync rounds=5000"), twin("messages"), {"checksum"}, 0},
          {"allreduce", "bench-messages", words("case=allreduce rounds=2000000"), twin("messages"), {"checksum"}, 0}};
}

Table compare(const Comparison& comparison, int rounds) {
  Contenders contenders = comparison.peers;
  const harness::ScratchFolder folder;
  Words files = comparison.files;
  for (std::string& word : files) word.insert(word.find('=') + 1, folder / "");
  for (Contender& peer : contenders) peer.command = peer.command + comparison.arguments + files;
  const Words arguments = comparison.arguments + comparison.own_arguments;
  for (const auto layout : {on_two_threads, on_two_ranks})
    contenders.push_back(layout(comparison.program, arguments + files));
  race(contenders, rounds, comparison.results, comparison.tolerance);

  const Contender& best = best_of(std::span(contenders).first(comparison.peers.size()), kSeconds);
  Table table{fmt::format("{}: {} {}", comparison.name, comparison.program, fmt::join(arguments, " ")), best.name};
  for (const Contender& contender : contenders) {
    for (const char* figure : {kSeconds, kSecondsInAll, kMemory})
      table.add(contender.name, figure, contender.figures.at(figure),
                &contender == &best ? Samples{} : best.figures.at(figure));
  }
  return table;
}

/// It has no twin.
Tables measure_vlasov(int rounds) {
  constexpr const char* kOverhead = "% outside code fragments";
  const Words arguments = words("Nx=1024 Nv=1024");
  Contenders contenders{on_two_threads("vlasov", arguments), on_two_ranks("vlasov", arguments)};
  take_turns(contenders, rounds, [&](Contender& contender) {
    contender.measure();
    const harness::Statistics& statistics = contender.statistics;
    contender.figures[kOverhead].push_back(100 * (1 - statistics.totals.at("code_seconds") / (2 * statistics.seconds)));
  });
  Table table{fmt::format("vlasov {}", fmt::join(arguments, " "))};
  for (const Contender& contender : contenders) {
    for (const char* figure : {kSeconds, kOverhead}) table.add(contender.name, figure, contender.figures.at(figure));
  }
  return {table};
}

/// The ideal is the time of the twin on one rank, divided by the two cores.
Tables measure_ensemble(int rounds) {
  Contenders contenders{{"ideal", {built("ensemble-mpi")}, true},
                        twin("ensemble").front(),
                        on_two_threads("ensemble", {}),
                        on_two_ranks("ensemble", {})};
  race(contenders, rounds, words("sweeps most_sweeps mean_peak"), 1e-13);
  Samples& ideal = contenders.front().figures.at(kSeconds);
  for (double& seconds : ideal) seconds /= 2;
  Table table{"ensemble", "the ideal, which is half the time of the twin on one rank"};
  for (const Contender& contender : contenders)
    table.add(contender.name, kSeconds, contender.figures.at(kSeconds),
              &contender == &contenders.front() ? Samples{} : ideal);
  return {table};
}

}  // namespace

std::vector<Case> example_cases() {
  std::vector<Case> cases;
  for (const Comparison& comparison : comparisons())
    cases.push_back({comparison.name, [comparison](int rounds) { return Tables{compare(comparison, rounds)}; }});
  cases.push_back({"ensemble", measure_ensemble});
  cases.push_back({"vlasov", measure_vlasov});
  return cases;
}

}  // namespace bench
