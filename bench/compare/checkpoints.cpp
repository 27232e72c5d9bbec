#include <chrono>

#include "bench/compare/cases.hpp"
#include "bench/compare/contender.hpp"
#include "support/checkpoint_folder.hpp"
#include "support/plain_file.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using harness::Words;
using harness::words;

double bytes_in(const fs::path& folder) {
  double bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) bytes += static_cast<double>(file.file_size());
  return bytes;
}

/// As a program of its own would keep a run: it writes a new file, and then removes the one before the last.
double seconds_of_a_plain_write(const harness::ScratchFolder& folder, std::size_t size, int count) {
  const std::vector<char> bytes(size, 1);
  const auto start = std::chrono::steady_clock::now();
  for (int number = 0; number < count; ++number) {
    frag::PlainFile file(folder / std::to_string(number), frag::PlainFile::Mode::write);
    file.write(bytes.data(), size);
    file.sync();
    fs::remove(folder / std::to_string(number - 2));
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
}

Table measure_saves(int rounds) {
  Table table{"Checkpoints of wave, n=256", "the live data, a plain synced write, and a run without"};
  for (const auto layout : {on_two_threads, on_two_ranks}) {
    Contender plain = layout("wave", words("n=256 steps=160"));
    Contender saving = plain;
    Samples megabytes;
    Samples live;
    Samples stalls;
    Samples writes;
    for (int round = 0; round < rounds; ++round) {
      const harness::ScratchFolder folder;
      const frag::checkpoint::Folder checkpoints(folder / "run");
      plain.measure();
      saving.measure({"--checkpoint", checkpoints.path(), "--checkpoint-every", "0.4s"});
      check_agreement(saving, plain, {"error", "probe"}, 0);
      const int saves = checkpoints.numbers().front();
      const double bytes = bytes_in(checkpoints.whole(saves - 1));
      megabytes.push_back(bytes / kMegabyte);
      live.push_back(plain.statistics.totals.at("peak_live_bytes") / kMegabyte);
      stalls.push_back((saving.figures[kSeconds].back() - plain.figures[kSeconds].back()) / saves);
      writes.push_back(seconds_of_a_plain_write(folder, static_cast<std::size_t>(bytes), saves));
    }
    table.add(plain.name, "MB", megabytes, live);
    table.add(plain.name, "seconds a save", stalls, writes);
    table.add(plain.name, kMemory, saving.figures[kMemory], plain.figures[kMemory]);
  }
  return table;
}

Table measure_readiness(int rounds) {
  Table table{"With --checkpoint, between saves", "a run without"};
  for (const char* const run : {"iade M=100000 steps=2000", "poisson N=128 sweeps=500000", "poisson N=1024 sweeps=3000",
                                "wave n=64 steps=12000", "md n=24 steps=200"}) {
    const Words command = words(run);
    Contenders pair(2, on_two_threads(command.front(), {command.begin() + 1, command.end()}));
    take_turns(pair, rounds, [&](Contender& contender) {
      const harness::ScratchFolder folder;
      contender.measure(&contender == &pair.back() ? Words{"--checkpoint", folder / "run"} : Words{});
    });
    table.add(run, kSeconds, pair.back().figures[kSeconds], pair.front().figures[kSeconds]);
  }
  return table;
}

}  // namespace

Tables measure_checkpoints(int rounds) { return {measure_saves(rounds), measure_readiness(rounds)}; }

}  // namespace bench
