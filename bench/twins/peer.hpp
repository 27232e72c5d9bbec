// What the programs that ours are timed against share: their arguments and their report.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace twin {

/// That every benchmark uses.
inline constexpr int kCores = 2;

/// The `name=value` words of a command line. Each getter throws std::invalid_argument for a value that does not fit.
class Arguments {
 public:
  Arguments(int argc, char** argv);

  std::int64_t integer(const std::string& name, std::int64_t fallback);
  double real(const std::string& name, double fallback);
  std::string text(const std::string& name);  ///< Empty by default.
  /// The first choice is the default.
  std::string choice(const std::string& name, const std::vector<std::string>& choices);

  /// Throws if a word is left that no getter asked for.
  void finish() const;

 private:
  std::map<std::string, std::string> unread_;
};

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Answer {
  std::string lines;
  double seconds;
};

/// Prints the lines, then `seconds` and `peak_resident_bytes`.
void print_answer(const Answer& answer, std::int64_t bytes);

/// 2 for wrong usage, otherwise 1.
int status_of(const std::exception& error);

/// The `main` of a peer that is one process.
int run_alone(int argc, char** argv, const std::function<Answer(Arguments&)>& solve);

}  // namespace twin
