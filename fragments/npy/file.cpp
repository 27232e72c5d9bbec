#include "fragments/npy/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <frag/detail/value.hpp>

namespace frag::npy {
namespace {

/// Messages move between pieces, so that a slow disk does not hold up other ranks.
constexpr std::size_t kPieceBytes = std::size_t{16} << 20;

/// An NFS client trusts what it has seen of a folder for up to a minute, unless the folder is opened. Another rank may
/// have saved the file since.
int open_afresh(const char* path) {
  const Descriptor folder(::open((std::filesystem::path(path).parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  return ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);  // Without O_NONBLOCK, a pipe would wait for a writer.
}

std::string system_reason() { return std::generic_category().message(errno); }

}  // namespace

void fail_reading(const char* path, const std::string& reason) {
  rt::fail("cannot read `%s`: %s", path, reason.c_str());
}

InputFile::InputFile(const char* path) : path_(path), descriptor_(open_afresh(path)) {
  struct stat status {};
  if (descriptor_.get() < 0 || ::fstat(descriptor_.get(), &status) != 0) fail(system_reason());
  if (!S_ISREG(status.st_mode)) fail("it is not a regular file");
  size_ = static_cast<std::uint64_t>(status.st_size);
}

void InputFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t moved =
        ::pread(descriptor_.get(), bytes.data(), std::min(bytes.size(), kPieceBytes), static_cast<off_t>(offset));
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) fail(moved < 0 ? system_reason() : "the file is truncated");
    offset += static_cast<std::uint64_t>(moved);
    bytes = bytes.subspan(static_cast<std::size_t>(moved));
    if (!bytes.empty()) rt::progress();
  }
}

}  // namespace frag::npy
