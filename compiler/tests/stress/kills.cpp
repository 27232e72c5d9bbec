#include "compiler/tests/stress/kills.hpp"

#include <csignal>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/checkpoint_folder.hpp"

namespace frag::stress {
namespace {

using harness::ScratchFolder;
using harness::Words;
using harness::words;
using namespace std::chrono_literals;

harness::Layout layout_of(int run) { return {1 + run % 5, 1 + run % 3}; }

/// Its ranks append their process ids to `ranks`, and their lines to `lines`, so that a kill of the launcher loses
/// none.
harness::Run run_in(const ScratchFolder& folder, const Workload& workload, harness::Layout layout,
                    const Words& options) {
  folder.write("ranks", "");
  folder.write("lines", "");
  const Words rank{"sh", "-c", R"(echo $$ >>ranks; exec "$0" "$@" >>lines)", workload.program};
  harness::Run run =
      harness::run(words("timeout --foreground --kill-after=10 240") + harness::on_ranks(layout.ranks) + rank +
                       Words{"--threads", std::to_string(layout.threads)} + options + workload.arguments,
                   folder.path());
  run.output = folder.read("lines");
  return run;
}

std::string saved_in(const ScratchFolder& folder) {
  return std::filesystem::exists(folder / kSavedFile) ? folder.read(kSavedFile) : "";
}

/// The delay counts from the next checkpoint, so that the run gets on however slow the machine is.
std::jthread kill_later(const ScratchFolder& folder, std::chrono::microseconds delay) {
  const checkpoint::Folder checkpoints(folder / "run");
  return std::jthread([&folder, delay, checkpoints, before = checkpoints.numbers()](const std::stop_token& has_ended) {
    while (!has_ended.stop_requested() && checkpoints.numbers() == before) std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(delay);
    for (const std::string& rank : words(folder.read("ranks"))) {
      if (!has_ended.stop_requested()) kill(std::stoi(rank), SIGKILL);
    }
  });
}

/// One run from its start to its end, which goes on counting `killed`.
std::string fault_of_round(const Workload& workload, const harness::Run& expected, const std::string& expected_file,
                           int kills, int& killed, std::mt19937_64& random) {
  const ScratchFolder folder;
  write_inputs(folder.path());
  std::filesystem::create_directory(folder / "run");
  const int killed_before = killed;
  std::size_t printed = 0;  // Of the expected output. A kill may repeat some.
  std::size_t last_start = 0;
  std::vector<double> megabytes;
  for (;; ++killed) {
    const std::jthread killer = killed < kills ? kill_later(folder, random() % 10'000 * 1us) : std::jthread();
    const char* const period = killed < kills ? "0.005s" : "0.5s";
    const harness::Run run =
        run_in(folder, workload, layout_of(killed), {"--checkpoint", "run", "--checkpoint-every", period});
    const std::size_t start = expected.output.rfind(run.output, printed);
    if (start == std::string::npos || start < std::exchange(last_start, run.output.empty() ? last_start : start))
      return fmt::format("after {} kills, prints\n{}{}", killed, run.output, run.errors);
    printed = std::max(printed, start + run.output.size());
    if (layout_of(killed).ranks == 1 && run.status != 0) megabytes.push_back(run.peak_resident_bytes / 1e6);
    if (run.errors.find("warning: checkpoint") != std::string::npos || (run.status != 0 && run.status != 128 + SIGKILL))
      return fmt::format("after {} kills, ends with status {}:\n{}", killed, run.status, run.errors);
    if (run.status == 0) break;
  }
  fmt::print("{}: {} kills; MB on one rank: {:.1f}\n", std::filesystem::path(workload.program).filename().string(),
             killed - killed_before, fmt::join(megabytes, ", "));
  if (killed == killed_before) return "has ended before it was killed\n";
  if (megabytes.size() > 2 && megabytes.back() > 1.25 * std::max(megabytes[0], megabytes[1]))
    return "takes more memory after many restarts\n";
  if (printed != expected.output.size()) return "never prints\n" + expected.output.substr(printed);
  return saved_in(folder) == expected_file ? "" : "saves other bytes\n";
}

}  // namespace

// A program with too few steps for so many kills runs again.
std::string fault_under_kills(const Workload& workload, int kills, std::uint64_t seed) {
  const ScratchFolder folder;
  write_inputs(folder.path());
  const harness::Run expected = run_in(folder, workload, layout_of(0), {});
  if (expected.status != 0 || expected.output.empty()) return "fails on one thread:\n" + expected.errors;
  std::mt19937_64 random(seed);
  std::string fault;
  for (int killed = 0; killed < kills && fault.empty();)
    fault = fault_of_round(workload, expected, saved_in(folder), kills, killed, random);
  return fault;
}

}  // namespace frag::stress
