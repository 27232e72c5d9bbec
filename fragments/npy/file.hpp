// Files read and written at given offsets. Every failure ends the run with the path that the user gave.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace frag::npy {

[[noreturn]] void fail_reading(const char* path, const std::string& reason);
[[noreturn]] void fail_writing(const char* path, const std::string& reason);

/// What `errno` means.
std::string system_reason();

/// Owns a file descriptor, which is negative if the file did not open.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  [[nodiscard]] int get() const { return number_; }
  /// False on an error. A network file system may report a failed write only now.
  bool close();

 private:
  int number_;
};

class InputFile {
 public:
  /// `path` must outlive the object.
  explicit InputFile(const char* path);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  [[noreturn]] void fail(const std::string& reason) const { fail_reading(path_, reason); }

 private:
  const char* path_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
};

// A draft is a file beside `path` that takes its place once complete, so `path` is always either the earlier file
// or the new one. Any rank may write to a draft; the one that created it publishes it, or removes it when it exits.

/// Fails if a draft could not be created or published.
void check_target(const char* path);
/// Returns the draft's absolute path.
std::string create_draft(const char* path);
void write_draft(const char* path, const char* draft, std::uint64_t offset, std::span<const std::byte> bytes);
void publish_draft(const char* path, const char* draft);

}  // namespace frag::npy
