// Files that are read at given offsets. Every failure ends the run with the path that the user gave.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "support/descriptor.hpp"

namespace frag::npy {

[[noreturn]] void fail_reading(const char* path, const std::string& reason);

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

}  // namespace frag::npy
