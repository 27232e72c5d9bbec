// What the hand-written MPI programs share: their arguments and their report.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace twin {

/// The `name=value` words of a command line. Each getter throws std::invalid_argument for a value that does not fit.
class Arguments {
 public:
  Arguments(int argc, char** argv);

  std::int64_t integer(const std::string& name, std::int64_t fallback);
  double real(const std::string& name, double fallback);
  /// The first choice is the default.
  std::string choice(const std::string& name, const std::vector<std::string>& choices);

  /// Throws if a word is left that no getter asked for.
  void finish() const;

 private:
  std::map<std::string, std::string> unread_;
};

struct World {
  int rank = 0;
  int ranks = 1;
};

/// Runs `solve` on every rank, between the start and end of MPI, and returns the exit status. Rank 0 prints the lines
/// that it returns, then `seconds` for the time it took and `peak_resident_bytes` for all ranks together. `solve` must
/// throw on all ranks or on none.
int run(int argc, char** argv, const std::function<std::string(Arguments&, World)>& solve);

}  // namespace twin
