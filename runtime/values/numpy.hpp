// What writers and readers of .npy files share. The format is that of NumPy's `numpy.lib.format`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <frag/detail/value.hpp>

namespace frag::rt {

inline constexpr std::string_view kNumpyMagic = "\x93NUMPY";

/// Of the header of any array of one or two dimensions without names, so that blocks can be placed before its shape is
/// known.
inline constexpr std::size_t kNumpyHeaderBytes = 128;

struct NumpyType {
  std::string_view code;  ///< A `descr` without its byte order.
  std::string_view name;
  ElementType element;
};

inline constexpr NumpyType kNumpyTypes[] = {
    {"f8", "float64", {ElementKind::floating, 8}},        {"f4", "float32", {ElementKind::floating, 4}},
    {"i8", "int64", {ElementKind::signed_integer, 8}},    {"i4", "int32", {ElementKind::signed_integer, 4}},
    {"i2", "int16", {ElementKind::signed_integer, 2}},    {"i1", "int8", {ElementKind::signed_integer, 1}},
    {"u8", "uint64", {ElementKind::unsigned_integer, 8}}, {"u4", "uint32", {ElementKind::unsigned_integer, 4}},
    {"u2", "uint16", {ElementKind::unsigned_integer, 2}}, {"u1", "uint8", {ElementKind::unsigned_integer, 1}},
    {"b1", "bool", {ElementKind::unsigned_integer, 1}},   {"c16", "complex128", {ElementKind::complex, 16}},
    {"c8", "complex64", {ElementKind::complex, 8}},       {"f16", "longdouble", {ElementKind::floating, 16}},
    {"c32", "clongdouble", {ElementKind::complex, 32}},
};

/// Null if NumPy has no such type. Untyped bytes are "uint8".
const NumpyType* numpy_type(ElementType element);

/// The Python text for such elements, as `'<f8'`. A structure is a record without names, as `'|V24'`.
std::string numpy_descr(ElementType element);

/// Likewise for one of a record's fields, with a comma after it. Without a `count` it is a single element.
std::string numpy_field(std::string_view name, ElementType element, std::optional<std::size_t> count);

/// Version 1.0, for an array in C order.
std::string numpy_header(std::string_view descr, const std::vector<std::uint64_t>& shape);

}  // namespace frag::rt
