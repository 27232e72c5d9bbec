// METG, the minimum effective task granularity of Task Bench: the time of a task at which a runtime spends half of its
// cores' time in tasks.
//
// There a task takes as long as the overhead on it, and both equal half of a core's time for each task. So that half
// estimates the METG, and the next run gets tasks of that length.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"
#include "bench/graphs/graph.hpp"
#include "bench/twins/peer.hpp"

namespace bench {
namespace {

using harness::Words;

constexpr const char* kMetg = "METG in microseconds";
constexpr const char* kEfficiency = "% of the time in tasks";

class Search {
 public:
  Search(const std::string& pattern, int levels)
      : width_(1 << levels),
        graph_{"pattern=" + pattern, fmt::format("levels={}", levels)},
        loop_(threaded_peer("a plain loop", "graphs-peers", graph_ + Words{"on=loop"})) {}

  [[nodiscard]] Contenders contenders() const {
    const auto on = [&](const char* name, const char* runtime) {
      return threaded_peer(name, "graphs-peers", graph_ + Words{std::string("on=") + runtime});
    };
    return {on("oneTBB tasks", "tbb-tasks"),
            on("oneTBB flow graph", "tbb-flow"),
            on("OpenMP", "openmp"),
            on("StarPU", "starpu"),
            on_two_threads("bench-graphs", graph_),
            mpi_peer("MPI", "graphs-mpi", graph_),
            on_two_ranks("bench-graphs", graph_)};
  }

  /// A first guess, and short runs from there.
  void approach(Contender& contender) {
    constexpr int kEpisodes = 8;
    calibrate();
    estimates_[contender.name] = twin::kCores * contender.try_out(sized(kEpisodes, 0)) / tasks(kEpisodes);
    for (int run = 0; run < 3; ++run) refine(contender, kShortRun);
  }

  /// Each run halves what is left of the round before, so the short ones make the samples nearly independent.
  void sample(Contender& contender) {
    calibrate();
    for (int run = 0; run < 2; ++run) refine(contender, kShortRun);
    const Run run = refine(contender, 1);
    loop_.try_out(sized(run.episodes, 0));  // The checksum does not depend on the grain.
    check_agreement(contender, loop_, {"checksum"}, 0);
    contender.figures[kMetg].push_back(1e6 * estimates_.at(contender.name));
    contender.figures[kEfficiency].push_back(100 * run.efficiency);
  }

 private:
  static constexpr double kShortRun = 0.04;

  struct Run {
    long episodes;
    double efficiency;
  };

  void calibrate() {
    constexpr int kGrain = 500;
    const long episodes = 16 / width_;
    seconds_per_grain_ = loop_.try_out(sized(episodes, kGrain)) / tasks(episodes) / kGrain;
  }

  /// One run of about so many seconds.
  Run refine(Contender& contender, double seconds) {
    double& metg = estimates_.at(contender.name);
    const long episodes = std::max(1L, std::lround(seconds * twin::kCores / (2 * metg * tasks(1))));
    const long grain = std::lround(metg / seconds_per_grain_);
    const double core_seconds = twin::kCores * contender.try_out(sized(episodes, grain)) / tasks(episodes);
    metg = core_seconds / 2;
    return {episodes, static_cast<double>(grain) * seconds_per_grain_ / core_seconds};
  }

  [[nodiscard]] double tasks(long episodes) const {
    return static_cast<double>(episodes * graphs::Graph::kEpisode * width_);
  }
  static Words sized(long episodes, long grain) {
    return {fmt::format("steps={}", episodes * graphs::Graph::kEpisode), fmt::format("grain={}", grain)};
  }

  int width_;
  Words graph_;
  Contender loop_;
  double seconds_per_grain_ = 0;
  std::map<std::string, double> estimates_;
};

/// The last contender is ours, and the others are its peers.
Table against_best(const std::string& title, std::span<const Contender> contenders) {
  const Contender& best = best_of(contenders.first(contenders.size() - 1), kMetg);
  Table table{title, best.name};
  for (const Contender& contender : contenders) {
    table.add(contender.name, kMetg, contender.figures.at(kMetg),
              &contender == &best ? Samples{} : best.figures.at(kMetg));
    table.add(contender.name, kEfficiency, contender.figures.at(kEfficiency));
  }
  return table;
}

Tables measure(const std::string& pattern, int levels, int rounds) {
  Search search(pattern, levels);
  Contenders contenders = search.contenders();
  for (Contender& contender : contenders) search.approach(contender);
  take_turns(contenders, rounds, [&](Contender& contender) { search.sample(contender); });
  const std::string title = fmt::format("{} of width {}", pattern, 1 << levels);
  const std::span all(contenders);
  return {against_best(title + ", on threads", all.first(all.size() - 2)),
          against_best(title + ", on ranks", all.last(2))};
}

}  // namespace

std::vector<Case> granularity_cases() {
  const auto graph = [](const char* pattern, int levels) {
    return Case{fmt::format("{}-{}", pattern, 1 << levels),
                [=](int rounds) { return measure(pattern, levels, rounds); }};
  };
  return {graph("stencil", 1), graph("stencil", 3), graph("tree", 3), graph("fft", 3), graph("all", 3)};
}

}  // namespace bench
