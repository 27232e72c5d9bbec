#include <fmt/format.h>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"

namespace bench {

Tables measure_library_call(int rounds) {
  constexpr int kCalls = 30000;
  const std::string calls = fmt::format("calls={}", kCalls);
  Contenders contenders{
      threaded_peer("1 rank x 2 threads", "library-calls", {"on=threads", calls}),
      mpi_peer("2 ranks x 1 thread", "library-calls", {calls}),
      in_python("Python, 1 rank x 2 threads", {"empty", std::to_string(kCalls)}),
      in_python("Python, 2 ranks x 1 thread", {"empty", std::to_string(kCalls)}, /*is_on_ranks=*/true)};
  take_turns(contenders, rounds, [](Contender& contender) { contender.measure(); });
  Table table{"An empty call of a library"};
  for (const Contender& contender : contenders) {
    Samples times = contender.figures.at(kSeconds);
    for (double& time : times) time *= 1e6 / kCalls;
    table.add(contender.name, "microseconds", times);
  }
  return {table};
}

Tables measure_python(int rounds) {
  Tables tables;
  for (const int points : {20, 100}) {
    const std::string size = std::to_string(points);
    Contenders contenders{in_python("scipy.sparse.linalg.cg", {"scipy", size}),
                          in_python("1 rank x 2 threads", {"fragmented", size}),
                          in_python("2 ranks x 1 thread", {"fragmented", size}, /*is_on_ranks=*/true)};
    race(contenders, rounds, {"mean"}, 1e-5);
    Table& table = tables.emplace_back(
        Table{fmt::format("Conjugate gradients from Python, {} rows", points * points * points), "SciPy"});
    for (const Contender& contender : contenders)
      table.add(contender.name, "seconds", contender.figures.at(kSeconds), contenders.front().figures.at(kSeconds));
  }
  return tables;
}

}  // namespace bench
