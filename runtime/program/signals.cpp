// There is no thread for this, since one would cost a lone worker the locks of MPI and the C library. Instead a handler
// notes what is wanted and starts a timer, whose signal comes to the first worker's thread until that is done.
#include "runtime/program/signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <iostream>
#include <memory>
#include <system_error>
#include <thread>

#include "runtime/inspect/status.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/program/deadline.hpp"
#include "runtime/program/signal_stack.hpp"
#include "runtime/schedule/activity.hpp"
#include "runtime/trace/records.hpp"
#include "support/drafts.hpp"
#include "support/size_limit.hpp"

namespace frag::rt {
namespace {

// In nanoseconds.
constexpr Int kTimerPeriod = 10 * kMillisecond;
constexpr Int kGraceOfFailure = 5000 * kMillisecond;
constexpr Int kEchoes = 1000 * kMillisecond;  // `timeout` and launchers send one signal in several ways.
constexpr unsigned kSecondsToEnd = 8;

// In hundredths of the time before the launcher's kill. The first rank to end brings that on at once, so after the
// grace rank 0 lets the others speak, and they let it write its trace.
constexpr Int kGraceOfInterruption = 40;
constexpr Int kPauseOfFirstRank = 10;
constexpr Int kPauseOfOtherRanks = 35;

Int nanoseconds_of(Int hundredths) { return kMillisecondsBeforeTheKill * kMillisecond * hundredths / 100; }

/// The signals that mean a crash. `strsignal` is not safe in a handler.
constexpr std::array<std::pair<int, std::string_view>, 6> kCrashes{{{SIGABRT, "Aborted"},
                                                                    {SIGBUS, "Bus error"},
                                                                    {SIGFPE, "Floating point exception"},
                                                                    {SIGILL, "Illegal instruction"},
                                                                    {SIGSEGV, "Segmentation fault"},
                                                                    {SIGXFSZ, "File size limit exceeded"}}};

void write_error(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

/// Returns whether all that code fragments have written to standard output has left.
bool flush() {
  const SizeLimitAsError limit;
  std::cout.flush();  // It has a buffer of its own after sync_with_stdio(false).
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 && !(std::cout.bad() && errno != 0);
}

void end_by(int signal) {
  remove_drafts();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

class ProcessWatcher final : public Watcher {
 public:
  void start(const Settings& settings) {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGUSR1;
    event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));  // glibc has `gettid` only since 2.30.
    if (timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a timer");
    process_ = getpid();
    settings_ = &settings;
  }
  void stop() { settings_ = nullptr; }
  /// Not so in a child that a code fragment has forked.
  [[nodiscard]] bool is_running() const { return settings_ != nullptr && process_ == getpid(); }

  void watch(RankStatus* rank) override { rank_ = rank; }
  void show_status(std::string_view lines) override { write_error(lines); }
  void has_failed(std::string_view error) override {
    grant_time(error.empty() ? kEchoes : 0);  // The rank that has the message goes first.
    if (failed_at_ != 0) return;
    error_ = error;
    failed_at_ = now_in_nanoseconds();
    start_timer(kTimerPeriod);
  }
  void grant_time(Int nanoseconds) override { deadline_ = now_in_nanoseconds() + kGraceOfFailure + nanoseconds; }

  void ask_status() {
    wants_status_ = true;
    start_timer(1);
  }

  /// In a run with checkpoints, only a second SIGTERM interrupts.
  void ask_to_stop(int signal) {
    const Settings* const settings = settings_;
    if (signal == SIGUSR2 || (signal == SIGTERM && settings != nullptr && settings->options.checkpoints != nullptr)) {
      is_asked_to_save = true;
      if (signal == SIGTERM && terminated_at_ == 0) terminated_at_ = now_in_nanoseconds();
      if (signal == SIGUSR2 || now_in_nanoseconds() <= terminated_at_ + kEchoes) return;
    }
    interrupt(signal);
  }

  void interrupt(int signal) {
    if (int none = 0; !interruption_.compare_exchange_strong(none, signal)) {
      if (interrupted_at_ != 0 && now_in_nanoseconds() > interrupted_at_ + kEchoes) end_if_interrupted();
      return;
    }
    interrupted_at_ = now_in_nanoseconds();
    interrupted = true;
    start_timer(kTimerPeriod);
  }

  void end_if_interrupted() const {
    if (interruption_ != 0) end_by(interruption_);
  }

  void on_timer() {
    RankStatus* const rank = rank_;
    if (rank != nullptr && wants_status_.exchange(false)) rank->ask();
    const bool owes_status = rank != nullptr && !rank->give();
    const Int time = now_in_nanoseconds();
    if (interrupted_at_ != 0) {
      if (rank != nullptr && time > interrupted_at_ + nanoseconds_of(kGraceOfInterruption)) abandon(*rank);
      if (time > interrupted_at_ + Int{kSecondsToEnd} * 1000 * kMillisecond) end_if_interrupted();
    }
    if (rank != nullptr && failed_at_ != 0 && time >= deadline_) abandon(*rank);
    if (rank != nullptr && failed_at_ != 0 && time >= failed_at_ + 2 * kGraceOfFailure && !rank->ending.is_stopping() &&
        !std::exchange(has_told_of_failure_, true)) {
      write_error(error_);
      write_error("note: the run goes on until the output before this failure is complete\n");
    }
    if (owes_status || interrupted_at_ != 0 || (rank != nullptr && failed_at_ != 0)) start_timer(kTimerPeriod);
  }

  /// Flushing and the trace are not safe in a handler, but the process is lost anyway. The alarm ends it if a lock or
  /// a reader never answers.
  void say_last_words(std::string_view cause, std::string_view message, Int pause_before_trace = 0) {
    while (is_ending_.exchange(true)) pause();  // One fault often hits every worker. The first will end the process.
    alarm(kSecondsToEnd);
    if (RankStatus* const rank = rank_; rank != nullptr && is_running()) rank->write_due_lines();
    write_error(message);
    flush();
    remove_drafts();
    std::this_thread::sleep_for(std::chrono::nanoseconds(pause_before_trace));
    if (const Settings* const settings = settings_; settings != nullptr && settings->hooks.last_words)
      settings->hooks.last_words(cause);
  }

 private:
  void start_timer(Int nanoseconds) {
    const itimerspec once{.it_value = {nanoseconds / (1000 * kMillisecond), nanoseconds % (1000 * kMillisecond)}};
    timer_settime(timer_, 0, &once, nullptr);
  }

  [[noreturn]] void abandon(RankStatus& rank) {
    const int signal = interruption_;
    const std::string_view cause = failed_at_ != 0 ? error_ : kInterruption;
    Text text;
    if (cause != kInterruption || (rank.number == 0 && !rank.ending.has_failed_elsewhere())) add(text, "{}", cause);
    rank.add_running_notes(text);
    const Int pause = signal == 0 || rank.ranks == 1 ? 0 : rank.number == 0 ? kPauseOfFirstRank : kPauseOfOtherRanks;
    say_last_words(cause, {text.data(), text.size()}, nanoseconds_of(pause));
    if (signal != 0) end_by(signal);
    std::_Exit(1);
  }

  pid_t process_ = 0;
  timer_t timer_{};
  std::atomic<const Settings*> settings_{nullptr};
  std::atomic<RankStatus*> rank_{nullptr};
  std::atomic<bool> wants_status_{false};
  std::atomic<bool> is_ending_{false};
  std::atomic<Int> deadline_{0};      ///< For a run that has failed.
  bool has_told_of_failure_ = false;  ///< For the timer's handler alone.
  std::atomic<int> interruption_{0};
  std::atomic<Int> interrupted_at_{0};
  std::atomic<Int> terminated_at_{0};
  std::atomic<Int> failed_at_{0};
  std::string_view error_;  ///< Set before `failed_at_`.
};

ProcessWatcher watcher;
struct sigaction earlier_actions[NSIG];

/// Of this thread's fragment, if it is in one. `deed` lacks its subject.
Text blame_of_running(std::string_view deed) {
  Text text;
  Text cause;
  add(cause, "it {}", deed);
  if (!blame_running(text, {cause.data(), cause.size()}))
    add(text, "error: outside any fragment, the process {}\n", deed);
  return text;
}

/// After it, MPI's or a sanitizer's handler gets its turn, or the system's.
void on_crash(int signal, siginfo_t* cause, void* context) {
  if (const StackGuard* const guard = activity.guard;
      guard != nullptr && signal == SIGSEGV && guard->holds(cause->si_addr)) {
    watcher.say_last_words(guard->message, guard->message);
    std::_Exit(1);
  }
  Text what;
  add(what, "has crashed: {}", std::ranges::find(kCrashes, signal, &std::pair<int, std::string_view>::first)->second);
  if (const std::size_t stack = overflowed_stack_bytes(context);
      signal == SIGSEGV && stack > 0 && activity.guard == nullptr)
    add(what, ", by overflowing its stack of {} MiB; raise that with `ulimit -s`", (stack + (1 << 19)) >> 20);
  const Text text = blame_of_running({what.data(), what.size()});
  const std::string_view message(text.data(), text.size());
  watcher.say_last_words(message, message);
  sigaction(signal, &earlier_actions[signal], nullptr);
  if (cause->si_code <= 0) std::raise(signal);  // It was sent. A fault comes again by itself.
}

void on_request(int signal, siginfo_t* cause, void* /*context*/) {
  const int earlier_errno = errno;
  if (signal != SIGUSR1) {
    watcher.ask_to_stop(signal);
  } else if (cause->si_code == SI_TIMER) {
    watcher.on_timer();
  } else {
    watcher.ask_status();
  }
  errno = earlier_errno;
}

/// A signal that the process was started to ignore stays so, as under `nohup`.
void handle(std::initializer_list<int> signals, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (const int signal : signals) {
    sigaction(signal, &action, &earlier_actions[signal]);
    if (earlier_actions[signal].sa_handler == SIG_IGN && signal != SIGUSR1) std::signal(signal, SIG_IGN);
  }
}

/// It ends the process itself, since libraries' finalisers would run while other workers still use them.
void on_exit_during_run(int status, void* /*argument*/) {
  if (!watcher.is_running()) return;
  const Text text = blame_of_running(fmt::format("has called `exit({})`", status));
  const std::string_view message(text.data(), text.size());
  watcher.say_last_words(message, message);
  std::fflush(nullptr);
  std::_Exit(status != 0 ? status : 1);
}

/// This early, so that `exit` in a code fragment still destroys the user's globals first.
__attribute__((constructor(103))) void watch_exit() { on_exit(on_exit_during_run, nullptr); }

}  // namespace

void ignore_status_requests() { std::signal(SIGUSR1, SIG_IGN); }

void note_requests_to_save() { handle({SIGUSR2}, on_request); }

void end_if_interrupted() { watcher.end_if_interrupted(); }

Outcome run_with_signals(const Program& program, const Context& context, const Settings& settings,
                         Transport& transport) {
  static char line[1 << 16];  // The C library's own may be as small as 1 KiB.
  if (context.ranks > 1) std::setvbuf(stdout, line, _IOLBF, sizeof line);
  Settings watched = settings;
  watched.hooks.watcher = &watcher;
  watched.hooks.start_worker = [&] {
    use_signal_stack();
    if (settings.hooks.start_worker) settings.hooks.start_worker();
  };
  watcher.start(watched);
  for (const auto& [signal, words] : kCrashes) handle({signal}, on_crash);
  handle({SIGHUP, SIGINT, SIGTERM, SIGUSR1}, on_request);
  const std::unique_ptr<ProcessWatcher, void (*)(ProcessWatcher*)> stopper(&watcher, [](auto* done) { done->stop(); });
  Outcome outcome = run(program, context, watched, transport);
  errno = 0;
  // Behind a launcher, the output is a pipe, and all ranks must have one outcome.
  if (!flush() && outcome.error.empty() && context.ranks == 1) {
    outcome.error = fmt::format("error: cannot write what code fragments have printed to standard output{}{}\n",
                                errno != 0 ? ": " : "", errno != 0 ? std::strerror(errno) : "");
  }
  if (!outcome.error.empty() || outcome.stop)
    remove_drafts();  // A launcher that is stopping its ranks lets none finalise MPI.
  return outcome;
}

}  // namespace frag::rt
