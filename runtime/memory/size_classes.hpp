// The sizes to which small allocations are rounded: steps of 64 bytes up to 2 KiB, then sixteen to each doubling.
#pragma once

#include <bit>
#include <cstddef>

namespace frag::rt {

/// The first class that holds `bytes`.
constexpr std::size_t size_class(std::size_t bytes) {
  if (bytes <= 2048) return (bytes + 63) / 64;
  const std::size_t shift = std::bit_width(bytes - 1) - 5;
  return (shift - 6) * 16 + ((bytes - 1) >> shift) + 1;
}

constexpr std::size_t class_bytes(std::size_t size_class) {
  if (size_class <= 32) return size_class * 64;
  return (size_class % 16 + 16) << (size_class / 16 + 5);
}

}  // namespace frag::rt
