// bench-fragments: what the runtime spends on one fragment, beside what oneTBB spends on one task.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "bench/fragment_cost/fragments.hpp"
#include "runtime/run.hpp"
#include "runtime/transport/in_process.hpp"

namespace {

namespace rt = frag::rt;

/// Enough that starting a run costs under a nanosecond a fragment.
constexpr rt::Int kFragments = rt::Int{1} << 20;

struct Case {
  std::string_view shape;
  rt::Int size = kFragments;
  rt::Int width = 1;
  rt::Int workers = 1;
  bool general_path = false;
};

void report_cost(benchmark::State& state) {
  state.counters["per_fragment"] = {kFragments,
                                    benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// Runs shapes.fa, whose parameters are a case's first three members.
void fragments(benchmark::State& state, const Case& graph) {
  const std::array parameters{rt::Value::string(graph.shape.data(), graph.shape.size()), rt::Value(graph.size),
                              rt::Value(graph.width)};
  const rt::Context context{.parameters = parameters.data(), .workers = graph.workers};
  for ([[maybe_unused]] const auto iteration : state) {
    std::string printed;
    const rt::Settings settings{.general_path = graph.general_path,
                                .print = [&](std::string_view lines) { printed += lines; }};
    rt::InProcessNetwork network(1);
    const rt::Outcome outcome = rt::run(rt::control_program(), context, settings, network.endpoint(0));
    if (printed != fmt::format("{}\n", graph.size)) {
      throw std::runtime_error(fmt::format("the {} printed `{}`\n{}", graph.shape, printed, outcome.error));
    }
  }
  report_cost(state);
}

/// A task that starts the next.
struct Link {
  void operator()() const {
    const std::int64_t next = successor(number);
    if (next < kFragments) group->run(Link{group, next});
  }

  tbb::task_group* group;
  std::int64_t number;
};

void tbb_task_chain(benchmark::State& state) {
  tbb::task_arena one_thread(1);
  for ([[maybe_unused]] const auto iteration : state) {
    one_thread.execute([] {
      tbb::task_group group;
      group.run_and_wait(Link{&group, 0});
    });
  }
  report_cost(state);
}

void register_cases() {
  const auto by_wall_clock = [](auto* entry) { entry->UseRealTime()->Unit(benchmark::kMillisecond); };
  const auto add = [&](const char* name, const Case& graph) {
    by_wall_clock(benchmark::RegisterBenchmark(name, fragments, graph));
  };
  add("chain", {.shape = "chain"});
  add("chain/general_path", {.shape = "chain", .general_path = true});
  by_wall_clock(benchmark::RegisterBenchmark("chain/tbb_task_group", tbb_task_chain));
  for (const rt::Int workers : {1, 2}) {
    add(fmt::format("stencil/workers:{}", workers).c_str(), {"stencil", kFragments / 8, 8, workers});
    add(fmt::format("recursion/workers:{}", workers).c_str(), {"recursion", kFragments / 2, 1, workers});
  }
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    register_cases();
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-fragments: error: {}\n", error.what());
    return 1;
  }
  benchmark::Shutdown();
  return 0;
}
