// Runs a built program as a user would. The examples' tests and the benchmarks share it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace harness {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

/// Splits at blanks.
Words words(const std::string& text);

struct Run {
  /// The number on the output's line `name = number`. Throws, with the program's messages, if there is none.
  [[nodiscard]] double printed(const std::string& name) const;

  int status = 0;  ///< 128 plus the signal, if one ended it.
  std::string output;
  std::string errors;
  double seconds = 0;  ///< Of the whole process.
};

/// The first word is the program's path. No shell is involved.
Run run(const Words& command);

/// What `--stats FILE` wrote.
struct Statistics {
  double seconds = 0;
  std::map<std::string, double> totals;  ///< Each figure of a rank, summed over all ranks.
};

Statistics read_statistics(const std::filesystem::path& path);

std::string read_file(const std::filesystem::path& path);

/// A new temporary folder, which the destructor removes. Its name has a blank, as users' folders do.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace harness
