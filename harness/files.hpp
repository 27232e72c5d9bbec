// Files and temporary folders for tests and benchmarks. Every failure throws.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace harness {

std::string read_file(const std::filesystem::path& path);

/// Makes the folders on the way, too.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new temporary folder, which the destructor removes. Its name has a blank and a letter outside ASCII, as users'
/// folders do.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path_ / name); }

  /// What lies directly in the folder, sorted.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

}  // namespace harness
