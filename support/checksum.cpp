#include "support/checksum.hpp"

#define XXH_INLINE_ALL  // So that programs need no further library.
#include <xxhash.h>

namespace frag {

struct Checksum::State {
  XXH3_state_t xxh3;
};

Checksum::Checksum() : state_(std::make_unique<State>()) { XXH3_64bits_reset(&state_->xxh3); }

Checksum::~Checksum() = default;

void Checksum::add(const void* bytes, std::size_t count) { XXH3_64bits_update(&state_->xxh3, bytes, count); }

std::uint64_t Checksum::take() {
  const std::uint64_t sum = XXH3_64bits_digest(&state_->xxh3);
  XXH3_64bits_reset(&state_->xxh3);
  return sum;
}

std::uint64_t checksum_of(std::string_view bytes) {
  Checksum checksum;
  checksum.add(bytes.data(), bytes.size());
  return checksum.take();
}

}  // namespace frag
