// The code fragments of modules/grid.fa that set the halo beyond the grid's edges.
#include <algorithm>
#include <cstring>
#include <string>

#include <frag/detail/operations.hpp>
#include <frag/fragment.hpp>

#include "fragments/grid/cells.hpp"
#include "fragments/untyped.hpp"
#include "runtime/values/conversion.hpp"

namespace frag::grid {
namespace {

/// For each axis, whether its low and its high side are meant.
using Sides = std::array<std::array<bool, 2>, 3>;

Sides sides_in(const std::string& text, const GridBlock& block) {
  Sides sides{};
  for (const char* next = text.c_str(); *next != '\0';) {
    const char letter = *next++;
    if (letter == ' ' || letter == ',') continue;
    if (letter < 'x' || letter > 'z')
      rt::fail(R"(the sides are "%s", but each must be x, y or z, with - or + for only one end)", text.c_str());
    const GridAxis& axis = block.*kAxes[letter - 'x'];
    if (axis.period != 0 || axis.halo == 0)
      rt::fail("the grid %s along %c, so it has no boundary to set there",
               axis.period != 0 ? "wraps around" : "has no halo", letter);
    const char end = *next == '-' || *next == '+' ? *next++ : ' ';
    sides[letter - 'x'][0] |= end != '+';
    sides[letter - 'x'][1] |= end != '-';
  }
  return sides;
}

/// Calls `visit(outside, inside, count)` for each run of cells beyond those sides that the block touches, with the run
/// that mirrors it. It takes whole layers, halos and all, so edges and corners are right once it has done every axis.
template <class Visit>
void for_each_layer(const GridBlock& block, const Sides& sides, Visit visit) {
  const std::array<Int, 3> strides = strides_of(block);
  for (std::size_t k = 0; k < kAxes.size(); ++k) {
    const GridAxis& axis = block.*kAxes[k];
    const bool has_low = sides[k][0] && axis.first == 0;
    const bool has_high = sides[k][1] && axis.end == axis.cells;
    if (!has_low && !has_high) continue;
    for (Int line = 0; line < block.size(); line += axis.size() * strides[k]) {
      const auto layer = [&](Int coordinate) { return line + axis.index(coordinate) * strides[k]; };
      for (Int depth = 0; depth < axis.halo; ++depth) {
        if (has_low) visit(layer(-1 - depth), layer(depth), strides[k]);
        if (has_high) visit(layer(axis.cells + depth), layer(axis.cells - 1 - depth), strides[k]);
      }
    }
  }
}

void frag_grid_mirror(In<GridBlock> shape, const std::string& sides, const std::string& signs, AnyInOut u) {
  const GridBlock& block = shape.value();
  if (signs == "+") {
    check_field(block, u.value);
    std::byte* const cells = u.value.buffer().data();
    const Int size = u.value.buffer().element.size;
    return for_each_layer(block, sides_in(sides, block), [&](Int outside, Int inside, Int count) {
      std::memcpy(cells + outside * size, cells + inside * size, count * size);
    });
  }
  visit_cells(block, u.value, [&]<class T>(std::span<T> numbers, Int width) {
    if (signs != "-" && (std::ssize(signs) != width || signs.find_first_not_of("+-") != std::string::npos))
      rt::fail(R"(the signs are "%s", but must be one + or -, or one for each of a cell's %ld numbers)", signs.c_str(),
               width);
    for_each_layer(block, sides_in(sides, block), [&](Int outside, Int inside, Int count) {
      for (Int member = 0; member < width; ++member) {
        const auto sign = static_cast<T>(signs == "-" || signs[member] == '-' ? -1 : 1);
        for (Int k = member; k < count * width; k += width)
          numbers[outside * width + k] = static_cast<T>(sign * numbers[inside * width + k]);
      }
    });
  });
}

/// One cell of that type, as a block.
rt::Value cell_of(const rt::Value& value, const rt::Value& field) {
  const rt::ElementType element = field.buffer().element;
  rt::Value cell = detail::is_scalar(value) ? rt::slice(value, 0, 0) : value;
  if (value.kind() == rt::Value::Kind::real && element == rt::kNumberType<float>)
    return rt::block_of_one(static_cast<float>(value.real()));
  if (cell.kind() == rt::Value::Kind::block && rt::element_count(cell) == 1) {
    if (rt::is_number(element) && rt::is_number(cell.buffer().element)) cell = rt::convert_exactly(cell, element).block;
    if (cell.has_buffer() && cell.buffer().element == element) return cell;
  }
  const std::string given = rt::describe(value);
  rt::fail("the boundary value is %s, which is no cell of %s", given.c_str(), rt::describe(field));
}

void frag_grid_fix(In<GridBlock> shape, const std::string& sides, AnyIn value, AnyInOut u) {
  check_field(shape.value(), u.value);
  const rt::Value cell = cell_of(value.value, u.value);
  const auto size = static_cast<Int>(cell.buffer().size);
  for_each_layer(shape.value(), sides_in(sides, shape.value()), [&](Int outside, Int /*inside*/, Int count) {
    for (Int k = outside; k < outside + count; ++k)
      std::memcpy(u.value.buffer().data() + k * size, cell.buffer().data(), size);
  });
}

}  // namespace

FRAG_REGISTER(frag_grid_mirror);
FRAG_REGISTER(frag_grid_fix);

}  // namespace frag::grid
