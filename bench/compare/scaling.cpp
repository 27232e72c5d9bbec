#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"
#include "bench/compare/median.hpp"

namespace bench {
namespace {

using harness::words;
using harness::Words;

constexpr int kMostProcesses = 64;

/// A tile of 32 x 32 points on each rank.
Words poisson_for(int ranks) {
  const auto side = static_cast<int>(std::sqrt(ranks));
  return words(fmt::format("N={} px={} py={} sweeps=20", std::lround(32 * std::sqrt(ranks)), ranks / side, side));
}

Words iade_for(int ranks) { return words(fmt::format("M={} m={} steps=1", 2000 * ranks, 2 * ranks)); }

/// `steps` is the printed number by which the counts are divided.
Table count(const std::string& program, Words (*arguments_for)(int), const std::string& steps) {
  Table table{
      fmt::format("{} with equal work on each rank: the median and the largest, for each of its {}", program, steps)};
  for (const int ranks : {2, 4, 16, 64, 256, 1024, 4096}) {
    const bool is_mpi = ranks <= kMostProcesses;
    const Words start = is_mpi ? harness::launch(built(program), {ranks, 1})
                               : Words{built("bench-" + program), "--ranks", std::to_string(ranks)};
    Contender spread{fmt::format("{} {}", ranks, is_mpi ? "processes" : "in one process"),
                     start + arguments_for(ranks)};
    Contender alone = on_one_thread(program, arguments_for(ranks));
    spread.try_out();
    alone.try_out();
    check_agreement(spread, alone, {steps, "error"}, 0);
    const auto add = [&](const std::string& column, const char* figure, double unit) {
      Samples counts = spread.statistics.by_rank.at(figure);
      for (double& each : counts) each /= unit;
      table.add(spread.name, column, {median_of(counts).value});
      table.add(spread.name, "most " + column, {std::ranges::max(counts)});
    };
    for (const char* figure : {"fragments", "regions", "messages"}) add(figure, figure, spread.latest.printed(steps));
    add("live KB", "peak_live_bytes", 1000);
    if (is_mpi) add("resident MB", "peak_resident_bytes", kMegabyte);
  }
  return table;
}

}  // namespace

Tables measure_scaling(int /*rounds*/) {
  return {count("poisson", poisson_for, "sweeps"), count("iade", iade_for, "iterations")};
}

Tables measure_growth(int rounds) {
  const struct {
    const char* name;
    const char* few;
    const char* many;
  } ways[] = {{"More sweeps", "N=64 px=16 py=16 sweeps=500", "N=64 px=16 py=16 sweeps=5000"},
              {"More tiles", "N=128 px=32 py=32 sweeps=100", "N=404 px=101 py=101 sweeps=100"}};
  Table table{"Ten times the fragments: poisson with tiles of 4 x 4 points, in seconds", "a tenth of the fragments"};
  for (const auto& [name, few, many] : ways) {
    for (const auto layout : {on_two_threads, on_two_ranks}) {
      Contenders contenders{layout("poisson", words(few)), layout("poisson", words(many))};
      race(contenders, rounds, {"error"}, 1e-12);
      table.add(name, contenders[0].name, contenders[1].figures.at(kSeconds), contenders[0].figures.at(kSeconds));
    }
  }
  return {table};
}

}  // namespace bench
