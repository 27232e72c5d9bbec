// A file that is read or written in place, for which every failure is an exception that names it.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "support/size_limit.hpp"

namespace frag {

class PlainFile {
 public:
  /// To `update` is to write into a file that exists, with one system call for each write.
  enum class Mode : std::uint8_t { read, write, update };

  PlainFile(std::filesystem::path path, Mode mode)
      : path_(std::move(path)),
        mode_(mode),
        stream_(std::fopen(path_.c_str(), mode == Mode::read    ? "re"
                                          : mode == Mode::write ? "we"
                                                                : "r+e")) {
    check(stream_ != nullptr);
    if (mode == Mode::update) std::setvbuf(stream_.get(), nullptr, _IONBF, 0);
  }

  void seek(std::uint64_t offset) { check(fseeko(stream_.get(), static_cast<off_t>(offset), SEEK_SET) == 0); }
  void read(void* bytes, std::size_t count) {
    if (std::fread(bytes, 1, count, stream_.get()) == count) return;
    check(std::ferror(stream_.get()) == 0);
    throw std::runtime_error("`" + path_.string() + "` ends too early");
  }
  void write(const void* bytes, std::size_t count) { check(std::fwrite(bytes, 1, count, stream_.get()) == count); }
  /// Returns once all is on the disk. It also serves for a folder that was opened for reading, which some file
  /// systems cannot sync.
  void sync() { check(std::fflush(stream_.get()) == 0 && (fsync(fileno(stream_.get())) == 0 || errno == EINVAL)); }

 private:
  struct Closer {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  void check(bool has_worked) const {
    if (has_worked) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(),
                            (mode_ == Mode::read ? "cannot read `" : "cannot write `") + path_.string() + "`");
  }

  SizeLimitAsError limit_;
  std::filesystem::path path_;
  Mode mode_;
  std::unique_ptr<std::FILE, Closer> stream_;
};

}  // namespace frag
