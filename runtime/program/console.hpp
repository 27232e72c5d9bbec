#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <system_error>

namespace frag::rt {

/// A run's standard output and error. Only the rank that `speaks` writes.
///
/// Threads: during the run, only the worker that prints uses it.
class Console {
 public:
  Console(std::string program, std::FILE* out, std::FILE* err, bool speaks)
      : program_(std::move(program)), out_(out), err_(err), speaks_(speaks) {}

  /// After a write has failed the run goes on, since it may have other results, but prints nothing more.
  void print(std::string_view lines);
  [[nodiscard]] bool has_lost_output() const { return has_lost_output_; }
  /// If the output is a file, waits until it is on the disk. False if any has been lost.
  bool sync();

  void complain(std::string_view lines);
  /// "program: warning: text".
  void say(std::string_view severity, std::string_view text);
  /// Says so if there is an error, and returns whether there is none.
  bool wrote(std::string_view what, std::error_code error);

  /// The line stays until something else is written.
  void show_progress(std::string_view text);
  void erase_progress();

 private:
  std::string program_;
  std::FILE* out_;
  std::FILE* err_;
  bool speaks_;
  bool has_lost_output_ = false;
  bool shows_progress_ = false;
};

}  // namespace frag::rt
