// The header of a .npy file, as NumPy's `numpy.lib.format` specifies it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <frag/detail/value.hpp>

#include "fragments/npy/file.hpp"

namespace frag::npy {

/// Little-endian numbers in C order.
struct Array {
  rt::ElementType element;
  std::uint64_t rows = 0;
  std::optional<std::uint64_t> columns;  ///< Of an array with two dimensions.
};

struct Header {
  Array array;
  std::uint64_t size = 0;  ///< The data start here.
};

/// Of every header that we write, so that blocks can be placed before the shape is known.
constexpr std::size_t kWrittenHeaderBytes = 128;

/// Fails unless the file holds an array that we can read, with all of its data.
Header read_header(const InputFile& file);

/// Version 1.0. The elements must not be structures.
std::string format_header(const Array& array);

/// NumPy's name for a number type, such as "float64". Untyped bytes are "uint8".
std::string type_name(rt::ElementType element);

}  // namespace frag::npy
