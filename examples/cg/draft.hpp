// Writes a file so that a failure leaves the earlier one whole.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <system_error>

namespace market {

/// A new file beside the target. It is removed unless it is published. Every failure throws.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : path_(path),
        target_(std::filesystem::weakly_canonical(path)),
        earlier_(std::filesystem::status(target_)),
        name_(target_.string() + '.' + std::to_string(getpid()) + ".tmp") {
    if (exists(earlier_) && !is_regular_file(earlier_))
      throw std::runtime_error("cannot write " + path + ": it is not a regular file");
    if (exists(earlier_) && access(target_.c_str(), W_OK) != 0) fail();
    stream_ = std::fopen(name_.c_str(), "wx");
    if (stream_ == nullptr) fail();
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::fclose(stream_);
    std::remove(name_.c_str());
  }

  [[nodiscard]] std::FILE* stream() const { return stream_; }

  void publish() const {
    if (std::fflush(stream_) != 0 || std::ferror(stream_) != 0 || fsync(fileno(stream_)) != 0) fail();
    if (exists(earlier_)) std::filesystem::permissions(name_, earlier_.permissions());
    if (std::rename(name_.c_str(), target_.c_str()) != 0) fail();
  }

 private:
  [[noreturn]] void fail() const { throw std::system_error(errno, std::generic_category(), "cannot write " + path_); }

  std::string path_;
  std::filesystem::path target_;  ///< Where a symbolic link leads.
  std::filesystem::file_status earlier_;
  std::string name_;
  std::FILE* stream_ = nullptr;
};

}  // namespace market
