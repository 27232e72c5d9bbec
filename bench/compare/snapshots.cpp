#include <fmt/format.h>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"

namespace bench {
namespace {

using harness::Words;
using harness::words;

constexpr int kSnapshots = 6;
constexpr const char* kSecondsOfOne = "seconds a snapshot";
constexpr const char* kMemoryWithout = "MB without";

/// A run with snapshots, and one without.
void measure_pair(Contender& contender) {
  const harness::ScratchFolder folder;
  const Words steps = words(fmt::format("steps={} every=1", kSnapshots));
  Contender plain{.command = contender.command, .is_peer = contender.is_peer};
  plain.measure(steps);
  contender.measure(steps + Words{"snapshots=" + folder / "u"});
  contender.figures[kSecondsOfOne].push_back((contender.figures[kSeconds].back() - plain.figures[kSeconds].back()) /
                                             kSnapshots);
  contender.figures[kMemoryWithout].push_back(plain.figures[kMemory].back());
}

Table against_mpi(int rounds) {
  Contenders contenders{mpi_peer("MPI-IO", "wave-mpi", {"n=256"})};
  for (const std::string ending : {".npy", ".vtkhdf"}) {
    for (const auto layout : {on_two_threads, on_two_ranks})
      contenders.emplace_back(layout("wave", {"n=256", "ending=" + ending})).name += ", " + ending;
  }
  take_turns(contenders, rounds, measure_pair);
  Table table{"Snapshots of wave, n=256", "the time of MPI-IO, and to the memory of a run without snapshots"};
  for (Contender& contender : contenders) {
    table.add(contender.name, kSecondsOfOne, contender.figures[kSecondsOfOne],
              contenders.front().figures[kSecondsOfOne]);
    table.add(contender.name, kMemory, contender.figures[kMemory], contender.figures[kMemoryWithout]);
  }
  return table;
}

Table growth(int rounds) {
  const auto ours = [](const char* arguments) { return on_two_threads("wave", words(arguments)); };
  const auto twin = [](const char* argument) { return mpi_peer("MPI-IO", "wave-mpi", {argument}); };
  std::pair<const char*, Contenders> ways[] = {
      {"Ten times the cells", {ours("n=150 blocks=8"), ours("n=324 blocks=8")}},
      {"The same with MPI-IO", {twin("n=150"), twin("n=324")}},
      {"Ten times the blocks, each of 16 x 16 x 16 cells or so", {ours("n=96 blocks=216"), ours("n=208 blocks=2197")}}};
  Table table{"Larger snapshots, on two threads", "a tenth"};
  for (auto& [name, pair] : ways) {
    take_turns(pair, rounds, measure_pair);
    table.add(name, kSecondsOfOne, pair[1].figures[kSecondsOfOne], pair[0].figures[kSecondsOfOne]);
  }
  return table;
}

}  // namespace

Tables measure_snapshots(int rounds) { return {against_mpi(rounds), growth(rounds)}; }

}  // namespace bench
