#include "runtime/values/numpy.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace frag::rt {

const NumpyType* numpy_type(ElementType element) {
  if (element.kind == ElementKind::bytes) element.kind = ElementKind::unsigned_integer;
  const NumpyType* const found = std::ranges::find(kNumpyTypes, element, &NumpyType::element);
  return found == std::end(kNumpyTypes) ? nullptr : found;
}

std::string numpy_descr(ElementType element) {
  const NumpyType* const type = numpy_type(element);
  if (type == nullptr) return fmt::format("'|V{}'", element.size);
  return fmt::format("'{}{}'", element.size == 1 ? '|' : '<', type->code);
}

std::string numpy_field(std::string_view name, ElementType element, std::optional<std::size_t> count) {
  return fmt::format("('{}', {}{}), ", name, numpy_descr(element), count ? fmt::format(", ({},)", *count) : "");
}

std::string numpy_header(std::string_view descr, const std::vector<std::uint64_t>& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPrelude = kNumpyMagic.size() + 4;
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", descr,
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const std::size_t length =
      std::max(kNumpyHeaderBytes, (kPrelude + text.size()) / kAlignment * kAlignment + kAlignment) - kPrelude;
  if (length > UINT16_MAX) fail("there are too many names for the header of a .npy file");
  text.resize(length - 1, ' ');
  return std::string(kNumpyMagic) + std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} +
         text + '\n';
}

}  // namespace frag::rt
