#include "runtime/program/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include <fmt/format.h>

#include "support/output_file.hpp"

namespace frag::rt {

void Console::print(std::string_view lines) {
  erase_progress();
  if (!speaks_ || has_lost_output_) return;
  has_lost_output_ = !wrote("to standard output", write_text(out_, lines));
  if (has_lost_output_) std::clearerr(out_);  // It has been reported.
}

bool Console::sync() {
  return !has_lost_output_ && std::fflush(out_) == 0 &&
         (fdatasync(fileno(out_)) == 0 || (errno != EIO && errno != ENOSPC && errno != EDQUOT));
}

void Console::complain(std::string_view lines) {
  erase_progress();
  if (speaks_) write_text(err_, lines);
}

void Console::say(std::string_view severity, std::string_view text) {
  complain(fmt::format("{}: {}: {}\n", program_, severity, text));
}

bool Console::wrote(std::string_view what, std::error_code error) {
  if (error) say("error", fmt::format("cannot write {}: {}", what, error.message()));
  return !error;
}

void Console::show_progress(std::string_view text) {
  if (const pid_t foreground = tcgetpgrp(fileno(err_)); foreground > 0 && foreground != getpgrp()) return;
  // Without wrapping, so that a narrow terminal cuts the line. A code fragment's own output starts at the left edge.
  write_text(err_, fmt::format("\033[?7l{}: {}\033[K\033[?7h\r", program_, text));
  shows_progress_ = true;
}

void Console::erase_progress() {
  if (std::exchange(shows_progress_, false)) write_text(err_, "\033[K");
}

}  // namespace frag::rt
