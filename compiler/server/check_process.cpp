#include "compiler/server/check_process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <exception>
#include <system_error>
#include <utility>

namespace frag::server {
namespace {

/// No exception may lead back into the copy of the server's loop.
[[noreturn]] void check_and_exit(const Workspace& workspace, const std::string& key,
                                 const driver::Definitions& standard, int output) noexcept {
  try {
    check(workspace, key, standard, [&](const Report& report) { send_message(output, report); });
  } catch (const std::exception& error) {
    send_message(output, report_of_failure(key, error.what()));
  }
  ::_exit(0);
}

}  // namespace

CheckProcess::CheckProcess(const Workspace& workspace, std::string key, const driver::Definitions& standard)
    : key_(std::move(key)) {
  int ends[2];
  if (::pipe(ends) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  pipe_ = Descriptor(ends[0]);
  const Descriptor output(ends[1]);
  const pid_t server = ::getpid();
  id_ = ::fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (id_ > 0) return;

  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != server) ::_exit(0);
  check_and_exit(workspace, key_, standard, output.get());
}

CheckProcess::~CheckProcess() {
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

std::optional<Report> CheckProcess::receive() {
  if (!reader_.read_from(pipe_.get()))
    return report_of_failure(key_, "the compiler has crashed or was killed; see what `mdl-fragc --check` does");
  std::optional<Report> latest;
  while (const std::optional<Json> message = reader_.next()) latest = message->get<Report>();
  return latest;
}

}  // namespace frag::server
