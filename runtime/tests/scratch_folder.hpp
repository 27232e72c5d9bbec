// A folder for one test's files.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace frag::rt {

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(root_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(root_); }

  [[nodiscard]] std::string path(const std::string& name) const { return root_ / name; }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text;
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ifstream file(root_ / name);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  [[nodiscard]] auto file_count() const { return std::distance(std::filesystem::directory_iterator(root_), {}); }

 private:
  std::filesystem::path root_ = std::filesystem::temp_directory_path() / ("runtime test " + std::to_string(getpid()));
};

}  // namespace frag::rt
