#include "fragments/npy/box.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>

#include "runtime/values/elements.hpp"

namespace frag::npy {
namespace {

using Extents = std::vector<std::uint64_t>;

/// Calls `visit(offset)` for each place in the first `axes` of the extents, in C order. A step along an axis adds its
/// stride to the offset.
template <class Visit>
void for_each_place(const Extents& extents, const Extents& strides, std::size_t axes, Visit visit) {
  Extents place(axes);
  for (std::uint64_t offset = 0;;) {
    visit(offset);
    std::size_t axis = axes;
    for (; axis > 0 && ++place[axis - 1] == extents[axis - 1]; --axis)
      offset -= (std::exchange(place[axis - 1], 0) - 1) * strides[axis - 1];
    if (axis == 0) return;
    offset += strides[axis - 1];
  }
}

Extents strides_of(const Extents& shape, std::uint64_t element_bytes) {
  Extents strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), element_bytes, std::multiplies());
  return strides;
}

/// So many records, which follow each other in the file.
void read_run(const InputFile& file, const Header& header, const Field& field, std::uint64_t offset,
              std::uint64_t count, std::byte* target) {
  const std::size_t bytes = field.count * field.element.size;
  if (bytes == header.record_bytes) return file.read(offset, {target, count * bytes});
  const std::uint64_t batch = std::min<std::uint64_t>(count, 1 + (1 << 18) / header.record_bytes);
  std::vector<std::byte> records(batch * header.record_bytes);
  for (std::uint64_t done = 0; done < count; done += batch) {
    const std::uint64_t now = std::min(batch, count - done);
    file.read(offset + done * header.record_bytes, std::span(records).first(now * header.record_bytes));
    for (std::uint64_t k = 0; k < now; ++k)
      std::memcpy(target + (done + k) * bytes, &records[k * header.record_bytes + field.offset], bytes);
  }
}

void swap_bytes(rt::Buffer& buffer) {
  const std::size_t width = buffer.element.size / (buffer.element.kind == rt::ElementKind::complex ? 2 : 1);
  for (std::byte* number = buffer.data(); number != buffer.data() + buffer.size; number += width)
    std::reverse(number, number + width);
}

/// From binary16 of IEEE 754.
float float_of_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float size = exponent == 0   ? std::ldexp(fraction, -24)
                     : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                     : fraction == 0 ? HUGE_VALF
                                     : NAN;
  return bits >> 15 == 0 ? size : -size;
}

}  // namespace

std::uint64_t Box::size() const {
  return std::accumulate(extents.begin(), extents.end(), std::uint64_t{1}, std::multiplies());
}

rt::Value transposed(const rt::Value& block, const Extents& extents) {
  const rt::Buffer& source = block.buffer();
  if (extents.size() < 2 || source.size == 0) return block;
  const std::size_t bytes = source.size / Box{{}, extents}.size();
  const Extents strides = strides_of(extents, bytes);
  rt::Value result = rt::Value::uninitialised(rt::Value::Kind::block, source.size, source.element);
  std::byte* next = result.buffer().data();
  for_each_place({extents.rbegin(), extents.rend()}, {strides.rbegin(), strides.rend()}, extents.size() - 1,
                 [&](std::uint64_t offset) {
                   for (std::uint64_t k = 0; k < extents.front(); ++k, next += bytes)
                     std::memcpy(next, source.data() + offset + k * strides.front(), bytes);
                 });
  return result;
}

rt::Value read_box(const InputFile& file, const Header& header, const Field& field, Box box) {
  Extents shape = header.shape;
  if (header.is_in_fortran_order) {
    for (Extents* const list : {&shape, &box.first, &box.extents}) std::ranges::reverse(*list);
  }
  rt::Value block = rt::Value::block(box.size() * field.count, field.element);
  if (block.buffer().size > 0) {
    // A run spans the last axes that the box holds whole, and one more.
    std::size_t outer = shape.size();
    std::uint64_t run = 1;
    for (bool is_whole = true; outer > 0 && is_whole; run *= box.extents[outer]) {
      --outer;
      is_whole = box.extents[outer] == shape[outer];
    }
    const Extents strides = strides_of(shape, header.record_bytes);
    const std::uint64_t start = std::inner_product(box.first.begin(), box.first.end(), strides.begin(), header.size);
    std::byte* next = block.buffer().data();
    for_each_place(box.extents, strides, outer, [&](std::uint64_t offset) {
      read_run(file, header, field, start + offset, run, next);
      next += run * field.count * field.element.size;
    });
  }
  if (field.is_big_endian && field.element.kind != rt::ElementKind::structure) swap_bytes(block.buffer());
  if (header.is_in_fortran_order) block = transposed(block, box.extents);
  if (field.element != rt::ElementType{rt::ElementKind::floating, 2}) return block;
  rt::Value floats = rt::Value::block(rt::element_count(block), rt::kNumberType<float>);
  std::ranges::transform(rt::elements_of<std::uint16_t>(block), rt::elements_of<float>(floats).begin(), float_of_half);
  return floats;
}

}  // namespace frag::npy
