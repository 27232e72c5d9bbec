// The header of a .npy file, as NumPy's `numpy.lib.format` specifies it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <frag/detail/value.hpp>

#include "fragments/npy/file.hpp"
#include "runtime/values/numpy.hpp"

namespace frag::npy {

/// What is stored of each element of an array: the element itself, or a named field of its record.
struct Field {
  std::string name;
  rt::ElementType element;  ///< A real of two bytes is a float16, and a structure is a record without names.
  bool is_big_endian = false;
  std::uint64_t count = 1;   ///< Of elements.
  std::uint64_t offset = 0;  ///< In the record.
};

struct Header {
  std::vector<Field> fields;  ///< One without a name, or any number with names.
  std::uint64_t record_bytes = 0;
  std::vector<std::uint64_t> shape;
  bool is_in_fortran_order = false;
  std::uint64_t size = 0;  ///< The data start here.

  [[nodiscard]] bool has_names() const { return !fields.front().name.empty(); }
};

/// Fails unless the file holds an array that we can read, with all of its data.
Header read_header(const InputFile& file);

/// NumPy's name for an element type, such as "float64". Untyped bytes are "uint8".
std::string type_name(rt::ElementType element);

}  // namespace frag::npy
