// The same graphs on other runtimes. Each driver builds what it can in advance, and times only the run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bench/graphs/graph.hpp"
#include "bench/twins/peer.hpp"

namespace graphs {

struct Result {
  std::int64_t checksum;  ///< The sum of the last row.
  double seconds;
};

inline Graph read_graph(twin::Arguments& arguments) {
  const std::string pattern = arguments.choice("pattern", {"stencil", "tree", "fft", "all"});
  const int width = 1 << std::min<std::int64_t>(arguments.integer("levels", 1), 16);
  const std::int64_t steps = arguments.integer("steps", Graph::kEpisode);
  return {pattern, width, steps, arguments.integer("grain", 0)};
}

/// The values of one episode, each in a cache line of its own.
template <class Cell>
class Table {
 public:
  explicit Table(const Graph& graph) : graph_(graph), cells_(std::size_t{Graph::kEpisode + 1} * graph.width) {
    for (int column = 0; column < graph.width; ++column) at(0, column).value = column;
  }

  Cell& at(int row, int column) { return cells_[row * graph_.width + column]; }

  void run_task(int step, int column) {
    at(step + 1, column).value = graph_.run_task(step, column, [&](int input) { return at(step, input).value; });
  }

  template <class Episode>
  Result time(const Episode& run_episode) {
    // New threads may share a core for 20 ms. An episode leaves the first row as it is, so these change no result.
    constexpr double kWarmUpSeconds = 0.04;
    for (const twin::Stopwatch warm_up; warm_up.seconds() < kWarmUpSeconds;) run_episode();
    const twin::Stopwatch watch;
    for (std::int64_t episode = 0; episode < graph_.episodes; ++episode) {
      run_episode();
      for (int column = 0; column < graph_.width; ++column) at(0, column).value = at(Graph::kEpisode, column).value;
    }
    Result result{0, watch.seconds()};
    for (int column = 0; column < graph_.width; ++column) result.checksum += at(0, column).value;
    return result;
  }

 private:
  const Graph& graph_;
  std::vector<Cell> cells_;
};

struct alignas(64) PlainCell {
  std::int64_t value;
};

Result on_tbb_tasks(const Graph& graph);
Result on_tbb_flow_graph(const Graph& graph);
Result on_openmp(const Graph& graph);
Result on_starpu(const Graph& graph);

}  // namespace graphs
