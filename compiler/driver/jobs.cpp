#include "compiler/driver/jobs.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/cpu_mask.hpp"

namespace frag::driver {

Jobs::~Jobs() {
  for (const Job& job : running_) kill(-job.pid, SIGTERM);
  for (const Job& job : running_) waitpid(job.pid, nullptr, 0);
}

fs::path Jobs::start(std::string purpose, Command command, std::optional<Products> products) {
  return add(std::move(purpose), std::move(command), std::move(products)).output;
}

const Attempt& Jobs::attempt(Command command, std::optional<Products> products) {
  return add("", std::move(command), std::move(products));
}

const Attempt& Jobs::add(std::string purpose, Command command, std::optional<Products> products) {
  const std::size_t number = results_.size();
  Attempt& result = results_.emplace_back(Attempt{.output = folder_ / fmt::format("{}.out", number)});
  if (products && products->rule.empty()) products->rule = result.output;
  if (const std::optional<std::string> messages = products ? cache_.restore(command, *products) : std::nullopt)
    return result = {true, result.output, *messages};
  waiting_.push_back(
      {std::move(purpose), std::move(command), &result, folder_ / fmt::format("{}.err", number), std::move(products)});
  launch_waiting();
  return result;
}

void Jobs::finish() {
  while (!running_.empty()) {
    reap_one();
    launch_waiting();
  }
  if (!first_failure_.empty()) throw std::runtime_error(first_failure_);
}

void Jobs::launch_waiting() {
  while (!waiting_.empty() && running_.size() < allowed_cpus().size()) {
    Job& job = waiting_.front();
    if (verbose_) fmt::print(stderr, "{}\n", shell_text(job.command));
    job.pid = start_process(
        job.command,
        {.output = open_for_child(job.result->output), .errors = open_for_child(job.messages), .signals = &signals_});
    running_.push_back(std::move(job));
    waiting_.pop_front();
  }
}

void Jobs::reap_one() {
  int status = 0;
  const pid_t pid = waitpid(-1, &status, WNOHANG);
  if (pid == 0) {
    const int signal = signals_.await(HUGE_VAL);
    if (signal == 0 || signal == SIGCHLD) return;
    std::raise(signal);  // Pending again, until the destructors have cleaned up.
    throw std::runtime_error("interrupted");
  }
  if (pid < 0) throw std::system_error(errno, std::generic_category(), "cannot wait for a command");
  const auto ended = std::ranges::find(running_, pid, &Job::pid);
  if (ended == running_.end()) return;
  const Job job = std::move(*ended);
  running_.erase(ended);

  Attempt& result = *job.result;
  result.succeeded = status == 0;
  result.messages = read_file(job.messages);
  if (WIFSIGNALED(status)) result.messages += fmt::format("{}: {}\n", job.command[0], strsignal(WTERMSIG(status)));
  if (result.succeeded && job.products) cache_.keep(job.command, *job.products, result.messages);
  if (job.purpose.empty()) return;
  fmt::print(stderr, "{}", result.messages);
  if (!result.succeeded && first_failure_.empty()) first_failure_ = "cannot " + job.purpose;
}

}  // namespace frag::driver
