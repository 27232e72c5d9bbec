// An entry is a folder, named by a hash of what is known before a build. It holds a lock, the program, a record of the
// files that the build read, and the steps of step_cache.hpp. The record is removed first and written last, so an
// interrupted build leaves no program.
#include "compiler/driver/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include "compiler/driver/file_record.hpp"
#include "compiler/driver/files.hpp"
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/make_rules.hpp"
#include "compiler/driver/toolchain.hpp"

namespace frag::driver {
namespace {

constexpr std::uintmax_t kMostBytes = std::uintmax_t{256} << 20;

std::string variable(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

fs::path cache_folder() {
  if (const fs::path folder = variable("XDG_CACHE_HOME"); folder.is_absolute()) return folder / "mdl-frag";
  if (variable("HOME").empty()) throw std::runtime_error("--run needs a folder for its cache: set XDG_CACHE_HOME");
  return fs::absolute(variable("HOME")) / ".cache/mdl-frag";
}

/// What `-march=native` goes by. Nodes of several kinds may share a home folder.
std::string processor() {
  std::ifstream file("/proc/cpuinfo");
  std::string facts;
  for (std::string line; std::getline(file, line) && !line.empty();) {
    for (const char* name : {"vendor_id", "cpu family", "model", "flags", "Features", "CPU "}) {
      if (line.starts_with(name)) facts += line;
    }
  }
  return facts;
}

std::string key_of(const Options& options) {
  std::vector<std::string> facts = options.build_words;
  std::erase(facts, "--verbose");
  facts.insert(facts.end(), options.sources_beside.begin(), options.sources_beside.end());
  facts.insert(facts.end(), {fs::current_path(), processor()});
  for (const fs::path& tool : tool_files(options)) facts.push_back(tool);
  for (const char* name : {"CXX", "CC", "FC", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
    facts.push_back(variable(name));
  std::string joined;
  for (const std::string& fact : facts) joined += fact + '\0';
  return hash(joined);
}

/// Shared by those who start an entry's program; exclusive to build or remove it. `exec` releases it.
class EntryLock {
 public:
  explicit EntryLock(const fs::path& entry) : path_(entry / "lock") {}
  EntryLock(const EntryLock&) = delete;
  EntryLock& operator=(const EntryLock&) = delete;
  ~EntryLock() { release(); }

  /// `mode` is flock's. Makes the entry if need be, and marks it as used. False if LOCK_NB finds it taken.
  bool take(int mode) {
    for (;;) {
      release();
      std::error_code error;
      fs::create_directories(path_.parent_path(), error);
      if (error) throw std::system_error(error, fmt::format("cannot make `{}`", path_.parent_path().string()));
      file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
      if (file_ < 0 && errno == ENOENT) continue;
      if (file_ < 0) fail("write", path_);
      if (flock(file_, mode) != 0) {
        if (errno == EWOULDBLOCK) return false;
        fail("lock", path_);
      }
      struct stat facts {};
      // It has no name if the entry was removed while this process waited.
      if (fstat(file_, &facts) == 0 && facts.st_nlink == 0) continue;
      futimens(file_, nullptr);
      return true;
    }
  }

  /// Removes all else in the entry.
  void clear_entry() const {
    for (const auto& item : fs::directory_iterator(path_.parent_path())) {
      if (item.path() != path_) fs::remove_all(item);
    }
  }

 private:
  void release() {
    if (file_ >= 0) close(std::exchange(file_, -1));
  }

  fs::path path_;
  int file_ = -1;
};

/// Removes the entries that have been unused for longest. Others may be doing the same, so files come and go.
void trim(const fs::path& cache) {
  std::error_code gone;
  std::set<std::pair<fs::file_time_type, fs::path>, std::greater<>> newest_first;
  for (const auto& entry : fs::directory_iterator(cache)) {
    const std::string name = entry.path().filename();
    if (name.size() != kHashDigits || name.find_first_not_of("0123456789abcdef") != std::string::npos) continue;
    newest_first.emplace(fs::last_write_time(entry.path() / "lock", gone), entry);
  }
  constexpr std::uintmax_t kLeastBytes = 64 << 10;  // So that the entries of failed builds count too.
  std::uintmax_t bytes = 0;
  for (const auto& [used, entry] : newest_first) {
    bytes += kLeastBytes;
    for (const char* const folder : {"bin", "steps"}) {
      for (const auto& file : fs::directory_iterator(entry / folder, gone)) {
        if (const std::uintmax_t size = file.file_size(gone); !gone) bytes += size;
      }
    }
    if (EntryLock lock(entry); bytes > kMostBytes && lock.take(LOCK_EX | LOCK_NB)) {
      lock.clear_entry();
      fs::remove(entry / "lock", gone);  // From here on, another process may make the entry anew.
      fs::remove(entry, gone);
    }
  }
}

}  // namespace

void build_and_execute(Options options, const std::function<bool(const Options&)>& build) {
  const fs::path entry = cache_folder() / key_of(options);
  const fs::path record = entry / "record";
  options.output = entry / "bin" / fs::path(options.program).stem();  // Its messages begin with this name.
  options.depfile = entry / "rule";
  Command program = options.run_arguments;
  program.insert(program.begin(), options.output);

  EntryLock lock(entry);
  for (const int mode : {LOCK_SH, LOCK_EX}) {  // Whoever had the lock in between may have built it.
    lock.take(mode);
    if (is_up_to_date(record) && fs::exists(options.output)) replace_process(program);
  }

  fs::remove(record);
  fs::remove_all(entry / "bin");
  fs::create_directory(entry / "bin");
  fs::create_directory(options.step_folder = entry / "steps");
  const FileClock::time_point start = options.start = begin_reading();
  if (!build(options)) return;
  if (const std::string text = record_of(options, prerequisites_in(read_file(options.depfile)), start); !text.empty())
    publish(text, record);
  trim(entry.parent_path());
  replace_process(program);
}

}  // namespace frag::driver
