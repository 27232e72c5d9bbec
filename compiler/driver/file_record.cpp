#include "compiler/driver/file_record.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include "compiler/driver/toolchain.hpp"

namespace frag::driver {
namespace {

/// Some file systems count time in seconds, so the status of a younger file may stay the same through a change.
constexpr std::chrono::seconds kSettlingTime{2};
/// The kernel stamps files from a clock that lags by up to one tick of its timer.
constexpr std::chrono::milliseconds kLongestTick{20};

/// While its status is the same, a file need not be read again.
struct FileState {
  explicit FileState(const fs::path& path) {
    struct stat facts {};
    if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return;
    changed = FileClock::time_point(std::chrono::seconds(facts.st_ctim.tv_sec) +
                                    std::chrono::nanoseconds(facts.st_ctim.tv_nsec));
    status = fmt::format("{}:{}:{}", facts.st_ino, facts.st_size, changed.time_since_epoch().count());
  }

  [[nodiscard]] bool exists() const { return status != "absent"; }

  std::string status = "absent";
  FileClock::time_point changed;
};

std::string contents_hash(const fs::path& path, const FileState& state) {
  return state.exists() ? hash(read_file(path)) : state.status;
}

/// The files that were read, and the places where a new file would be found before one of them.
std::set<fs::path> files_that_matter(const Options& options, const std::vector<std::string>& read) {
  std::set<fs::path> folders = {fs::path(options.program).parent_path()};
  for (const fs::path source : options.sources) folders.insert(source.parent_path());
  folders.insert(options.include_folders.begin(), options.include_folders.end());

  const std::vector<fs::path> tools = tool_files(options);
  std::set<fs::path> files(tools.begin(), tools.end());
  for (const fs::path file : read) {
    files.insert(file);
    // The `#include` may have named it by any tail of its path.
    const fs::path parts = file.relative_path();
    fs::path tail;
    for (auto part = parts.end(); part != parts.begin();) {
      --part;
      tail = tail.empty() ? *part : *part / tail;
      for (const fs::path& folder : folders) files.insert(folder / tail);
    }
  }
  for (const fs::path folder : options.library_folders) {
    for (const std::string& name : options.libraries) {
      for (const char* extension : {"so", "a"}) files.insert(folder / fmt::format("lib{}.{}", name, extension));
    }
  }
  return files;
}

}  // namespace

std::string hash(std::string_view bytes) {
  return fmt::format("{:0{}x}", std::hash<std::string_view>()(bytes), kHashDigits);
}

FileClock::time_point begin_reading() {
  const FileClock::time_point start = FileClock::now();
  std::this_thread::sleep_for(kLongestTick);
  return start;
}

// A line for each file.
std::string record_of(const Options& options, const std::vector<std::string>& read, FileClock::time_point start) {
  if (!std::ranges::all_of(read, [](const std::string& path) { return FileState(path).exists(); })) return "";
  std::ostringstream record;
  for (const fs::path& path : files_that_matter(options, read)) {
    const std::string contents = contents_hash(path, FileState(path));
    const FileState state(path);
    if (state.changed > start) return "";
    record << contents << ' ' << (state.changed < start - kSettlingTime ? state.status : "young") << ' ' << path
           << '\n';
  }
  return record.str();
}

bool is_up_to_date(const fs::path& record_file) {
  std::ifstream record(record_file);
  std::string contents;
  std::string status;
  for (fs::path path; record >> contents >> status >> path;) {
    const FileState state(path);
    if (state.status != status && contents_hash(path, state) != contents) return false;
  }
  return record.eof();
}

}  // namespace frag::driver
