#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"

namespace bench {
namespace {

using harness::words;
using harness::Words;

constexpr const char* kOursDelayed = "2 ranks x 1 thread, delayed";

/// What the delay adds to each side, in ms an iteration.
struct Payments {
  Table table;
  Samples of_twin;
  Samples of_ours;
};

/// The first of `results` is the number of iterations.
Payments measure_payments(const std::string& program, const Words& problem, const Words& results, int rounds) {
  Contenders contenders{mpi_peer("MPI twin", program + "-mpi", problem),
                        mpi_peer("MPI twin, delayed", program + "-mpi", problem + Words{"delay=1000"}),
                        on_two_ranks("bench-" + program, problem),
                        on_two_ranks("bench-" + program, problem + Words{"--delay", "1000"})};
  contenders.back().name = kOursDelayed;
  race(contenders, rounds, results);

  Payments payments{{fmt::format("{} {}, with messages that take 1 ms longer", program, fmt::join(problem, " "))}};
  std::vector<Samples> times;
  for (const Contender& contender : contenders) {
    for (double& time : times.emplace_back(contender.figures.at(kSeconds)))
      time *= 1000 / contender.latest.printed(results.front());
    payments.table.add(contender.name, "ms an iteration", times.back());
  }
  for (int round = 0; round < rounds; ++round) {
    payments.of_twin.push_back(times[1][round] - times[0][round]);
    payments.of_ours.push_back(times[3][round] - times[2][round]);
  }
  return payments;
}

Table with_share_hidden(Payments payments) {
  Samples hidden(payments.of_ours.size());
  for (std::size_t round = 0; round < hidden.size(); ++round)
    hidden[round] = 100 * (1 - payments.of_ours[round] / payments.of_twin[round]);
  payments.table.add(kOursDelayed, "% hidden of what the twin pays", hidden);
  return payments.table;
}

}  // namespace

Tables measure_delay(int rounds) {
  Payments poisson = measure_payments("poisson", words("N=3000 sweeps=400"), words("sweeps error probe"), rounds);
  poisson.of_twin.assign(rounds, 1);  // It waits out the delay once in every sweep, so that needs no noisy measurement.
  const Payments iade =
      measure_payments("iade", words("M=4000000 variant=rb steps=100"), words("iterations x_mid error"), rounds);
  return {with_share_hidden(poisson), with_share_hidden(iade)};
}

}  // namespace bench
