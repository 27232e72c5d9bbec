#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

#include <frag/fragment.hpp>

namespace {

using namespace std::chrono_literals;

void start(long count, long j, frag::Out<double> x) {
  const auto elements = x.allocate(count);
  std::iota(elements.begin(), elements.end(), static_cast<double>(8 * j));
}
FRAG_REGISTER(start);

void relax(double omega, frag::In<double> x, frag::In<double> right, frag::Out<double> next) {
  std::ranges::transform(x, right, next.allocate(x.size()).begin(),
                         [&](double a, double b) { return omega * (a + b); });
}
FRAG_REGISTER(relax);

void scale(frag::InOut<double> x, int by) {
  for (double& element : x) element *= by;
}
FRAG_REGISTER(scale);

void gather(frag::InSet<double> parts, frag::In<double> missing, frag::OutSet<double> firsts) {
  for (std::size_t k = 0; k < parts.size(); ++k) firsts[k] = parts[k][0] + (missing.present() ? 100 : 0);
}
FRAG_REGISTER(gather);

std::atomic<long> tickets;
void ticket(frag::Out<long> number) { number = tickets++; }
FRAG_REGISTER(ticket);

[[gnu::noinline]] long descend(long depth) {
  volatile char frame[1024] = {};
  return depth < 0 ? 0 : descend(depth + 1) + frame[depth % 1024];
}

void misbehave(const char* text, long k, frag::In<double> x, frag::Out<double> result) {
  const std::string_view how = text;
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  if (how == "fault") std::raise(SIGSEGV);
  if (how == "abort") std::abort();
  if (how == "status") {
    kill(getpid(), SIGUSR1);
    std::this_thread::sleep_for(1s);
  }
  if (how == "exit") std::exit(0);
  if (how == "overflow") k = descend(k);
  if (how == "throw") throw std::domain_error("no such thing");
  if (how == "greed") result.allocate(std::size_t{1} << 57);
  if (how == "large") result.allocate(1 << 20);
  if (how == "scribble") const_cast<double&>(x[1]) = -1;
  const auto elements = result.allocate(3);
  std::fill_n(elements.begin(), how == "partial" ? 2 : 3, static_cast<double>(how == "global" ? tickets++ : k));
}
FRAG_REGISTER(misbehave);

void announce(frag::In<double> /*x*/) { std::puts("the dependant has run"); }
FRAG_REGISTER_IMPURE(announce);

void process_of(frag::Out<long> process) { process = getpid(); }
FRAG_REGISTER(process_of);

/// MPICH's has a proxy between itself and the ranks.
pid_t launcher() {
  std::string skipped;
  std::string name;
  pid_t grandparent = 0;
  std::ifstream("/proc/" + std::to_string(getppid()) + "/stat") >> skipped >> name >> skipped >> grandparent;
  return name == "(hydra_pmi_proxy)" ? grandparent : getppid();
}

/// Once a draft is in the folder, it sends a signal to the launcher or to all ranks, as a terminal would.
void stall(const char* text, frag::InSet<long> processes, frag::Out<double> result) {
  const std::string_view how = text;
  const auto is_draft = [](const auto& entry) { return entry.path().extension() == ".tmp"; };
  while (std::ranges::none_of(std::filesystem::directory_iterator("."), is_draft)) {
    frag::progress();
    std::this_thread::sleep_for(1ms);
  }
  std::ofstream list("processes");
  for (const auto& process : processes) list << process.value() << std::endl;
  if (how == "throw") throw std::domain_error("no such thing");
  if (how == "kill") std::raise(SIGKILL);
  if (how == "kill_all") {
    for (const auto& process : processes) {
      if (process.value() != getpid()) kill(static_cast<pid_t>(process.value()), SIGKILL);
    }
    std::raise(SIGKILL);
  }
  if (how == "terminate") std::printf("half a line");
  const int signal = how == "status" ? SIGUSR1 : how == "interrupt" ? SIGINT : SIGTERM;
  kill(processes.size() > 1 ? launcher() : getpid(), signal);
  std::this_thread::sleep_for(how == "status" ? 1s : 600s);
  result.allocate(1)[0] = 0;
}
FRAG_REGISTER(stall);

void pause_on(long milliseconds, frag::In<double> x, frag::In<long> total, frag::Out<long> next) {
  for (long k = 0; k < milliseconds; ++k) {
    frag::progress();
    std::this_thread::sleep_for(1ms);
  }
  next = total.value() + (x.empty() ? 0 : 1);
}
FRAG_REGISTER(pause_on);

}  // namespace
