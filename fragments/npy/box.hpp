// Reads a box of an array, whatever its order and byte order.
#pragma once

#include <cstdint>
#include <vector>

#include "fragments/npy/header.hpp"

namespace frag::npy {

/// An entry for each dimension of an array.
struct Box {
  std::vector<std::uint64_t> first;
  std::vector<std::uint64_t> extents;

  [[nodiscard]] std::uint64_t size() const;
};

/// One field of the elements in the box, as a block in C order and in this machine's byte order. A float16 becomes a
/// float.
rt::Value read_box(const InputFile& file, const Header& header, const Field& field, Box box);

/// The block holds an array of these extents in C order, with equally many elements at each place. The result has the
/// axes in the opposite order.
rt::Value transposed(const rt::Value& block, const std::vector<std::uint64_t>& extents);

}  // namespace frag::npy
