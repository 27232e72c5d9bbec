#include "runtime/launch/fragment_output.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iostream>

namespace frag::rt {
namespace {

struct sigaction earlier_actions[NSIG];
std::atomic<const Settings*> running_settings;
std::atomic<bool> has_crashed;
std::atomic<int> interruption;
std::atomic<std::time_t> interrupted_at;
std::atomic<bool> interrupted;

void flush() {
  std::cout.flush();  // It has a buffer of its own after sync_with_stdio(false).
  std::fflush(stdout);
}

/// Flushing is not safe in a handler, but the process is lost anyway. The alarm ends it if the stream's lock or its
/// reader never answers. Then MPI's or a sanitizer's handler gets its turn, or the system's.
void flush_and_crash(int signal, siginfo_t* cause, void* /*context*/) {
  constexpr unsigned kSecondsToFlush = 10;
  while (has_crashed.exchange(true)) pause();  // One fault often hits every worker. The first will end the process.
  alarm(kSecondsToFlush);
  flush();
  if (const Settings* const settings = running_settings; settings != nullptr && settings->last_words)
    settings->last_words(signal);
  alarm(0);
  sigaction(signal, &earlier_actions[signal], nullptr);
  if (cause->si_code <= 0) std::raise(signal);  // It was sent. A fault comes again by itself.
}

/// oneTBB's own finaliser crashes if it runs on one of its threads.
void end_before_libraries(int status, void* /*argument*/) {
  if (running_settings == nullptr || gettid() == getpid()) return;
  flush();
  std::fflush(nullptr);
  std::_Exit(status);
}

/// This early, so that `exit` in a code fragment still destroys the user's globals first.
__attribute__((constructor(103))) void watch_exit() { on_exit(end_before_libraries, nullptr); }

/// A run that is told to stop has a trace to save, so it stops between fragments. If it is told again it ends at once,
/// but not within a second: `timeout` and launchers send one signal in several ways.
void interrupt(int signal) {
  const std::time_t time = std::time(nullptr);
  if (interrupted.exchange(true)) {
    if (interrupted_at != 0 && time > interrupted_at + 1) end_if_interrupted();
    return;
  }
  interruption = signal;
  interrupted_at = time;
}

}  // namespace

void end_if_interrupted() {
  if (interruption == 0) return;
  std::signal(interruption, SIG_DFL);
  std::raise(interruption);
}

Outcome run_keeping_output(const Program& program, const Context& context, const Settings& settings,
                           Transport& transport) {
  static char line[1 << 16];  // The C library's own may be as small as 1 KiB.
  if (context.ranks > 1) std::setvbuf(stdout, line, _IOLBF, sizeof line);
  struct sigaction action {};
  action.sa_sigaction = flush_and_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    sigaction(signal, &action, &earlier_actions[signal]);

  Settings watched = settings;
  if (settings.tracer != nullptr) {
    watched.interrupted = &interrupted;
    for (const int signal : {SIGINT, SIGTERM}) {
      if (std::signal(signal, interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
  }

  running_settings = &watched;
  Outcome outcome = run(program, context, watched, transport);
  running_settings = nullptr;
  flush();
  return outcome;
}

}  // namespace frag::rt
