#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string_view>

#include <frag/fragment.hpp>
#include <frag/grid.hpp>

#include "../../untyped.hpp"

namespace {

using frag::GridAxis;
using frag::GridBlock;
using frag::In;
using frag::Out;
using Int = std::int64_t;

void count_up(double step, Int first, Int end, Out<double> x) {
  for (double& element : x.allocate(end - first)) element = step * static_cast<double>(++first);
}

/// Element i is the distance from 7, but at most 20.
template <class T>
void write_valley(Int first, Int end, frag::AnyOut x, T unit = 1) {
  for (T& element : frag::detail::allocate<T>(x.value, end - first)) {
    const Int distance = std::abs(first++ - 7);
    element = static_cast<T>(static_cast<T>(distance < 20 ? distance : 20) * unit);
  }
}

void make_valley(std::string_view type, Int first, Int end, frag::AnyOut x) {
  if (type == "double") write_valley<double>(first, end, x);
  if (type == "float") write_valley<float>(first, end, x);
  if (type == "int32") write_valley<std::int32_t>(first, end, x);
  if (type == "uint8") write_valley<std::uint8_t>(first, end, x);
  if (type == "huge") write_valley<Int>(first, end, x, Int{1} << 58);
  if (type == "nan") write_valley<double>(first, end, x, first < 20 ? 1 : std::numeric_limits<double>::quiet_NaN());
  if (type == "shapes") frag::detail::allocate<GridBlock>(x.value, 1)[0] = {};
}

/// A cell's coordinates, from 1. Its size is no power of two.
struct Label {
  std::int16_t x;
  std::int16_t y;
  std::int16_t z;

  friend bool operator==(Label, Label) = default;
};

Label label(Int x, Int y, Int z) {
  return {static_cast<std::int16_t>(x + 1), static_cast<std::int16_t>(y + 1), static_cast<std::int16_t>(z + 1)};
}

bool within(const GridAxis& axis, Int coordinate, Int margin) {
  return coordinate >= axis.first - margin && coordinate < axis.end + margin;
}

/// Calls `visit(x, y, z)` for the cells that a block stores, in their order in memory.
template <class Visit>
void for_each_cell(const GridBlock& b, Visit visit) {
  for (Int x = b.x.first - b.x.halo; within(b.x, x, b.x.halo); ++x) {
    for (Int y = b.y.first - b.y.halo; within(b.y, y, b.y.halo); ++y) {
      for (Int z = b.z.first - b.z.halo; within(b.z, z, b.z.halo); ++z) visit(x, y, z);
    }
  }
}

/// The halo starts with rubbish.
void label_cells(std::string_view fault, In<GridBlock> shape, frag::AnyOut u, Out<Int> own) {
  const GridBlock b = shape.value();
  Label* next = frag::detail::allocate<Label>(u.value, b.size() + (fault == "size" ? 1 : 0)).data();
  Int count = 0;
  for_each_cell(b, [&](Int x, Int y, Int z) {
    const bool is_own = within(b.x, x, 0) && within(b.y, y, 0) && within(b.z, z, 0);
    *next++ = is_own ? label(x, y, z) : label(-9, -9, -9);
    count += is_own ? 1 : 0;
  });
  if (fault == "type" && b.x.first > 0 && b.x.halo > 0) frag::detail::allocate<float>(u.value, b.size());
  own = count;
}

/// Cells that are further than `halo` from the block's own must be zero.
void count_wrong_cells(In<GridBlock> shape, std::string_view periodic, Int halo, In<Label> u, Out<Int> wrong) {
  const GridBlock b = shape.value();
  const auto source = [&](const GridAxis& axis, char name, Int coordinate) -> Int {
    if (!within(axis, coordinate, halo)) return -1;
    if (periodic.find(name) != std::string_view::npos) return (coordinate + axis.cells) % axis.cells;
    return coordinate < axis.cells ? coordinate : -1;
  };
  Int count = b.x.halo < halo || std::ssize(u) != b.size() ? 1 : 0;
  for_each_cell(b, [&](Int x, Int y, Int z) {
    const Int i = source(b.x, 'x', x);
    const Int j = source(b.y, 'y', y);
    const Int k = source(b.z, 'z', z);
    count += u[b.index(x, y, z)] == (i < 0 || j < 0 || k < 0 ? Label{} : label(i, j, k)) ? 0 : 1;
  });
  wrong = b.x.first < 0 ? 0 : count;  // A spare block's halo is never read.
}

void count_wrong_elements(Int blocks, Int j, In<GridBlock> shape, In<Label> v, Out<Int> wrong) {
  const Int nx = shape.value().x.cells;
  const Int ny = shape.value().y.cells;
  const Int nz = shape.value().z.cells;
  Int i = j * nx / blocks * ny * nz;
  Int count = i + std::ssize(v) == (j + 1) * nx / blocks * ny * nz ? 0 : 1;
  for (const Label element : v) {
    count += element == label(i / nz / ny, i / nz % ny, i % nz) ? 0 : 1;
    ++i;
  }
  wrong = count;
}

}  // namespace

FRAG_REGISTER(count_up);
FRAG_REGISTER(make_valley);
FRAG_REGISTER(label_cells);
FRAG_REGISTER(count_wrong_cells);
FRAG_REGISTER(count_wrong_elements);
