#include "support/draft_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "support/size_limit.hpp"
#include "support/sweeper.hpp"

namespace frag {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;             // Linux's own limit.
constexpr std::size_t kLongestStem = 200;  // A name has 255 bytes at most, with the draft's suffix.

std::error_code system_cause() { return {errno, std::generic_category()}; }

/// The reasons for which `errno` has no words.
enum class Refusal : std::uint8_t { empty_path = 1, irregular_file, unseen_draft };

std::error_code refuse(Refusal reason) {
  static const struct : std::error_category {
    [[nodiscard]] const char* name() const noexcept override { return "draft"; }
    [[nodiscard]] std::string message(int value) const override {
      return std::array{"the path is empty", "it is not a regular file",
                        "this rank does not see its draft; all ranks must share the folder"}
          .at(value - 1);
    }
  } refusals;
  return {static_cast<int>(reason), refusals};
}

/// Whether all writers of the file share one page cache, which a single sync then empties.
bool is_on_local_disk(const std::string& path) {
  // The types of statfs(2): ext2 to ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, overlay, tmpfs, FAT, exFAT.
  constexpr std::array<std::uint32_t, 10> kLocal{0xEF53,     0x58465342, 0x9123683E, 0x2FC12FC1, 0xF2F52010,
                                                 0xCA451A4E, 0x794C7630, 0x01021994, 0x4D44,     0x2011BAB0};
  struct statfs system {};
  return statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(kLocal, static_cast<std::uint32_t>(system.f_type)) != 0;
}

std::error_code write_all(int descriptor, std::span<const std::byte> bytes) {
  const SizeLimitAsError limit;
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return system_cause();
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
  return {};
}

/// A network file system may report a failed write only when the file is closed.
std::error_code close_after(int descriptor, std::error_code error) {
  return close(descriptor) != 0 && !error ? system_cause() : error;
}

/// EINVAL is the answer of a file system that cannot sync this kind of file.
std::error_code sync_path(const char* path, int flags) {
  const int descriptor = open(path, flags | O_CLOEXEC);
  if (descriptor < 0) return system_cause();
  return close_after(descriptor, fsync(descriptor) != 0 && errno != EINVAL ? system_cause() : std::error_code());
}

/// A run's snapshots would otherwise fill the machine's memory with pages that nobody reads, and fresh pages are slow
/// to get in a virtual machine. The file must be on the disk.
void uncache_if_large(const std::string& path) {
  constexpr off_t kLarge = off_t{4} << 20;
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (file.is_open() && lseek(file.get(), 0, SEEK_END) >= kLarge) posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
}

/// These fail only where this user may not give the file away, or where files have no permissions to keep.
void copy_access(const struct stat& earlier, int descriptor, FileKind kind) {
  [[maybe_unused]] const bool has_group = fchown(descriptor, earlier.st_uid, earlier.st_gid) == 0 ||
                                          fchown(descriptor, static_cast<uid_t>(-1), earlier.st_gid) == 0;
  const mode_t runs = kind == FileKind::program ? (earlier.st_mode & 0444) >> 2 : 0;
  fchmod(descriptor, (earlier.st_mode & 0777) | runs | S_IWUSR);  // Its writers open it by name.
}

}  // namespace

std::string target_of(const std::string& path, std::error_code& error) {
  fs::path target = fs::absolute(path, error);
  std::error_code absent;
  // `weakly_canonical` does not follow a link to a file that is yet to be made.
  for (int links = 0; !error && links < kMostLinks && fs::is_symlink(target, absent); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  return error ? fs::path() : fs::weakly_canonical(target, error);
}

std::error_code check_target(const std::string& path) {
  if (path.empty()) return refuse(Refusal::empty_path);
  if (struct stat earlier{}; stat(path.c_str(), &earlier) == 0) {
    // Renaming would destroy a device or a pipe, and would ignore that a file is read-only.
    if (!S_ISREG(earlier.st_mode)) return refuse(Refusal::irregular_file);
    if (access(path.c_str(), W_OK) != 0) return system_cause();
  }
  std::error_code error;
  const fs::path target = target_of(path, error);
  return error || access((target.parent_path() / "").c_str(), W_OK | X_OK) == 0 ? error : system_cause();
}

std::error_code create_draft(const std::string& path, std::string& draft, FileKind kind) {
  std::error_code error;
  const fs::path target = target_of(path, error);
  if (error) return error;
  const fs::path folder = target.parent_path();
  const std::string name = folder / (target.filename().native().substr(0, kLongestStem) + swept_suffix(folder));
  struct stat earlier {};
  const bool replaces = stat(target.c_str(), &earlier) == 0;
  const mode_t mode = replaces ? 0600 : kind == FileKind::program ? 0777 : 0666;
  int descriptor = -1;
  error = remember_draft(name, [&] {
    descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return descriptor >= 0;
  });
  if (error) return error;
  if (replaces) copy_access(earlier, descriptor, kind);
  close(descriptor);
  draft = name;
  return {};
}

std::error_code DraftWriter::open(const std::string& draft) {
  // Without O_DSYNC, an NFS client widens a write to whole pages, and overwrites another client's bytes with zeros.
  // Nor could the process that publishes the draft sync what other machines hold in their caches.
  file_ = Descriptor(::open(draft.c_str(), O_WRONLY | O_CLOEXEC | (is_on_local_disk(draft) ? 0 : O_DSYNC)));
  if (file_.is_open()) return {};
  return errno == ENOENT ? refuse(Refusal::unseen_draft) : system_cause();
}

std::error_code DraftWriter::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  constexpr std::uint64_t kMostWaiting = std::uint64_t{8} << 20;
  first_ = std::min(first_, offset);
  end_ = std::max(end_, offset + bytes.size());
  waiting_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno != EINTR) return system_cause();
    offset += static_cast<std::uint64_t>(std::max<ssize_t>(written, 0));
    bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  if (waiting_ >= kMostWaiting) start_writeback();
  return {};
}

/// So the sync at the end has less to wait for. Pages with gaps are left alone, since others have yet to fill them.
void DraftWriter::start_writeback() {
  if (waiting_ == end_ - first_)
    sync_file_range(file_.get(), static_cast<off_t>(first_), static_cast<off_t>(waiting_), SYNC_FILE_RANGE_WRITE);
  first_ = UINT64_MAX;
  end_ = waiting_ = 0;
}

std::error_code DraftWriter::close() { return close_after(file_.release(), {}); }

std::error_code publish_draft(const std::string& draft, const std::string& path) {
  std::error_code error;
  const fs::path target = target_of(path, error);
  if (!error) error = sync_path(draft.c_str(), O_WRONLY);
  if (!error) uncache_if_large(draft);
  if (!error) fs::rename(draft, target, error);
  if (error) {
    discard_draft(draft);
    return error;
  }
  forget_draft(draft);
  error = sync_path(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY);
  return error == std::errc::permission_denied ? std::error_code() : error;  // A folder may be for writing only.
}

DraftStream::~DraftStream() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) discard_draft(draft_);
}

std::error_code DraftStream::open(const std::string& path, FileKind kind) {
  if (const std::error_code error = create_draft(path, draft_, kind)) return error;
  descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) return system_cause();
  // An ordinary stream would forget why a write failed, and would meet SIGXFSZ on whichever thread uses it.
  const cookie_io_functions_t functions{
      .write = [](void* cookie, const char* bytes, std::size_t size) -> ssize_t {
        auto& self = *static_cast<DraftStream*>(cookie);
        if (!self.error_) self.error_ = write_all(self.descriptor_, std::as_bytes(std::span(bytes, size)));
        return self.error_ ? 0 : static_cast<ssize_t>(size);
      },
      .seek =
          [](void* cookie, off64_t* offset, int origin) {
            *offset = lseek64(static_cast<DraftStream*>(cookie)->descriptor_, *offset, origin);
            return *offset < 0 ? -1 : 0;
          }};
  stream_ = fopencookie(this, "w", functions);
  return stream_ == nullptr ? system_cause() : std::error_code();
}

std::error_code DraftStream::finish(std::string& draft) {
  std::fclose(std::exchange(stream_, nullptr));
  error_ = close_after(std::exchange(descriptor_, -1), error_);
  if (!error_) draft = std::exchange(draft_, {});
  return error_;
}

}  // namespace frag
