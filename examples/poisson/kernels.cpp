#include "kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

namespace poisson {
namespace {

using std::numbers::pi;

double spacing(const Tile& tile) { return 1 / static_cast<double>(tile.points + 1); }
double x_of(const Tile& tile, Int row) { return static_cast<double>(tile.row_offset + row) * spacing(tile); }
double y_of(const Tile& tile, Int column) { return static_cast<double>(tile.column_offset + column) * spacing(tile); }
Int last_row(const Tile& tile) { return std::min(tile.rows, tile.points - tile.row_offset); }
Int last_column(const Tile& tile) { return std::min(tile.columns, tile.points - tile.column_offset); }

double cubic(double x, double y) { return x * x * x + 2 * y * y + x * y; }
double mode(double x, double y) { return std::sin(pi * x) * std::sin(2 * pi * y); }

/// The bits of doubles that are not negative are ordered like integers, whose maximum the compiler vectorises.
Int sweep_row(Int last, const double* __restrict above, const double* __restrict old, const double* __restrict below,
              const double* __restrict f, double* __restrict row) {
  Int change = 0;
  for (Int j = 1; j <= last; ++j) {
    row[j] = (above[j] + below[j] + old[j - 1] + old[j + 1] - f[j]) / 4;
    change = std::max(change, std::bit_cast<Int>(std::abs(row[j] - old[j])));
  }
  return change;
}

}  // namespace

Tile::Tile(std::string_view solution, Int n, Int tile_rows, Int tile_columns, Int i, Int j)
    : is_cubic(solution == "cubic"),
      points(n),
      rows(tile_rows),
      columns(tile_columns),
      row_offset(i * rows),
      column_offset(j * columns) {}

void init(const Tile& tile, double* u, double* f) {
  const auto is_inside = [&](Int index) { return index >= 1 && index <= tile.points; };
  const double h = spacing(tile);
  for (Int i = 0; i < tile.rows + 2; ++i) {
    for (Int j = 0; j < tile.columns + 2; ++j) {
      const double x = x_of(tile, i);
      const double y = y_of(tile, j);
      const bool is_boundary = !is_inside(tile.row_offset + i) || !is_inside(tile.column_offset + j);
      *u++ = tile.is_cubic && is_boundary ? cubic(x, y) : 0;
      *f++ = h * h * (tile.is_cubic ? 6 * x + 4 : -5 * pi * pi * mode(x, y));
    }
  }
}

double sweep(const Tile& tile, const double* f, double* u) {
  const Int width = tile.columns + 2;
  std::vector<double> above(u, u + width);  // The old values of two rows are all that a sweep must keep.
  std::vector<double> old(width);
  Int change = 0;
  for (Int i = 1; i <= last_row(tile); ++i) {
    double* const row = u + i * width;
    std::copy_n(row, width, old.begin());
    change = std::max(change, sweep_row(last_column(tile), above.data(), old.data(), row + width, f + i * width, row));
    above.swap(old);
  }
  return std::bit_cast<double>(change);
}

double error(const Tile& tile, Int sweeps, const double* u) {
  const double h = spacing(tile);
  const double gap =
      std::pow(std::sin(pi * h / 2), 2) + std::pow(std::sin(pi * h), 2);  // 1 less the factor of a sweep.
  const double amplitude = (1 - std::pow(1 - gap, static_cast<double>(sweeps))) * 5 * pi * pi * h * h / (4 * gap);
  double largest = 0;
  for (Int i = 1; i <= last_row(tile); ++i) {
    for (Int j = 1; j <= last_column(tile); ++j) {
      const double x = x_of(tile, i);
      const double y = y_of(tile, j);
      const double exact = tile.is_cubic ? cubic(x, y) : amplitude * mode(x, y);
      largest = std::max(largest, std::abs(u[i * (tile.columns + 2) + j] - exact));
    }
  }
  return largest;
}

double probe(const Tile& tile, const double* u) {
  const Int i = (tile.points + 1) / 2 - tile.row_offset;
  const Int j = std::max<Int>((tile.points + 2) / 4, 1) - tile.column_offset;
  return i >= 1 && i <= tile.rows && j >= 1 && j <= tile.columns ? u[i * (tile.columns + 2) + j] : 0;
}

}  // namespace poisson
