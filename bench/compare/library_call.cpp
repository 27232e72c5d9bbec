#include <fmt/format.h>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"

namespace bench {

Tables measure_library_call(int rounds) {
  constexpr int kCalls = 30000;
  const std::string calls = fmt::format("calls={}", kCalls);
  Contenders contenders{threaded_peer("1 rank x 2 threads", "library-calls", {"on=threads", calls}),
                        mpi_peer("2 ranks x 1 thread", "library-calls", {calls})};
  take_turns(contenders, rounds, [](Contender& contender) { contender.measure(); });
  Table table{"An empty call of a library"};
  for (const Contender& contender : contenders) {
    Samples times = contender.figures.at(kSeconds);
    for (double& time : times) time *= 1e6 / kCalls;
    table.add(contender.name, "microseconds", times);
  }
  return {table};
}

}  // namespace bench
