#include "runtime/launch/fragment_output.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <iostream>

namespace frag::rt {
namespace {

struct sigaction earlier_actions[NSIG];
std::atomic<const Settings*> running_settings;  // Taken by the first thread that crashes.
std::atomic<bool> interrupted;

void flush() {
  std::cout.flush();  // It has a buffer of its own after sync_with_stdio(false).
  std::fflush(stdout);
}

/// Flushing is not safe in a handler, but the process is lost anyway. The alarm ends it if the stream's lock or its
/// reader never answers. Then MPI's or a sanitizer's handler gets its turn, or the system's.
void flush_and_crash(int signal, siginfo_t* cause, void* /*context*/) {
  constexpr unsigned kSecondsToFlush = 10;
  alarm(kSecondsToFlush);
  flush();
  if (const Settings* const settings = running_settings.exchange(nullptr); settings != nullptr && settings->last_words)
    settings->last_words(signal);
  alarm(0);
  sigaction(signal, &earlier_actions[signal], nullptr);
  if (cause->si_code <= 0) std::raise(signal);  // It was sent. A fault comes again by itself.
}

}  // namespace

Outcome run_keeping_output(const Program& program, const Context& context, const Settings& settings,
                           Transport& transport) {
  static char line[1 << 16];  // The C library's own may be as small as 1 KiB.
  if (context.ranks > 1) std::setvbuf(stdout, line, _IOLBF, sizeof line);
  struct sigaction action {};
  action.sa_sigaction = flush_and_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    sigaction(signal, &action, &earlier_actions[signal]);

  // A run that is told to stop has a trace to save. It stops between fragments, or at once if it is told again.
  Settings watched = settings;
  if (settings.tracer != nullptr) {
    watched.interrupted = &interrupted;
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  }

  running_settings = &watched;
  Outcome outcome = run(program, context, watched, transport);
  running_settings = nullptr;
  flush();
  return outcome;
}

}  // namespace frag::rt
