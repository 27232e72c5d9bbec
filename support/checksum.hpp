// The 64 bits of XXH3, which are the same on every machine and in every release of xxHash since 0.8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace frag {

class Checksum {
 public:
  Checksum();
  Checksum(const Checksum&) = delete;
  Checksum& operator=(const Checksum&) = delete;
  ~Checksum();

  void add(const void* bytes, std::size_t count);
  /// Of all that was added since the last call.
  std::uint64_t take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::uint64_t checksum_of(std::string_view bytes);

}  // namespace frag
