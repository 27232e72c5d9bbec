#include "bench/twins/twin.hpp"

#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <span>
#include <stdexcept>

namespace twin {
namespace {

template <class Number>
Number take_number(std::map<std::string, std::string>& words, const std::string& name, Number number) {
  const auto word = words.extract(name);
  if (word.empty()) return number;
  const std::string& text = word.mapped();
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !(number >= 0)) {
    throw std::invalid_argument(fmt::format("`{}` is no value for `{}`", text, name));
  }
  return number;
}

/// The kernel's figure that `--stats` reports too. Valid on rank 0.
std::int64_t total_peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::int64_t own = 0;
  status >> own;
  std::int64_t total = 0;
  MPI_Reduce(&own, &total, 1, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  return total * 1024;
}

}  // namespace

Arguments::Arguments(int argc, char** argv) {
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    const std::size_t sign = word.find('=');
    unread_[word.substr(0, sign)] = sign == std::string::npos ? "" : word.substr(sign + 1);
  }
}

std::int64_t Arguments::integer(const std::string& name, std::int64_t fallback) {
  return take_number(unread_, name, fallback);
}

double Arguments::real(const std::string& name, double fallback) { return take_number(unread_, name, fallback); }

std::string Arguments::choice(const std::string& name, const std::vector<std::string>& choices) {
  const auto word = unread_.extract(name);
  if (word.empty()) return choices.front();
  if (std::ranges::find(choices, word.mapped()) == choices.end()) {
    throw std::invalid_argument(fmt::format("`{}` must be one of {}", name, fmt::join(choices, ", ")));
  }
  return word.mapped();
}

void Arguments::finish() const {
  if (!unread_.empty()) throw std::invalid_argument(fmt::format("unknown parameter `{}`", unread_.begin()->first));
}

int run(int argc, char** argv, const std::function<std::string(Arguments&, World)>& solve) {
  MPI_Init(&argc, &argv);
  World world;
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.ranks);
  int status = 0;
  try {
    Arguments arguments(argc, argv);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    const std::string lines = solve(arguments, world);
    const double seconds = MPI_Wtime() - start;
    const std::int64_t bytes = total_peak_resident_bytes();
    if (world.rank == 0) fmt::print("{}seconds = {}\npeak_resident_bytes = {}\n", lines, seconds, bytes);
  } catch (const std::exception& error) {
    if (world.rank == 0) fmt::print(stderr, "error: {}\n", error.what());
    status = dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 1;
  }
  MPI_Finalize();
  return status;
}

}  // namespace twin
