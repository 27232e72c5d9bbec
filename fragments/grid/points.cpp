// The code fragments of modules/grid.fa for probes and point sources.
//
// A point lies among the centres of two cells along each axis. These are its corners, and they are numbered through all
// points. Each has a weight, and one block owns it. A probe gathers the corners' values before it weighs them, so its
// bits do not depend on the cut.
#include <algorithm>
#include <cmath>
#include <vector>

#include <frag/fragment.hpp>

#include "fragments/grid/cells.hpp"
#include "fragments/untyped.hpp"

namespace frag::grid {
namespace {

struct Point {
  std::array<double, 3> x;
};

struct Corner {
  Int number;
  std::array<Int, 3> cell;
  double weight;
  Int owner;  ///< The block of its cell.
};

void frag_grid_line(Int count, double x0, double y0, double z0, double x1, double y1, double z1, Out<Point> points) {
  if (count < 0) rt::fail("a line cannot have %" PRId64 " points", count);
  const std::span<Point> line = points.allocate(count);
  const Int gaps = std::max<Int>(count - 1, 1);
  for (Int k = 0; k < count; ++k) {
    // Multiplying first keeps a point that falls on a cell exactly there.
    const auto between = [&](double from, double to) {
      return k == gaps ? to : from + (to - from) * static_cast<double>(k) / static_cast<double>(gaps);
    };
    line[static_cast<std::size_t>(k)] = {{between(x0, x1), between(y0, y1), between(z0, z1)}};
  }
}

std::vector<Point> points_in(const rt::Value& block, std::size_t dimensions) {
  if (block.kind() == rt::Value::Kind::block && block.buffer().element == detail::element_type<Point>())
    return {rt::elements_of<Point>(block).begin(), rt::elements_of<Point>(block).end()};
  detail::Converted<double> converted;
  const std::span<const double> numbers = detail::elements_of<double>({&block}, converted);
  if (numbers.size() % dimensions != 0)
    rt::fail("expected %zu coordinates for each point, but found %s", dimensions, rt::describe(block));
  std::vector<Point> points(numbers.size() / dimensions);
  for (std::size_t k = 0; k < numbers.size(); ++k) points[k / dimensions].x[k % dimensions] = numbers[k];
  return points;
}

/// Moves a corner to one of the two cells around `x`. Beyond the outermost centre, both are the outermost cell.
void place_along(const DomainAxis& axis, double x, bool is_upper, Int& cell, double& weight) {
  const double position = (x - axis.low) / axis.spacing() - 0.5;
  const double lower = std::floor(position);
  weight *= is_upper ? position - lower : 1 - (position - lower);
  cell = static_cast<Int>(lower) + (is_upper ? 1 : 0);
  cell = axis.is_periodic != 0 ? (cell + axis.cells) % axis.cells : std::clamp<Int>(cell, 0, axis.cells - 1);
}

/// They are sorted by their owners, so that each block finds its own quickly.
void frag_grid_find_corners(In<Cut> cut, AnyIn points, Out<Corner> out) {
  const GridDomain& domain = cut.value().domain;
  const std::vector<Point> all = points_in(points.value, domain.dimensions);
  const std::span<Corner> corners = out.allocate(all.size() << domain.dimensions);
  const GridBlock& first = cut.value().first;
  for (Int number = 0; Corner & corner : corners) {
    corner = {number, {}, 1, 0};
    const Int point = number >> domain.dimensions;
    for (Int k = 0; k < domain.dimensions; ++k) {
      const DomainAxis& axis = domain.*kDomainAxes[k];
      const double x = all[point].x[k];
      if (!(x >= axis.low && x <= axis.high))
        rt::fail("point %" PRId64 " has %c = %g, but the domain goes from %g to %g", point, "xyz"[k], x, axis.low,
                 axis.high);
      place_along(axis, x, (number >> k & 1) != 0, corner.cell[k], corner.weight);
    }
    const auto [x, y, z] = corner.cell;
    corner.owner = number_at(first, {block_of_cell(first.x, x), block_of_cell(first.y, y), block_of_cell(first.z, z)});
    ++number;
  }
  std::ranges::sort(corners, {}, [](const Corner& corner) { return std::pair(corner.owner, corner.number); });
}

void frag_grid_own_corners(Int block, In<Corner> corners, Out<Corner> own) {
  const std::span<const Corner> found(std::ranges::lower_bound(corners, block, {}, &Corner::owner),
                                      std::ranges::upper_bound(corners, block, {}, &Corner::owner));
  std::ranges::copy(found, own.allocate(found.size()).begin());
}

Int element_at(const GridBlock& block, const Corner& corner) {
  return block.index(corner.cell[0], corner.cell[1], corner.cell[2]);
}

/// A sample is a corner's number, and then the numbers of its cell.
void frag_grid_sample(Int blocks, In<GridBlock> shape, In<Corner> own, AnyIn u, Out<double> samples) {
  check_count(blocks, shape.value());
  visit_cells(shape.value(), u.value, [&](auto numbers, Int width) {
    double* next = samples.allocate(own.size() * (1 + width)).data();
    for (const Corner& corner : own) {
      *next++ = static_cast<double>(corner.number);
      for (const auto number : numbers.subspan(element_at(shape.value(), corner) * width, width))
        *next++ = static_cast<double>(number);
    }
  });
}

void frag_grid_join_samples(In<double> left, In<double> right, Out<double> both) {
  if (left.empty() || right.empty()) return both.share(left.empty() ? right : left);
  std::ranges::copy(right, std::ranges::copy(left, both.allocate(left.size() + right.size()).begin()).out);
}

void frag_grid_interpolate(In<Cut> cut, In<Corner> corners, In<double> samples, Out<double> values) {
  if (corners.empty()) return (void)values.allocate(0);
  const std::size_t width = samples.size() / corners.size() - 1;
  std::vector<double> weights(corners.size());
  for (const Corner& corner : corners) weights[corner.number] = corner.weight;
  std::vector<const double*> cells(corners.size());
  for (std::size_t k = 0; k < samples.size(); k += 1 + width)
    cells.at(static_cast<std::size_t>(samples[k])) = &samples[k + 1];
  const Int dimensions = cut.value().domain.dimensions;
  const std::span<double> sums = values.allocate((corners.size() >> dimensions) * width);
  std::ranges::fill(sums, 0);
  for (std::size_t corner = 0; corner < weights.size(); ++corner) {
    for (std::size_t member = 0; member < width && weights[corner] != 0; ++member)
      sums[(corner >> dimensions) * width + member] += weights[corner] * cells[corner][member];
  }
}

void frag_grid_inject(In<GridBlock> shape, In<Corner> own, double amount, AnyInOut u) {
  visit_cells(shape.value(), u.value, [&]<class T>(std::span<T> numbers, Int width) {
    if (!std::is_floating_point_v<T> || (width != 1 && !rt::is_complex(u.value)))
      rt::fail("expected a field of reals, but found %s", rt::describe(u.value));
    for (const Corner& corner : own) {
      T& cell = numbers[element_at(shape.value(), corner) * width];
      cell = static_cast<T>(cell + static_cast<T>(corner.weight * amount));
    }
  });
}

}  // namespace

FRAG_REGISTER(frag_grid_line);
FRAG_REGISTER(frag_grid_find_corners);
FRAG_REGISTER(frag_grid_own_corners);
FRAG_REGISTER(frag_grid_sample);
FRAG_REGISTER(frag_grid_join_samples);
FRAG_REGISTER(frag_grid_interpolate);
FRAG_REGISTER(frag_grid_inject);

}  // namespace frag::grid
