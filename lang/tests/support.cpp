#include "lang/tests/support.hpp"

#include <algorithm>

namespace frag::lang::test {

namespace fs = std::filesystem;

fs::path source_root() { return SOURCE_ROOT; }

std::vector<fs::path> test_files() {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(source_root() / "lang/tests/files")) {
    if (entry.path().extension() == ".fa") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result += text;
  return result;
}

}  // namespace frag::lang::test
