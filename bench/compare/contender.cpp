#include "bench/compare/contender.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <stdexcept>

#include "bench/compare/median.hpp"

namespace bench {
namespace {

using harness::Words;

/// Two ranks, each bound to a core, that talk through shared memory. Copying straight from another process is off,
/// since containers often forbid it.
Words two_ranks() {
  return Words{MPIEXEC_PROGRAM} + harness::words(
                                      "-np 2 --bind-to core --allow-run-as-root --mca pml ob1 --mca btl self,vader "
                                      "--mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo");
}

}  // namespace

double Contender::try_out(const Words& arguments) {
  // The runtime asks for huge pages for its large buffers. With this, so does malloc, in ours and in the peers.
  const Words whole = Words{"env", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"} + command + arguments;
  if (is_peer) return (latest = succeed(whole)).printed("seconds");
  const harness::ScratchFolder folder;
  latest = succeed(whole + Words{"--stats", folder / "stats.json"});
  statistics = harness::read_statistics(folder / "stats.json");
  return statistics.seconds;
}

void Contender::measure(const Words& arguments) {
  figures[kSeconds].push_back(try_out(arguments));
  figures[kSecondsInAll].push_back(latest.seconds);
  const char* const bytes = "peak_resident_bytes";
  figures[kMemory].push_back((is_peer ? latest.printed(bytes) : statistics.totals.at(bytes)) / kMegabyte);
}

std::string built(const std::string& program) { return PROGRAM_FOLDER "/" + program; }

harness::Run succeed(const Words& command, const std::filesystem::path& folder) {
  harness::Run run = harness::run(command, folder);
  if (run.status != 0) {
    throw std::runtime_error(
        fmt::format("`{}` ended with status {}:\n{}", fmt::join(command, " "), run.status, run.errors));
  }
  return run;
}

Contender on_one_thread(const std::string& program, const Words& arguments) {
  return {"1 rank x 1 thread", Words{built(program), "--threads", "1"} + arguments};
}

Contender on_two_threads(const std::string& program, const Words& arguments) {
  return {"1 rank x 2 threads", Words{built(program), "--threads", "2"} + arguments};
}

Contender on_two_ranks(const std::string& program, const Words& arguments) {
  return {"2 ranks x 1 thread", two_ranks() + Words{built(program), "--threads", "1"} + arguments};
}

Contender mpi_peer(const std::string& name, const std::string& program, const Words& arguments) {
  return {name, two_ranks() + Words{built(program)} + arguments, true};
}

Contender threaded_peer(const std::string& name, const std::string& program, const Words& arguments) {
  return {name, Words{"env", "OMP_MAX_TASK_PRIORITY=1", built(program)} + arguments, true};
}

Contender in_python(const std::string& name, const Words& arguments, bool is_on_ranks) {
  const Words script =
      Words{"env", "PYTHONPATH=" PYTHON_FOLDER ":" EXAMPLES_FOLDER "/cg_python", PYTHON_PROGRAM, "-B", PYTHON_PEER} +
      arguments;
  return {name, is_on_ranks ? two_ranks() + script + Words{"mpi"} : script, true};
}

void take_turns(Contenders& contenders, int rounds, const std::function<void(Contender&)>& run) {
  for (int round = 0; round < rounds; ++round) {
    fmt::print(stderr, "round {} of {}\r", round + 1, rounds);
    for (std::size_t turn = 0; turn < contenders.size(); ++turn) run(contenders[(round + turn) % contenders.size()]);
  }
}

void check_agreement(const Contender& contender, const Contender& other, const Words& names, double tolerance) {
  for (const std::string& name : names) {
    const double actual = contender.latest.printed(name);
    const double expected = other.latest.printed(name);
    if (!(std::abs(actual - expected) <= tolerance)) {
      throw std::runtime_error(fmt::format("`{}` gives {} = {}, but `{}` gives {}", fmt::join(contender.command, " "),
                                           name, actual, fmt::join(other.command, " "), expected));
    }
  }
}

const Contender& best_of(std::span<const Contender> contenders, const char* figure) {
  return *std::ranges::min_element(contenders, {},
                                   [&](const Contender& each) { return median_of(each.figures.at(figure)).value; });
}

void race(Contenders& contenders, int rounds, const Words& results, double tolerance) {
  take_turns(contenders, rounds, [&](Contender& contender) {
    contender.measure();
    check_agreement(contender, contenders.front(), results, tolerance);
  });
}

}  // namespace bench
