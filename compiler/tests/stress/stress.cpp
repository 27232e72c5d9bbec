// Runs programs as a user would, in conditions that a user may meet, and compares every bit with one thread's.
#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <exception>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "compiler/tests/stress/kills.hpp"
#include "compiler/tests/stress/workloads.hpp"

namespace frag::stress {
namespace {

using harness::Words;
using harness::words;

constexpr const char* kUsage =
    R"(usage: stress runs COUNT [FIRST_SEED]   Seeded programs, ranks and threads, under CPU load.
       stress one-cpu                   Each example on one CPU.
       stress many-threads              Each example on 64 threads.
       stress hosts                     Each example over TCP, between network namespaces.
       stress kills COUNT [SEED]        Each example with a time loop, killed so often and resumed.
)";
constexpr int kSkipped = 77;    // For CTest, and from hosts-mpirun.
constexpr int kTimedOut = 124;  // From `timeout`.

struct Trial {
  Workload workload;
  Words launcher;
  Words options;
};

struct Answer {
  harness::Run run;
  std::string saved;
};

Words command_of(const Trial& trial) {
  return trial.launcher + Words{trial.workload.program} + trial.options + trial.workload.arguments;
}

Answer answer_of(const Trial& trial) {
  const harness::ScratchFolder folder;
  write_inputs(folder.path());
  const harness::Run run =
      harness::run(words("timeout --foreground --kill-after=10 240") + command_of(trial), folder.path());
  return {run, std::filesystem::exists(folder / kSavedFile) ? folder.read(kSavedFile) : ""};
}

/// Empty if all is well.
std::string fault_of(const Trial& trial) {
  const Answer expected = answer_of({trial.workload, {}, words("--threads 1")});
  if (expected.run.status != 0 || expected.run.output.empty()) return "fails on one thread:\n" + expected.run.errors;
  const auto [run, saved] = answer_of(trial);
  if (run.status == kTimedOut) return "hangs:\n" + run.errors;
  if (run.status != 0) return fmt::format("ends with status {}:\n{}", run.status, run.errors);
  if (run.output != expected.run.output)
    return fmt::format("prints\n{}instead of\n{}", run.output, expected.run.output);
  return saved == expected.saved ? "" : "saves other bytes\n";
}

bool passes(const Trial& trial, const std::string& fault, const std::string& repetition) {
  if (fault.empty()) return true;
  std::string command;
  for (const std::string& word : command_of(trial)) command += word + ' ';
  fmt::print(stderr, "{}{}to repeat it: {} {}\n\n", command, fault, program_invocation_name, repetition);
  return false;
}

bool passes(const Trial& trial, const std::string& repetition) { return passes(trial, fault_of(trial), repetition); }

/// A seed repeats the command, in which threads and ranks still race.
Trial trial_of(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const std::vector<Workload> examples = draw_examples(random);
  Trial trial{seed % 2 == 0 ? examples[seed / 2 % examples.size()] : draw_random_program(random)};
  trial.launcher = harness::on_ranks(static_cast<int>(1 + random() % 8));
  trial.options = {"--threads", std::to_string(1 + random() % 4)};
  if (random() % 8 == 0 && trial.workload.is_fa) trial.options.emplace_back("--general-path");
  if (random() % 8 == 0) trial.options.emplace_back("--no-balancing");
  return trial;
}

/// Takes a CPU away from the runs in bursts of up to 20 ms, so that their threads stop at any point.
void make_load(const std::stop_token& stop, unsigned seed) {
  using Clock = std::chrono::steady_clock;
  std::minstd_rand random(seed);
  const auto a_while = [&] { return std::chrono::microseconds(random() % 20'000); };
  while (!stop.stop_requested()) {
    for (const Clock::time_point end = Clock::now() + a_while(); Clock::now() < end;) {
    }
    std::this_thread::sleep_for(a_while());
  }
}

int usable_cpus() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
}

/// Calls `attempt` with 0 to `count` - 1, one for each CPU at a time. Returns the status of the process.
template <class Attempt>
int attempt_all(std::uint64_t count, const Attempt& attempt) {
  std::atomic<std::uint64_t> next = 0;
  std::atomic<std::uint64_t> failed = 0;
  std::vector<std::jthread> threads(usable_cpus());
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::uint64_t number = next++; number < count; number = next++) {
        if (number > 0 && number % 100 == 0) fmt::print(stderr, "{} of {} runs\n", number, count);
        failed += attempt(number) ? 0 : 1;
      }
    });
  }
  threads.clear();
  fmt::print("{} runs, {} failed\n", count, failed.load());
  return failed == 0 ? 0 : 1;
}

int try_seeds(std::uint64_t count, std::uint64_t first) {
  std::vector<std::jthread> load;
  for (int cpu = 1; cpu <= usable_cpus(); ++cpu) load.emplace_back(make_load, cpu);
  return attempt_all(count, [&](std::uint64_t number) {
    return passes(trial_of(first + number), fmt::format("runs 1 {}", first + number));
  });
}

int try_examples(const Words& launcher, const std::string& mode, const std::string& threads = "2") {
  std::mt19937_64 random(1);
  const std::vector<Workload> examples = draw_examples(random);
  return attempt_all(examples.size(), [&](std::uint64_t number) {
    return passes({examples[number], launcher, {"--threads", threads}}, mode);
  });
}

int try_kills(int kills, std::uint64_t seed) {
  const std::vector<Workload> examples = long_examples(kills + 2);
  return attempt_all(examples.size(), [&](std::uint64_t number) {
    return passes({examples[number]}, fault_under_kills(examples[number], kills, seed + number),
                  fmt::format("kills {} {}", kills, seed));
  });
}

int try_hosts() {
  const Words launcher{HOSTS_MPIRUN_PROGRAM, "-np", "3"};
  const harness::Run probe = harness::run(launcher + words("readlink /proc/self/ns/net"));
  const Words networks = words(probe.output);
  if (std::set(networks.begin(), networks.end()).size() == 3) return try_examples(launcher, "hosts");
  fmt::print(stderr, "three ranks are not in three networks:\n{}{}", probe.output, probe.errors);
  return probe.status == kSkipped ? kSkipped : 1;
}

int perform(const Words& arguments) {
  if (arguments == Words{"hosts"}) return try_hosts();
  if (arguments == Words{"many-threads"}) return try_examples({}, "many-threads", "64");
  if (arguments == Words{"one-cpu"})
    return try_examples(Words{"taskset", "-c", std::to_string(sched_getcpu())} + harness::on_ranks(2), "one-cpu");
  const auto is_number = [](const std::string& word) {
    return !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
  };
  if ((arguments.size() == 2 || arguments.size() == 3) && is_number(arguments[1]) && is_number(arguments.back())) {
    const std::uint64_t seed = arguments.size() == 3 ? std::stoull(arguments[2]) : 0;
    if (arguments[0] == "runs") return try_seeds(std::stoull(arguments[1]), seed);
    if (arguments[0] == "kills") return try_kills(std::stoi(arguments[1]), seed);
  }
  std::fputs(kUsage, stderr);
  return 2;
}

}  // namespace
}  // namespace frag::stress

int main(int argc, char** argv) try {
  return frag::stress::perform({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "stress: error: %s\n", error.what());
  return 1;
}
